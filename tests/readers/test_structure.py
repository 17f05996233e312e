"""A paper's formula becomes a sorted term that means what its author meant."""

import random
from itertools import product

import pytest
import reference

from bounds.language.sorts import sort_of
from bounds.readers.derivatives import derived_definition
from bounds.readers.formulas import readings
from bounds.readers.groups import grouped
from bounds.readers.notation import Notation
from bounds.readers.owners import resolved
from bounds.readers.posing import background, pose
from bounds.readers.survey import survey
from bounds.readers.tokens import tokenize
from bounds.results import Verdict
from bounds.terms import TRUE, Sort, Symbol, conjuncts, heads, replace, symbols
from bounds.terms.errors import Undecided


def section(*formulas):
    """The one reading of the last formula, and the notation that they all show."""
    notation, items = Notation(in_document=True), [grouped(tokenize(x)) for x in formulas]
    survey(items, notation)
    [[term]] = readings(items[-1], notation)
    return term, notation


def posed(*formulas):
    term, notation = section(*formulas)
    glossary = notation.glossary([term])
    return pose(background([term], glossary), term, glossary)


@pytest.mark.parametrize(
    ("latex", "meaning"),
    [
        (r"\sum_{t \le T} a_t", "sum(a[t], t, 1, T)"),
        (r"\sum_{j=1, j \ne i}^n a_j", "sum(indicator(j != i)*a[j], j, 1, n)"),
        (r"\sum_{i=1}^n a_i \max_{i \in [n]} b_i", "sum(a[i], i, 1, n)*greatest(b[i], i, 1, n)"),
        (r"\#\{t \in [T] : a_t > 0\}", "sum(indicator(a[t] > 0)*1, t, 1, T)"),
        (r"1 + r + \dots + r^{n-1}", "sum(r^k, k, 0, n - 1)"),
        (r"1 + 3 + ... + (2n - 1)", "sum(2*k - 1, k, 1, n)"),
        (r"\log \frac1n \sum_{i=1}^n a_i", "log(1/n*sum(a[i], i, 1, n))"),
        (r"\int_1^x \frac{dt}{t}", "integral(1/t, t, 1, x)"),
        (r"\mathbb{E}[X; X > a]", "E(X*indicator(X > a))"),
        (r"\mathbb{E}[X 1_{G^c}]", "E(X*indicator(not (G = 1)))"),
        (r"\mathbb{E}_\sigma[\sigma a]", "E(sigma*a)"),
        (r"\|\mathbb{E}[g]\|^2", "norm(E(g))^2"),
        (r"x^\top (2M)^{-1} x", "dot(x, inverse(2*M)*x)"),
        (r"\|A\|_F^2", "trace(transpose(A)*A)"),
        (r"\|V^{1/2} x\| + \det V", "norm(V_root*x) + det(V_root*V_root)"),
        (r"\frac{d}{dx}(a x^2)", "a*(2*x)"),
    ],
)
def test_a_notation_has_its_usual_meaning(latex, meaning):
    assert str(posed(latex + r" \le c").claim.show.args[0]) == meaning


@pytest.mark.parametrize(
    ("before", "latex", "ends"),
    [
        (r"\sum_{i=1}^K w_i = 1", r"\sum_j w_j v_j", "1, K"),
        (r"\sum_{i=1}^K w_i = 1", r"\sum_i v_i", "1, K"),
        (r"i \in [K]", r"\mathbb{E}_{i \sim p_t} c_{i,t}", "1, K"),
        (r"\sum_{x \in \mathcal{X}} p(x) = 1", r"\mathrm{KL}(p \| q)", "1, size_X"),
        (r"\sum_{i=1}^n w_i = \sum_{i=1}^m w_i", r"\sum_i w_i", "1, size_I"),
    ],
)
def test_a_sum_with_no_range_has_the_one_that_the_others_agree_on(before, latex, ends):
    total = posed(before, latex + r" \le c").claim.show.args[0]
    assert ", ".join(map(str, total.limits)) == ends


def test_what_indexes_a_law_is_within_its_range():
    claim = posed(r"i \in [K]", r"\mathbb{E}_{i \sim p} c_i \ge p_{I_t} c_{I_t}").claim
    assert {"sum(p[i], i, 1, K) = 1", "I_t <= K", "1 <= I_t"} <= {*map(str, claim.given)}


@pytest.mark.parametrize(
    "formulas",
    [
        [r"AB - BA"],
        [r"\sum_{k=1}^n X_k X_k^t"],
        [r"X'X = A", r"A + X'X"],
    ],
)
def test_matrices_are_known_by_their_use(formulas):
    assert sort_of(section(*formulas)[0]) is Sort.MATRIX


def test_a_superscript_is_an_index_where_the_text_has_iterates():
    assert "^" not in heads(section(r"x^{k+1} = x^k - g", r"x^k + x^0 = y")[0])
    assert "^" in heads(section(r"x > 0", r"x^k \le y")[0])


@pytest.mark.parametrize(
    ("definition", "point", "value"),
    [
        (r"\phi(x) = \|x\| + \sum_{i=1}^d x_i", r"\|y\| + \sum_{i=1}^d y_i", "y"),
        (r"L(h) = \sum_{i=1}^n h(z_i)", r"\sum_{i=1}^n g(z_i)", "g"),
        (r"F(x) = \sum_{i=1}^n (x - x_i)^2", r"\sum_{i=1}^n (y - x_i)^2", "y"),
        (r"F(x) = \sum_{i=1}^n k(x, x_i)", r"\sum_{i=1}^n k(y, x_i)", "y"),
    ],
)
def test_a_definition_at_another_point_has_that_points_parts(definition, point, value):
    defined, body = section(definition)[0].args
    parameter = defined.args[1]
    assert resolved(replace(body, {parameter: parameter.renamed(value)})) == section(point)[0]


def test_an_unread_part_equals_itself_and_keeps_its_variables():
    step, notation = section(r"\lim_{k} a_{k,t} = \lim_k a_{k,t}")
    assert step.args[0] == step.args[1]
    assert {x.name for x in symbols(step) if not x.arity} == {"t"}
    assert pose([], step, notation.glossary([step])).opaque


POINT = {"x": "[1, 2]", "b": "[3, -1]", "A": "[[1, 2], [0, 3]]"}


@pytest.mark.parametrize(
    "body",
    [
        r"\frac12 \|Ax - b\|^2",
        r"x^\top A x - 2 \langle b, x\rangle",
        r"\log(1 + e^{-\langle b, x\rangle}) \langle x, x\rangle",
        r"\|x - b\|_A^2 / \langle b, x\rangle",
    ],
)
def test_a_gradient_agrees_with_a_difference_quotient(body):
    definition = section(f"f(x) = {body}")[0]
    value, gradient = definition.args[1], derived_definition(definition).args[1]
    x, v = Symbol("x", Sort.VECTOR), Symbol("v", Sort.VECTOR)
    quotient = f"(({replace(value, {x: x + v / 10**9})}) - ({value}))*10^9"
    close = f"abs({quotient} - dot({gradient}, v)) < 1e-6"
    for direction in ("[1, 0]", "[0, 1]"):
        assert reference.holds(close, reference.meet([], POINT | {"v": direction}))


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\sum_{i=1}^d (Ax)_i", "11"),
        (r"\sum_{i=1}^d (A^\top x)_i", "9"),
        (r"\sum_{i=1}^d (x \odot b)_i + \operatorname{tr}(A x b^\top)", "10"),
        (r"\sum_{i=1}^d \langle e_i, x\rangle \|\mathrm{diag}(x) b\|_1", "15"),
        (r"\sum_{i=1}^d x_i \langle \mathbf{1}, b\rangle", "6"),
    ],
)
def test_coordinates_have_the_value_of_the_arrays(latex, expected):
    entries = {"x[1]": "1", "x[2]": "2", "b[1]": "3", "b[2]": "-1", "d": "2"}
    entries |= {"A[1, 1]": "1", "A[1, 2]": "2", "A[2, 2]": "3"}
    show = posed(r"x, b \in \mathbb{R}^d", latex + " = c").claim.show
    assert reference.holds(str(show), reference.meet([], entries | {"c": expected}))


@pytest.mark.parametrize(
    "identity",
    [
        r"H(X|Y) = -\sum_{x,y} P_{XY}(x,y) \log P_{X|Y}(x|y)",
        r"H(X|Y) = \sum_y P_Y(y) H(X|Y=y)",
        r"I(X;Y) = \sum_{x,y} p(x,y) \log \frac{p(x,y)}{p(x)p(y)}",
    ],
)
def test_entropies_and_marginals_come_from_one_joint_law(identity):
    claim, draw = posed(identity).claim, random.Random(0)
    weights = {cell: draw.randint(1, 9) for cell in product((1, 2), (1, 2, 3))}
    law = {f"P_XY[{x}, {y}]": f"{w}/{sum(weights.values())}" for (x, y), w in weights.items()}
    point = law | {"size_X": "2", "size_Y": "3"}
    given = [str(x) for x in claim.given if x != TRUE]
    assert reference.holds(str(claim.show), reference.meet(given, point))


def test_a_best_mean_is_not_compared_at_a_random_point():
    step = r"\sup_{f \in F} \mathbb{E}[f(X)] \ge \mathbb{E}[\sup_{f \in F} f(X)]"
    claim = posed(step).claim
    bounds = [x for given in claim.given for x in conjuncts(given) if "<=" in heads(x)]
    assert bounds
    assert all("E" not in heads(bound) for bound in bounds)


def test_a_strict_step_is_not_judged_at_an_infimum_that_may_not_be_attained():
    with pytest.raises(Undecided, match="strict"):
        posed(r"\inf_{t > 0} e^{-t} > 0")


def test_two_laws_in_a_divergence_are_no_factors():
    step = section(r"\chi^2(P \| Q) = \sum_x P(x)^2/Q(x) - 1")[0]
    assert {"P", "Q"}.isdisjoint(step.names)


DISCOUNTED = r"Let $\gamma \in (0, 1)$ and $r_n \in [0, 1]$. Then"
PARTIAL_SUM = r"Let $S_t = \sum_{s=1}^t X_s$. Then"


@pytest.fixture
def verdict(read, decide):
    return lambda words, step: decide(read(rf"{words} \[{step}\]")[-1]).verdict


@pytest.mark.parametrize(
    ("words", "step"),
    [
        (r"Let $A, B$ be $n \times n$. Then", "AB = BA"),
        (r"Define $L(h) = \sum_{i=1}^n h(z_i)^2$. Then", "L(h) = L(g)"),
        ("We have", r"\sup_{x \in A} f(x) \le \sup_{x \in B} f(x)"),
        ("We have", r"\max_{P_X} H(Y) = H(Y)"),
        ("We have", r"\mathbb{E}_X[XY] = \mathbb{E}_Y[XY]"),
        ("We have", r"\mathbb{E}_{(x,y) \sim D}[\ell(x, y)] = \ell(x, y)"),
        ("We have", r"\int (f(x) + 1) dx = \int f(x) dx + 1"),
        ("We have", r"(Tq)(s,a) - (Tv)(s,a) = (T(q - v))(s,a)"),
        ("Let $y = x^2$. Then", r"\frac{d}{dx}(xy) = x^2"),
        (PARTIAL_SUM, r"\mathbb{E}[S_t \mid \mathcal F_{t-1}] = S_t"),
        (
            PARTIAL_SUM,
            r"\mathbb{E}[S_{t+1} \mid \mathcal F_{t-1}] = S_t + \mathbb{E}_{t-1}[X_{t+1}]",
        ),
        (r"Let $S_t = \sum_{s=1}^t X_{s+1}$. Then", r"\mathbb{E}_t[S_t] = S_t"),
        ("We have", r"\sum_{i=1}^n \sum_{j=1}^i a_{ij} = \sum_{j=1}^n \sum_{i=1}^n a_{ij}"),
        ("We have", r"\sup_{\|w\|_2 \le B} \langle w, w + v \rangle = B \|v\|_2"),
        (DISCOUNTED, r"\sum_{n=0}^\infty \gamma^n r_n \le \sum_{n=0}^{H} \gamma^n r_n"),
        ("We have", r"\inf_{\|w\|_2 \le B} |\langle w, v \rangle| = -B \|v\|_2"),
        ("We have", r"\mathbb{P}(X, Y > 0) = \mathbb{P}(Y > 0)"),
    ],
)
def test_a_wrong_step_is_not_proved_by_a_misreading(verdict, words, step):
    assert verdict(words, step) is not Verdict.PROVED


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("We have", r"\max_x \min_y f(x, y) \le \min_y \max_x f(x, y)"),
        ("We have", r"H(X, Y) \le H(X) + H(Y)"),
        ("For any norm,", r"\langle x, y\rangle \le \|x\| \|y\|_*"),
        ("We have", r"x^\top A x \le \lambda_{\max}(A) \|x\|^2"),
        (r"Let $f(x) = \frac12\|Ax - b\|^2$. Then", r"\nabla f(x) = A^\top(Ax - b)"),
        (r"Let $p \in \Delta_K$. Then", r"\langle p, c\rangle \le \max_i c_i"),
        (PARTIAL_SUM, r"\mathbb{E}[S_t \mid \mathcal F_{t-1}] = S_{t-1} + \mathbb{E}_{t-1}[X_t]"),
        (
            "Let $X_t$ be a martingale difference sequence. " + PARTIAL_SUM,
            r"\mathbb{E}_{t-1}[S_t^2] = S_{t-1}^2 + \mathbb{E}_{t-1}[X_t^2]",
        ),
        ("We have", r"\sum_{i=1}^n a_i \sum_{j=1}^m b_{ij} = \sum_{j=1}^m \sum_{i=1}^n b_{ij} a_i"),
        ("We have", r"\langle x, y \rangle_{G^{-1}} = x^\top G^{-1} y"),
        ("We have", r"(z^\top V^{-1}) V (V^{-1} z) = z^\top V^{-1} z"),
        (
            r"Let $z \in \mathbb{R}^d$ and $M_t^z = \exp(z^\top S_t)$. So",
            r"\log M_t^z = z^\top S_t",
        ),
        ("We have", r"\|x\|^2_{a a^\top} = \langle x, a \rangle^2"),
        ("We have", r"a \mkern 1.5mu \cancel{b} = \frac{2ba}{2} \cdot"),
        ("We have", r"(s + t)^2 \ge 4st, \quad s, t \in \mathbb{R}"),
        ("We have", r"\sum_{i=1} (a_i + 1) = n + \sum_{i=1}^n a_i"),
        ("We have", r"\sum_{j=1}^m 2 \sum_{i=1}^n -a_{i,j} = -2 \sum_{j=1}^m \sum_{i=1}^n a_{i,j}"),
        ("We have", r"\E \|X - \E X\|^2 = \E \|X\|^2 - \|\E X\|^2"),
        ("We have", r"\sup_{a \in A} e^{a^\top x} \le \sum_{a \in A} e^{a^\top x}"),
        (
            r"Let $\Delta_k = \mu^* - \mu_k$. So",
            r"\sum_{k=1}^K \Delta_k N_k = \sum_{k : \Delta_k > 0} \Delta_k N_k",
        ),
        (r"Let $\mu_k = \E[Y_{k,t}]$. So", r"\E[Y_{k,1} + Y_{k,2}] = 2 \mu_k"),
        (
            r"\begin{definition} Let $\sigma_i$ be Rademacher variables. \end{definition} So",
            r"\E_\sigma[\sum_{i=1}^n c \sigma_i] = 0",
        ),
        ("We have", r"P(E_1 \cup E_2) \le P(E_1) + P(E_2)"),
        (DISCOUNTED, r"\sum_{n=0}^{H} \gamma^n r_n \le \sum_{n=0}^\infty \gamma^n r_n"),
        (DISCOUNTED, r"\sum_{n=H}^\infty \gamma^n r_n \le \frac{\gamma^H}{1 - \gamma}"),
        ("We have", r"\min_{\|w\|_2 \le B} \langle v, w \rangle = -B \|v\|_2"),
        (
            "We have",
            r"\mathbb{P}(X > 0) = \mathbb{P}(X > 0, \mathcal F^c) + \mathbb{P}(X > 0, \mathcal F)",
        ),
        ("We have", r"\Pr(\exists h : L(h) \ge c) \le \sum_{h \in \mathcal H} \Pr(L(h) \ge c)"),
    ],
)
def test_what_the_notation_says_proves_a_step(verdict, words, step):
    assert verdict(words, step) is Verdict.PROVED

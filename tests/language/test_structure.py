"""Tables, binders, vectors and random sequences: how they are read, and where they are defined."""

import pytest

from bounds.language.asymptotics import with_constant
from bounds.language.domains import obligations
from bounds.language.parser import parse
from bounds.language.sorts import sort_of
from bounds.output.formulas import latex
from bounds.readers.claims import read_claim
from bounds.terms import INFINITY, Sort, Symbol
from bounds.terms.errors import Unreadable

N = ["n in Integers", "n >= 1"]
XY = ["x in Vectors", "y in Vectors"]
AB = ["A in Matrices", "B in Matrices"]


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("prod(w[s, i], i, 1, n) <= least(a[k], k, 1, n)", ["forall(0 <= a[t] <= 1, t, 1, n)"]),
        ("integral(exp(-x^2), x, -inf, inf) <= sum(1/k^2, k, 1, inf) + O(n)", []),
        ("exists(indicator(S[t] > 0) = 1, t, 1, n)", ["S[k] = sum(a[j], j, 1, k)"]),
        ("norm(x, 1) + norm(y, inf) <= norm(A*x, inverse(B)) + dim(x)", [*XY, *AB]),
        ("E(E(Y | past(n))*H[n]) <= P(Y > 0 | Y < 1)", ["Y in Random", "H in Predictable"]),
        ("Cov(D[1], X[2]) = 0", ["D[t] ~ Conditionally(Normal(0, s[t]))", "X ~ Rademacher()"]),
    ],
)
def test_a_claim_prints_as_it_reads(show, given):
    claim = read_claim(show, given)
    assert [*map(str, claim.given), str(claim.show)] == [*given, show]


@pytest.mark.parametrize(
    ("show", "given", "message"),
    [
        ("norm(x + 1) >= 0", XY, "adds a vector and a number"),
        ("x*y >= 0", XY, r"multiplies two vectors: write dot\(x, y\)"),
        ("x <= y", XY, "compares two vectors"),
        ("A < B", AB, "compares two matrices"),
        ("norm(x*A) >= 0", [*XY, *AB], r"write A\*x"),
        ("exp(x) > 0", XY, "exp takes numbers"),
        ("dot(u, v) > 0", [], "declare `x in Vectors`"),
        ("norm(x, 3) >= 0", XY, "the norms are"),
        ("det(x) = 0", ["x in Vectors", "x in Matrices"], "contradicts"),
        ("sum(1/k^2, k, 1, oo) <= 2", [], "write `inf`"),
        ("prod(1/k, k, 1, inf) <= 2", [], "needs finite ends"),
        ("sum(1/k^2, k, inf, 1) <= 2", [], "only the low end"),
        ("max(a[t], t, 1, n) >= a[1]", N, r"write greatest\(a\[t\], t, 1, n\)"),
        ("min(1/t, t, 1, n) > 0", N, "write least"),
        ("a(t) > 0", [], r"a\[\.\.\.\]"),
        ("exp[x] > 0", [], "round brackets"),
        ("E[X] = 0", ["X ~ Rademacher()"], r"write E\(X\)"),
        ("a[1] <= a[1, 2]", [], "both 1 and 2 indices"),
        ("a[1] <= a", [], "is a table"),
        ("a[1, 1, 1, 1, 1] > 0", [], "too many indices"),
        ("sum(" * 21 + "1" + "".join(f", k{i}, 1, 2)" for i in range(21)) + " > 0", [], "is 20"),
        ("O(n) <= n", N, "larger side"),
        ("n <= 2*O(n)", N, "larger side"),
        ("x <= 1", ["x <= O(1)"], "only in the conclusion"),
        ("E(D) = 0", ["D ~ Conditionally(Rademacher())"], "only a sequence has a past"),
        ("E(H) = 0", ["H in Predictable"], "needs a time"),
        ("E(X[1]) = 0", ["m in Predictable", "X[t] ~ Normal(m[t], 1)"], "is random"),
        ("E(X[1]) = 0", ["forall(X[t] ~ Rademacher(), t, 1, n)"], "a given of its own"),
        ("E(Y | Z) = 0", ["Y in Random", "Z in Random"], "is random"),
        ("S[1] > 0", ["S[k] = k/2", "S in Integers"], "has a law or a definition"),
        ("S[1] > 0", ["S[k] = k*k*k*k", *(f"T{j}[k] = S[S[S[S[S[S[S[S[S[k]]]]]]]]]" for j in "1")],
         "too large"),
    ],
)  # fmt: skip
def test_bad_input_is_told_how_to_write_it(show, given, message):
    with pytest.raises(Unreadable, match=message):
        read_claim(show, given)


def test_a_new_word_is_still_a_name_where_the_release_read_it_so():
    claim = read_claim(
        "sum(prod*O, k, 1, inf) <= max(O*t, t, 1, inf)", ["inf in Integers", "t > 0"]
    )
    assert claim.is_scalar
    assert set(claim.parameters) == {"inf", "prod", "O", "t"}
    assert read_claim("sum(1/k^2, k, 1, inf) <= 2").show.args[0].limits[1] == INFINITY


def test_a_definition_takes_the_sort_of_its_body():
    claim = read_claim("norm(z[n]) >= 0", [*XY, *N, "u = x - y", "z[k] = k*u"])
    assert sort_of(claim.definitions["u"]) == Sort.VECTOR
    assert str(claim.goal) == "norm(n*(x - y)) >= 0"
    assert claim.parameters == ("x", "y", "n")


def test_an_entry_at_an_old_name_is_an_equation():
    assert not read_claim("a[n] > 0", [*N, "a[n] = 1"]).defined_tables


@pytest.mark.parametrize(
    ("show", "given", "needed"),
    [
        ("a[x] > 0", [], ["x in Integers"]),
        ("a[A[1]] > 0", ["A in Integers"], []),
        ("S[x] > 0", ["S[k] = 1/k"], ["x in Integers", "x != 0"]),
        ("greatest(1, k, m, m) > 0", [], ["m in Integers", "m <= m"]),
        ("integral(1/x, x, 0, 1) > 0", [], ["converges(integral(1/x, x, 0, 1))"]),
        ("det(inverse(A)) > 0", AB, ["det(A) != 0"]),
        ("E(X[0]) = 0", ["X ~ Rademacher()"], ["0 >= 1"]),
        ("P(Y > 0 | Y < 1) >= 0", ["Y in Random"], ["P(Y < 1) != 0"]),
    ],
)
def test_what_makes_a_claim_defined(show, given, needed):
    assert [str(need.condition) for need in obligations(read_claim(show, given))] == needed


@pytest.mark.parametrize(
    ("show", "meaning"),
    [
        ("f <= h + O(g)", "f <= h + C*g"),
        ("O(g) - h >= f", "f <= -h + C*g"),
        ("f = O(g)", "abs(f) <= C*g"),
        ("f = h + O(g) + O(1)", "abs(f - h) <= C*g + C*1"),
    ],
)
def test_an_order_stands_for_a_constant_multiple(show, meaning):
    assert with_constant(parse(show), Symbol("C")) == parse(meaning)


@pytest.mark.parametrize(
    ("show", "given", "tex"),
    [
        ("prod(w[t, i], i, 1, n) > 0", [], r"\prod_{i=1}^{n} w_{t,i} > 0"),
        ("integral(x, x, 0, inf) > 0", [], r"\int_{0}^{\infty} x \, dx > 0"),
        ("least(a[i], i, 1, n) > 0", [], r"\min_{1 \le i \le n} a_i > 0"),
        ("forall(a[t] > 0, t, 1, inf)", [], r"a_t > 0 \text{ for all } t \ge 1"),
        ("A <= inverse(A + B)", AB, r"A \preceq (A + B)^{-1}"),
        ("dot(x, y) <= norm(x, A)", [*XY, *AB], r"\langle x, y\rangle \le \lVert x\rVert_{A}"),
    ],
)
def test_it_is_typeset_as_an_author_would(show, given, tex):
    assert latex(read_claim(show, given).show) == tex

"""The LaTeX strings of a claim share their tables and their sorts."""

import pytest

from bounds.readers.claims import read_claim
from bounds.terms.errors import Unreadable


def in_latex(show, *given):
    return read_claim(f"${show}$", [f"${x}$" for x in given])


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (
            [r"\prod_{i=1}^n (1 + a_i) \ge 1", r"a_i \ge 0 \text{ for all } i \in [n]"],
            ["prod(1 + a[i], i, 1, n) >= 1", "forall(a[i] >= 0, i, 1, n)"],
        ),
        (
            [r"\max_{1 \le i \le n} a_i \le a_1 + \dots + a_n", r"a_1, \dots, a_n > 0"],
            ["greatest(a[i], i, 1, n) <= sum(a[i], i, 1, n)", "forall(a[i] > 0, i, 1, n)"],
        ),
        (
            [r"S_{n+1} - S_n = a_{n+1}", r"S_k = \sum_{t=1}^k a_t"],
            ["S[n + 1] - S[n] = a[n + 1]", "S[k] = sum(a[t], t, 1, k)"],
        ),
        (
            [r"\sum_{1 \le i < j \le n} w_{ij} \ge 0"],
            ["sum(sum(w[i, j], j, i + 1, n), i, 1, n) >= 0"],
        ),
        ([r"\sum_{k \ge 1} 2^{-k} = 1"], ["sum(2^(-k), k, 1, inf) = 1"]),
        (
            [r"\int_{-\infty}^\infty \frac{dx}{1 + x^2} = \pi"],
            ["integral(1/(1 + x^2), x, -inf, inf) = pi"],
        ),
        ([r"\sum_{k=1}^n k = O(n^2)"], ["sum(k, k, 1, n) = O(n^2)"]),
        (
            [r"\langle x, y\rangle \le \|x\|_1 \|y\|_\infty"],
            ["dot(x, y) <= norm(x, 1)*norm(y, inf)", "x in Vectors", "y in Vectors"],
        ),
        (
            [r"\det(V + xx^\top) = \det(V)(1 + \|x\|_{V^{-1}}^2)", r"V \succ 0"],
            [
                "det(V + outer(x, x)) = det(V)*(1 + norm(x, inverse(V))^2)",
                "x in Vectors",
                "V in PositiveDefinite",
            ],
        ),
        (
            ["AB = BA", r"A, B \in \mathbb{R}^{d \times d}"],
            ["A*B = B*A", "A in Matrices", "B in Matrices"],
        ),
        (
            [r"\mathbb{E}[\sum_{i=1}^n X_i] \ge 0", r"X_i \sim \mathrm{Bernoulli}(p_i)"],
            ["E(sum(X[i], i, 1, n)) >= 0", "X[i] ~ Bernoulli(p[i])"],
        ),
        ([r"\left|\left|x\right|\right| \ge 0"], ["abs(abs(x)) >= 0"]),
    ],
)
def test_a_claim_in_latex_is_the_plain_one(latex, plain):
    assert in_latex(*latex) == read_claim(plain[0], plain[1:])


def test_a_vector_with_coordinates_is_written_out():
    claim = in_latex(r"\|x\|_1 = \sum_{i=1}^d |x_i|", r"x \in \mathbb{R}^d")
    assert claim.show.args[0] == claim.show.args[1]


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ([r"\sup_{x > 0} (x - x^2) \le 1"], "range of integers"),
        ([r"\lim_{n \to \infty} 1/n = 0"], "no value"),
        ([r"\|x\|_p \ge 0"], "no value"),
        ([r"x \ge 0", r"x \in \mathbb{R}^d"], "compares vectors"),
        ([r"\|Ax\| \ge 0", r"A \in \mathbb{R}^{m \times n}"], "one dimension"),
        ([r"\frac{d}{dx}(xy) = y"], "derivative"),
    ],
)
def test_what_the_claim_language_lacks_is_refused(claim, cause):
    with pytest.raises(Unreadable, match=cause):
        in_latex(*claim)


def test_the_mean_of_a_vector_is_no_claim():
    with pytest.raises(Unreadable, match="E takes numbers"):
        read_claim("norm(E(X*v)) >= 0", ["X ~ Normal(0, 1)", "v in Vectors"])

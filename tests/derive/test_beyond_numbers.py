"""Derivations with integrals, series, tables and vectors."""

import pytest

from bounds.queries.deriving import derivations
from bounds.readers.claims import read_terms
from bounds.results import Options, Verdict
from bounds.terms.errors import BoundsError

VECTORS = "x in Vectors; y in Vectors"
TABLE = "T in Integers; T >= 1; forall(a[t] > 0, t, 1, T)"


def derive(method, name, given, subject):
    givens, term = read_terms(subject, filter(None, given.split(";")))
    return derivations(term, givens, method, name, Options())


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (("solve", "c", "", "sum(c/k^2, k, 1, inf) = 1"), ["6/pi^2"]),
        (
            ("solve", "x", "b > 0; 0 < d < 1; x >= 0", "integral(exp(-t/b)/b, t, x, inf) <= d"),
            ["b*log(1/d)"],
        ),
        (
            ("solve", "h", f"h > 0; d > 0; {TABLE}", "h*sum(a[t], t, 1, T) <= d"),
            ["d/sum(a[t], t, 1, T)"],
        ),
        (
            ("minimize", "u", "u >= 0; N >= 1", "u + integral(N*exp(-t), t, u, inf)"),
            ["log(N)", "log(N) + 1"],
        ),
        (
            ("minimize", "c", f"{VECTORS}; norm(y) > 0", "norm(x - c*y)^2"),
            ["dot(x, y)/norm(y)^2", "norm(x)^2 - dot(x, y)^2/norm(y)^2"],
        ),
        (("best", "C", "", "integral(sqrt(log(1/r)), r, 0, 1) <= C"), ["sqrt(pi)/2"]),
        (("best", "C", "c > 0", "sum(exp(-c*t), t, 1, inf) <= C/c"), ["1"]),
        (("best", "C", VECTORS, "norm(x + y)^2 <= C*(norm(x)^2 + norm(y)^2)"), ["2"]),
        (("best", "C", VECTORS, "dot(x, y) >= C*(norm(x)^2 + 4*norm(y)^2)"), ["-1/4"]),
    ],
)
def test_the_closed_form_is_proved_of_the_original(request_, expected):
    found = derive(*request_)
    assert [str(x.expression) for x in found] == expected
    assert all(x.verdict is Verdict.PROVED for x in found)
    assert not any("quantity" in f"{x.claim}{x.steps}{x.reason}" for x in found)


def test_a_claim_about_vectors_with_no_best_constant_says_so():
    [found] = derive("best", "C", VECTORS, "norm(x) <= C*norm(y)")
    assert found.verdict is Verdict.UNKNOWN


def test_the_constant_of_an_order_must_be_written_out():
    with pytest.raises(BoundsError, match="--best C"):
        derive("solve", "n", "n >= 2", "log(n) <= O(n)")

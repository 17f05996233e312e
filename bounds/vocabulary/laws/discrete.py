"""The laws with countably many values."""

from collections.abc import Callable
from math import factorial

from flint import fmpz

from bounds.terms import Number, Term, all_of, call, equal
from bounds.vocabulary.laws.record import Law, SymPyLaw, added, always, items, multiplied


def _is_probability(p: Term) -> Term:
    return (p >= 0) & (p <= 1)


def _from_factorial_moments(k: int, moment: Callable[[int], Term]) -> Term:
    return added([int(fmpz.stirling_s2(k, i)) * moment(i) for i in range(k + 1)])


def _average(function: Callable[[Term], Term], values: Term, weights: Term) -> Term:
    return added([p * function(x) for x, p in zip(items(values), items(weights), strict=True)])


def _mean(values: Term, weights: Term) -> Term:
    return _average(lambda x: x, values, weights)


LAWS = {
    "Bernoulli": Law(
        ("p",),
        _is_probability,
        low=lambda p: 0,
        high=lambda p: 1,
        integer_valued=True,
        rises_with=(1,),
        mean=lambda p: p,
        variance=lambda p: p * (1 - p),
        all_moments=True,
        mgf=lambda t, p: 1 - p + p * call("exp", t),
        mgf_domain=always,
        outcomes=lambda p: [(0, 1 - p), (1, p)],
        spellings=("ber", "bern"),
        sympy=SymPyLaw("Bernoulli"),
    ),
    "Rademacher": Law(
        (),
        always,
        low=lambda: -1,
        high=lambda: 1,
        integer_valued=True,
        mean=lambda: 0,
        variance=lambda: 1,
        all_moments=True,
        mgf=lambda t: call("cosh", t),
        mgf_domain=always,
        outcomes=lambda: [(-1, Number(1) / 2), (1, Number(1) / 2)],
        spellings=("rad",),
        sympy=SymPyLaw("Rademacher"),
    ),
    "Discrete": Law(
        ("[values]", "[probabilities]"),
        lambda xs, ps: all_of([*(p >= 0 for p in items(ps)), equal(added(items(ps)), 1)]),
        low=lambda xs, ps: call("min", *items(xs)),
        high=lambda xs, ps: call("max", *items(xs)),
        mean=_mean,
        variance=lambda xs, ps: _average(lambda x: (x - _mean(xs, ps)) ** 2, xs, ps),
        all_moments=True,
        mgf=lambda t, xs, ps: _average(lambda x: call("exp", t * x), xs, ps),
        mgf_domain=always,
        outcomes=lambda xs, ps: zip(items(xs), items(ps), strict=True),
    ),
    "Binomial": Law(
        ("n", "p"),
        lambda n, p: all_of([call("integer", n), n >= 0, _is_probability(p)]),
        low=lambda n, p: 0,
        high=lambda n, p: n,
        integer_valued=True,
        rises_with=(1, 1),
        mean=lambda n, p: n * p,
        variance=lambda n, p: n * p * (1 - p),
        all_moments=True,
        raw_moment=lambda k, n, p: _from_factorial_moments(
            k, lambda i: multiplied(n - step for step in range(i)) * p**i
        ),
        mgf=lambda t, n, p: (1 - p + p * call("exp", t)) ** n,
        mgf_domain=always,
        mass=lambda k, n, p: call("binomial", n, k) * p**k * (1 - p) ** (n - k),
        spellings=("bin", "binom"),
        sympy=SymPyLaw("Binomial"),
    ),
    "Poisson": Law(
        ("rate",),
        lambda rate: rate > 0,
        low=lambda rate: 0,
        integer_valued=True,
        rises_with=(1,),
        mean=lambda rate: rate,
        variance=lambda rate: rate,
        all_moments=True,
        raw_moment=lambda k, rate: _from_factorial_moments(k, lambda i: rate**i),
        mgf=lambda t, rate: call("exp", rate * (call("exp", t) - 1)),
        mgf_domain=always,
        mass=lambda k, rate: call("exp", -rate) * rate**k / call("factorial", k),
        spellings=("poi", "pois"),
        sympy=SymPyLaw("Poisson"),
    ),
    "Geometric": Law(  # The trials up to and including the first success.
        ("p",),
        lambda p: (p > 0) & (p <= 1),
        low=lambda p: 1,
        integer_valued=True,
        rises_with=(-1,),
        mean=lambda p: 1 / p,
        variance=lambda p: (1 - p) / p**2,
        all_moments=True,
        raw_moment=lambda k, p: _from_factorial_moments(
            k, lambda i: factorial(i) * (1 - p) ** max(0, i - 1) / p**i
        ),
        mgf=lambda t, p: p * call("exp", t) / (1 - (1 - p) * call("exp", t)),
        mgf_domain=lambda t, p: (1 - p) * call("exp", t) < 1,
        cdf=lambda x, p: 1 - (1 - p) ** call("max", 0, call("floor", x)),
        mass=lambda k, p: p * (1 - p) ** (k - 1) if k else Number(0),
        replaceable=True,
        spellings=("geo", "geom"),
    ),
}

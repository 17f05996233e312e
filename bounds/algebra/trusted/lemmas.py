"""What the prover assumes: what the records say, and a few series and integrals."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from bounds.algebra.trusted.normal import (
    PI,
    apply,
    binomial,
    exp,
    facts_of,
    log,
    power,
    real_power,
    template,
)
from bounds.algebra.trusted.polynomials import ONE, ZERO, Fact, Poly
from bounds.terms import Term, call, children
from bounds.vocabulary.functions import FUNCTIONS, MonotonePiece
from bounds.vocabulary.functions.record import fact


class Implication(NamedTuple):
    """Where the conditions hold, the conclusion is defined and true."""

    conditions: tuple[Fact, ...]
    conclusion: Fact


def _monotonicity(head: str, piece: MonotonePiece, relation: str, a: Term, b: Term) -> Term:
    conditions = [call(relation, a, b), FUNCTIONS[head].domain(a), FUNCTIONS[head].domain(b)]
    conditions += [] if piece.low is None else [b >= piece.low]
    conditions += [] if piece.high is None else [a <= piece.high]
    larger, smaller = (a, b) if piece.direction > 0 else (b, a)
    return fact(call(relation, call(head, larger), call(head, smaller)), *conditions)


def monotonicity(head: str, relation: str) -> Iterator[tuple[str, Callable[..., Term]]]:
    """A named lemma for each piece of a continuous function, with `>=` or with `>`."""
    for piece in FUNCTIONS[head].monotone:
        if FUNCTIONS[head].continuous and (piece.strict or relation == ">="):
            name = f"{head} increases" if piece.direction > 0 else f"{head} decreases"
            name += " strictly" if relation == ">" else ""
            name += "" if piece.low is None else f" from {piece.low}"
            name += "" if piece.high is None else f" up to {piece.high}"
            yield name, partial(_monotonicity, head, piece, relation)


LEMMAS: dict[str, Callable[..., Term]] = {
    name: statement
    for head, function in FUNCTIONS.items()
    if not function.definition
    for name, statement in (
        *function.facts.items(),
        *monotonicity(head, ">="),
        *monotonicity(head, ">"),
    )
}


@lru_cache(maxsize=1 << 12)
def lemma_at(name: str, args: tuple[Poly, ...]) -> Implication:
    conditions, conclusion = children(template(LEMMAS[name], len(args)))
    return Implication(facts_of(conditions, args), *facts_of(conclusion, args))


class KnownSeries(NamedTuple):
    """Under the conditions, the terms from `first` on are nonnegative and add up to `total`.

    Those after `last`, if there is one, are 0.
    """

    conditions: tuple[Fact, ...]
    term: Poly
    total: Poly
    first: Poly = ZERO
    last: Poly | None = None


# The first argument is the index.
SERIES: dict[str, Callable[..., KnownSeries]] = {
    "the binomial theorem": lambda k, n, x: KnownSeries(
        (Fact(n, "integer"), n >= 0, x > 0),
        binomial(n, k) * real_power(x, k),
        real_power(1 + x, n),
        last=n,
    ),
    "the series of exp": lambda k, x: KnownSeries(
        (x > 0,), real_power(x, k) * power(apply("factorial", [k]), -1), exp(x)
    ),
    "the series of log": lambda k, x: KnownSeries(
        (x > 0, x < 1), real_power(x, k) * power(k, -1), -log(1 - x), ONE
    ),
    "the sum of inverse squares": lambda k: KnownSeries((), power(k, -2), PI**2 / 6, ONE),
    "the sum of inverse fourth powers": lambda k: KnownSeries((), power(k, -4), PI**4 / 90, ONE),
}


def _taylor(x: Poly, n: Poly) -> Poly:
    return real_power(x, n) * power(apply("factorial", [n]), -1)


# For infinite sums alone. These converge absolutely, but their terms may be negative.
INFINITE_SERIES: dict[str, Callable[..., KnownSeries]] = SERIES | {
    "the series of exp": lambda k, x: KnownSeries((), _taylor(x, k), exp(x)),
    "the series of cosh": lambda k, x: KnownSeries((), _taylor(x, 2 * k), (exp(x) + exp(-x)) / 2),
    "the series of sinh": lambda k, x: KnownSeries(
        (), _taylor(x, 2 * k + 1), (exp(x) - exp(-x)) / 2
    ),
    "the series of log": lambda k, x: KnownSeries(
        (x > -1, x < 1), real_power(x, k) * power(k, -1), -log(1 - x), ONE
    ),
    "the series of odd powers in log": lambda k, x: KnownSeries(
        (x > -1, x < 1),
        real_power(x, 2 * k + 1) * power(2 * k + 1, -1),
        (log(1 + x) - log(1 - x)) / 2,
    ),
    "the negative binomial series": lambda k, n, x: KnownSeries(
        (Fact(n, "integer"), n >= 0, x > -1, x < 1),
        binomial(k + n, k) * real_power(x, k),
        real_power(1 - x, -n - 1),
    ),
    "the sum of inverse odd squares": lambda k: KnownSeries((), power(2 * k + 1, -2), PI**2 / 8),
}


class KnownIntegral(NamedTuple):
    """Under the conditions, the integrand is positive between the ends, with this total."""

    conditions: tuple[Fact, ...]
    integrand: Poly
    total: Poly
    ends: tuple[Poly, ...]


def _gamma(x: Poly) -> Poly:
    return apply("Gamma", [x])


# The first argument is the variable.
INTEGRALS: dict[str, Callable[..., KnownIntegral]] = {
    "the Gamma integral": lambda u, s: KnownIntegral(
        (s > 0,), real_power(u, s - 1) * exp(-u), _gamma(s), (ZERO,)
    ),
    "the Beta integral": lambda u, a, b: KnownIntegral(
        (a > 0, b > 0),
        real_power(u, a - 1) * real_power(1 - u, b - 1),
        _gamma(a) * _gamma(b) * power(_gamma(a + b), -1),
        (ZERO, ONE),
    ),
}

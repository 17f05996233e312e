"""What the prover assumes: the facts and monotone pieces of the records, and a few series."""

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

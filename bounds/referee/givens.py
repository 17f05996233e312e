"""Builds a step's claim: its givens in an order that defines each, and where they came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath

from bounds.language.claims import Claim, Place
from bounds.language.domains import conditions
from bounds.language.wellformed import make_claim
from bounds.referee.ranges import bounds_in, is_same
from bounds.referee.relevance import in_order
from bounds.referee.scope import Force, Premise
from bounds.referee.signs import is_evident
from bounds.referee.skeletons import UnknownKind, is_unknown, kind_of, shown
from bounds.terms import (
    TRUE,
    Apply,
    Number,
    Symbol,
    Term,
    call,
    fresh,
    heads,
    is_a,
    substitute,
    subterms,
)

DEFINED = "where the step is defined"


def short_place(place: Place) -> str:
    return f"{PurePath(place.file).name}:{place.line}"


def short_names(terms: Sequence[Term]) -> dict[str, Symbol]:
    """`Pr_1`, `Ex_2` and so on for the unknowns."""
    parts = (part for term in terms for part in subterms(term))
    mentioned = [*dict.fromkeys(part.name for part in parts if isinstance(part, Symbol))]
    return {
        name: fresh(f"{kind_of(name)}_{number}", mentioned)
        for number, name in enumerate(filter(is_unknown, mentioned), 1)
    }


def claim_of(
    link: Term, facts: Iterable[Premise], short: Mapping[str, Symbol]
) -> tuple[Claim, tuple[str, ...], int]:
    """The claim, the origin of each given, and how many come before those that define the step."""
    stated = [
        fact
        for fact in facts
        if fact.force is Force.GIVEN and fact.formula != TRUE and not is_same(fact.formula, link)
    ]
    mentioned = link.names.union(*(fact.names for fact in stated))
    given = {
        bound: f"{short[name]} is {shown(name)}"
        for name in sorted(mentioned - {fact.defines for fact in stated})
        for bound in _known_of(name)
    }

    def guard(formula: Term) -> None:
        for condition in sorted(_domain(formula), key=_is_not_a_sign):
            if not is_evident(condition, given):
                given[condition] = DEFINED

    for fact in in_order(stated):
        guard(fact.formula)
        given.setdefault(fact.formula, short_place(fact.place) if fact.place else "--given")
    assumed = len(given)
    guard(link)
    claim = make_claim((substitute(formula, short) for formula in given), substitute(link, short))
    return claim, (*given.values(),), assumed


def _known_of(name: str) -> list[Term]:
    kind, x = kind_of(name) if is_unknown(name) else None, Symbol(name)
    if kind in (UnknownKind.PROBABILITY, UnknownKind.INDICATOR):
        return [x >= 0, x <= 1]
    return [x >= 0] if kind in (UnknownKind.MOMENT, UnknownKind.NORM) else []


def _is_not_a_sign(condition: Term) -> bool:
    """`n > 0` goes first, as it makes most other conditions evident."""
    return not any(bound.sign == ">" and bound.number == 0 for bound in bounds_in(condition))


def _domain(formula: Term) -> Iterator[Term]:
    """What must hold outright. A condition inside a sum or an `or` is left for the prover."""
    for guards, needed, _ in conditions(formula):
        is_in_an_or = any(is_a(guard, "not") for guard in guards)
        for condition in () if is_in_an_or else factored(needed):
            is_entire = is_a(condition, "converges") and "factorial" in heads(condition)
            if condition.names and condition.names <= formula.names and not is_entire:
                yield condition


def factored(condition: Term) -> list[Term]:
    """`a*b^2 != 0` as `a != 0` and `b != 0`."""
    match condition:
        case Apply("integer", (Apply("+" | "-", (inner, Number(shift))),)) if (
            shift.denominator == 1
        ):
            return factored(call("integer", inner))
        case Apply("!=", (Apply("*", parts), Number(0))):
            return [part for factor in parts for part in factored(call("!=", factor, 0))]
        case Apply("!=", (Apply("^", (base, Number(power))), Number(0))) if power > 0:
            return factored(call("!=", base, 0))
    return [condition]

"""Derives with binders, tables or vectors, by way of a problem about a few numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import filterfalse, product
from operator import add, mul
from typing import NamedTuple

from bounds import terms
from bounds.algebra.search.unbinding import unbound
from bounds.closed_forms.working import joined, plain
from bounds.language.claims import Claim
from bounds.language.sorts import is_number
from bounds.results import Derivation, Step, Verdict
from bounds.terms import (
    ONE,
    RELATIONS,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    fresh,
    is_formula,
    substitute,
)
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import FUNCTIONS

Derive = Callable[[Term, str, Sequence[Term]], list[Derivation]]
_ON_NUMBERS = {"+", "-", "*", "/", "^", "neg", *RELATIONS, *FUNCTIONS}
MOST_ADDENDS = 64


class Addend(NamedTuple):
    """A number, times a power of the unknown, times factors that are free of it."""

    number: Fraction
    power: int = 0
    factors: tuple[Term, ...] = ()

    @property
    def rest(self) -> Term:
        factors = self.factors
        if all(map(is_number, factors)):
            counts = Counter(sorted(factors, key=str)).items()
            factors = tuple(x if count == 1 else x**count for x, count in counts)
        return reduce(mul, factors) if factors else ONE


def _products(a: Term, b: Term, name: str) -> list[tuple[Addend, Term, Term]]:
    pairs = list(product(_addends(a, name), _addends(b, name)))
    if len(pairs) > MOST_ADDENDS:
        raise Undecided(f"{a * b} is too long to multiply out")
    return [
        (Addend(x.number * y.number, x.power + y.power, x.factors + y.factors), x.rest, y.rest)
        for x, y in pairs
    ]


def _addends(term: Term, name: str) -> list[Addend]:
    """Of a polynomial in the unknown."""
    match term:
        case Number(value):
            return [Addend(value)]
        case _ if name not in term.names:
            return [Addend(Fraction(1), 0, (term,))]
        case Symbol():
            return [Addend(Fraction(1), 1)]
        case Apply("+", (a, b)):
            return _addends(a, name) + _addends(b, name)
        case Apply("-", (a, b)):
            return _addends(a + Number(-1) * b, name)
        case Apply("neg", (a,)):
            return _addends(Number(-1) * a, name)
        case Apply("*", (a, b)):
            return [x for x, _, _ in _products(a, b, name)]
        case Apply("/", (a, b)) if name not in b.names:
            return _addends((Number(1 / b.value) if isinstance(b, Number) else 1 / b) * a, name)
        case Apply("^", (Apply("norm", (x,)), two)) if two == Number(2):
            return _addends(call("dot", x, x), name)
        case Apply("^", (a, two)) if two == Number(2):
            return _addends(a * a, name)
        case Apply("dot", (a, b)):
            return [x._replace(factors=(_dot(u, v),)) for x, u, v in _products(a, b, name)]
        case Binder(head="sum", limits=(low, high)) if name not in low.names | high.names:
            parts = _addends(term.body, name)
            totals = (term.over(x.rest) if x.factors else high - low + 1 for x in parts)
            return [x._replace(factors=(total,)) for x, total in zip(parts, totals, strict=True)]
    raise Undecided(f"{term} is not a polynomial in {name}")


def _dot(u: Term, v: Term) -> Term:
    return call("norm", u) ** 2 if u == v else call("dot", *sorted((u, v), key=str))


def _is_scalar(term: Term) -> bool:
    return Claim((), term).is_scalar


def _expanded(term: Term, name: str) -> Term:
    """With the unknown taken out of each sum over a table, inner product and squared norm."""
    if _is_scalar(term) or name not in term.names or not isinstance(term, Apply):
        return term
    if term.head in _ON_NUMBERS and not (term.head == "^" and "norm" in terms.heads(term)):
        return term.rebuilt(_expanded(arg, name) for arg in term.args)
    parts = (Number(x.number) * Symbol(name) ** x.power * x.rest for x in _addends(term, name))
    return reduce(add, parts)


def _quantities(term: Term) -> Iterator[Term]:
    """The numbers that come of tables and vectors."""
    if isinstance(term, Apply) and term.head in _ON_NUMBERS and all(map(is_number, term.args)):
        for arg in term.args:
            yield from _quantities(arg)
    elif not _is_scalar(term):
        yield term


def by_reduction(
    derive: Derive,
    subject: Term,
    name: str,
    given: Sequence[Term],
    is_proved: Callable[[Claim], bool],
) -> list[Derivation]:
    """Binders get closed forms, and what else is not scalar is treated as one more name."""
    assumptions, goal = plain(given, subject)
    scalar = list(filter(_is_scalar, assumptions))
    try:
        reduced = _expanded(unbound(goal, scalar), name)
    except Undecided:
        return []
    taken, quantities = all_of([*given, subject]).names, dict.fromkeys(_quantities(reduced))
    stand_ins = {x: fresh(f"quantity{i}", taken) for i, x in enumerate(quantities)}
    if (reduced == goal and not stand_ins) or not all(map(is_number, stand_ins)):
        return []
    background = tuple(g for g in given if name not in g.names)
    for x, symbol in stand_ins.items():
        signs = (sign for sign in (">", ">=") if is_proved(Claim(background, call(sign, x, 0))))
        scalar += [call(sign, symbol, 0) for sign in [next(signs, "")] if sign]
    simple = terms.replace(reduced, stand_ins)

    def restored(term: Term) -> Term:
        return terms.replace(term, {simple: goal} | {y: x for x, y in stand_ins.items()})

    sides = zip(*(children(x) if is_formula(x) else [x] for x in (goal, reduced)), strict=True)
    rewritings = [Claim(tuple(given), equal(a, b)) for a, b in sides if a != b]

    def reworded(text: str) -> str:
        written = {symbol.name: str(x) for x, symbol in stand_ins.items()}
        return re.sub(r"\w+", lambda word: written.get(word[0], word[0]), text)

    def lifted(found: Derivation) -> Derivation:
        if found.claim is None:
            return found
        added = [restored(g) for g in found.claim.given if g not in scalar or name in g.names]
        is_constant = name not in found.claim.names
        show = substitute(goal, {name: found.expression}) if is_constant else found.claim.show
        claim = Claim((*background, *added), restored(show))
        steps = [Step(x.show, "in closed form") for x in rewritings]
        steps += [
            Step(restored(x.formula), reworded(x.reason))
            for x in found.steps
            if x.formula is not None
        ]
        found = replace(
            found,
            expression=restored(found.expression),
            claim=claim,
            steps=(*steps,),
            reason=reworded(found.reason),
        )
        if (gap := next(filterfalse(is_proved, (claim, *rewritings)), None)) is None:
            return found
        reason = joined(found.reason, f"could not prove {gap.show}")
        return replace(found, verdict=Verdict.UNKNOWN, reason=reason)

    return [lifted(found) for found in derive(simple, name, scalar)]

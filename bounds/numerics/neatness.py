"""Terms as a person would write them, with signs, factors and like terms collected."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from bounds.numerics.ratios import as_ratio, atoms_of, integer_exponent, is_arithmetic, scaled
from bounds.numerics.simplify import LARGEST_TERM, folded, size
from bounds.terms import ONE, ZERO, Apply, Binder, Number, Term, call
from bounds.terms.errors import Undecided


class _Summand(NamedTuple):
    coefficient: Fraction
    powers: dict[Term, int]

    def times(self, other: _Summand, exponent: int = 1) -> _Summand:
        powers = Counter(self.powers)
        powers.update({factor: k * exponent for factor, k in other.powers.items()})
        kept = {factor: k for factor, k in powers.items() if k}
        return _Summand(self.coefficient * other.coefficient**exponent, kept)


_UNIT = _Summand(Fraction(1), {})


def neat(term: Term) -> Term:
    """It is equal to the term wherever that is defined. Products must commute."""
    if not isinstance(term, Apply) or size(term) > LARGEST_TERM:
        return term
    if not is_arithmetic(term):
        return _without_detours(term.rebuilt(map(neat, term.args)))
    plain = _with_neat_atoms(term)
    with suppress(Undecided, ZeroDivisionError):
        collected = _written(_summands(plain))
        difference = plain - collected
        if as_ratio(difference, atoms_of(difference) or [Apply("pi")])[0] == 0:
            return collected
    return plain


def _with_neat_atoms(term: Term) -> Term:
    if isinstance(term, Apply) and is_arithmetic(term):
        return term.rebuilt(map(_with_neat_atoms, term.args))
    return neat(term)


def _without_detours(term: Apply) -> Term:
    match term:
        case Apply("exp", (Apply("neg", (Apply("log", (x,)),)),)):
            return neat(1 / x)
        case Apply("max", parts) if None not in (opposites := [*map(_opposite, parts)]):
            return -call("min", *(x for x in opposites if x is not None))
        case Binder(head="sum") if term.body == ZERO:
            return ZERO
    return term if folded(term) not in term.args and term.names else folded(term)


def _opposite(term: Term) -> Term | None:
    """Of a term that is written with a leading minus."""
    is_negative = is_arithmetic(term) or isinstance(term, Number)
    summands = _summands(term) if is_negative else []
    return _written(_summands(-term)) if summands and summands[0].coefficient < 0 else None


def _summands(term: Term) -> list[_Summand]:
    found: dict[Hashable, _Summand] = {}
    for c, powers in _signed(term, Fraction(1)):
        first = found.get(key := frozenset(powers.items()), _Summand(Fraction(0), powers))
        found[key] = first._replace(coefficient=first.coefficient + c)
    return [summand for summand in found.values() if summand.coefficient]


def _signed(term: Term, sign: Fraction) -> Iterator[_Summand]:
    match term:
        case Apply("+" | "-" as head, (first, second)):
            yield from _signed(first, sign)
            yield from _signed(second, sign if head == "+" else -sign)
            return
    c, powers = _product(term)
    match [*powers.items()]:
        case [(Apply("+" | "-") as inner, 1)] if abs(c) == 1:
            yield from _signed(inner, sign * c)
        case _:
            yield _Summand(sign * c, powers)


def _product(term: Term) -> _Summand:
    match term:
        case Number(value) if "." not in term.digits:  # A decimal stays as its author wrote it.
            return _Summand(value, {})
        case Apply("neg", (x,)):
            return _Summand(Fraction(-1), {}).times(_product(x))
        case Apply("*" | "/" as head, (x, y)):
            return _product(x).times(_product(y), 1 if head == "*" else -1)
        case Apply("^", (x, _)) if (exponent := integer_exponent(term)) is not None:
            return _UNIT.times(_product(x), exponent)
        case Apply("+" | "-"):
            summands = _summands(term)
            if len(summands) <= 1:
                return summands[0] if summands else _Summand(Fraction(0), {})
            sign = 1 if any(c > 0 for c, _ in summands) else -1
            turned = [_Summand(sign * c, powers) for c, powers in summands]
            return _Summand(Fraction(sign), {_written(turned): 1})
    return _Summand(Fraction(1), {term: 1})


def _written(summands: list[_Summand]) -> Term:
    if not summands:
        return ZERO
    lead = next((x for x in summands if x.coefficient > 0), summands[0])
    total = _monomial(*lead)
    for c, powers in (x for x in summands if x is not lead):
        total = call("+" if c > 0 else "-", total, _monomial(abs(c), powers))
    return total


def _monomial(c: Fraction, powers: dict[Term, int]) -> Term:
    if not powers:
        return Number(c)
    above, below = (
        [x if k == side else x ** abs(k) for x, k in powers.items() if k * side > 0]
        for side in (1, -1)
    )
    top, bottom = scaled(c.numerator, above), scaled(c.denominator, below)
    return top if bottom == ONE else top / bottom


def shape(term: Term) -> Hashable:
    """The same for neat terms that differ only in the order of their summands and factors."""
    if isinstance(term, Binder) or not isinstance(term, Apply):
        return term
    if not is_arithmetic(term):
        return term.head, *map(shape, term.args)
    with suppress(ZeroDivisionError):
        return frozenset(
            (c, frozenset((shape(factor), k) for factor, k in powers.items()))
            for c, powers in _summands(term)
        )
    return term

"""The probability of one event at each of many sample sizes, by carrying a lattice walk forward.

It serves events that depend on one linear combination of totals of finite laws. The masses are
integers in units of 2^-128, rounded down, so what they lack of 1 bounds every error.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product

from flint import arb, fmpz_poly

from bounds.numerics.rigorous import Value, ball, truth, value
from bounds.terms import (
    CONNECTIVES,
    RELATIONS,
    Apply,
    Symbol,
    Term,
    as_term,
    call,
    heads,
    is_a,
    replace,
    subterms,
)
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS

UNIT = 1 << 128
LONGEST_STEP = 64  # In points of the lattice.


class LatticeLaw:
    """The masses of first, first + 1, and so on."""

    def __init__(self, masses: fmpz_poly, first: int = 0) -> None:
        skipped = next(place for place in range(len(masses)) if masses[place])
        self.masses, self.first = masses.right_shift(skipped), first + skipped

    def __add__(self, other: LatticeLaw) -> LatticeLaw:
        return LatticeLaw(self.masses * other.masses // UNIT, self.first + other.first)

    def __mul__(self, count: int) -> LatticeLaw:
        if count == 1:
            return self
        half = self * (count // 2)
        return half + half + self if count % 2 else half + half

    def mass_from(self, point: int) -> int:
        return int(self.masses.right_shift(min(max(point - self.first, 0), len(self.masses)))(1))


def sweep(event: Term, variables: Mapping[str, Apply], name: str, sizes: range) -> Iterator[Value]:
    """Enclosures at consecutive values of the name. Raises `Undecided` if the event is unfit."""
    n, totals = Symbol(name), {x: f"total of {x}" for x in variables if x in event.names}
    meanings = {call("total", Symbol(x), n): Symbol(total) for x, total in totals.items()}
    means = {call("mean", Symbol(x), n): Symbol(total) / n for x, total in totals.items()}
    event = replace(event, {**meanings, **means})
    if not event.names <= {name, *totals.values()} or not heads(event).isdisjoint(
        ["P", "E", "Var"]
    ):
        raise Undecided("the event is not about totals alone")
    lines, zero = _lines(event, frozenset(totals.values())), dict.fromkeys(totals.values(), 0)

    def slopes(line: Term, size: int) -> tuple[Value, list[Value]]:
        origin, unit = value(line, {**zero, name: size}), ({**zero, x: 1, name: size} for x in zero)
        return origin, [value(line - Symbol("0"), {**point, "0": origin}) for point in unit]

    weights = [Fraction(1)] if len(zero) == 1 else slopes(lines[0], sizes.start)[1]
    if not all(isinstance(weight, Fraction) and weight for weight in weights):
        raise Undecided("the totals have no rational weights")
    low, spacing, step = _step([variables[x] for x in totals], weights)
    walk, first = step * sizes.start, next(iter(zero))
    for size in sizes:
        starts = {walk.first}  # Of the stretches of the lattice on which the event is constant.
        for line in lines:
            origin, (slope, *others) = slopes(line, size)
            if any(x * weights[0] != slope * w for x, w in zip(others, weights[1:], strict=True)):
                raise Undecided("the event depends on several combinations")
            if slope != 0:
                crossing = (
                    -ball(origin) / ball(slope) * ball(weights[0]) - ball(size * low)
                ) / ball(spacing)
                if not crossing.rad() < 1:
                    raise Undecided("a crossing is not known well enough")
                below = int(crossing.lower().floor().unique_fmpz())
                starts.update(range(below, int(crossing.upper().floor().unique_fmpz()) + 2))
        inside, above = 0, 0
        for start in sorted((x for x in starts if x >= walk.first), reverse=True):
            mass, total = walk.mass_from(start), (size * low + spacing * start) / weights[0]
            inside += (mass - above) * truth(event, {**zero, name: size, first: total})
            above = mass
        yield arb(inside).union(arb(inside + UNIT - above)) / UNIT
        walk += step


def _lines(event: Term, totals: frozenset[str]) -> list[Term]:
    """Affine functions of the totals. The event can change only where one of them is 0."""
    found: list[Term] = []

    def pieces(term: Term) -> list[Term]:
        match term:
            case _ if totals.isdisjoint(term.names) or isinstance(term, Symbol):
                return [term]
            case Apply("abs", (inner,)):
                found.extend(own := pieces(inner))
                return [*own, *(-piece for piece in own)]
            case Apply("+" | "-" | "neg" | "*" | "/" as head, args):
                fixed = [totals.isdisjoint(arg.names) for arg in args]
                if {"*": any(fixed), "/": fixed[-1]}.get(head, True):
                    return [call(head, *parts) for parts in product(*map(pieces, args))]
        raise Undecided(f"{term} is not piecewise linear")

    def visit(formula: Term) -> None:
        match formula:
            case Apply(head, parts) if head in CONNECTIVES:
                for part in parts:
                    visit(part)
            case Apply(head, (left, right)) if head in RELATIONS:
                found.extend(pieces(left - right))
            case _:
                raise Undecided(f"{formula} is not a comparison")

    if not totals or sum(is_a(x, "abs") for x in subterms(event)) > 4:
        raise Undecided("the event has no totals, or too many cases")
    visit(event)
    return found


def _step(laws: list[Apply], weights: list[Fraction]) -> tuple[Fraction, Fraction, LatticeLaw]:
    """One weighted sum of terms is low + spacing*k, where k has the law of the walk."""
    masses = {Fraction(0): Fraction(1)}
    for law, weight in zip(laws, weights, strict=True):
        if not (outcomes := LAWS[law.head].outcomes) or law.names:
            raise Undecided(f"{law} has no list of outcomes")
        earlier, masses = masses, {}
        for (total, p), outcome in product(earlier.items(), outcomes(*law.args)):
            x, q = (value(as_term(part)) for part in outcome)
            if not (isinstance(x, Fraction) and isinstance(q, Fraction)):
                raise Undecided(f"{law} is not rational")
            masses[total + weight * x] = masses.get(total + weight * x, 0) + p * q
    low, scale = min(masses), math.lcm(*(x.denominator for x in masses))
    spacing = Fraction(math.gcd(*(int((x - low) * scale) for x in masses)) or 1, scale)
    if (length := int((max(masses) - low) / spacing)) > LONGEST_STEP:
        raise Undecided("the lattice is too fine")
    units = [int(masses.get(low + spacing * k, 0) * UNIT) for k in range(length + 1)]
    return low, spacing, LatticeLaw(fmpz_poly(units))

"""What facts say at a glance: the signs and ranges of expressions.

Every answer speaks of the points where the facts hold and the expression is defined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, reduce
from itertools import product

from flint import arb

from bounds.algebra.trusted.factors import factor, primitive
from bounds.algebra.trusted.polynomials import (
    Atom,
    Exponent,
    Fact,
    Monomial,
    Poly,
    Rational,
    exponent_of,
)
from bounds.algebra.trusted.ranges import Ranges
from bounds.numerics import intervals
from bounds.numerics.intervals import EVERYTHING, INFINITY, NOUGHT, Interval
from bounds.vocabulary.functions import FUNCTIONS, RISING

# A set of possible signs is a union of these bits.
SINGLE = MINUS, NULL, PLUS = 1, 2, 4
ANY = MINUS | NULL | PLUS
ALLOWED = {">": PLUS, ">=": NULL | PLUS, "=": NULL, "!=": MINUS | PLUS}
_POSITIVE = {"pi", *(head for head, function in FUNCTIONS.items() if function.is_positive)}
_INTEGER_VALUED = {head for head, function in FUNCTIONS.items() if function.integer_valued}


def _table(outcomes: Callable[[int, int], int]) -> Callable[[int, int], int]:
    """An operation on sets of signs, from its outcomes on two single signs."""
    table = [[0] * (ANY + 1) for _ in range(ANY + 1)]
    for s, t, a, b in product(range(ANY + 1), range(ANY + 1), SINGLE, SINGLE):
        if s & a and t & b:
            table[s][t] |= outcomes(a, b)
    return lambda s, t: table[s][t]


_times = _table(lambda a, b: NULL if NULL in (a, b) else PLUS if a == b else MINUS)
_plus = _table(lambda a, b: b if a == NULL else a if b in (NULL, a) else ANY)
_larger = _table(max)


def as_base(s: int, e: Exponent) -> int:
    """Those of the signs at which this power is defined."""
    if e < 0:
        s &= ~NULL
    return s & ~MINUS if e.denominator > 1 else s


def _raised(s: int, e: Exponent) -> int:
    s = as_base(s, e)
    return s & ~MINUS | PLUS if s & MINUS and e % 2 == 0 else s


def _of_number(c: Rational) -> int:
    return PLUS if c > 0 else MINUS if c < 0 else NULL


def _of_interval(a: Interval) -> int:
    low, high = a
    nonzero = (MINUS if low < NOUGHT else 0) | (PLUS if high > NOUGHT else 0)
    return nonzero | NULL if low <= NOUGHT <= high else nonzero


def _is_sharp(s: int) -> bool:
    return s in (0, MINUS, NULL, PLUS)


class Signs:
    def __init__(self, facts: tuple[Fact, ...]) -> None:
        self.facts = facts
        self.names = frozenset[str]().union(*(fact.poly.names for fact in facts))
        self.integers = [fact.poly for fact in facts if fact.relation == "integer"]
        self._comparisons = [(p, ALLOWED[relation]) for p, relation in facts if relation in ALLOWED]
        self._stated: dict[Poly, int] = {}
        self._mentions: dict[Monomial, list[tuple[Poly, int]]] = {}
        self._box: dict[Atom, Interval] = {}
        self._ranges = Ranges(self._box)
        self._atom_signs: dict[Atom, int] = {}
        self._signs: dict[Poly, int] = {}
        for poly, allowed in self._comparisons:
            scale, reduced = primitive(poly)
            stated = self._stated.get(reduced, ANY)
            self._stated[reduced] = stated & _times(allowed, _of_number(scale))
            for monomial in poly.terms:
                self._mentions.setdefault(monomial, []).append((poly, allowed))
        self._propagate()

    def assuming(self, facts: Iterable[Fact]) -> Signs:
        return signs_under((*self.facts, *facts))

    def _propagate(self) -> None:
        bounds = [(p, s) for p, s in self._comparisons if not s & MINUS]
        bounds += [(-p, s) for p, s in bounds if s == NULL]
        for poly, allowed in bounds:
            if len(poly.atoms) == 1:
                self._narrow(poly, allowed)
        coupled = [(p, s) for p, s in bounds if len(p.atoms) > 1 and len(p.terms) <= 6]
        for poly, allowed in coupled + coupled[:-1][::-1]:  # There and back.
            self._narrow(poly, allowed)

    def _narrow(self, poly: Poly, allowed: int) -> None:
        """From `slope*atom >= rest`, bound each atom that occurs just so."""
        for atom in poly.atoms:
            terms = [(m, c) for m, c in poly.terms.items() if any(a is atom for a, _ in m)]
            if not atom.names or atom.head == "base" or any((atom, 1) not in m for m, _ in terms):
                continue
            slope = Poly({tuple(pair for pair in m if pair[0] is not atom): c for m, c in terms})
            direction = self._termwise(slope) & _of_interval(self.range(slope))
            if direction not in (PLUS, MINUS):
                continue
            rest = Poly(dict(terms)) - poly
            ratio = intervals.multiply(self.range(rest), intervals.reciprocal(self.range(slope)))
            low, high = (ratio[0], INFINITY) if direction == PLUS else (-INFINITY, ratio[1])
            s = self._atom_signs.get(atom, ANY)
            s &= _times(direction, _plus(allowed, self._termwise(rest)))
            low, high = intervals.meet(Interval(low, high), self._box.get(atom, EVERYTHING))
            if self.is_integer(atom.poly):
                low = max(low, arb(1)) if s == PLUS else low
                low, high = intervals.integers(Interval(low, high))
            self._box[atom], self._atom_signs[atom] = Interval(low, high), s
            self._ranges = Ranges(self._box)

    def range(self, poly: Poly) -> Interval:
        return self._ranges.of(poly)

    def _termwise(self, poly: Poly, *, closely: bool = False) -> int:
        result = NULL
        for monomial, c in poly.terms.items():
            s = _of_number(c)
            for atom, e in monomial:
                s = _times(s, _raised(self._of_atom(atom, closely), e))
            result = _plus(result, s)
            if result == ANY:
                break
        return result

    def _of_atom(self, atom: Atom, closely: bool) -> int:
        if atom.head in _POSITIVE:
            return PLUS
        s = self._atom_signs.get(atom, ANY)
        if not _is_sharp(s):
            s &= _of_interval(self._ranges.of_atom(atom))
        return s if _is_sharp(s) or not closely else s & self.sign(atom.poly)

    def _by_meaning(self, atom: Atom) -> int:
        match atom.head, atom.args:
            case "log", (u,):
                return self.sign(u - 1)
            case "abs", (u,):
                return _raised(self.sign(u), 2)
            case "ceil", (u,):
                s = self.sign(u)
                return s | NULL if s & MINUS else s
            case "max", (u, v):
                return _larger(self.sign(u), self.sign(v))
            case "^", (u, _) if not self.sign(u) & MINUS:
                return self.sign(u) | PLUS
            case "^", (u, _) if not self.sign(u) & NULL:
                return MINUS | PLUS
            case "binomial", (n, k) if self.shows(k >= 0) and self.shows(k <= n):
                return PLUS
        return ANY

    def sign(self, poly: Poly) -> int:
        if poly.is_number:
            return _of_number(poly.constant)
        if poly not in self._signs:
            self._signs[poly] = ANY  # A question that leads back to itself learns nothing.
            s = self._plain(poly)
            for method in (self._by_shape, self._by_factors, self._by_facts):
                self._signs[poly] = s
                if not _is_sharp(s):
                    s &= method(poly)
            self._signs[poly] = s
        return self._signs[poly]

    def _plain(self, poly: Poly) -> int:
        s = self._termwise(poly, closely=True)
        if not _is_sharp(s):
            scale, reduced = primitive(poly)
            s &= _times(self._stated.get(reduced, ANY), _of_number(scale))
        return s if _is_sharp(s) or len(poly.terms) == 1 else s & _of_interval(self.range(poly))

    def _by_shape(self, poly: Poly) -> int:
        match poly.items:
            case [(((atom, 1),), c)]:
                return _times(_of_number(c), self._by_meaning(atom))
            case [(first, c), (second, d)] if c == -d:
                return _times(_of_number(c), self._compare(first, second))
        return ANY

    def _compare(self, first: Monomial, second: Monomial) -> int:
        """The sign of a difference, by the monotonicity of a function or a root."""
        if all(atom.head == "exp" for atom, _ in first + second):
            return self.sign(exponent_of(first) - exponent_of(second))
        match first, second:
            case ((a, 1),), ((b, 1),) if a.head == b.head and a.head in RISING:
                return self.sign(a.args[0] - b.args[0])
            case (), ((b, e),) if e.denominator > 1:
                return self.sign((1 - b.poly) * e)
            case ((a, d),), ((b, e),) if d == e and e.denominator > 1:
                return self.sign((a.poly - b.poly) * e)
        return ANY

    def _by_factors(self, poly: Poly) -> int:
        if len(poly.terms) == 1:
            return ANY
        number, factors = factor(poly)
        if len(factors) == 1 and factors[0][1] == 1 and primitive(poly)[1] == factors[0][0]:
            return ANY
        return reduce(_times, (_raised(self.sign(f), e) for f, e in factors), _of_number(number))

    def _by_facts(self, poly: Poly, depth: int = 2) -> int:
        """The sign of a multiple of a fact plus what is left."""
        result = ANY
        if len(poly.terms) > 6:
            return result
        for monomial, c in poly.items:
            for known, allowed in self._mentions.get(monomial, ()) if monomial else ():
                ratio = c / known.terms[monomial]
                used = _times(_of_number(ratio), allowed)
                rest = poly - known.scaled(ratio)
                if used == MINUS | PLUS or len(rest.terms) > len(poly.terms) + 1:
                    continue
                s = self._plain(rest)
                if s == ANY and depth > 1 and len(poly.terms) <= 4 and len(known.terms) > 1:
                    s = self._by_facts(rest, depth - 1)
                result &= _plus(used, s)
                if _is_sharp(result):
                    return result
        return result

    def is_integer(self, poly: Poly) -> bool:
        if any(poly == known for known in self.integers):
            return True
        return all(
            c.q == 1
            and all(isinstance(e, int) and e > 0 and self._is_integer_atom(a) for a, e in m)
            for m, c in poly.terms.items()
        ) or any((rest := poly - p).is_number and rest.constant.q == 1 for p in self.integers)

    def _is_integer_atom(self, atom: Atom) -> bool:
        if atom.head in ("abs", "max"):
            return all(map(self.is_integer, atom.args))
        if atom.head == "^":
            return all(map(self.is_integer, atom.args)) and not self._termwise(atom.args[1]) & MINUS
        return atom.head in _INTEGER_VALUED or atom.poly in self.integers

    def shows(self, fact: Fact) -> bool:
        if fact.relation == "integer":
            return self.is_integer(fact.poly)
        if fact.relation == "fractional":
            return fact in self.facts or (fact.poly.is_number and fact.poly.constant.q != 1)
        return not self.sign(fact.poly) & ~ALLOWED[fact.relation]

    @cached_property
    def contradictory(self) -> bool:
        return (
            any(low > high for low, high in self._box.values())
            or any(not self.sign(poly) & allowed for poly, allowed in self._comparisons)
            or any(self.shows(f.negation) for f in self.facts if f.relation not in ALLOWED)
        )


@lru_cache(maxsize=1 << 11)
def signs_under(facts: tuple[Fact, ...]) -> Signs:
    return Signs(facts)

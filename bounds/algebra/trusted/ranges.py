"""Intervals that hold the checker's polynomials."""

from functools import reduce

from flint import arb, fmpq

from bounds.algebra.trusted.polynomials import Atom, Monomial, Poly, Rational
from bounds.numerics import intervals
from bounds.numerics.intervals import EVERYTHING, NOUGHT, UNIT, Interval
from bounds.vocabulary.functions import FUNCTIONS, Ball


class Ranges:
    """The ranges of expressions, on a box that bounds some atoms."""

    def __init__(self, box: dict[Atom, Interval]) -> None:
        self.box = box
        self._atoms: dict[Atom, Interval] = {}
        self._monomials: dict[Monomial, Interval] = {(): Interval(UNIT, UNIT)}

    def of(self, poly: Poly) -> Interval:
        low = high = NOUGHT
        for monomial, c in poly.terms.items():
            least, most = self._monomials.get(monomial) or self._of_monomial(monomial)
            if c < 0:
                least, most = most, least
            low, high = low + least * c, high + most * c
        return intervals.between(low, high)

    def _of_monomial(self, monomial: Monomial) -> Interval:
        powers = [intervals.power(self.of_atom(atom), e) for atom, e in monomial]
        return self._monomials.setdefault(monomial, reduce(intervals.multiply, powers))

    def of_atom(self, atom: Atom) -> Interval:
        if atom not in self._atoms:
            found, given = self._from_arguments(atom), self.box.get(atom)
            self._atoms[atom] = found if given is None else intervals.meet(found, given)
        return self._atoms[atom]

    def _from_arguments(self, atom: Atom) -> Interval:
        if atom.head in FUNCTIONS:
            return intervals.image(atom.head, [self.of(arg) for arg in atom.args])
        match atom.head, atom.args:
            case "pi", ():
                return intervals.around(arb.pi())
            case "base", (inner,):
                return self.of(inner)
            case "^", (base, exponent):
                return intervals.real_power(self.of(base), self.of(exponent))
        return EVERYTHING


def as_rational(end: Ball) -> Rational:
    """A finite end, exactly."""
    mantissa, exponent = end.man_exp()
    return mantissa * fmpq(2) ** int(exponent)

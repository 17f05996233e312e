"""Intervals that hold the checker's polynomials."""

from functools import lru_cache, reduce

from flint import acb, arb, ctx, fmpq

from bounds.algebra.trusted.polynomials import Atom, Monomial, Poly, Rational, exponent_of, variable
from bounds.numerics import intervals
from bounds.numerics.intervals import EVERYTHING, NOUGHT, UNIT, Interval
from bounds.vocabulary.functions import FUNCTIONS, Ball
from bounds.vocabulary.functions.record import ComplexBall

QUADRATURE_BITS, MOST_EVALUATIONS = 40, 3000
LONGEST_SUM = 2000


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
            case "integral", (_, _, _) if not atom.names:
                return _quadrature(atom)
            case "sum", (_, low, high) if not atom.names and (high - low).is_number:
                return _added(atom)
            case "indicator" | "exists", _:
                return Interval(NOUGHT, UNIT)
        return EVERYTHING


@lru_cache(maxsize=256)
def _added(atom: Atom) -> Interval:
    """A sum with no names, term by term."""
    body, low, high = atom.args
    if not (low.is_number and high.constant - low.constant < LONGEST_SUM):
        return EVERYTHING
    index = variable(atom.label).as_atom
    indices = range(int(low.constant.floor()), int(high.constant.floor()) + 1)
    terms = (Ranges({index: intervals.around(arb(k))}).of(body) for k in indices)
    return reduce(intervals.add, terms, Interval(NOUGHT, NOUGHT))


@lru_cache(maxsize=256)
def _quadrature(atom: Atom) -> Interval:
    """Arb's enclosure of an integral with no names."""
    body, index = atom.args[0], variable(atom.label).as_atom

    def integrand(z: ComplexBall, analytic: bool) -> ComplexBall:
        value = _complex(body, z, analytic)
        if analytic or value.is_finite() or not z.imag.is_zero():
            return value
        # Near a point where it is undefined, intervals may still show that it is bounded.
        return acb(arb.union(*Ranges({index: intervals.around(z.real)}).of(body)))

    with ctx.workprec(2 * QUADRATURE_BITS):
        low, high = (arb.union(*Ranges({}).of(end)) for end in atom.operands)
        if not (low.is_finite() and high.is_finite()):
            return EVERYTHING
        tolerance = arb(2) ** -QUADRATURE_BITS
        value = acb.integral(
            integrand,
            low,
            high,
            rel_tol=tolerance,
            abs_tol=tolerance**2,
            eval_limit=MOST_EVALUATIONS,
        )
        return intervals.around(value.real)


def _complex(poly: Poly, z: ComplexBall, analytic: bool) -> ComplexBall:
    """With its one name at `z`. If `analytic`, it is finite only where it is holomorphic."""
    result = acb(0)
    for monomial, c in poly.terms.items():
        term, exponent = acb(c), exponent_of(monomial)
        for atom, e in monomial:
            if atom.head != "exp":
                x = _complex_atom(atom, z, analytic)
                power = acb(fmpq(e.numerator, e.denominator))
                term *= x**e if isinstance(e, int) else x.pow(power, analytic=analytic)
        result += term * _complex(exponent, z, analytic).exp() if exponent.terms else term
    return result


def _complex_atom(atom: Atom, z: ComplexBall, analytic: bool) -> ComplexBall:
    if atom.head == "name":
        return z
    if not atom.names:
        return acb(arb.union(*Ranges({}).of_atom(atom)))
    if atom.head == "base":
        return _complex(atom.poly, z, analytic)
    if atom.head in FUNCTIONS and (function := FUNCTIONS[atom.head].complex_ball):
        return function(*(_complex(arg, z, analytic) for arg in atom.args), analytic=analytic)
    return acb(arb.nan())


def as_rational(end: Ball) -> Rational:
    """A finite end, exactly."""
    mantissa, exponent = end.man_exp()
    return mantissa * fmpq(2) ** int(exponent)

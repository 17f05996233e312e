"""Sums of products of atoms with rational exponents: the prover's form of an expression.

Arithmetic here keeps the value wherever the operands are defined. It may enlarge the domain, as
`x/x = 1` does, and never shrinks it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from flint import fmpq

from bounds.terms.errors import Refused

Rational: TypeAlias = Any  # flint's `fmpq`
Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = "tuple[tuple[Atom, Exponent], ...]"
Operand: TypeAlias = "Poly | int | Fraction"

T = TypeVar("T")

MOST_PRODUCTS = 6000
MOST_BITS = 100_000
MOST_EXPONENT_BITS = 512
HIGHEST_EXPANDED_POWER = 16
CONVERGENCE = {"series": "summable", "integral": "integrable"}
EXTREMA = ("greatest", "exists")
BINDING = ("sum", "prod", *EXTREMA, *CONVERGENCE, *CONVERGENCE.values())


class lazy(Generic[T]):
    """`cached_property` without its lock, which would take a tenth of the prover's time."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> T:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class _Ratio(Fraction):
    """An exponent that works out its hash once."""

    @lazy
    def _hash(self) -> int:
        return Fraction.__hash__(self)

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash


class Atom:
    """A name, `pi`, or a function of polynomials. Equal atoms are the same object.

    `base` is its argument, kept whole so that it can take any exponent. The argument of `exp` is a
    monomial. `^` is a power whose base may not be positive. `indicator` is 1 if its argument is
    positive, and else 0.

    A `BINDING` atom has a body, its ends and, as its label, an index. With one end it runs from
    there to infinity, as a `series` always does. A `series` or `integral` is defined only if it
    converges absolutely. `summable` and `integrable` are 1 if it does and else 0, and need only
    that the ends and the body are defined, an integrand at all but finitely many points.
    The body of `exists` is 0 or 1, and it is 1 if any value of the body is.
    """

    __slots__ = ("__weakref__", "args", "head", "key", "label", "names", "poly")
    _known: ClassVar[WeakValueDictionary[str, Atom]] = WeakValueDictionary()
    head: str
    args: tuple[Poly, ...]
    label: str
    key: str
    names: frozenset[str]
    poly: Poly

    def __new__(cls, head: str, *args: Poly, label: str = "") -> Atom:
        key = f"{'' if head == 'name' else head}{label!r}({','.join(arg.key for arg in args)})"
        atom = cls._known.get(key)
        if atom is None:
            atom = cls._known[key] = super().__new__(cls)
            atom.head, atom.args, atom.label, atom.key = head, args, label, key
            names = [arg.names for arg in args]
            if head in BINDING:
                names[0] -= {label}
            atom.names = frozenset([label] if head == "name" else []).union(*names)
            atom.poly = args[0] if head == "base" else Poly({((atom, 1),): fmpq(1)})
        return atom

    def __lt__(self, other: Atom) -> bool:
        return self.key < other.key

    @property
    def operands(self) -> tuple[Poly, ...]:
        """The arguments, but for a body."""
        return self.args[1:] if self.head in BINDING else self.args


class Poly:
    """Python's operators build polynomials and facts, except `==`, which compares forms."""

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms  # No coefficient is 0.

    @lazy
    def items(self) -> list[tuple[Monomial, Rational]]:
        return sorted(self.terms.items())

    @lazy
    def key(self) -> str:
        return "+".join(
            f"{c}" + "".join([f"*{atom.key}^{e}" for atom, e in monomial])
            for monomial, c in self.items
        )

    @lazy
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(sorted({atom for monomial in self.terms for atom, _ in monomial}))

    @lazy
    def all_atoms(self) -> tuple[Atom, ...]:
        """Nested ones too, innermost first, except those in a body."""
        found: list[Atom] = []
        for atom in self.atoms:
            for arg in atom.operands:
                found += arg.all_atoms
            found.append(atom)
        return tuple(dict.fromkeys(found))

    @lazy
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*(atom.names for atom in self.atoms))

    @property
    def as_atom(self) -> Atom:
        match self.items:
            case [(((atom, 1),), c)] if c == 1:
                return atom
        return Atom("base", self)

    @lazy
    def size(self) -> int:
        inner = sum(arg.size for atom in self.atoms for arg in atom.args)
        return inner + sum(1 + len(monomial) for monomial in self.terms)

    @property
    def constant(self) -> Rational:
        return self.terms.get((), fmpq(0))

    @property
    def is_number(self) -> bool:
        return not self.terms or (len(self.terms) == 1 and () in self.terms)

    @property
    def parts(self) -> list[Poly]:
        return [Poly({monomial: c}) for monomial, c in self.items]

    @lazy
    def _hash(self) -> int:
        return hash(frozenset([(monomial, c.p) for monomial, c in self.terms.items()]))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.terms == other.terms)

    def scaled(self, factor: Rational) -> Poly:
        return Poly({m: c * factor for m, c in self.terms.items()} if factor else {})

    def __neg__(self) -> Poly:
        return self.scaled(-1)

    def __add__(self, other: Operand) -> Poly:
        return total((self, as_poly(other)))

    def __sub__(self, other: Operand) -> Poly:
        return self + -as_poly(other)

    def __rsub__(self, other: Operand) -> Poly:
        return -self + other

    def __mul__(self, other: Operand) -> Poly:
        other = as_poly(other)
        if other is ONE or self is ONE:
            return self if other is ONE else other
        if other.is_number:
            return self.scaled(other.constant)
        if self.is_number:
            return other.scaled(self.constant)
        if len(self.terms) * len(other.terms) > MOST_PRODUCTS:
            raise Refused("the product is too long")
        return _collect(
            (monomial, c * d * carried)
            for left, c in self.terms.items()
            for right, d in other.terms.items()
            for monomial, carried in _product(left, right).terms.items()
        )

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, number: int) -> Poly:
        return self.scaled(fmpq(1, number))

    def __pow__(self, count: int) -> Poly:
        return math.prod([self] * count, start=ONE)

    def __gt__(self, other: Operand) -> Fact:
        return Fact(self - other, ">")

    def __ge__(self, other: Operand) -> Fact:
        return Fact(self - other, ">=")

    def __lt__(self, other: Operand) -> Fact:
        return Fact(other - self, ">")

    def __le__(self, other: Operand) -> Fact:
        return Fact(other - self, ">=")


class Fact(NamedTuple):
    """`poly` is `> >= = !=` zero, or it is an `integer`, or it is `fractional`."""

    poly: Poly
    relation: str

    @property
    def negation(self) -> Fact:
        poly = -self.poly if self.is_inequality else self.poly
        return Fact(poly, _NEGATIONS[self.relation])

    @property
    def is_inequality(self) -> bool:
        return self.relation in (">", ">=")

    @property
    def is_integrality(self) -> bool:
        return self.relation in ("integer", "fractional")

    @property
    def strictly(self) -> Fact:
        return Fact(self.poly, ">") if self.is_inequality else self


_NEGATIONS = {
    ">": ">=", ">=": ">", "=": "!=", "!=": "=", "integer": "fractional", "fractional": "integer",
}  # fmt: skip


def as_poly(value: Operand | Rational) -> Poly:
    if isinstance(value, Poly):
        return value
    return Poly({(): fmpq(value.numerator, value.denominator)} if value else {})


_ratio = lru_cache(maxsize=1 << 10)(_Ratio)


def as_exponent(value: Exponent | Rational) -> Exponent:
    top, bottom = int(value.numerator), int(value.denominator)
    if (top * bottom).bit_length() > MOST_EXPONENT_BITS:
        raise Refused("the exponent is too long")
    return top if bottom == 1 else _ratio(top, bottom)


@lru_cache(maxsize=1 << 10)
def variable(name: str) -> Poly:
    return Atom("name", label=name).poly


ZERO, ONE = as_poly(0), as_poly(1)
ABSURD = Fact(-ONE, ">=")


def _collect(terms: Iterable[tuple[Monomial, Rational]]) -> Poly:
    found: dict[Monomial, Rational] = {}
    for monomial, c in terms:
        found[monomial] = found[monomial] + c if monomial in found else c
    return Poly({monomial: c for monomial, c in found.items() if c})


def total(polys: Iterable[Poly]) -> Poly:
    parts = list(polys)
    if len(parts) == 1:
        return parts[0]
    return _collect([term for poly in parts for term in poly.terms.items()])


@lru_cache(maxsize=1 << 16)
def _product(left: Monomial, right: Monomial) -> Poly:
    return product_of(left + right)


def product_of(powers: Iterable[tuple[Atom, Exponent]]) -> Poly:
    """The product of the powers, with integer powers of bases multiplied out."""
    exponents: dict[Atom, Exponent] = {}
    for atom, e in powers:
        exponents[atom] = exponents[atom] + e if atom in exponents else e
    kept, expanded = [], []
    for atom in sorted(exponents):
        e, integer_part = exponents[atom], 0
        if atom.head == "base" and atom.args[0].is_number:
            integer_part = math.floor(e)
            expanded.append(as_poly(number_power(atom.args[0].constant, integer_part)))
        elif atom.head == "base" and 1 <= e <= HIGHEST_EXPANDED_POWER:
            integer_part = math.floor(e)
            expanded.append(atom.args[0] ** integer_part)
        elif atom.head == "^" and atom.args[0] == -ONE:
            integer_part = 2 * (e // 2)
        elif atom.head == "indicator" and e > 1 and e.denominator == 1:
            integer_part = int(e) - 1
        elif atom.head == "abs" and e >= 2:
            integer_part = 2 * (e // 2)
            expanded.append(product_of([(Atom("base", atom.args[0]), integer_part)]))
        if e != integer_part:
            kept.append((atom, as_exponent(e - integer_part if integer_part else e)))
    return math.prod(expanded, start=Poly({tuple(kept): fmpq(1)}))


def number_power(number: Rational, exponent: int) -> Rational:
    if abs(number) == 1:
        return number ** (exponent % 2)
    if abs(exponent) * number.height_bits() > MOST_BITS:
        raise Refused("the power is too large")
    return number**exponent


def powers_in(poly: Poly) -> Iterator[tuple[Atom, Exponent]]:
    """Every power of an atom, innermost first, except those in a body."""
    for atom in poly.atoms:
        for arg in atom.operands:
            yield from powers_in(arg)
    yield from dict.fromkeys(pair for monomial, _ in poly.items for pair in monomial)


def separate(poly: Poly, name: str) -> dict[Monomial, Poly]:
    """The parts of the monomials that mention a name, each with its coefficient."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in poly.items:
        inside = tuple(pair for pair in monomial if name in pair[0].names)
        outside = tuple(pair for pair in monomial if name not in pair[0].names)
        groups.setdefault(inside, {})[outside] = c
    return {inside: Poly(terms) for inside, terms in groups.items()}


def exponent_of(monomial: Monomial) -> Poly:
    """The `u` for which the exponentials in a monomial multiply to `exp(u)`."""
    return total(atom.args[0] * e for atom, e in monomial if atom.head == "exp")

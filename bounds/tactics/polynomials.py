"""Tidy forms of terms. They are suggestions: a proof must still show that the two are equal."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from bounds.algebra.roots import folded
from bounds.language.domains import literal
from bounds.logic.linear import ONE, ZERO
from bounds.logic.matching import is_a, is_atom, parts
from bounds.logic.trusted.distributions import added, multiplied
from bounds.logic.trusted.syntax import is_fixed
from bounds.terms import Apply, Number, Term, cached, call, children

HIGHEST_POWER = 8
LARGEST_TERM = 300  # Nodes. A larger one is left as it is.

Monomial: TypeAlias = tuple[tuple[Term, int], ...]  # Random atoms, each with its power.
Polynomial: TypeAlias = dict[Monomial, Term]  # The coefficients are fixed.


@cached
def size(term: Term) -> int:
    return 1 + sum(map(size, children(term)))


def _whole_power(term: Term) -> int | None:
    if isinstance(term, Apply) and term.head == "^":
        number = literal(term.args[1])
        if number is not None and number.value in range(-HIGHEST_POWER, HIGHEST_POWER + 1):
            return int(number.value)
    return None


def _is_arithmetic(term: Term) -> bool:
    return is_a(term, "+", "-", "*", "/", "neg") or _whole_power(term) is not None


@cached
def simplified(term: Term) -> Term:
    """The shorter of the term and its form as a ratio of factored polynomials, at every depth."""
    if not isinstance(term, Apply) or is_atom(term) or size(term) > LARGEST_TERM:
        return term
    plain: Term = term.rebuilt(map(simplified, term.args))
    if not any(map(is_atom, parts(plain))):
        plain = folded(plain)
    match plain:
        case Apply("exp", (Apply("neg", (Apply("log", (x,)),)),)):
            return simplified(1 / x)
        case Apply("^", (Apply("sqrt", (x,)), Number(2))):
            return x
    if not _is_arithmetic(plain) or size(factored := _factored(plain)) > size(plain):
        return plain
    has_new_leaves = not set(_leaves(factored)) <= set(_leaves(plain))  # From under a root.
    return simplified(factored) if has_new_leaves else factored


def quotient(top: Term, bottom: Term) -> Term:
    return simplified(simplified(1 / bottom) * simplified(top))


def _leaves(term: Term) -> list[Term]:
    if _is_arithmetic(term):
        return [leaf for arg in children(term) for leaf in _leaves(arg)]
    return [] if isinstance(term, Number) else [term]


def _factored(term: Term) -> Term:
    leaves = list(dict.fromkeys(_leaves(term)))
    if not leaves:
        return term
    ring = fmpq_mpoly_ctx.get(("x", len(leaves)), "lex")

    def ratio(part: Term) -> tuple[Any, Any]:
        if isinstance(part, Number):
            return ring.constant(fmpq(*part.value.as_integer_ratio())), ring.constant(1)
        if not (isinstance(part, Apply) and _is_arithmetic(part)):
            return ring.gen(leaves.index(part)), ring.constant(1)
        a, b = ratio(part.args[0])
        if (power := _whole_power(part)) is not None:
            return (a**power, b**power) if power >= 0 else (b**-power, a**-power)
        if part.head == "neg":
            return -a, b
        c, d = ratio(part.args[1])
        tops = {"+": a * d + b * c, "-": a * d - b * c, "*": a * c, "/": a * d}
        return tops[part.head], b * (c if part.head == "/" else d)

    top, bottom = ratio(term)
    if top == 0 or bottom == 0:
        return term if bottom == 0 else ZERO
    common = top.gcd(bottom)
    (over, above), (under, below) = (_factors(side / common, leaves) for side in (top, bottom))
    scale = over / under
    if scale < 0:
        for number, factor in enumerate(above):
            if isinstance(factor, Apply) and factor.head == "-":
                above[number], scale = factor.args[1] - factor.args[0], -scale
                break
    numerator = _scaled(scale.numerator, above)
    denominator = _scaled(scale.denominator, below)
    if denominator == ONE:
        return numerator
    return Number(scale) if not above + below else numerator / denominator


def _scaled(number: int, factors: list[Term]) -> Term:
    if factors and abs(number) == 1:
        return multiplied([factors[0] if number == 1 else -factors[0], *factors[1:]])
    return multiplied([number, *factors])


def _factors(polynomial: Any, leaves: list[Term]) -> tuple[Fraction, list[Term]]:
    content, factors = polynomial.factor()
    scale, found = Fraction(int(content.p), int(content.q)), []
    for factor, power in sorted(factors, key=lambda entry: len(entry[0])):
        if factor(*[0] * len(leaves)) < 0:  # So that it reads 1 - p.
            factor, scale = -factor, scale * (-1) ** power
        sides: tuple[list[Term], list[Term]] = ([], [])
        for powers, number in factor.terms():
            bases = [_raised(x, int(k)) for x, k in zip(leaves, powers, strict=True) if k]
            sides[number < 0].append(_scaled(abs(int(number.p)), bases))
        written = added(sides[0]) - added(sides[1]) if sides[1] else added(sides[0])
        found.append(_raised(written, power))
    return scale, found


def _raised(base: Term, power: int) -> Term:
    if isinstance(base, Apply) and base.head == "sqrt" and power % 2 == 0:
        return _raised(base.args[0], power // 2)
    return base if power == 1 else base**power


def logarithm(term: Term) -> Term:
    """The log of a positive term, with its exponentials undone."""
    match term:
        case Apply("exp", (exponent,)):
            return exponent
        case Apply("^", (base, exponent)) if not isinstance(exponent, Number):
            return exponent * logarithm(base)
        case Apply("/", (Apply("exp", (exponent,)), bottom)):
            return exponent - logarithm(bottom)
    return call("log", term)


def polynomial(term: Term, meanings: Mapping[Term, Polynomial] = {}) -> Polynomial:
    """The term multiplied out, with each of these atoms replaced by its meaning."""

    def times(first: Polynomial, second: Polynomial) -> Polynomial:
        pairs = ((_merged(m, n), a * b) for m, a in first.items() for n, b in second.items())
        return _collected(list(pairs))

    def read(part: Term) -> Polynomial:
        if is_fixed(part):
            return {(): part}
        match part:
            case Apply("+", (left, right)):
                return _collected([*read(left).items(), *read(right).items()])
            case Apply("-", (left, right)):
                return read(left + -right)
            case Apply("neg", (inner,)):
                return {monomial: -c for monomial, c in read(inner).items()}
            case Apply("*", (left, right)):
                return times(read(left), read(right))
            case Apply("/", (top, bottom)) if is_fixed(bottom):
                return {monomial: c / bottom for monomial, c in read(top).items()}
            case Apply("^", (base, _)) if (power := _whole_power(part) or 0) > 0:
                return read(base) if power == 1 else times(read(base), read(base ** (power - 1)))
        return meanings.get(part, {((part, 1),): ONE})

    found = ((monomial, simplified(c)) for monomial, c in read(term).items())
    return {monomial: c for monomial, c in sorted(found, key=lambda x: str(x[0])) if c != ZERO}


def _collected(terms: list[tuple[Monomial, Term]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, c in terms:
        total[monomial] = simplified(total[monomial] + c if monomial in total else c)
    return total


def _merged(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for atom, power in second:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items(), key=lambda entry: str(entry[0])))


def product_of(monomial: Monomial) -> Term:
    return multiplied(atom if power == 1 else atom**power for atom, power in monomial)


def written(terms: Polynomial) -> Term:
    """The polynomial as a term, with its constant last."""
    total: Term | None = None
    for monomial, c in sorted(terms.items(), key=lambda entry: not entry[0]):
        if total is not None and size(opposite := simplified(-c)) < size(c) + _is_negative(c):
            total -= _weighted(opposite, monomial)
        else:
            total = _weighted(c, monomial) if total is None else total + _weighted(c, monomial)
    return ZERO if total is None else total


def _is_negative(term: Term) -> bool:
    return isinstance(term, Number) and term.value < 0


def _weighted(c: Term, monomial: Monomial) -> Term:
    if not monomial:
        return c
    return product_of(monomial) if c == ONE else c * product_of(monomial)

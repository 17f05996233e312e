"""Terms as ratios of FLINT's polynomials, with a variable for each part that is not arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import comb
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from bounds.numerics.evaluator import ARITHMETIC
from bounds.terms import Apply, Number, Term, children
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import added, multiplied

FlintPolynomial: TypeAlias = Any  # flint's `fmpq_mpoly`
Ratio: TypeAlias = tuple[FlintPolynomial, FlintPolynomial]  # A numerator and a denominator.

HIGHEST_POWER = 8
HIGHEST_DEGREE = 1000
MOST_MONOMIALS = 10**6


def integer_exponent(term: Term) -> int | None:
    """Of a power that is low enough to multiply out."""
    match term:
        case Apply("^", (_, Number(k))) if k.denominator == 1 and abs(k) <= HIGHEST_POWER:
            return int(k)
        case Apply("^", (base, Apply("neg", (Number(k),)))):
            return integer_exponent(base**-k)
    return None


def is_arithmetic(term: Term) -> bool:
    if not isinstance(term, Apply):
        return False
    return term.head in ARITHMETIC or term.head == "neg" or integer_exponent(term) is not None


def combined(head: str, first: Ratio, second: Ratio) -> Ratio:
    """Their sum, difference, product or quotient."""
    (a, b), (c, d) = first, second
    if max(len(a), len(b)) * max(len(c), len(d)) > MOST_MONOMIALS:
        raise Undecided("the polynomial is too long")
    if head in ("+", "-"):
        return ARITHMETIC[head](a * d, c * b), b * d
    return (a * c, b * d) if head == "*" else (a * d, b * c)


def raised(ratio: Ratio, exponent: int) -> Ratio:
    (a, b), k = ratio, abs(exponent)
    length, degree = max(len(a), len(b), 1), max(a.total_degree(), b.total_degree())
    if comb(length + k - 1, k) > MOST_MONOMIALS or degree * k > HIGHEST_DEGREE:
        raise Undecided("the polynomial is too long")
    return (a**k, b**k) if exponent >= 0 else (b**k, a**k)


def atoms_of(term: Term, opens: Callable[[Term], bool] = is_arithmetic) -> list[Term]:
    """What is left, but for numbers, when each operation that `opens` is taken apart."""
    if opens(term):
        return list(dict.fromkeys(atom for arg in children(term) for atom in atoms_of(arg, opens)))
    return [] if isinstance(term, Number) else [term]


def as_ratio(term: Term, atoms: list[Term]) -> Ratio:
    """In lowest terms. The term must be arithmetic in these atoms, at least one."""
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    variables, one = dict(zip(atoms, ring.gens(), strict=True)), ring.constant(1)

    def read(part: Term) -> Ratio:
        if isinstance(part, Number):
            return one * fmpq(*part.value.as_integer_ratio()), one
        if part in variables:
            return variables[part], one
        assert isinstance(part, Apply)
        top, bottom = first = read(part.args[0])
        if (exponent := integer_exponent(part)) is not None:
            return raised(first, exponent)
        return (
            (-top, bottom) if part.head == "neg" else combined(part.head, first, read(part.args[1]))
        )

    top, bottom = read(term)
    if bottom == 0:
        raise Undecided(f"{term} divides by zero")
    common = top.gcd(bottom)
    return top / common, bottom / common


def as_sum(monomials: Iterable[tuple[Iterable[int], fmpq]], atoms: list[Term]) -> Term:
    """A term for these exponents of the atoms and their coefficients, the negative ones last."""
    positive, negative = list[Term](), list[Term]()
    for exponents, c in monomials:
        powers = [power_of(x, int(k)) for x, k in zip(atoms, exponents, strict=True) if k]
        (negative if c < 0 else positive).append(scaled(abs(Fraction(int(c.p), int(c.q))), powers))
    return added(positive) - added(negative) if negative else added(positive)


def scaled(number: Fraction | int, factors: list[Term]) -> Term:
    if factors and abs(number) == 1:
        return multiplied([factors[0] if number == 1 else -factors[0], *factors[1:]])
    return multiplied([number, *factors])


def power_of(base: Term, exponent: int) -> Term:
    if isinstance(base, Apply) and base.head == "sqrt" and exponent % 2 == 0:
        return power_of(base.args[0], exponent // 2)
    return base if exponent == 1 else base**exponent

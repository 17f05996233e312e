"""Shows that a closed term is exactly 0, which no ball can: `sqrt(8) - 2*sqrt(2)`, say."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from bounds.numerics.ratios import FlintPolynomial, Ratio, combined, raised
from bounds.numerics.rigorous import value
from bounds.terms import Apply, Number, Term, call
from bounds.terms.errors import Undecided

MOST_SYMBOLS = 24
LARGEST_FACTORED = 10**24
HIGHEST_POWER = 32

_RING = fmpq_mpoly_ctx.get(("x", MOST_SYMBOLS), "lex")


def vanishes(term: Term) -> bool:
    """True only if the term, which must be defined, is 0."""
    field = _Field({}, [])
    try:
        top, _ = field.quotient(term)
    except (IndexError, Undecided):  # Too many symbols, or too long a polynomial.
        return False
    for relation in reversed(field.relations):
        top %= relation
    return bool(top.is_zero())


@dataclass
class _Field:
    """Quotients of polynomials, with a symbol for each irrational part."""

    symbols: dict[Term, FlintPolynomial]
    relations: list[FlintPolynomial]  # Polynomials that are 0: one for each square root.

    def symbol(self, term: Term) -> FlintPolynomial:
        if term not in self.symbols:
            # Later symbols lead in the ring's order, so a root is reduced before its radicand.
            self.symbols[term] = _RING.gens()[::-1][len(self.symbols)]
        return self.symbols[term]

    def root(self, radicand: Term) -> FlintPolynomial:
        top, bottom = self.quotient(radicand)
        root = self.symbol(call("sqrt", radicand))
        self.relations.append(root**2 * bottom - top)
        return root

    def quotient(self, term: Term) -> Ratio:
        one = _RING.constant(1)
        if isinstance(number := value(term), Fraction):
            return one * fmpq(number.numerator, number.denominator), one
        match term:
            case Apply("+" | "-" | "*" | "/" as head, (left, right)):
                return combined(head, self.quotient(left), self.quotient(right))
            case Apply("neg", (inner,)):
                return self.quotient(-1 * inner)
            case Apply("abs", (inner,)) if (x := value(inner)) > 0 or x < 0:
                return self.quotient(inner if x > 0 else -inner)
            case Apply("exp", (Apply("log", (inner,)),)) | Apply("log", (Apply("exp", (inner,)),)):
                return self.quotient(inner)
            case Apply("^", (base, exponent)) if isinstance(power := value(exponent), Fraction):
                if power.denominator <= 2 and abs(power) <= HIGHEST_POWER:
                    root = base if power.denominator == 1 else call("sqrt", base)
                    return raised(self.quotient(root), power.numerator)
            case Apply("sqrt", (inner,)):
                if (primes := _primes(inner)) is None:
                    return self.root(inner), one
                top = one
                for prime, k in primes:
                    top *= fmpq(prime) ** (k // 2) * (self.root(Number(prime)) if k % 2 else 1)
                return top, one
            case Apply("log", (inner,)) if (primes := _primes(inner)) is not None:
                return sum((k * self.symbol(call("log", p)) for p, k in primes), 0 * one), one
        return self.symbol(term), one


def _primes(term: Term) -> list[tuple[int, int]] | None:
    """The factors of a modest rational, with their powers."""
    x = value(term)
    if not isinstance(x, Fraction) or max(x.as_integer_ratio()) > LARGEST_FACTORED:
        return None
    parts = ((x.numerator, 1), (x.denominator, -1))
    return [(int(p), way * int(k)) for part, way in parts for p, k in fmpz(part).factor()]

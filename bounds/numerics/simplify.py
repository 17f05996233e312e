"""Shorter forms of terms. Each is equal to its term wherever that is defined."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from bounds.numerics.ratios import (
    FlintPolynomial,
    as_ratio,
    as_sum,
    atoms_of,
    is_arithmetic,
    power_of,
    scaled,
)
from bounds.numerics.rigorous import value
from bounds.terms import (
    EULER,
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Term,
    cached,
    call,
    children,
    subterms,
)
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.functions import FUNCTIONS

MOST_BITS = 64  # A rational with more is easier to read as it was written.
HIGHEST_FOLDED_POWER = 20
LARGEST_TERM = 300  # Nodes. A larger one is not factored.


@cached
def folded(term: Term) -> Term:
    """`term` with its rational arithmetic done. The plainest identities are used too."""
    if not isinstance(term, Apply):
        return term
    term = term.rebuilt(map(folded, term.args))
    if (number := _short_rational(term)) is not None:
        return Number(number)
    match term.head, term.args:
        case ("+", (Number(0), x)) | ("+" | "-", (x, Number(0))) | ("*", (Number(1), x)):
            return x
        case ("*" | "/" | "^", (x, Number(1))) | ("neg", (Apply("neg", (x,)),)):
            return x
        case ("log", (Apply("exp", (x,)),)) | ("exp", (Apply("log", (x,)),)):
            return x
        case ("-", (Number(0), x)) | ("*", (Number(-1), x)) | ("*" | "/", (x, Number(-1))):
            return folded(-x)
        case ("*" | "/", (Number(0), _)) | ("*", (_, Number(0))):
            return ZERO
        case ("+" | "-") as head, (x, Number(y)) if y < 0:
            return call("-" if head == "+" else "+", x, -y)
        case "-", (x, Apply("neg", (y,))):
            return x + y
        case "/", (Apply("neg", (x,)), Number(y)) if y < 0:
            return folded(x / -y)
        case "/", (x, Number(y)) if y.numerator == 1:
            return y.denominator * x
        case "exp", (Number(-1),):
            return 1 / EULER
        case "-", (x, y) if x == y:
            return ZERO
        case ("log", (Apply("e"),)) | ("^", (Number(1), _)):
            return ONE
        case "exp", (Number(1),):
            return EULER
    return term


def _short_rational(term: Apply) -> Fraction | None:
    """The value of one operation on numbers."""
    if not all(isinstance(arg, Number) for arg in term.args):
        return None
    match term:
        case Apply("^", (_, Number(exponent))):
            is_worthwhile = abs(exponent) <= HIGHEST_FOLDED_POWER
        case Apply(head) if head in FUNCTIONS:
            is_worthwhile = FUNCTIONS[head].continuous
        case _:
            is_worthwhile = is_arithmetic(term)
    with suppress(Undecided, Undefined):
        if is_worthwhile and isinstance(x := value(term), Fraction):
            return x if max(abs(x.numerator), x.denominator).bit_length() <= MOST_BITS else None
    return None


@cached
def size(term: Term) -> int:
    return 1 + sum(map(size, children(term)))


def _is_opaque(term: Term) -> bool:
    """Algebra treats it as a name, so it could not show that a tidier one is equal."""
    opaque = ("at", "E", "L1", "Indep", "~")
    return isinstance(term, Binder) or (isinstance(term, Apply) and term.head in opaque)


@cached
def simplified(term: Term) -> Term:
    """The shorter of the term and its form as a ratio of factored polynomials, at every depth."""
    if not isinstance(term, Apply) or _is_opaque(term) or size(term) > LARGEST_TERM:
        return term
    plain: Term = term.rebuilt(map(simplified, term.args))
    if not any(map(_is_opaque, subterms(plain))):
        plain = folded(plain)
    match plain:
        case Apply("exp", (Apply("neg", (Apply("log", (x,)),)),)):
            return simplified(1 / x)
        case Apply("^", (Apply("sqrt", (x,)), Number(2))):
            return x
    if not is_arithmetic(plain) or size(factored := _factored(plain)) > size(plain):
        return plain
    has_new_atoms = not set(atoms_of(factored)) <= set(atoms_of(plain))  # From under a root.
    return simplified(factored) if has_new_atoms else factored


def _factored(term: Term) -> Term:
    if not (atoms := atoms_of(term)):
        return term
    try:
        top, bottom = as_ratio(term, atoms)
    except Undecided:
        return term
    if top == 0:
        return ZERO
    (over, above), (under, below) = _factors(top, atoms), _factors(bottom, atoms)
    scale = over / under
    if not above + below:
        return Number(scale)
    for number, factor in enumerate(above):
        if scale < 0 and isinstance(factor, Apply) and factor.head == "-":
            above[number], scale = factor.args[1] - factor.args[0], -scale
    numerator, denominator = scaled(scale.numerator, above), scaled(scale.denominator, below)
    return numerator if denominator == ONE else numerator / denominator


def _factors(polynomial: FlintPolynomial, atoms: list[Term]) -> tuple[Fraction, list[Term]]:
    content, factors = polynomial.factor()
    scale, found = Fraction(int(content.p), int(content.q)), []
    for factor, exponent in sorted(factors, key=lambda entry: len(entry[0])):
        if factor(*[0] * len(atoms)) < 0:  # So that it reads 1 - p.
            factor, scale = -factor, scale * (-1) ** exponent
        found.append(power_of(as_sum(factor.terms(), atoms), exponent))
    return scale, found

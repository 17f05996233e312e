"""Closed forms for where two terms meet. They are suggestions: some may be spurious."""

from __future__ import annotations

from functools import lru_cache

from bounds.numerics.ratios import FlintPolynomial, as_ratio, as_sum, atoms_of, is_arithmetic
from bounds.numerics.simplify import folded
from bounds.terms import ZERO, Apply, Number, Symbol, Term, call, replace, subterms
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import FUNCTIONS, RISING

HIGHEST_DEGREE = 6
MOST_MONOMIALS = 60
_UNKNOWN = Symbol("?")


@lru_cache(maxsize=4096)
def roots(left: Term, right: Term, name: str) -> tuple[Term, ...]:
    """Values of `name`, in terms of the other names, at which `left` may equal `right`."""
    if name in right.names:
        left, right = (left - right, ZERO) if name in left.names else (right, left)
    if name not in left.names:
        return ()
    return tuple(dict.fromkeys(map(folded, _solve(folded(left), folded(right), name))))


def _solve(term: Term, target: Term, name: str) -> list[Term]:
    if not isinstance(term, Apply):
        return [target] if term == Symbol(name) else []
    steps = _undo(term, target, name) or _as_quadratic(term, target, name)
    return [root for part, goal in steps for root in _solve(part, folded(goal), name)]


def _undo(term: Apply, target: Term, name: str) -> list[tuple[Term, Term]]:
    """Equations for the arguments of `term`, one of which holds if it equals `target`."""
    inside = [arg for arg in term.args if name in arg.names]
    if term.head in ("min", "max") or (term.head == "*" and target == ZERO):
        return [(arg, target) for arg in inside]
    if term.head in ("/", "^") and target == ZERO:
        return [(term.args[0], ZERO)]
    if len(inside) == 2 and term.head == "-" and target == ZERO:
        match term.args:
            case Apply(f, (a,)), Apply(g, (b,)) if f == g in RISING:
                return [(a - b, ZERO)]
    if len(inside) != 1:
        return []
    return [(inside[0], value) for value in _inverses(term, target, name in term.args[0].names)]


def _inverses(term: Apply, y: Term, first: bool) -> list[Term]:
    """Values of the unknown argument, the `first` or not, at which `term` is `y`."""
    other = term.args[-1 if first else 0]
    match term.head:
        case "+":
            return [y - other]
        case "-":
            return [y + other if first else other - y]
        case "*":
            return [y / other]
        case "/":
            return [y * other if first else other / y]
        case "^" if first:
            root = call("sqrt", y) if other == Number(2) else y ** (1 / other)
            if isinstance(other, Number) and other.value.denominator == 1:
                return [root, -((-y) ** (1 / other)) if other.value % 2 else -root]
            return [root]
        case "^":
            return [call("log", y) / call("log", other)]
        case "neg":
            return [-y]
        case head if head in FUNCTIONS and (inverse := FUNCTIONS[head].inverse):
            return inverse(y)
    return []


def _as_quadratic(term: Apply, target: Term, name: str) -> list[tuple[Term, Term]]:
    """Solve for the one subterm, if there is one, of which `term` is a simple rational function."""
    for part in (Symbol(name), *subterms(term)):
        if part != term and name in part.names:
            shape = replace(term, {part: _UNKNOWN})
            if name not in shape.names and (values := _zeros(shape - target)):
                return [(part, value) for value in values]
    return []


def _zeros(term: Term) -> list[Term]:
    """Of the linear and quadratic factors of its numerator, if it is rational in the unknown."""
    atoms = atoms_of(term, lambda part: _UNKNOWN.name in part.names and is_arithmetic(part))
    others = [atom for atom in atoms if atom != _UNKNOWN]
    if any(_UNKNOWN.name in atom.names for atom in others):
        return []
    try:
        top, _ = as_ratio(term, [_UNKNOWN, *others])
    except Undecided:
        return []
    if top.degrees()[0] > HIGHEST_DEGREE or len(top) > MOST_MONOMIALS:
        return []
    factors = (factor for factor, _ in top.factor()[1])
    return [zero for factor in factors for zero in _by_formula(_coefficients(factor, others))]


def _coefficients(polynomial: FlintPolynomial, others: list[Term]) -> list[Term]:
    """Of the powers of its first variable, the constant first."""
    return [
        as_sum(((rest, c) for (k, *rest), c in polynomial.terms() if k == degree), others)
        for degree in range(polynomial.degrees()[0] + 1)
    ]


def _by_formula(coefficients: list[Term]) -> list[Term]:
    match coefficients:
        case [c, b]:
            return [-c / b]
        case [c, Number(0), a]:
            return [call("sqrt", -c / a), -call("sqrt", -c / a)]
        case [c, b, a]:
            spread = call("sqrt", b**2 - 4 * a * c)
            return [(spread - b) / (2 * a), (-b - spread) / (2 * a)]
    return []

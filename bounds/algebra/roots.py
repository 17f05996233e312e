"""Closed forms for where two terms meet. They are suggestions: some may be spurious."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from typing import TypeAlias

from bounds.language.calculus import ONE, ZERO
from bounds.terms import EULER, Apply, Number, Symbol, Term, call, replace, subterms
from bounds.vocabulary.functions import rational_root

MAX_DEGREE = 6
MAX_BITS = 64  # A rational with more is easier to read as it was written.

Polynomial: TypeAlias = list[Term]  # Coefficients, the constant first.


@lru_cache(maxsize=4096)
def folded(term: Term) -> Term:
    """`term` with its rational arithmetic done. It may be defined where `term` is not."""
    if not isinstance(term, Apply):
        return term
    term = term.rebuilt(map(folded, term.args))
    if (number := _arithmetic(term)) is not None and max(
        part.bit_length() for part in number.as_integer_ratio()
    ) <= MAX_BITS:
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
        case ("*" | "/", (Number(0), _)) | ("*", (_, Number(0))) | ("log", (Number(1),)):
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
        case ("exp", (Number(0),)) | ("log", (Apply("e"),)) | ("^", (Number(1), _)):
            return ONE
        case "exp", (Number(1),):
            return EULER
    return term


def _arithmetic(term: Apply) -> Fraction | None:
    match term.head, term.args:
        case "neg", (Number(a),):
            return -a
        case "+", (Number(a), Number(b)):
            return a + b
        case "-", (Number(a), Number(b)):
            return a - b
        case "*", (Number(a), Number(b)):
            return a * b
        case "/", (Number(a), Number(b)) if b:
            return a / b
        case "^", (Number(a), Number(b)) if b.denominator == 1 and abs(b) <= 20 and (a or b > 0):
            return a**b.numerator
        case "sqrt", (Number(a),) if a >= 0:
            return rational_root(a, 2)
    return None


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
            case Apply("exp" | "log" | "sqrt" as f, (a,)), Apply(g, (b,)) if f == g:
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
        case "abs":
            return [y, -y]
        case "ceil" | "floor":
            return [y]
        case "sqrt":
            return [y**2]
        case "exp":
            return [call("log", y)]
        case "log":
            return [call("exp", y)]
        case "sinh":
            return [call("log", y + call("sqrt", y**2 + 1))]
        case "cosh":
            return [(root := call("log", y + call("sqrt", y**2 - 1))), -root]
        case "tanh":
            return [call("log", (1 + y) / (1 - y)) / 2]
    return []


def _as_quadratic(term: Apply, target: Term, name: str) -> list[tuple[Term, Term]]:
    """Solve for the one subterm, if there is one, of which `term` is a simple rational function."""
    unknown = Symbol("?")
    for atom in (Symbol(name), *subterms(term)):
        if atom == term or name not in atom.names:
            continue
        shape = replace(term, {atom: unknown})
        ratio = None if name in shape.names else _ratio(shape - target, unknown)
        if ratio and (values := _zeros(ratio[0])):
            return [(atom, value) for value in values]
    return []


def _zeros(coefficients: Polynomial) -> list[Term]:
    while coefficients and coefficients[-1] == ZERO:
        coefficients = coefficients[:-1]
    match coefficients:
        case [Number(0), *rest] if rest:
            return [ZERO, *_zeros(rest)]
        case [c, b]:
            return [-c / b]
        case [c, Number(0), a]:
            return [call("sqrt", -c / a), -call("sqrt", -c / a)]
        case [c, b, a]:
            spread = call("sqrt", b**2 - 4 * a * c)
            return [(spread - b) / (2 * a), (-b - spread) / (2 * a)]
    return []


def _ratio(term: Term, unknown: Symbol) -> tuple[Polynomial, Polynomial] | None:
    """The numerator and denominator of `term`, if it is rational in `unknown` and of low degree."""
    if unknown.name not in term.names:
        return [term], [ONE]
    match term:
        case Symbol():
            return [ZERO, ONE], [ONE]
        case Apply("neg", (x,)):
            return _ratio(0 - x, unknown)
        case Apply("^", (x, Number(k))) if k.denominator == 1 and 0 < abs(k) <= MAX_DEGREE:
            power = x if abs(k) == 1 else x * x ** (abs(k) - 1)
            return _ratio(power if k > 0 else 1 / power, unknown)
        case Apply("+" | "-" | "*" | "/" as head, (x, y)):
            if not ((first := _ratio(x, unknown)) and (second := _ratio(y, unknown))):
                return None
            (a, b), (c, d) = first, second[:: -1 if head == "/" else 1]
            if head in "*/":
                top, bottom = _product(a, c), _product(b, d)
            elif b == d:
                top, bottom = _combined(head, a, c), b
            else:
                top, bottom = _combined(head, _product(a, d), _product(c, b)), _product(b, d)
            return (top, bottom) if max(len(top), len(bottom)) <= MAX_DEGREE + 1 else None
    return None


def _combined(head: str, p: Polynomial, q: Polynomial) -> Polynomial:
    return [folded(call(head, a, b)) for a, b in zip_longest(p, q, fillvalue=ZERO)]


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    total: Polynomial = []
    for degree, a in enumerate(p):
        total = _combined("+", total, [*[ZERO] * degree, *(a * b for b in q)])
    return total

"""Differentiates terms."""

from bounds.language.domains import literal
from bounds.numerics.constants import plus, times
from bounds.terms import ONE, ZERO, Apply, Binder, Number, Symbol, Term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.functions import FUNCTIONS


def _minus(a: Term, b: Term) -> Term:
    return a if b == ZERO else -b if a == ZERO else a - b


def derivative(term: Term, name: str) -> Term:
    """The derivative, right wherever both it and `term` are defined near the point.

    Raises `Undecided` if `name` lies under a function that is not smooth.
    """
    if name not in term.names:
        return ZERO

    def slope(part: Term) -> Term:
        return derivative(part, name)

    match term:
        case Symbol():
            return ONE
        case Apply("+", (a, b)):
            return plus(slope(a), slope(b))
        case Apply("-", (a, b)):
            return _minus(slope(a), slope(b))
        case Apply("neg", (a,)):
            return _minus(ZERO, slope(a))
        case Apply("*", (a, b)):
            return plus(times(slope(a), b), times(a, slope(b)))
        case Apply("/", (a, b)) if name not in b.names:
            return slope(a) / b
        case Apply("/", (a, b)):
            return _minus(times(slope(a), b), times(a, slope(b))) / b**2
        case Apply("^", (a, b)) if name not in b.names:
            power = literal(b)
            lower = b - 1 if power is None else Number(power.value - 1)
            return times(times(b, a if lower == ONE else a**lower), slope(a))
        case Apply("^", (a, b)):
            return term * slope(b * call("log", a))
        case Binder(head="sum", limits=(low, high)) if name not in low.names | high.names:
            return term.over(slope(term.body))
        case Apply(head, (a,)) if head in FUNCTIONS and (outer := FUNCTIONS[head].derivative):
            return times(outer(a), slope(a))
        case Apply(head, args) if head in FUNCTIONS and (defined := FUNCTIONS[head].definition):
            return slope(defined(*args))
    raise Undecided(f"{term} is not smooth in {name}")

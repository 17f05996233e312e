"""The shapes of assumptions: bounds on a name, and what they are about."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from bounds.language.domains import literal
from bounds.referee.skeletons import is_unknown
from bounds.terms import MIRRORED, RELATIONS, Apply, Symbol, Term, is_a


class Restriction(NamedTuple):
    """`name sign limit`, where the limit does not mention the name."""

    name: str
    sign: str
    limit: Term

    @property
    def is_lower(self) -> bool:
        return self.sign in (">", ">=", "=")

    @property
    def is_upper(self) -> bool:
        return self.sign in ("<", "<=", "=")

    @property
    def number(self) -> Fraction | None:
        return None if (number := literal(self.limit)) is None else number.value


def bounds_in(formula: Term) -> list[Restriction]:
    """What a relation says of each name that is a side of it."""
    if not isinstance(formula, Apply) or formula.head not in RELATIONS:
        return []
    left, right = formula.args
    ways = ((left, formula.head, right), (right, MIRRORED[formula.head], left))
    return [
        Restriction(side.name, sign, limit)
        for side, sign, limit in ways
        if isinstance(side, Symbol) and side.name not in limit.names
    ]


def bounds_on(name: str, formulas: Iterable[Term]) -> list[Restriction]:
    return [bound for formula in formulas for bound in bounds_in(formula) if bound.name == name]


def subjects_of(formula: Term) -> frozenset[str]:
    """The names that a formula is about: `m >= 1/eps` restricts `m`, and leaves `eps` free."""
    if not isinstance(formula, Apply) or formula.head not in RELATIONS:
        return formula.names
    left = formula.args[0]
    if unknowns := frozenset(filter(is_unknown, left.names)):
        return unknowns
    bare = frozenset(bound.name for bound in bounds_in(formula))
    return bare | left.names if bare else formula.names


def is_same(formula: Term, link: Term) -> bool:
    """Whether two relations are one, perhaps written from right to left."""
    match link:
        case Apply(head, (left, right)) if head in RELATIONS:
            return formula in (link, Apply(MIRRORED[head], (right, left)))
    return False


def strict(formula: Term) -> Term:
    """`a <= b` as `a < b`."""
    match formula:
        case Apply("<=", (low, high)):
            return low < high
    return formula


def is_integrality(formula: Term) -> bool:
    return is_a(formula, "integer")


def is_a_parity(formula: Term) -> bool:
    match formula:
        case Apply("integer", (Apply(),)):
            return True
    return False


def is_a_law(formula: Term) -> bool:
    """Whether the same names stand on both sides, as in `1 + x <= exp(x)`, unlike a condition."""
    match formula:
        case Apply(head, (left, right)) if head in RELATIONS:
            return bool(left.names & right.names)
    return False


def occurrences(term: Term) -> Counter[str]:
    """How often each name is written. One under a sum counts as several."""
    if isinstance(term, Apply):
        found = sum(map(occurrences, term.args), Counter[str]())
        return found + found if term.head == "sum" else found
    return Counter(term.names)


def contradict(first: Term, second: Term) -> bool:
    """Whether two bounds on one thing leave it nothing, or only a shared end."""
    match first:
        case Apply("<" | "<=" | ">" | ">=" as head, sides):
            against = (">", ">=") if "<" in head else ("<", "<=")
            if any(is_same(second, Apply(sign, sides)) for sign in against):
                return True
    for a in bounds_in(first):
        for b in bounds_on(a.name, [second]):
            for low, high in ((a, b), (b, a)):
                if low.is_lower and high.is_upper and None not in (low.number, high.number):
                    gap = (high.number or 0) - (low.number or 0)
                    if gap < 0 or (gap == 0 and {low.sign, high.sign} not in _CAN_MEET):
                        return True
    return False


_CAN_MEET = ({"="}, {"=", "<="}, {"=", ">="})

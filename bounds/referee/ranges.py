"""The shapes of assumptions: bounds on a name, definitions, and the signs that they imply."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from bounds.language.domains import literal
from bounds.language.terms import MIRRORED, RELATIONS, Apply, Name, Number, Term
from bounds.readers.names import is_unknown


class Bound(NamedTuple):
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


def bounds_in(formula: Term) -> list[Bound]:
    """What a relation says of each name that is a side of it."""
    if not isinstance(formula, Apply) or formula.head not in RELATIONS:
        return []
    left, right = formula.args
    ways = ((left, formula.head, right), (right, MIRRORED[formula.head], left))
    return [
        Bound(side.name, sign, limit)
        for side, sign, limit in ways
        if isinstance(side, Name) and side.name not in limit.names
    ]


def bounds_on(name: str, formulas: Iterable[Term]) -> list[Bound]:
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


def is_integrality(formula: Term) -> bool:
    return isinstance(formula, Apply) and formula.head == "integer"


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
    """Whether two numeric bounds on one name leave it nothing, or only a shared end."""
    for a in bounds_in(first):
        for b in bounds_on(a.name, [second]):
            for low, high in ((a, b), (b, a)):
                if low.is_lower and high.is_upper and None not in (low.number, high.number):
                    gap = (high.number or 0) - (low.number or 0)
                    if gap < 0 or (gap == 0 and {low.sign, high.sign} not in _CAN_MEET):
                        return True
    return False


_CAN_MEET = ({"="}, {"=", "<="}, {"=", ">="})


class Signs:
    """Signs that are plain from the bounds on each name. A `False` means only `not plainly`."""

    def __init__(self, given: Iterable[Term]) -> None:
        self.given = [*given]
        self.known: dict[tuple[str, bool], bool] = {}

    def is_positive(self, term: Term, *, strictly: bool = True) -> bool:
        def holds(part: Term, *, strictly: bool = strictly) -> bool:
            return self.is_positive(part, strictly=strictly)

        match term:
            case Number(value):
                return value > 0 or (value == 0 and not strictly)
            case Name(name):
                return self.is_positive_name(name, strictly=strictly)
            case Apply("exp" | "cosh" | "Phi" | "factorial" | "pi" | "e"):
                return True
            case Apply("*" | "/" | "min", parts):
                return all(map(holds, parts))
            case Apply("+", parts):
                return any(map(holds, parts)) and all(holds(p, strictly=False) for p in parts)
            case Apply("max", parts):
                return any(map(holds, parts))
            case Apply("^", (_, Number(power))) if power % 2 == 0 and not strictly:
                return True
            case Apply("sqrt" | "abs" | "ceil" | "^" as head, (inner, *_)):
                return holds(inner) or (head in ("sqrt", "abs") and not strictly)
            case Apply("log", (inner,)):
                return self.exceeds_one(inner, strictly=strictly)
            case Apply("-", (left, right)):
                signs = (">",) if strictly else (">", ">=")
                stated = [Apply(s, (left, right)) for s in signs]
                stated += [Apply(MIRRORED[s], (right, left)) for s in signs]
                return any(formula in self.given for formula in stated)
        return False

    def exceeds_one(self, term: Term, *, strictly: bool, inverted: bool = False) -> bool:
        """Whether `term` is above 1, or if `inverted`, between 0 and 1."""
        match term:
            case Number(value):
                return value > 0 and (not strictly if value == 1 else (value < 1) == inverted)
            case Name(name):
                return self.is_positive(term) and any(
                    self.exceeds_one(
                        bound.limit, strictly=strictly and "=" in bound.sign, inverted=inverted
                    )
                    for bound in bounds_on(name, self.given)
                    if (bound.is_upper if inverted else bound.is_lower) and not bound.limit.names
                )
            case Apply("*" | "/" as head, (left, right)):
                parts = ((left, inverted), (right, inverted != (head == "/")))
                return all(self.exceeds_one(p, strictly=False, inverted=i) for p, i in parts) and (
                    not strictly
                    or any(self.exceeds_one(p, strictly=True, inverted=i) for p, i in parts)
                )
        return False

    def is_positive_name(self, name: str, *, strictly: bool) -> bool:
        if (name, strictly) not in self.known:
            self.known[name, strictly] = False  # `a <= b <= a` must not go round for ever.
            self.known[name, strictly] = any(
                self.is_positive(bound.limit, strictly=strictly and bound.sign != ">")
                for bound in bounds_on(name, self.given)
                if bound.is_lower
            )
        return self.known[name, strictly]

    def is_evident(self, condition: Term) -> bool:
        match condition:
            case _ if condition in self.given:
                return True
            case Apply(">" | "!=" | ">=" as sign, (term, Number(0))):
                return self.is_positive(term, strictly=sign != ">=")
            case Apply("or", (_, Apply("and", (_, at_zero)), Apply("and", (_, below_zero)))) if (
                self.is_evident(at_zero) and self.is_evident(below_zero)
            ):
                return True  # Any base has a power with a whole exponent from 0.
            case Apply("or", parts):
                return any(map(self.is_evident, parts))
            case Apply("integer", (term,)):
                return self.is_integer(term)
        return False

    def is_integer(self, term: Term) -> bool:
        match term:
            case Number(value):
                return value.denominator == 1
            case Apply("+" | "-" | "*" | "neg", parts):
                return all(map(self.is_integer, parts))
            case Apply("ceil" | "floor"):
                return True
        return Apply("integer", (term,)) in self.given

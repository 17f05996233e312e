"""What is plain from the bounds on each name, without a solver."""

from collections.abc import Iterable

from bounds.referee.ranges import bounds_on
from bounds.terms import EULER, MIRRORED, PI, Apply, Number, Symbol, Term
from bounds.vocabulary.functions import FUNCTIONS


class EvidentSigns:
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
            case Symbol(name):
                return self.is_positive_name(name, strictly=strictly)
            case Apply(head) if term in (EULER, PI) or (
                head in FUNCTIONS and FUNCTIONS[head].is_positive
            ):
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
            case Symbol(name):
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

"""From formulas to cases, each a conjunction of facts."""

from functools import reduce

from bounds.algebra.trusted.normal import to_fact
from bounds.algebra.trusted.polynomials import Fact
from bounds.terms import Apply, Term
from bounds.terms.errors import Refused

MOST_CASES = 256
Case = tuple[Fact, ...]


def both(first: list[Case], second: list[Case]) -> list[Case]:
    if len(first) * len(second) > MOST_CASES:
        raise Refused("there are too many cases")
    return [left + right for left in first for right in second]


def cases(formula: Term, truth: bool = True) -> list[Case]:
    """Wherever a formula is defined and has this truth, all facts of some case are so too."""
    match formula:
        case Apply("not", (inner,)):
            return cases(inner, not truth)
        case Apply("and" | "or" as head, parts):
            options = [cases(part, truth) for part in parts]
            if (head == "and") == truth:
                return reduce(both, options, [()])
            return [case for option in options for case in option]
    fact = to_fact(formula)
    return [(fact if truth else fact.negation,)]

"""What is plain from a term's form or from the givens, with no search."""

from collections.abc import Collection
from contextlib import suppress

from bounds.algebra.trusted.checker import assumed, cases
from bounds.algebra.trusted.signs import signs_under
from bounds.language.domains import literal
from bounds.terms import Apply, Term, is_a
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

SIZES = {"P", "P|", "Var", "indicator", "norm", "norm_1", "norm_inf", "norm_by"}


def is_evident(condition: Term, given: Collection[Term]) -> bool:
    """`False` means only "not plainly"."""
    if condition in given:
        return True
    with suppress(Refused):
        plain = [options[0] for options in map(assumed, given) if len(options) == 1]
        signs = signs_under(sum(plain, ()))
        return all(
            any(signs.shows(fact.negation) for fact in failure)
            or (len(failure) > 1 and signs.assuming(failure).contradictory)
            for failure in cases(condition, truth=False)
        )
    return False


def evident_ranges(parts: Collection[Term]) -> list[Term]:
    """What their form alone says of them."""
    chances = (part for part in parts if is_a(part, "P", "P|"))
    return [*(x >= 0 for x in parts if is_never_negative(x)), *(x <= 1 for x in chances)]


def is_never_negative(term: Term) -> bool:
    if (number := literal(term)) is not None:
        return number.value >= 0
    match term:
        case Apply("^", (base, exponent)):
            power = literal(exponent)
            return (power is not None and power.value % 2 == 0) or is_never_negative(base)
        case Apply("+" | "*" | "/", parts):
            return all(map(is_never_negative, parts))
        case Apply("sum" | "prod" | "E" | "E|" | "greatest" | "least", (body, *_)):
            return is_never_negative(body)
        case Apply(head) if head in FUNCTIONS:
            return FUNCTIONS[head].range.low == 0
    return is_a(term, *SIZES, "pi", "e")

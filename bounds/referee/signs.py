"""What is plain from the givens, by the checker's rules of signs and with no search."""

from collections.abc import Collection
from contextlib import suppress

from bounds.algebra.trusted.checker import assumed, cases
from bounds.algebra.trusted.signs import signs_under
from bounds.terms import Term
from bounds.terms.errors import Refused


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

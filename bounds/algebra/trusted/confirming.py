"""The test that every reported point must pass."""

from collections.abc import Mapping
from contextlib import suppress

from bounds.algebra.trusted.checker import Prover, certifies
from bounds.numerics.rigorous import TooLarge, holds, refine, truth
from bounds.terms import Term, substitute
from bounds.terms.errors import Undecided, Undefined

QUICK_PRECISIONS = (64, 512)


def holds_at(formula: Term, point: Mapping[str, Term], prover: Prover) -> bool:
    """Whether `formula` is certainly defined and true at `point`.

    Rationals and balls settle all but an exact tie between irrationals, which the prover gets.
    """
    closed = substitute(formula, point)
    try:
        return refine(lambda: truth(closed, {}), QUICK_PRECISIONS)
    except Undefined:
        return False
    except TooLarge:
        return certifies(prover((), closed), (), closed)
    except Undecided:
        if certifies(prover((), closed), (), closed):
            return True
    with suppress(Undecided, Undefined):
        return holds(closed)
    return False

"""An induction starts from a known bound on its variable, which may be only a guess."""

from bounds.logic.trusted.notation import Sum, integers
from bounds.tactics.sequences.induction import induction
from bounds.tactics.sequences.knowledge import Deduction, Facts
from bounds.tactics.sequences.scope import Leeway, Work
from bounds.tactics.sequences.search import search
from bounds.tactics.sequences.worlds import Worlds


def test_no_induction_starts_from_a_guess_that_has_failed():
    n, i = integers("n i")
    guess = Deduction(n >= 1, lambda: None)
    known = Facts().plus([guess])
    assert guess.proved is None
    scope = Leeway(search, lambda: Worlds([]), Work(4000), effort=1)
    assert induction(Sum(i, i, 1, n) >= 1, known, scope) is None

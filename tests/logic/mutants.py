"""Damaged copies of a lemma or theorem, whose unchanged proof must then be rejected."""

from dataclasses import replace
from fractions import Fraction

from bounds.logic.matching import parts
from bounds.logic.trusted.bandits import R
from bounds.logic.trusted.syntax import ForAll
from bounds.terms import Apply, Binder, call, is_a
from bounds.terms.errors import BoundsError


def tightened(lemma):
    """One copy for each bound on an expectation, with that bound a little better than stated."""
    return [replace(lemma, show=show) for show in _tighter(lemma.show)]


def without(lemma, *hypotheses):
    assert set(hypotheses) <= set(lemma.given)
    return replace(lemma, given=tuple(given for given in lemma.given if given not in hypotheses))


def is_rejected(mutant):
    try:
        return not mutant.proved
    except BoundsError:
        return True


def _tighter(formula):
    match formula:
        case Binder(head="forall"):
            yield from (ForAll(formula.index, body) for body in _tighter(formula.body))
        case Apply("and" | "or" | "implies" as head, args):
            for place in range(head == "implies", len(args)):
                for part in _tighter(args[place]):
                    yield Apply(head, (*args[:place], part, *args[place + 1 :]))
        case Apply("<=" | ">=" | "=" as head, (left, right)) if _has_expectation(left):
            if head == "=":
                yield call(head, left, right + Fraction(1, 10))
            else:
                yield call(head, left, right * Fraction(9 if head == "<=" else 11, 10))


def _has_expectation(term):
    return any(
        is_a(part, "E") or part == R or (isinstance(part, Binder) and _has_expectation(part.body))
        for part in parts(term)
    )

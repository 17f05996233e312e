"""Cancels factors and splits logarithms under a double sum, whose parts can then be exchanged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from bounds.logic.lemmas import Proved
from bounds.logic.trusted.notation import log
from bounds.logic.trusted.ring import expansion, written
from bounds.tactics.sequences.knowledge import Deduction, Facts, by_logic, replaced
from bounds.tactics.sequences.polynomials import sums
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.tactics.sequences.summing import Summation
from bounds.terms import ONE, Apply, Binder, Term, children, equal, is_a, replace

Rule = Callable[[Term], Term]


def tidied(situation: Situation, scope: Leeway) -> Proved | None:
    own, known = [x for x in sums(situation.goal) if scope.attends_to(x)], situation.general
    for rule in (_cancelled, _split):
        if equations := [y for x in own if sums(x.body) for y in _equations(x, rule, known, scope)]:
            return situation.after(equations, lambda goal: scope.prove(goal, known))
    return None


def _equations(term: Term, rule: Rule, known: Facts, scope: Leeway) -> list[Deduction]:
    """One for each outermost part that the rule changes, and each sum that holds one."""
    if (new := rule(term)) != term:
        return [scope.guess(equal(term, new), known)]
    if not isinstance(term, Binder):
        return [x for part in children(term) for x in _equations(part, rule, known, scope)]
    if term not in sums(term):
        return []
    summation = Summation(term, known, scope)
    old = term.at(summation.index)
    inner = _equations(old, rule, summation.inside, summation.scope)
    new = replace(old, {children(x.formula)[0]: children(x.formula)[1] for x in inner})
    each = replaced(equal(old, new), equal(old, new), inner, by_logic(equal(new, new)))
    return [summation.summed(each)] if inner else []


def _cancelled(term: Term) -> Term:
    if is_a(term, "/") and len(top := expansion(term.args[0])) == 1:
        [(factors, c)], bottom = top.items(), Counter(term.args[1:])
        if bottom <= (above := Counter(dict(factors))):
            return written({frozenset((above - bottom).items()): c})
    return term


def _split(term: Term) -> Term:
    match term:
        case Apply("log", (Apply("/", (top, bottom)),)):
            return -_split(log(bottom)) if top == ONE else _split(log(top)) - _split(log(bottom))
        case Apply("log", (Apply("*", (left, right)),)):
            return _split(log(left)) + _split(log(right))
    return term

"""The routine algebra of a step: which facts go to which solver, cheapest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from bounds.logic.failures import Unproved
from bounds.logic.matching import instances, is_atom, parts, quantifiers
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import is_fixed
from bounds.terms import Apply, Symbol, Term, conjuncts, heads, is_a
from bounds.terms.errors import Refused


def by_algebra(
    goal: Term, cited: Sequence[Theorem], assumed: Sequence[Theorem], effort: float
) -> Theorem:
    """Prove the goal from what is cited and assumed, and the instances of those that it mentions.

    A random assumption with a quantifier is used only if it is cited.
    """
    cited, assumed = ([*filter(is_algebraic, facts)] for facts in (cited, assumed))
    formulas = [goal, *(fact.conclusion for fact in cited)]
    targets = dict.fromkeys(part for term in formulas for part in parts(term) if is_atom(part))
    facts = [*cited, *(found for formula in formulas for found in instances(formula, targets))]
    for fact in assumed:
        if not quantifiers(fact.conclusion):
            facts.append(fact)
        elif is_fixed(fact.conclusion) and (found := list(instances(fact.conclusion, targets))):
            facts += [fact, *found]
        elif any(part in targets for part in parts(fact.conclusion)):
            facts.append(fact)

    theories = [Theory.QUICK, Theory.POLYNOMIAL]
    if effort:
        theories.append(Theory.GROUND)
    if effort and any(map(quantifiers, formulas)):
        theories.append(Theory.QUANTIFIED)
    for theory in theories:
        with suppress(Refused):
            return kernel.smt(goal, facts, theory)

    if not (effort and _is_plain(goal)):
        raise Unproved(goal)
    plain = _relevant(goal, list(_plain_consequences(facts)))
    with suppress(Refused):
        return by_prover(goal, plain, effort)
    raise Unproved(goal, [fact.conclusion for fact in plain])


def is_algebraic(fact: Theorem) -> bool:
    """Algebra has no use for a law, or for what is known when."""
    return heads(fact.conclusion).isdisjoint(("~", "Known"))


def by_prover(goal: Term, premises: Sequence[Theorem], effort: float = 1.0) -> Theorem:
    from bounds.algebra.prover import prove  # Slow to load, and stating a lemma does not need it.

    glance = partial(prove, effort=min(effort, 0.1))
    return kernel.real(goal, premises, partial(prove, effort=effort), glance)


def _plain_consequences(facts: Sequence[Theorem]) -> Iterator[Theorem]:
    """The facts without their logic, for a prover that knows only real numbers."""
    pending = list(dict.fromkeys(part for fact in facts for part in conjuncts(fact.conclusion)))
    held = list(facts)
    for formula in pending:
        fact = kernel.detach(formula, held)
        match formula:
            case Apply("implies", (condition, consequence)):
                if met := _met(condition, held):
                    held.append(met)
                    pending += [part for part in conjuncts(consequence) if part not in pending]
                    continue
        if _is_plain(formula):
            yield fact


def _is_plain(formula: Term) -> bool:
    return not any(is_a(part, "forall", "L1", "Indep") for part in _outer_parts(formula))


def _met(condition: Term, facts: Sequence[Theorem]) -> Theorem | None:
    with suppress(Refused):
        return kernel.detach(condition, facts)
    with suppress(Refused):
        return kernel.smt(condition, facts, Theory.QUICK)
    return None


def _outer_parts(term: Term) -> set[Term]:
    """The names and atoms that algebra sees."""
    if isinstance(term, Symbol) or is_atom(term):
        return {term}
    return set().union(*map(_outer_parts, term.args)) if isinstance(term, Apply) else set()


def _relevant(goal: Term, facts: Sequence[Theorem]) -> list[Theorem]:
    """The facts that a chain of shared names links to the goal."""
    linked = _outer_parts(goal)
    names = [_outer_parts(fact.conclusion) for fact in facts]
    while more := [found for found in names if found & linked and not found <= linked]:
        linked = linked.union(*more)
    return [fact for fact, found in zip(facts, names, strict=True) if found <= linked or not linked]

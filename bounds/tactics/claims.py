"""A kernel-checked proof of a claim, with no proof written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.logic.explanation import explained
from bounds.logic.failures import Unproved, WrongStep
from bounds.logic.lemmas import Proved
from bounds.logic.matching import parts
from bounds.logic.proof import pruned
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import displayed, source
from bounds.logic.trusted.statements import check_claim, prerequisites
from bounds.logic.trusted.syntax import E
from bounds.proofs.contents import STATEMENTS
from bounds.results import Result, Step
from bounds.tactics.context import GLANCE, Assumptions, is_plain
from bounds.tactics.games import prove_games
from bounds.tactics.goals import Budget, Case
from bounds.tactics.law_facts import LawModel
from bounds.tactics.narration import carried_out, joined
from bounds.tactics.plans import Plan, algebra, known
from bounds.tactics.rewriting import SIDE
from bounds.terms import Symbol, all_of, conjuncts, equal, is_a, symbols
from bounds.terms import replace as replaced
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS


def prove_claim(claim: Claim, effort: float = 1.0) -> Result | None:
    """The claim as `proved`, if a proof is found. An effort of 1 is a few seconds.

    It is for the caller to show that the plain parts are defined and the givens can be met.
    """
    found = find_proof(claim, effort)
    return found and found.result


class FoundProof(NamedTuple):
    result: Result
    credits: tuple[str, ...]  # The theorems that its bounds come from.


def find_proof(claim: Claim, effort: float) -> FoundProof | None:
    model = LawModel(claim)
    with suppress(Unproved, WrongStep, Refused):
        return _checked(model, _search(model, effort), effort)
    return None


def require_proved(claim: Claim, theorem: Theorem, effort: float) -> None:
    """Proves the prerequisites of the claim, and hands all to the final check."""
    models = map(LawModel, prerequisites(claim))
    earlier = [model.justified(_search(model, effort).theorem) for model in models]
    check_claim(claim, theorem, earlier)


def _checked(model: LawModel, proved: Proved, effort: float) -> FoundProof:
    require_proved(model.claim, model.justified(proved.theorem), effort)
    named = model.facts | model.labels
    return FoundProof(explained(model.claim, proved, named, STATEMENTS), proved.credits)


def _search(model: LawModel, effort: float) -> Proved:
    if model.quantities:
        return prove_games(model, effort)
    for case in _openings(first_case(model, effort)):
        with suppress(Unproved, Refused):
            return _without_names(case, case.prove(model.goal))
    raise Unproved(model.goal)


def first_case(model: LawModel, effort: float) -> Case:
    given = [kernel.assume(formula) for formula in model.assumptions]
    plain = [fact for fact in given if is_plain(fact.conclusion)]
    stated = [known(fact) for fact in given if fact not in plain and is_a(fact.conclusion, *SIDE)]
    names = symbols(all_of(model.term(Symbol(name)) for name in model.claim.parameters))
    budget = Budget(effort, looks=3 * (effort > GLANCE), cases=round(16 + 32 * effort))
    return Case(model, Assumptions(plain, names), budget, stated)


def _openings(case: Case) -> Iterator[Case]:
    """The commonest bounds; then all of them; then with a name for each unknown variance."""
    informed = with_stated(case)
    yield replace(informed, is_thorough=False)
    yield informed
    written = all_of([case.model.goal, *(given.formula for given in case.stated)])
    if sum(is_a(x, "E") for x in parts(written)) > 1 and (named := _with_variances(case)).spreads:
        yield with_stated(named)


def with_stated(case: Case) -> Case:
    """With what its givens about probabilities say of the parameters, as far as that is known."""
    facts = list(case.context.facts)
    for given in case.stated:
        left, right = given.relation.args
        ends = [case.planner.widest(case.planner.estimates(x, 0)) for x in (left, right)]
        if ends[0] and ends[1]:
            plain = given.relation.rebuilt((ends[0].value, ends[1].value))
            with suppress(Unproved):
                facts.append(algebra(plain, given, ends[0], ends[1]).carried_out(case.context, {}))
    return replace(case, context=Assumptions(facts, case.context.names)) if case.stated else case


def _with_variances(case: Case) -> Case:
    for name, law in case.model.claim.variables.items():
        if LAWS[law.head].is_class and LAWS[law.head].variance is None:
            cell = case.planner.variables.cell(source(name)(1))
            spread, symbol = E(cell.term**2), case.planner.variables.fresh(f"Var_{name}")
            definition = known(kernel.assume(equal(spread, symbol)))
            for bound in cell.variance():
                case.planner.variables.noises[cell.term] = cell
                sign = case.planner.shown(spread >= 0)
                within = (symbol >= 0) & (symbol <= bound.value)
                limits = algebra(within, definition, bound.plan, *filter(None, [sign]))
                facts = [*case.context.facts, limits.carried_out(case.context, {})]
                context = Assumptions(facts, case.context.names)
                case = replace(case, context=context, spreads={**case.spreads, name: definition})
    return case


def prove_by_plan(claim: Claim, plan: Plan, planned_in: LawModel) -> FoundProof | None:
    """For a claim of one relation, which the plan's conclusion implies by algebra.

    `planned_in` is the model of a claim with the same variables and parameters.
    """
    model, effort = LawModel(claim), 0.25
    model.labels, model.proofs = planned_in.labels, planned_in.proofs
    with suppress(Unproved, WrongStep, Refused):
        case, main = with_stated(first_case(model, effort)), model.term(claim.goal)
        comparison = replaced(main, {plan.relation.args[0]: plan.value})
        compared = algebra(comparison, effort=effort).told()
        shown = [carried_out(algebra(main, plan, compared), case.context)]
        shown += [case.prove(x) for x in conjuncts(model.goal) if x != main]
        return _checked(model, _without_names(case, joined(model.goal, shown)), effort)
    return None


def _without_names(case: Case, proved: Proved) -> Proved:
    """With each variance in place of the name that the case gave it."""
    theorem, steps = proved.theorem, proved.steps
    for definition in case.spreads.values():
        spread, symbol = definition.relation.args
        assert isinstance(symbol, Symbol)
        theorem = kernel.instantiate(theorem, {symbol: spread})
        theorem = kernel.cut(kernel.smt(equal(spread, spread), []), theorem)
        steps = (Step(displayed(equal(symbol, spread)), "a name for the variance"), *steps)
    steps = steps or (Step(pruned(displayed(theorem.conclusion)), "algebra"),)
    return proved._replace(theorem=theorem, steps=steps)

"""A kernel-checked proof of a claim, with no proof written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module

from bounds.language.claims import QUANTITIES, Claim
from bounds.logic.comparing import prove_games
from bounds.logic.explanation import explain
from bounds.logic.failures import Unproved, WrongStep
from bounds.logic.lemmas import Lemma, Proved
from bounds.logic.matching import is_a, parts
from bounds.logic.proof import Proof, Reasons
from bounds.logic.trusted import kernel
from bounds.logic.trusted.distributions import LawModel
from bounds.logic.trusted.notation import displayed, source
from bounds.logic.trusted.syntax import E
from bounds.results import Result, Step, Verdict
from bounds.tactics.context import GLANCE, Context, is_plain
from bounds.tactics.goals import Budget, Case
from bounds.tactics.narration import Shown, carried_out, joined
from bounds.tactics.plans import Plan, algebra, known
from bounds.tactics.rewriting import SIDE
from bounds.terms import (
    RELATIONS,
    Apply,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    heads,
    subterms,
    symbols,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS


def prove_claim(claim: Claim, effort: float = 1.0) -> Result | None:
    """The claim as `proved`, if a proof is found. An effort of 1 is a few seconds.

    It is for the caller to show that the plain parts are defined and the givens can be met.
    """
    if not all(_proved(earlier, effort) for earlier in _preliminaries(claim)):
        return None
    return _proved(claim, effort)


def _preliminaries(claim: Claim) -> Iterator[Claim]:
    """That each given about probabilities is defined, by the givens before it alone."""
    for place, given in enumerate(map(claim.inline, claim.given)):
        relations = (x for x in subterms(given) if isinstance(x, Apply) and x.head in RELATIONS)
        sides = [side for relation in relations for side in relation.args]
        sides += children(children(given)[1]) if is_a(given, "~") else ()
        if found := [side for side in sides if heads(side) & QUANTITIES]:
            yield Claim(claim.given[:place], all_of(equal(x, x) for x in found))


def _proved(claim: Claim, effort: float) -> Result | None:
    model = LawModel(claim)
    with suppress(Unproved, WrongStep, Refused):
        if model.quantities:
            script = partial(_about_bandits, model, effort)
            return _result(model, Lemma(claim.name, model.hypotheses, model.goal, script).proved)
        for case in _openings(first_case(model, effort)):
            with suppress(Unproved, Refused):
                return checked(model, case, case.prove(model.goal))
    return None


def _about_bandits(model: LawModel, effort: float, proof: Proof) -> Reasons:
    proof.effort = effort
    return prove_games(proof, model)


def _assumptions(model: LawModel) -> list[Term]:
    return [given for given in model.hypotheses if given not in model.facts]


def first_case(model: LawModel, effort: float) -> Case:
    given = [kernel.assume(formula) for formula in _assumptions(model)]
    plain = [fact for fact in given if is_plain(fact.conclusion)]
    stated = [known(fact) for fact in given if fact not in plain and is_a(fact.conclusion, *SIDE)]
    names = symbols(all_of(model.term(Symbol(name)) for name in model.claim.parameters))
    budget = Budget(effort, looks=3 * (effort > GLANCE), cases=round(16 + 32 * effort))
    return Case(model, Context(plain, names), budget, stated)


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
    return replace(case, context=Context(facts, case.context.names)) if case.stated else case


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
                context = Context(facts, case.context.names)
                case = replace(case, context=context, spreads={**case.spreads, name: definition})
    return case


def prove_by_plan(claim: Claim, plan: Plan, planned_in: LawModel) -> Result | None:
    """For a claim of one relation, which the plan's conclusion implies by algebra.

    `planned_in` is the model of a claim with the same variables and parameters.
    """
    model = LawModel(claim)
    model.asked = planned_in.asked
    with suppress(Unproved, WrongStep, Refused):
        case, main = with_stated(first_case(model, 0.25)), model.term(claim.goal)
        compared = algebra(call(plan.relation.head, plan.value, children(main)[1]), effort=0.25)
        shown = [carried_out(algebra(main, plan, compared), case.context)]
        shown += [case.prove(x) for x in conjuncts(model.goal) if x != main]
        return checked(model, case, joined(model.goal, shown))
    return None


def checked(model: LawModel, case: Case, shown: Shown) -> Result:
    """Holds the theorem to the model's own statement of the claim: the check that counts."""
    theorem, steps = shown.theorem, shown.steps
    for definition in case.spreads.values():
        spread, symbol = definition.relation.args
        assert isinstance(symbol, Symbol)
        theorem = kernel.instantiate(theorem, {symbol: spread})
        theorem = kernel.cut(kernel.smt(equal(spread, spread), []), theorem)
        steps = (Step(displayed(equal(symbol, spread)), "a name for the variance"), *steps)

    def script(proof: Proof) -> Reasons:
        proof.steps += steps
        proof.methods |= dict.fromkeys(shown.lemmas)
        proof.known.append(theorem)
        return theorem

    asserted = [fact for fact in model.asked if fact in theorem.hypotheses]
    stated = Lemma(model.claim.name, (*_assumptions(model), *asserted), model.goal, script)
    return _result(model, stated.proved)


def _result(model: LawModel, proved: Proved) -> Result:
    famous = import_module("bounds.suite").statements()
    told = explain(proved, model.facts | model.asked, famous, replace(model.claim, name=""))
    return Result.of(
        model.claim,
        Verdict.PROVED,
        proof=told.steps,
        lemmas=told.lemmas,
        rests_on=told.rests_on,
        uses=told.uses,
    )

"""Reads a step about one variable, or a sum of independent ones, as a claim about draws of a law.

A finite space knows no law and no independence. The prover of such claims knows both.
"""

from collections.abc import Iterator
from dataclasses import replace as changed

from bounds.checking.claims import stages
from bounds.models.moves import affine
from bounds.numerics.constants import plus, times
from bounds.readers import names
from bounds.readers.entries import arguments_of, name_of, occurrences
from bounds.referee.attempts import Attempt, attempt
from bounds.referee.congruence import MEANS, Goal
from bounds.referee.examination import Examination
from bounds.referee.grounds import Given, Grounds, Tier, Unfolding
from bounds.referee.matching import TextFact, Tie
from bounds.referee.ranges import bounds_in
from bounds.referee.readings import StepProblem
from bounds.referee.suspicion import SUSPECT
from bounds.results import Options, Result, Verdict
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    conjuncts,
    heads,
    replace,
    subterms,
    symbols,
)
from bounds.vocabulary.laws import LAWS, validity


def judged_on_draws(
    examination: Examination, options: Options, *, may_suspect: bool
) -> Result | None:
    problem = examination.problem
    if heads(problem.link).isdisjoint(MEANS) or "E|" in heads(problem.link):
        return None
    grounds = examination.grounds(Goal(problem.link), Unfolding.ALL, Tier.RANGES)
    if (found := _on_draws(problem, grounds)) is None:
        return None
    *_, result = stages(found.claim, changed(options, repair=may_suspect, test_proved=False))
    # A class may have been narrowed in words. Then a narrower range would mend a right step.
    is_named = not any(LAWS[law.head].is_class for law in found.claim.variables.values())
    if result.repair and (is_named or result.repair.claim.given == found.claim.given):
        result = changed(result, verdict=Verdict.SUSPECT, reason=SUSPECT)
    elif result.verdict not in (Verdict.PROVED, Verdict.SUPPORTED):
        return None
    return changed(result, origins=found.origins, uses=found.uses)


def _on_draws(problem: StepProblem, grounds: Grounds) -> Attempt | None:
    for draw, facts in _samples(problem, grounds.goal.formula):
        if (
            law := _class_of(draw, [*facts], is_centred="E" in heads(grounds.goal.formula))
        ) is None:
            continue
        goal = _with_totals(grounds.goal.formula, draw)
        others = (
            x
            for x in (goal.names | law.names) - {draw.name}
            if names.layout(x) or x in problem.random
        )
        if draw.name not in goal.names or any(others):
            continue
        plain = [x for x in grounds.given if _is_plain(x.formula, draw)]
        stated = next(iter(facts.values()))
        ranges = (Given(x, TextFact(x), Tier.RANGES) for x in conjuncts(validity(law)))
        given = (*plain, *ranges, Given(call("~", draw, law), stated, Tier.RANGES))
        drawn = grounds._replace(goal=grounds.goal.to(goal), given=given)
        found = attempt(problem, drawn, keeps_laws=True)
        alike = [f"the terms of ${draw}$ have one law"] * ("total" in heads(goal))
        copies = [f"the mean is of independent copies of ${draw}$"] * ("mean" in heads(goal))
        return found._replace(uses=(*found.uses, *alike, *copies))
    return None


def _samples(problem: StepProblem, goal: Term) -> Iterator[tuple[Symbol, dict[Term, TextFact]]]:
    r"""Each variable and independent sequence, with what is said of one draw.

    Where it is not defined, `\bar X_n` is the mean of copies of `X`.
    """
    independent = all_of(x.formula for x in problem.assumptions if x.tie is Tie.INDEPENDENT).names
    for name in sorted(goal.names):
        subject = names.stem(name) if name == f"{names.stem(name)}_bar:_#" else name
        if not names.layout(subject) or (names.layout(name) == "_#" and name in independent):
            draw = Symbol(names.base(subject))
            said = {_of_one(fact, subject, draw): fact for fact in problem.assumptions}
            yield draw, {x: fact for x, fact in said.items() if x is not None}


def _of_one(fact: TextFact, name: str, draw: Symbol) -> Term | None:
    """What it says of every term alike."""
    general = {*fact.variables, *fact.indices}
    match [*{x for x, _ in occurrences(fact.formula) if name_of(x) == name}]:
        case [term] if general.issuperset(arguments_of(term)):
            is_alike = symbols(said := replace(fact.formula, {term: draw})).isdisjoint(
                arguments_of(term)
            )
            is_granted = all(not general.isdisjoint(symbols(x)) for x in fact.conditions)
            return said if is_alike and is_granted else None
    return None


def _class_of(draw: Symbol, facts: list[Term], *, is_centred: bool) -> Apply | None:
    """A step that takes off the mean needs no name for it."""
    mean: Term | None = Symbol(f"{draw}_mean") if is_centred else None
    deviation = scale = None
    is_a_sign = False
    for fact in facts:
        match fact:
            case Apply("~", (_, Apply() as law)):
                return law
            case Apply("=", (Apply("^", (x, Number(2))), Number(1))) if x == draw:
                is_a_sign = True
            case Apply("=", (Apply("E", (x,)), value)) if x == draw:
                mean = value
            case Apply("=", (Apply("Var", (x,)), value)) if x == draw:
                deviation = _root(value)
            case Apply(
                "<=", (Apply("E"), Apply("exp", (Apply("/", (Apply("*", (_, square)), _)),)))
            ):
                scale = _root(square) if "x_frak" in fact.names else scale
    ends = [x for fact in facts for x in bounds_in(fact) if x.name == draw.name and x.sign != "!="]
    low, high = ([x.limit for x in ends if x.is_lower is is_lower] for is_lower in (True, False))
    if mean is None:
        return None
    if is_a_sign and mean == ZERO:
        return call("Rademacher")
    if low and high and deviation is not None:
        return call("Bounded/4", low[0], high[0], mean, deviation)
    if low and high:
        return call("Bounded", low[0], high[0], mean)
    if scale is not None:
        return call("SubGaussian", mean, scale)
    return None if deviation is None else call("FiniteVariance", mean, deviation)


def _root(square: Term) -> Term:
    match square:
        case Apply("^", (root, Number(2))):
            return root
    return call("sqrt", square)


def _with_totals(term: Term, draw: Symbol) -> Term:
    """With the sums of the sequence as totals of draws. Other uses of it stay."""
    changes: dict[Term, Term] = {}
    for part in subterms(term):
        if name_of(part) == f"{draw}_bar:_#":
            changes[part] = call("mean", draw, *arguments_of(part))
        elif isinstance(part, Binder) and part.head == "sum" and part.limits[:1] == (ONE,):
            entry = call("apply", Symbol(f"{draw}:_#", arity=1), part.index)
            body = replace(part.body, {call("E", entry): call("E", draw)})
            line, count = affine(body, entry), part.limits[1]
            if line and all(part.index not in symbols(x) for x in line):
                changes[part] = plus(
                    times(line[0], call("total", draw, count)), times(count, line[1])
                )
    return replace(term, changes)


def _is_plain(fact: Term, draw: Symbol) -> bool:
    is_about_numbers = heads(fact).isdisjoint(("apply", "forall", "~", *MEANS))
    return is_about_numbers and draw.name not in fact.names

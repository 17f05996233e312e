"""Gathers what bears on a step: definitions, assumptions, earlier steps and lemmas."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import replace

from bounds.language.claims import Place
from bounds.readers.witnesses import is_a_witness
from bounds.referee.assertions import Assertion, Assertions, is_a_letter, joined
from bounds.referee.context import TextContext
from bounds.referee.matching import TextFact, Tie, unfolded
from bounds.referee.outline import is_a_statement
from bounds.referee.properties import TUNING
from bounds.referee.questions import DocumentStep, PlacedProblem
from bounds.referee.ranges import bounds_in, is_same
from bounds.referee.readings import StepProblem
from bounds.referee.scope import Force, Premise
from bounds.referee.skeletons import is_unknown
from bounds.referee.unstated import invoked_independence, minimisers
from bounds.terms import TRUE, Apply, Symbol, Term, all_of, children, heads, is_a, symbols

MOST_FACTS = 30
_CASES = 3  # The latest assumptions of a proof or a section.


def in_scope(names: Iterable[str], context: TextContext) -> list[Premise]:
    """What is now assumed of these names, and of those that their definitions and bounds use."""
    waiting = sorted(set(names))
    found: dict[Premise, None] = {}
    for name in waiting:
        for fact in reversed([*context.scope.last_definition(name), *context.scope.on(name)]):
            if fact not in found and len(found) < MOST_FACTS:
                found[fact] = None
                if fact.force is Force.GIVEN:
                    general = context.general(fact)
                    own = {letter.name for letter in general.variables}
                    used = all_of([general.formula, *general.conditions]).names
                    waiting += sorted(used - own - {*waiting})
    return [*found]


def assertions_of(
    steps: Sequence[DocumentStep], chain: int, context: TextContext
) -> Iterator[Assertion]:
    """Each link of a chain that is plainly asserted, and its two ends."""
    plain = [step for step in steps if _has_a_reading(step) and not step.caveat]
    runs = [[step] for step in plain] + [plain] * (len(plain) == len(steps) > 1)
    for run in runs:
        if (link := joined([step.problems[0].problem.link for step in run])) is None:
            continue
        home, skeleton = context.scope.open_frames[-1], context.skeleton(link)
        said = in_scope(link.names, context)
        # A case that is open may bear on a step without naming anything in it.
        cases = [*context.scope.sentence.facts, *home.facts[-_CASES:] * (not is_a_statement(home))]
        said += (fact for fact in cases if not fact.defines and not fact.law)
        hypotheses = [fact for fact in dict.fromkeys(said) if fact.is_usable]
        indices = context.indices_of(link)
        # A lemma's own letters stand for anything, as do those of a quoted `1 + x <= exp(x)`.
        own = {name for fact in (*home.facts, *home.conditions) for name in fact.subjects}
        is_quoted = (run[0].is_inline or link.names <= {*"xyzuv"}) and is_self_contained(skeleton)
        variables = [
            letter
            for letter in sorted(symbols(link), key=str)
            if is_a_letter(letter) and not context.scope.definition(letter.name)
            if is_quoted or (is_a_statement(home) and (letter.name in own or letter in indices))
        ]
        fact = TextFact(link, (*variables,), (*(i for i in indices if i not in variables),))
        fact = replace(fact, is_testable=is_self_contained(skeleton))
        places = (*(step.place for step in run if step.place),)
        is_whole = len(run) == len(steps)
        is_displayed = not run[0].is_inline
        yield Assertion(fact, places, hypotheses, home, chain, context.time, is_displayed, is_whole)


def _has_a_reading(step: DocumentStep) -> bool:
    """Where only notation is in doubt, as in `f_i(mK)`, the first reading will do."""
    return len(step.links) == 1 or any("apply" in heads(x.problem.link) for x in step.problems[:1])


def is_self_contained(link: Term) -> bool:
    """Whether its sides are plain terms in the same names, so that nothing hidden can save it."""
    left, right = (side.names for side in children(link))
    return left == right and not any(map(is_unknown, left))


def problem_of(
    link: Apply, context: TextContext, earlier: Assertions, cites: Collection[str], chain: int
) -> PlacedProblem:
    optima = context.notation.glossary(x for x in symbols(link) if is_a_witness(x)).values()
    objectives = [x for gloss in optima if gloss.facts for x in symbols(gloss.facts)]
    near = in_scope([*link.names, *(x.name for x in objectives if x.arity)], context)
    defined = (context.general(fact).formula for fact in near if fact.defines)
    goal = symbols(all_of([link, *defined]))
    chosen = earlier.premises(goal, cites, chain, context.scope)
    chosen = [(a, is_cited) for a, is_cited in chosen if not is_same(a.fact.formula, link)]
    others = (name for assertion, _ in chosen for name in assertion.fact.formula.names)
    said = [*dict.fromkeys([*near, *in_scope(others, context)])]
    places: list[tuple[Place, ...]] = []

    def placed(fact: TextFact, *where: Place | None) -> TextFact:
        places.append((*filter(None, where),))
        return replace(fact, origin=len(places) - 1)

    given = [fact for fact in said if fact.is_usable]
    given = [fact for fact in given if _is_of_use(context.general(fact).formula, link)]
    given.sort(key=lambda fact: (bool(fact.parameters), -fact.time))
    means = {f: mean for f in given if (mean := _as_a_common_mean(f, context))}
    definitions = [
        placed(context.general(f), f.place) for f in given if f.defines and f not in means
    ]
    assumptions = [placed(context.general(f), f.place) for f in given[::-1] if not f.defines]
    assumptions += (placed(mean, f.place) for f, mean in means.items())
    spoken_of = {name for f in said if f.force is not Force.DISCUSSED for name in f.subjects}
    assumptions += minimisers(link, assumptions, spoken_of)
    if "independence" in cites and not any(fact.tie is Tie.INDEPENDENT for fact in assumptions):
        assumptions += invoked_independence(link, context.notation.is_random)
    doubts = [context.general(f) for f in near if f.force is Force.DOUBT and not f.defines]
    premises = [
        placed(_as_it_holds_here(assertion, is_cited, context), *assertion.places)
        for assertion, is_cited in chosen
    ]
    facts = (*definitions, *assumptions, *doubts, *premises)
    terms = [link, *(term for fact in facts for term in (fact.formula, *fact.conditions))]
    problem = StepProblem(
        link,
        context.notation.glossary(terms),
        (*definitions,),
        (*assumptions,),
        (*premises,),
        (*doubts,),
        _unranged(symbols(all_of(terms)), said, context),
        TUNING in cites,
    )
    fixed = (f for f in near if f.is_decisive and f.subjects & link.names)
    return PlacedProblem(
        problem, places, next((f"`{min(f.subjects)}` {f.note}" for f in fixed), "")
    )


def _as_a_common_mean(fact: Premise, context: TextContext) -> TextFact | None:
    """`mu_k = E(X[k, t])` holds for every `t`, which writing it out would lose."""
    match (stated := context.general(fact)).formula:
        case Apply("=", (name, Apply("E" | "Var", (Apply("apply") as entry,)))) if fact.defines:
            if others := [x for x in context.indices_of(entry) if x not in symbols(name)]:
                return replace(stated, variables=(*stated.variables, *others))
    return None


def _as_it_holds_here(assertion: Assertion, is_cited: bool, context: TextContext) -> TextFact:
    """Under those of its hypotheses that have lapsed, or that speak of its general letters."""
    fact = assertion.fact
    general = {*fact.variables, *fact.indices}
    conditions, definitions = [], []
    for hypothesis in assertion.hypotheses:
        stated = context.general(hypothesis)
        live = [old for topic in hypothesis.topics for old in context.scope.on(topic)]
        is_live = any(
            old.is_usable and (old.formula, old.law) == (hypothesis.formula, hypothesis.law)
            for old in live
        )
        is_particular = general & (symbols(stated.formula) - {*stated.variables, *stated.indices})
        if hypothesis.law:
            continue  # Like those that were not read, hypotheses in words are taken to hold.
        if not hypothesis.defines:
            is_idle = (
                "=" in heads(stated.formula) and not stated.formula.names <= fact.formula.names
            )
            # The range of a typical entry, as in `Delta_i in (0, 1]`, is taken for every index.
            if (
                is_live
                and fact.indices
                and any(
                    b.number is not None and b.sign != "!=" for b in bounds_in(hypothesis.formula)
                )
                and "apply" in heads(stated.formula)
            ):
                continue
            conditions += [stated.formula] * bool(is_particular or not (is_live or is_idle))
        elif is_particular or (not is_live and any(old.force is Force.GIVEN for old in live)):
            definitions.append(stated)  # The name has another meaning here.
        elif not is_live and _is_a_choice(hypothesis):
            conditions.append(stated.formula)
    formula = unfolded(fact.formula, definitions)[0]
    written = (unfolded(condition, definitions)[0] for condition in conditions)
    return replace(fact, formula=formula, conditions=(*written,), is_cited=is_cited)


def _is_a_choice(definition: Premise) -> bool:
    """As `eta = 1/L` or `t = 1` is. A name such as `R_n` keeps its meaning after its lemma."""
    return is_a_letter(Symbol(definition.defines)) and not definition.defines[0].isupper()


def _unranged(used: Set[Symbol], said: Sequence[Premise], context: TextContext) -> tuple[str, ...]:
    """The names of which the text gives no lower bound, and does not say that they are any real."""
    ranged: set[str] = set()
    for fact in said:
        bounds = bounds_in(fact.formula) if fact.force is Force.GIVEN else []
        bounds = [bound for bound in bounds if fact.defines in ("", bound.name)]
        signed = [b.name for b in bounds if b.is_lower or (b.number is not None and b.number <= 0)]
        is_real = fact.force is Force.GIVEN and fact.formula == TRUE
        is_sized = fact.force is Force.GIVEN and "abs" in heads(fact.formula)
        for name in fact.subjects if is_real or is_sized or "restricted" in fact.note else signed:
            part = context.skeletons.meaning(Symbol(name))
            is_an_entry = is_a(part, "apply")
            is_positive = any(b.is_lower and b.number is not None and b.number >= 0 for b in bounds)
            ranged |= (
                {name} if not is_an_entry else set() if is_positive else children(part)[0].names
            )
    return (*sorted({x.name for x in used} - ranged),)


def _is_of_use(formula: Term, link: Term) -> bool:
    """An order of growth gives no value to write out."""
    return not is_same(formula, link) and "O" not in heads(formula)

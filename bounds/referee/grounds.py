"""Chooses the definitions and facts that a goal is judged under."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, chain, islice, product
from sys import maxsize
from typing import NamedTuple

from bounds.language.domains import in_range
from bounds.numerics.simplify import size
from bounds.readers.entries import all_names, arguments_of, name_of, occurrences
from bounds.readers.posing import background
from bounds.referee.congruence import MEANS, Goal
from bounds.referee.independence import consequences
from bounds.referee.instantiation import instances, triggers
from bounds.referee.matching import (
    CHOICE,
    INVOKED,
    TOWER,
    TextFact,
    Tie,
    offset,
    shifted,
    sort_or_none,
    unfolded,
    with_values,
)
from bounds.referee.past import (
    TOLD,
    Past,
    averaged_with,
    now_in,
    over_each_choice,
    with_the_known_inside,
)
from bounds.referee.ranges import is_same
from bounds.referee.readings import StepProblem
from bounds.referee.tuning import at_the_best_choice
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    cached,
    call,
    children,
    conjuncts,
    fresh,
    heads,
    is_a,
    subterms,
    symbols,
)

MOST_GIVENS, MOST_UNEVEN = 40, 5
ROOM = 2000  # Nodes, of the instances that may call for further ones.
NOTATION = "by the notation"
UNWRITTEN = {
    TOWER: TOLD,
    CHOICE: "by the law of the choice, if that is all that is left to chance",
    INVOKED: "by the independence that the text invokes",
}
Unit = tuple[Term | None, ...]  # A name, or a table and its indices. None stands for any index.


class Tier(IntEnum):
    """How far afield a fact is sought."""

    NONE = -1
    RANGES = 0  # And the other assumptions about particular things.
    LAWS = 1  # Such as convexity or a recurrence.
    NEAR = 2  # What is cited, and the display before.
    FAR = 3
    DOUBTS = 4


class Unfolding(IntEnum):
    NONE = 0
    UNEVEN = 1  # Only what brings the two sides together.
    ALL = 2


JUST_THE_LINES = Unfolding.NONE, Tier.NEAR


class Given(NamedTuple):
    formula: Term
    fact: TextFact
    tier: Tier
    ranges: tuple[Term, ...] = ()  # What it takes for granted of the goal's indices.

    @property
    def origin(self) -> str:
        """`#3` is the line of the fact of that number."""
        if self.fact.origin < 0:
            return UNWRITTEN.get(self.fact.origin, NOTATION)
        moved = [i for i in self.fact.indices if self.formula != self.fact.formula]
        return f"#{self.fact.origin}" + "".join(f", taken for every {i}" for i in moved[:1])


class Grounds(NamedTuple):
    goal: Goal  # Like the givens, it has the definitions written out.
    given: tuple[Given, ...]
    definitions: tuple[TextFact, ...]  # Those that may be written out.
    used: frozenset[TextFact]  # Those that were.

    @property
    def lines(self) -> list[str]:
        return [f"the definition at #{n}" for n in sorted({x.origin for x in self.used})]


class FactPool:
    """The instances of a step's facts that speak of one goal, or of other such instances."""

    def __init__(self, problem: StepProblem, goal: Goal) -> None:
        self.problem, self.goal = problem, goal
        self.rounds = self.round_by_round(goal.formula)
        self.explicit = [
            d
            for d in problem.definitions
            if not (_is_a_recurrence(d) or (self.rounds and _starts(d)))
        ]
        self.unfoldings: dict[tuple[Term, Unfolding], tuple[Term, set[int]]] = {}

    @cached_property
    def facts(self) -> list[tuple[TextFact, Tier]]:
        problem = self.problem
        found = [
            (f, Tier.LAWS if len(f.variables) > 1 else Tier.RANGES) for f in problem.assumptions
        ]
        found += [(d, Tier.LAWS) for d in problem.definitions if d not in self.explicit]
        for at, premise in enumerate(problem.premises):
            found.append((premise, Tier.NEAR if premise.is_cited or at < 2 else Tier.FAR))
        return found + [(doubt, Tier.DOUBTS) for doubt in problem.doubts]

    @cached_property
    def instances(self) -> list[Given]:
        found: dict[Term, Given] = {}
        own = [self.goal.formula, *self.goal.ranges]
        targets = [*own, self.written(self.uneven), self.written(self.explicit)]
        targets += [x for target in targets for x in self.values_beside_slopes(target)]
        if (now := now_in(self.goal.formula)) is not None:
            targets.append(Past(now, self.problem.random).apart(self.written(self.explicit)))
        known = {x.formula for x in self.problem.assumptions if not x.conditions}
        for rounds in self.rounds:
            first, last = rounds.limits
            is_begun = first <= shifted(last, 1)
            found[is_begun] = Given(is_begun, TextFact(is_begun), Tier.LAWS)
            targets += [rounds, unfolded(rounds, self.uneven)[0]]
        for formula, fact in self.of_the_means(targets):
            found.setdefault(formula, Given(formula, fact, Tier.RANGES))
        for is_last in (False, True):
            names = all_of(targets).names
            notation = [(_general(x), Tier.RANGES) for x in self.background(targets)]
            for fact, tier in (*self.facts, *notation):
                if tier > Tier.RANGES and any(
                    x.fact is fact and x.formula != fact.formula for x in found.values()
                ):
                    continue
                if _speaks_of(fact, names) or self.unfolds_into(fact, names):
                    for formula, ranges in instances(fact, targets, self.goal.indices, known):
                        if self.is_usable(formula, fact):
                            found.setdefault(formula, Given(formula, fact, tier, ranges))
            new = [x.formula for x in found.values() if x.tier < Tier.DOUBTS and not is_last]
            targets = [*targets, *_shortest([*new, *(unfolded(x, self.explicit)[0] for x in new)])]
        for fact in self.problem.premises if self.problem.is_tuned else ():
            for formula, ranges in at_the_best_choice(fact, self.problem):
                found.setdefault(formula, Given(formula, fact, Tier.NEAR, ranges))
        for given in [*found.values()]:
            for formula in averaged_with(
                given.formula, self.written(self.uneven), self.problem.random
            ):
                found.setdefault(formula, given._replace(formula=formula))
        return [*found.values()]

    def of_the_means(self, targets: Sequence[Term]) -> Iterator[tuple[Term, TextFact]]:
        """What follows from independence, equal laws, the tower rule and the law of a choice."""
        problem, found = self.problem, [*targets]
        for fact in sorted(problem.assumptions, key=lambda x: x.tie is Tie.ONE_LAW):
            for formula in consequences(fact, [*found], problem.random) if fact.tie else ():
                found.append(formula)
                yield formula, fact
        for formula in with_the_known_inside(self.goal.formula, problem.random):
            yield formula, TextFact(formula, origin=TOWER)
        for formula in over_each_choice(self.written(self.explicit), problem.glossary):
            yield formula, TextFact(formula, origin=CHOICE)

    def round_by_round(self, goal: Term) -> list[Binder]:
        """A goal that ties round `T` to the first may call for a fact at each round between."""
        defined = (children(x.formula)[0] for x in self.problem.definitions)
        summed = {name_of(x) for x, around in occurrences(goal) if around}  # It has its rounds.
        problem = self.problem
        facts = (*problem.definitions, *problem.assumptions, *problem.premises)
        tables = {name for fact in facts for name in _stepped(fact.formula)} - summed
        entries = [x for x, _ in occurrences(all_of([goal, *defined])) if name_of(x) in tables]
        times = {(name_of(x), at): None for x in entries for at in arguments_of(x)}
        for (table, last), (same, first) in product(times, times):
            end, shift = offset(last)
            if (
                table == same
                and first in (ZERO, ONE)
                and isinstance(end, Symbol)
                and end in symbols(goal)
            ):
                index = fresh("k", all_names([goal]))
                rounds = (with_values(goal, {end: shifted(index, by - shift)}) for by in (0, 1))
                return [Binder("forall", (all_of(rounds), index, first, shifted(last, -1)))]
        return []

    def values_beside_slopes(self, term: Term) -> Iterator[Term]:
        """A law of a function speaks of its values, even where a step has only its gradients."""
        for part, around in triggers(term):
            table = children(part)[0] if is_a(part, "apply") and not around else part
            if (
                isinstance(table, Symbol)
                and (name := table.name.replace("_gradient", "")) != table.name
            ):
                yield call("apply", Symbol(name, arity=table.arity), *children(part)[1:])

    def unfolds_into(self, fact: TextFact, names: frozenset[str]) -> bool:
        return not unfolded(fact.formula, self.explicit)[0].names.isdisjoint(names)

    def background(self, terms: Iterable[Term]) -> list[Term]:
        return background(terms, self.problem.glossary)

    def is_usable(self, formula: Term, fact: TextFact) -> bool:
        """A step is not proved from itself, unless it cites a lemma of which it is a case."""
        is_restated = is_same(said := conclusion(formula), self.problem.link)
        is_derived = fact.is_cited or fact.origin < 0 or said != fact.formula
        is_readable = sort_or_none(formula) is Sort.BOOL and heads(formula).isdisjoint(("O", "~"))
        return is_readable and not _is_endless(formula) and (is_derived or not is_restated)

    def written(self, definitions: Sequence[TextFact]) -> Term:
        return unfolded(self.goal.formula, definitions)[0]

    @cached_property
    def uneven(self) -> list[TextFact]:
        """Those that bring the sides nearest to speaking of the same things."""
        definitions = [*filter(_ends, self.problem.definitions)]
        chosen: list[TextFact] = []
        best, fewest = chosen, maxsize
        goal = self.goal.formula
        while fewest and len(chosen) < MOST_UNEVEN and _lone(goal):
            choices = ([d for d in definitions if d is new or d in chosen] for new in definitions)
            written = {self.written(choice): choice for choice in choices if choice != chosen}
            written.pop(goal, None)
            if not written:
                break
            goal = min(written, key=_lone)
            chosen = written[goal]
            if _lone(goal) < fewest:
                best, fewest = chosen, _lone(goal)
        return best

    def grounds(
        self, unfolding: Unfolding, tier: Tier, without: Collection[TextFact] = ()
    ) -> Grounds:
        definitions = ([], self.uneven, self.explicit)[unfolding]
        used: dict[Term, set[int]] = {}

        def written(term: Term) -> Term:
            if (key := (term, unfolding)) not in self.unfoldings:
                self.unfoldings[key] = unfolded(term, definitions)
            result, positions = self.unfoldings[key]
            used.setdefault(result, positions)
            return result

        goal = self.goal
        goal = replace(goal, formula=written(goal.formula), ranges=(*map(written, goal.ranges),))
        goal = replace(goal, defined=(*map(written, goal.defined),))
        # The instances of a law are many, and would bury the line that a step follows from.
        left_out = Tier.LAWS if (unfolding, tier) == JUST_THE_LINES else None
        found = self.instances if tier is not Tier.NONE else ()
        offered = (x for x in found if x.tier <= tier and x.tier is not left_out)
        offered = (x for x in offered if x.fact not in without)
        given = [
            x._replace(formula=written(x.formula)) for x in offered if x.fact not in definitions
        ]
        given = self.without_loose_ends([x for x in given if _says_something(x.formula)], goal)
        kept = (goal.formula, *goal.ranges, *(x.formula for x in given))
        lines = frozenset(definitions[at] for term in kept for at in used[term])
        return Grounds(goal, (*given,), (*definitions,), lines)

    def without_loose_ends(self, given: list[Given], goal: Goal) -> list[Given]:
        """Those that are linked to the goal, and speak of nothing that no other formula has."""
        glossary = self.problem.glossary
        own = _units(all_of([goal.formula, *goal.ranges]))
        if not (goal.is_pointwise or _means(goal.formula)):  # Then a mean is just a number.
            counts = Counter(mean for x in given for mean in _means(x.formula))
            given = [x for x in given if all(counts[mean] > 1 for mean in _means(x.formula))]

        def is_a_slope(unit: Unit) -> bool:
            names = unit[0].names & glossary.keys() if unit[0] is not None else ()
            return any("gradient" in x or glossary[x].derivative_of for x in names)

        given = [*{x.formula: x for x in reversed(given)}.values()][::-1]
        while True:
            uses = Counter(chain(own, *(_units(x.formula) for x in given)))
            alike = defaultdict(list)
            for unit in uses:
                alike[unit[0]].append(unit)
            kept = []
            for x in given:
                units = _units(x.formula)
                is_meant = x.fact.origin < 0 and x.tier is Tier.RANGES and _is_quantified(x.formula)
                if is_meant or all(
                    uses[unit] > 1
                    or is_a_slope(unit)
                    or any(_overlap(unit, y) and uses[y] > (y in units) for y in alike[unit[0]])
                    for unit in units
                ):
                    kept.append(x)
            if len(kept) == len(given):
                return [*islice(_linked(kept, own), MOST_GIVENS)]
            given = kept


def _shortest(terms: Sequence[Term]) -> list[Term]:
    """As many as there is room for, in their order."""
    ordered = sorted(dict.fromkeys(terms), key=size)
    kept = {
        x for x, total in zip(ordered, accumulate(map(size, ordered)), strict=True) if total < ROOM
    }
    return [x for x in dict.fromkeys(terms) if x in kept]


def _linked(given: Sequence[Given], units: frozenset[Unit]) -> Iterator[Given]:
    """The nearest first. A fact about tables is linked only through a table or a side."""
    waiting = list(given)
    while found := {x.formula: x for x in waiting if _links(x.formula, units)}:
        yield from found.values()
        waiting = [x for x in waiting if x.formula not in found]
        units = frozenset[Unit]().union(*map(_units, found))


def _links(formula: Term, units: frozenset[Unit]) -> bool:
    own = _units(formula)
    entries = [unit for unit in own if unit[1:]]
    sides = [(x,) for x in children(conclusion(formula)) if isinstance(x, Symbol)]
    return any(_overlap(a, b) for a in (entries + sides if entries else own) for b in units)


def conclusion(formula: Term) -> Term:
    match formula:
        case Binder(head="forall"):
            return conclusion(formula.body)
        case Apply("or", (*_, last)):
            return conclusion(last)
    return formula


def _means(term: Term) -> set[Term]:
    return {part for part, _ in triggers(term) if isinstance(part, Apply) and part.head in MEANS}


def _is_quantified(formula: Term) -> bool:
    return "forall" in heads(formula)


@cached
def _units(term: Term) -> frozenset[Unit]:
    """The unknown things that a term speaks of."""
    found: set[Unit] = {(x,) for x in symbols(term) if not x.arity}
    for part, around in triggers(term):
        if is_a(part, "apply"):
            bound = {binder.index for binder in around}
            found.add((*(x if bound.isdisjoint(symbols(x)) else None for x in children(part)),))
    return frozenset(found)


def _overlap(first: Unit, second: Unit) -> bool:
    pairs = zip(first, second, strict=False)
    return first[0] == second[0] and all(a is None or b is None or a == b for a, b in pairs)


def _speaks_of(fact: TextFact, names: frozenset[str]) -> bool:
    own = fact.formula.names - {x.name for x in fact.variables}
    return not own or not own.isdisjoint(names)


def _says_something(formula: Term) -> bool:
    sides = children(conclusion(formula))
    return bool(formula.names) and (len(sides) != 2 or sides[0] != sides[1])


@cached
def _lone(relation: Term) -> int:
    """How many things only one side speaks of."""
    sides = [_units(side) for side in children(relation)]
    if len(sides) != 2:
        return 0
    return sum(
        not any(_overlap(x, y) for y in other) for own, other in (sides, sides[::-1]) for x in own
    )


def _is_a_recurrence(definition: TextFact) -> bool:
    defined, body = children(definition.formula)
    return not symbols(body).isdisjoint(children(defined)[:1])


def _stepped(formula: Term) -> set[str]:
    """The tables that it has at two neighbouring times."""
    entries = (x for x, around in occurrences(formula) if not around)
    times = {(name_of(x), *offset(at)) for x in entries for at in arguments_of(x)}
    return {
        name for name, now, shift in times if now is not None and (name, now, shift + 1) in times
    }


def _starts(definition: TextFact) -> bool:
    return arguments_of(children(definition.formula)[0])[-1:] in ((ZERO,), (ONE,))


def _ends(definition: TextFact) -> bool:
    """`x_{t+1} = x_t + ...` is written out once. `S_t = S_{t-1} + ...` would match every entry."""
    arguments = children(children(definition.formula)[0])
    return not (_is_a_recurrence(definition) and all(isinstance(x, Symbol) for x in arguments))


def _is_endless(formula: Term) -> bool:
    """Whether it speaks of all numbers or vectors, which no finite model can."""
    return any(isinstance(part, Binder) and not part.limits for part in subterms(formula))


def _general(formula: Term) -> TextFact:
    match formula:
        case Binder(head="forall", index=index) if _is_endless(formula):
            inner, ranges = _general(formula.body), in_range(formula, index)
            conditions = (*ranges, *inner.conditions)
            return replace(inner, variables=(index, *inner.variables), conditions=conditions)
        case Apply("implies", (needed, conclusion)):
            return TextFact(conclusion, conditions=(*conjuncts(needed),))
    return TextFact(formula)

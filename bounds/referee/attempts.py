"""Makes a claim of a step and a choice of its facts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.language.domains import condition
from bounds.readers.posing import background, pose
from bounds.referee import ordinary
from bounds.referee.givens import DEFINED, factored
from bounds.referee.matching import Fact, instances, quantified, sites, unfolded
from bounds.referee.outcomes import on_a_finite_space
from bounds.referee.ranges import is_same
from bounds.referee.readings import Problem
from bounds.terms import (
    Apply,
    Binder,
    Symbol,
    Term,
    all_of,
    children,
    conjuncts,
    heads,
    symbols,
)

NOTATION, USUAL, MEANT = "by the notation", "not stated, but usual", "may be meant"
_RANDOM_HEADS = {"E", "E|", "P", "P|", "Var", "Cov"}


class Choice(NamedTuple):
    unfolds: bool  # Whether definitions are written out.
    premises: tuple[Fact, ...] = ()


class Attempt(NamedTuple):
    claim: Claim
    origins: tuple[str, ...]  # Of each given. `#3` is the line of the fact of that number.
    uses: tuple[str, ...]  # The definitions that were written out, and what the reading assumes.


class Grounds:
    """The facts that bear on a step under one choice. They serve its neighbours too."""

    def __init__(self, problem: Problem, choice: Choice) -> None:
        self.problem, self.choice, self.used = problem, choice, set[int]()
        self.definitions = [d for d in problem.definitions if choice.unfolds and _unfolds(d)]
        goal = self.written_out(problem.link)
        self.premises: dict[Term, str] = {}
        for premise in choice.premises:
            for instance in instances(premise, [problem.link, goal, *self.premises]):
                if premise.is_cited or not _restates(instance, problem.link):
                    self.premises.setdefault(self.written_out(instance), _origin(premise))
        recurrences = [d for d in problem.definitions if choice.unfolds and not _unfolds(d)]
        self.given = self.bearing_on([goal, *self.premises], [*problem.assumptions, *recurrences])
        self.content = goal, frozenset((*self.given, *self.premises))

    def written_out(self, term: Term) -> Term:
        written, used = unfolded(term, self.definitions)
        self.used |= {self.definitions[at].origin for at in used}
        return written

    def bearing_on(self, targets: Sequence[Term], facts: Sequence[Fact]) -> dict[Term, str]:
        """The instances that speak of the targets, or of what such instances speak of."""
        found: dict[Term, str] = {}
        for _ in range(2):
            known = [*targets, *found]
            names = all_of(known).names
            for fact in (*facts, *map(_general, background(known, self.problem.glossary))):
                subjects = {x.name for x in symbols(fact.formula) if x.arity} or fact.formula.names
                is_defined = not unfolded(fact.formula, self.definitions)[0].names.isdisjoint(names)
                if (
                    fact.formula.names <= names
                    or subjects & names
                    or (is_defined and fact.formula.names & self.problem.link.names)
                ):
                    for instance in instances(fact, targets):
                        if not _restates(instance, self.problem.link):
                            found.setdefault(self.written_out(instance), _origin(fact))
        return found

    def attempt(self, links: Sequence[Term], *, is_wary: bool = False) -> Attempt:
        """A wary attempt assumes all that the text may mean. Its goal is that the links hold."""
        goal = (
            Apply("and", map(self.written_out, links))
            if len(links) > 1
            else self.written_out(links[0])
        )
        stated = self.given | self.premises
        names = all_of([goal, *stated]).names
        ranges = ordinary.usual if is_wary else ordinary.conventional
        given = {b: USUAL for name in self.problem.unranged if name in names for b in ranges(name)}
        if is_wary:
            doubts = self.bearing_on([self.written_out(self.problem.link)], self.problem.doubts)
            given |= dict.fromkeys(doubts, MEANT)
        given |= stated
        given = dict(sorted(given.items(), key=lambda pair: not _is_a_declaration(pair[0])))
        posed = pose([*given], goal, self.problem.glossary)
        claim = posed.claim
        origins = [*[NOTATION] * (len(claim.given) - len(given)), *given.values()]
        pairs: Iterable[tuple[Term | None, str]] = zip(claim.given, origins, strict=True)
        show = claim.show
        if claim.random_names or heads(claim.formula) & _RANDOM_HEADS:
            known, written, show = on_a_finite_space(claim)
            pairs = [*((fact, NOTATION) for fact in known), *zip(written, origins, strict=True)]
        guarded: dict[Term, str] = {}
        for formula, origin in pairs:
            if formula is not None:
                guarded = dict.fromkeys([*guarded, *_domain(formula)], DEFINED) | guarded
                guarded.setdefault(formula, origin)
        for needed in _domain(children(show)[0] if len(links) > 1 else show):
            guarded.setdefault(needed, DEFINED)
        uses = (*(f"the definition at #{n}" for n in sorted(self.used)), *posed.assumptions)
        return Attempt(Claim((*guarded,), show), (*guarded.values(),), uses)


def _unfolds(definition: Fact) -> bool:
    """Not `S_t = S_{t-1} + x_t`, which would never end."""
    defined, body = children(definition.formula)
    is_recursive = not symbols(body).isdisjoint(children(defined)[:1])
    return not is_recursive or not all(isinstance(x, Symbol) for x in children(defined))


def _origin(fact: Fact) -> str:
    if fact.origin < 0:
        return NOTATION
    return f"#{fact.origin}" + "".join(f", taken for every {index}" for index in fact.indices[:1])


def _restates(formula: Term, link: Term) -> bool:
    parts = formula.args[-1:] if isinstance(formula, Apply) and formula.head == "or" else [formula]
    return any(is_same(part, link) for part in parts)


def _general(formula: Term) -> Fact:
    match formula:
        case Binder(limits=()):
            inner = _general(formula.body)
            return replace(inner, variables=(formula.index, *inner.variables))
        case Apply("implies", (needed, conclusion)):
            return Fact(conclusion, conditions=(*conjuncts(needed),))
    return Fact(formula)


def _is_a_declaration(formula: Term) -> bool:
    return isinstance(formula, Apply) and formula.head == "integer"


def _domain(formula: Term) -> Iterator[Term]:
    """What makes a formula defined, the innermost first."""
    for part, around in sites(formula):
        if isinstance(part, Apply) and part.head not in ("in", "converges"):
            bound = {Apply("integer", (binder.index,)) for binder in around}
            for needed in (x for each in conjuncts(condition(part)) for x in factored(each)):
                is_open = needed.names and needed not in bound
                if is_open and (everywhere := quantified(needed, around)) is not None:
                    yield everywhere

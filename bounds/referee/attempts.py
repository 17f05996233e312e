"""Makes a claim of a step and a choice of its facts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.language.domains import condition
from bounds.language.sorts import sort_of
from bounds.readers.posing import background, pose
from bounds.referee import ordinary
from bounds.referee.givens import DEFINED, factored
from bounds.referee.matching import Fact, atoms, instances, quantified, sites, unfolded
from bounds.referee.outcomes import on_a_finite_space
from bounds.referee.ranges import is_same
from bounds.referee.readings import Problem
from bounds.terms import (
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    heads,
    symbols,
)
from bounds.terms.errors import Refused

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
        self.known = {fact.formula for fact in problem.assumptions if not fact.conditions}
        for premise in choice.premises:
            targets = [problem.link, goal, *self.premises]
            for instance in instances(premise, targets, self.known):
                written = self.written_out(instance)
                is_new = premise.is_cited or not _restates(instance, problem.link)
                if is_new and _is_usable(written) and _touches(written, targets[1:]):
                    self.premises.setdefault(written, _origin(premise))
        recurrences = [d for d in problem.definitions if choice.unfolds and not _unfolds(d)]
        self.given = self.bearing_on([goal, *self.premises], [*problem.assumptions, *recurrences])
        self.content = goal, frozenset((*self.given, *self.premises))

    def written_out(self, term: Term) -> Term:
        written, used = unfolded(term, self.definitions)
        self.used |= {self.definitions[at].origin for at in used}
        return written

    def bearing_on(self, targets: Sequence[Term], facts: Sequence[Fact]) -> dict[Term, str]:
        """The instances that speak of the targets, or of the numbers that such instances speak of."""
        found: dict[Term, str] = {}
        for _ in range(2):
            known = [self.problem.link, *targets, *found]
            names = all_of(known).names
            for fact in (*facts, *map(_general, background(known[1:], self.problem.glossary))):
                tables = {x.name for x in symbols(fact.formula) if x.arity}
                if not names.isdisjoint(tables or fact.formula.names):
                    for instance in instances(fact, targets, self.known - {fact.formula}):
                        if not _restates(instance, self.problem.link):
                            if _is_usable(written := self.written_out(instance)):
                                found.setdefault(written, _origin(fact))
        return found

    def positive_entries(self, goal: Term) -> Iterator[Term]:
        """An inequality may rest on it that a table holds losses, weights or counts."""
        for part, around in sites(goal) if self.problem.link.head != "=" else ():
            match part:
                case Apply("apply", (Symbol(name, sort=Sort.REAL), *_)):
                    is_fixed = not self.problem.glossary[name].is_random
                    if is_fixed and (positive := quantified(part >= 0, around)) is not None:
                        yield positive

    def attempt(self, links: Sequence[Term], *, is_wary: bool = False) -> Attempt:
        """A wary attempt assumes all that the text may mean. Its goal is that the links hold."""
        goal = (
            Apply("and", map(self.written_out, links))
            if len(links) > 1
            else self.written_out(links[0])
        )
        stated = self.given | self.premises
        names = all_of([goal, *stated]).names
        ranges = ordinary.typical if is_wary else ordinary.conventional
        given = {b: USUAL for name in self.problem.unranged if name in names for b in ranges(name)}
        if is_wary:
            doubts = self.bearing_on([self.written_out(self.problem.link)], self.problem.doubts)
            given |= dict.fromkeys([*doubts, *self.positive_entries(goal)], MEANT)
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
        integers = {name for x in claim.given if _is_a_declaration(x) for name in x.names}
        for formula, origin in pairs:
            if formula is not None:
                guarded = dict.fromkeys([*guarded, *_domain(formula, integers)], DEFINED) | guarded
                guarded.setdefault(formula, origin)
        for needed in _domain(children(show)[0] if len(links) > 1 else show, integers):
            guarded.setdefault(needed, DEFINED)
        uses = (*(f"the definition at #{n}" for n in sorted(self.used)), *posed.assumptions)
        return Attempt(Claim((*guarded,), show), (*guarded.values(),), uses)


def _is_usable(fact: Term) -> bool:
    """One that is ill sorted, or that no finite model can meet, would only hide the others."""
    with suppress(Refused):
        is_finite = heads(fact).isdisjoint(("integral", "inf", "O", "~"))
        return sort_of(fact) is Sort.BOOL and is_finite
    return False


def _touches(fact: Term, targets: Sequence[Term]) -> bool:
    own = atoms(fact)
    shares_an_atom = any(not own.isdisjoint(atoms(target)) for target in targets)
    is_plain = not any(x.arity for x in symbols(fact)) and _RANDOM_HEADS.isdisjoint(heads(fact))
    return shares_an_atom or (is_plain and not fact.names.isdisjoint(all_of(targets).names))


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


def _domain(formula: Term, integers: Set[str]) -> Iterator[Term]:
    """What makes a formula defined, the innermost first."""
    for part, around in sites(formula):
        if not isinstance(part, Apply) or part.head in ("in", "converges"):
            continue
        whole = {*integers, *(binder.index.name for binder in around)}
        needs = condition(part)
        if part.head == "^" and "or" in heads(needs):  # The simplest case that is not a loss.
            base, exponent = part.args
            is_whole = exponent.names <= whole and heads(exponent) <= {"+", "-", "*", "neg"}
            needs = call("!=", base, 0) if is_whole else base > 0
        for needed in (x for each in conjuncts(needs) for x in factored(each)):
            is_declared = _is_a_declaration(needed) and not heads(needed) - {"integer"}
            if needed.names and not (is_declared and needed.names <= whole):
                if (everywhere := quantified(needed, around)) is not None:
                    yield everywhere

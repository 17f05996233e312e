"""A goal with the ground facts that bear on it, all in one normal form."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from bounds.logic.lemmas import Proved
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.solvers import is_closed_form
from bounds.logic.trusted.words import has_vectors
from bounds.tactics.sequences import alignment
from bounds.tactics.sequences.grounding import Grounding
from bounds.tactics.sequences.instances import without_witness
from bounds.tactics.sequences.knowledge import Deduction, Facts, from_normal, held, replaced
from bounds.tactics.sequences.polynomials import is_index, unknowns
from bounds.tactics.sequences.samples import Samples
from bounds.tactics.sequences.scope import Leeway
from bounds.terms import Apply, Term, cached, is_a, replace, subterms, symbols

if TYPE_CHECKING:
    from bounds.tactics.vectors.samples import VectorSamples

MOST_LAYERS, MOST_ALIGNMENTS = 4, 10


class Situation:
    """`stated` is the goal as it was asked from `given`, and `goal` what is left to show of it.

    `general` has grown by the witnesses that the goal calls for, and `known` by instances too.
    """

    def __init__(self, stated: Term, known: Facts, scope: Leeway) -> None:
        self.stated, self.given, self.goal = stated, known, normal(stated)
        self._work, self._grounding = scope.work, Grounding(stated, known)
        self._rewrites: list[tuple[Term, list[Deduction]]] = []
        self.written: list[Deduction] = []
        self.facts: list[Deduction] = []
        self._absorb(self._grounding.linked())
        self.general = self._grounding.without_instances()

    @property
    def known(self) -> Facts:
        return self._grounding.known

    @property
    def has_instances(self) -> bool:
        return bool(self._grounding.instances)

    @property
    def firm(self) -> list[Deduction]:
        """The facts that are not guesses."""
        pairs = zip(self.written, self.facts, strict=True)
        return [fact for written, fact in pairs if written.formula not in self.known.guesses]

    def anew(self, known: Facts, scope: Leeway) -> Situation:
        """The same goal, in knowledge that has grown out of `general`."""
        other = Situation(self.stated, known, scope)
        other.given = self.given
        other._grounding.witnesses[:0] = self._grounding.witnesses
        return other

    def extended(self, findings: Sequence[Deduction]) -> Situation:
        more = copy(self)
        for name in ("layers", "samples"):
            vars(more).pop(name, None)
        more._grounding, more._rewrites = self._grounding.copied(), list(self._rewrites)
        more._absorb(findings)
        return more

    def translated(self, term: Term) -> Term:
        """In the words of `goal` and `facts`."""
        term = normal(term)
        for _, equations in self._rewrites:
            term = normal(replace(term, _sides(equations)))
        return term

    def _absorb(self, findings: Sequence[Deduction]) -> None:
        """Aligning the ranges sets terms apart, of which more instances may speak."""
        for _ in range(2):
            added = [fact.normal for fact in findings]
            for _, equations in self._rewrites:
                added = [_rewritten(fact, equations) for fact in added]
            self.written, self.facts = [*self.written, *findings], [*self.facts, *added]
            self._work.spend(1 + len(added) * (2 + len(self._rewrites)) / 12)
            if not (findings := self._grounding.about(self._aligned())):
                break

    def _aligned(self) -> list[Term]:
        """Returns what has been put in place of folds."""
        new: list[Term] = []
        for _ in range(MOST_ALIGNMENTS):
            formulas = [self.goal, *(fact.formula for fact in self.facts)]
            if not (equations := alignment.equations(formulas, self.known)):
                break
            self._work.spend(1 + len(equations) + len(self.facts) / 5)
            self.facts = [_rewritten(fact, equations) for fact in self.facts]
            self._rewrites.append((self.goal, equations))
            self.goal = normal(replace(self.goal, _sides(equations)))
            new += _sides(equations).values()
        return new

    def finished(self, shown: Deduction) -> Proved | None:
        """The stated goal, given `goal`."""
        for before, equations in reversed(self._rewrites):
            if used := _applicable(equations, before):
                after = from_normal(replace(before, _sides(used)), shown)
                shown = replaced(before, before, used, after)
        return self.concluded(from_normal(self.stated, shown).proved)

    def after(
        self, equations: Sequence[Deduction], prove: Callable[[Term], Proved | None]
    ) -> Proved | None:
        """The stated goal, by a proof of what these equations make of `goal`."""
        left = replace(self.goal, _sides(equations))
        if not (all(x.proved for x in equations) and (proved := prove(normal(left)))):
            return None
        shown = from_normal(left, held(proved))
        return self.finished(replaced(self.goal, self.goal, equations, shown))

    def concluded(self, proved: Proved | None) -> Proved | None:
        """The stated goal, without what was assumed of the witnesses."""
        for universal, witness in reversed(self._grounding.witnesses):
            proved = proved and without_witness(universal, witness, proved)
        return proved

    @cached_property
    def layers(self) -> list[list[Deduction]]:
        """Ever more of the facts: first those about the goal's own unknowns."""
        facts = list({fact.formula: fact for fact in self.facts}.values())
        atoms = set(_spoken(self.goal))
        if not atoms:
            return [facts]
        spoken = [_spoken(fact.formula) for fact in facts]
        ranges = [names for names in spoken if all(map(is_index, names))]
        found: list[list[Deduction]] = []
        for _ in range(MOST_LAYERS):
            seen = _reached(_reached(atoms, ranges), ranges)
            layer = [fact for fact, names in zip(facts, spoken, strict=True) if names <= seen]
            if (layer := _without_loose_ends(layer, self.goal)) not in found:
                found.append(layer)
            atoms |= _reached({x for x in atoms if not is_index(x)} or atoms, spoken)
        return found

    @cached_property
    def samples(self) -> Samples | VectorSamples:
        facts = [fact.formula for fact in self.facts if not fact.has_failed]
        if any(map(has_vectors, (self.goal, *facts))):
            from bounds.tactics.vectors.samples import VectorSamples

            universals = [x.formula for x in self.known if is_a(x.formula, "forall")]
            self._work.spend(4 + len(facts))
            return VectorSamples([*facts, *universals], self.goal)
        samples = Samples(facts)
        self._work.spend(1 + samples.work)
        return samples


@cached
def _spoken(formula: Term) -> frozenset[Term]:
    """Its unknowns. The prover sees into a closed form."""
    atoms = (x.args[0] if is_a(x, "converges") else x for x in unknowns(formula))
    found = (symbols(x) if is_closed_form(x) else [x] for x in atoms)
    return frozenset[Term]().union(*found)


def _reached(start: set[Term], groups: Iterable[frozenset[Term]]) -> set[Term]:
    return start.union(*(group for group in groups if not start.isdisjoint(group)))


def _without_loose_ends(facts: list[Deduction], goal: Term) -> list[Deduction]:
    """Drops each fact that only bounds or names something of which nothing else speaks."""
    while True:
        formulas = (goal, *(fact.formula for fact in facts))
        uses = Counter(x for formula in formulas for x in _spoken(formula))
        kept = [fact for fact in facts if not any(uses[x] == 1 for x in _subjects(fact.formula))]
        if len(kept) == len(facts):
            return kept
        facts = kept


@cached
def _subjects(formula: Term) -> tuple[Term, ...]:
    match formula:
        case Apply("implies", (_, consequence)):
            return _subjects(consequence)
        case Apply("<" | "<=" | ">" | ">=" | "=", (left, right)):
            pairs = ((left, right), (right, left))
            return tuple(x for x, other in pairs if x not in unknowns(other))
    return ()


def _sides(equations: Sequence[Deduction]) -> dict[Term, Term]:
    formulas = (equation.formula for equation in equations)
    return {x.args[0]: x.args[1] for x in formulas if isinstance(x, Apply)}


def _applicable(equations: Sequence[Deduction], formula: Term) -> list[Deduction]:
    present = set(subterms(formula))
    return [equation for equation in equations if present.issuperset(_sides([equation]))]


def _rewritten(fact: Deduction, equations: Sequence[Deduction]) -> Deduction:
    if not (used := _applicable(equations, fact.formula)):
        return fact
    return replaced(replace(fact.formula, _sides(used)), fact.formula, used, fact).normal

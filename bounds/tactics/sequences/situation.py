"""A goal with the ground facts that bear on it, all in one normal form."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from bounds.logic.lemmas import Proved
from bounds.logic.matching import is_a
from bounds.logic.trusted import folds as rules
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.words import has_vectors
from bounds.tactics.sequences import alignment
from bounds.tactics.sequences.instances import (
    Targets,
    hardest_case,
    instance,
    quantifiers,
    specialized,
    without_witness,
)
from bounds.tactics.sequences.knowledge import (
    Deduction,
    Facts,
    assumed,
    by_logic,
    from_normal,
    held,
    replaced,
)
from bounds.tactics.sequences.polynomials import folds, is_index, unknowns
from bounds.tactics.sequences.samples import Samples
from bounds.tactics.sequences.scope import Leeway
from bounds.terms import Apply, Binder, Symbol, Term, replace, subterms, symbols

if TYPE_CHECKING:
    from bounds.tactics.vectors.samples import VectorSamples

ROUNDS = 3
MOST_INSTANCES = 150
MOST_ALIGNMENTS = 10


def _tables(term: Term) -> frozenset[Symbol]:
    return frozenset(x for x in symbols(term) if not is_index(x))


class Situation:
    """`stated` is the goal as it was asked, and `goal` what is left to show of it.

    `known` has grown by the witnesses and instances that the goal calls for.
    """

    def __init__(self, stated: Term, known: Facts, scope: Leeway) -> None:
        self.stated, self.given, self.known = stated, known, known.plus([])
        self.known.symbols |= symbols(stated)
        self._witnesses: list[tuple[Binder, Symbol]] = []
        self._instances: dict[Term, None] = {}
        self._instantiate()
        self.general = self.known.plus([])
        for formula in self._instances:  # A later goal will want others.
            self.general.facts.pop(formula, None)

        self.written = self._linked()
        self.goal, self.facts = normal(stated), [fact.normal for fact in self.written]
        self._rewrites: list[tuple[Term, list[Deduction]]] = []
        self._align()
        scope.work.spend(2 + len(self.facts) * (1 + len(self._rewrites)) / 10)

    def anew(self, known: Facts, scope: Leeway) -> Situation:
        """The same goal, in knowledge that has grown out of `general`."""
        other = Situation(self.stated, known, scope)
        other.given = self.given
        other._witnesses[:0] = self._witnesses
        return other

    @property
    def has_instances(self) -> bool:
        return bool(self._instances)

    @property
    def firm(self) -> list[Deduction]:
        """The facts that are neither guesses nor speak of their terms."""
        pairs = zip(self.written, self.facts, strict=False)
        return [fact for written, fact in pairs if written.formula not in self.known.guesses]

    def extended(self, findings: Sequence[Deduction]) -> Situation:
        """With more facts, and no more instances."""
        more = copy(self)
        for name in ("layers", "samples"):
            vars(more).pop(name, None)
        added = [fact.normal for fact in findings]
        for _, equations in self._rewrites:
            added = [rewritten(fact, equations) for fact in added]
        more.facts, more._rewrites = [*self.facts, *added], list(self._rewrites)
        more._align()
        return more

    def translated(self, term: Term) -> Term:
        """In the words of `goal` and `facts`."""
        term = normal(term)
        for _, equations in self._rewrites:
            term = normal(replace(term, sides(equations)))
        return term

    def _linked(self) -> list[Deduction]:
        """The facts that a chain of shared names links to the goal or to what is assumed."""
        names = set(symbols(self.stated)).union(*map(symbols, self.known.local))
        inner = {x for f in (self.stated, *self.known.local) for x, _ in quantifiers(f, True)}
        inner |= {
            x
            for f in self.known
            if not is_a(f.formula, "forall")
            for x, _ in quantifiers(f.formula, False)
        }
        inner |= {x for x, _ in quantifiers(self.stated, False)}
        facts = [f for f in self.known if not is_a(f.formula, "forall") or f.formula in inner]
        size = -1
        while names and size < len(names):
            size = len(names)
            names = names.union(*(s for f in facts if (s := symbols(f.formula)) & names))
        return [fact for fact in facts if not names or symbols(fact.formula) <= names]

    def _instantiate(self) -> None:
        known, targets = self.known, Targets()
        done: set[tuple[Term, Term]] = set()
        fresh = [self.stated, *known.local]
        waiting = [fact.formula for fact in known if not is_a(fact.formula, "forall")]
        for _ in range(ROUNDS):
            fresh += self._open([~self.stated, *fresh[1:]] if self.stated in fresh[:1] else fresh)
            fresh += self._open([x for x in waiting if _tables(x) & _tables(self.stated)])
            targets.add(fresh)
            seen = set(targets.terms)
            fresh = [
                x for x in waiting if any(a in seen for a in unknowns(normal(x)) if not is_index(a))
            ]
            waiting = [x for x in waiting if x not in fresh]
            pending: list[Deduction | Binder] = [
                *known,
                *(x for x, way in quantifiers(self.stated, False) if way),
            ]
            for source in pending:
                for new in self._instances_of(source, targets, done):
                    self._instances[new.formula] = None
                    pending.append(new)
                    if not is_a(new.formula, "implies", "forall"):
                        fresh.append(new.formula)
                    elif quantifiers(new.formula, True):
                        fresh += self._open([new.formula])
            if not fresh:
                break
        self._open(fresh)

    def _instances_of(
        self, source: Deduction | Binder, targets: Targets, done: set[tuple[Term, Term]]
    ) -> Iterator[Deduction]:
        formula = source.formula if isinstance(source, Deduction) else source
        for universal in (x for x, way in quantifiers(formula, True) if way):
            for value in targets.values(universal):
                if (universal, value) not in done and len(self._instances) < MOST_INSTANCES:
                    done.add((universal, value))
                    if isinstance(source, Deduction) and universal == formula:
                        yield from self.known.add(instance(source, value))
                    else:
                        yield from self.known.add(specialized(universal, value))

    def _open(self, formulas: Sequence[Term]) -> list[Term]:
        """Names the index of each extreme, and of each quantifier that may be false."""
        known, pending, new = self.known, list(formulas), list[Term]()
        for formula in pending:
            found: list[Deduction] = []
            for fold in folds(formula):
                if fold.head in ("greatest", "least") and fold not in known.opened:
                    known.opened |= {fold}
                    found += known.add(held(rules.extreme(fold)))
            for universal, way in quantifiers(formula, True):
                if not way and universal not in known.opened and not known.evident(universal):
                    known.opened |= {universal}
                    witness = known.fresh(universal.index.renamed(f"{universal.index}0"), universal)
                    self._witnesses.append((universal, witness))
                    case = assumed(hardest_case(universal, witness))
                    known.suppositions += (case.formula,)
                    if denial := known.evident(~universal):
                        case = by_logic(~universal.at(witness), case, denial)
                    found += known.add(case)
            for fact in found:
                if not is_a(fact.formula, "forall"):
                    pending.append(fact.formula)
                    new.append(fact.formula)
        known.local += tuple(new)
        return new

    def _align(self) -> None:
        for _ in range(MOST_ALIGNMENTS):
            formulas = [self.goal, *(fact.formula for fact in self.facts)]
            if not (equations := alignment.equations(formulas, self.known)):
                break
            self.facts = [rewritten(fact, equations) for fact in self.facts]
            self._rewrites.append((self.goal, equations))
            self.goal = normal(replace(self.goal, sides(equations)))

    def finished(self, shown: Deduction) -> Proved | None:
        """The stated goal, given `goal`."""
        for before, equations in reversed(self._rewrites):
            if used := applicable(equations, before):
                after = from_normal(replace(before, sides(used)), shown)
                shown = replaced(before, before, used, after)
        return self.concluded(from_normal(self.stated, shown).proved)

    def after(
        self, equations: Sequence[Deduction], prove: Callable[[Term], Proved | None]
    ) -> Proved | None:
        """The stated goal, by a proof of what these equations make of `goal`."""
        left = replace(self.goal, sides(equations))
        if not (all(x.proved for x in equations) and (proved := prove(normal(left)))):
            return None
        shown = from_normal(left, held(proved))
        return self.finished(replaced(self.goal, self.goal, equations, shown))

    def concluded(self, proved: Proved | None) -> Proved | None:
        """The stated goal, without what was assumed of the witnesses."""
        for universal, witness in reversed(self._witnesses):
            proved = proved and without_witness(universal, witness, proved)
        return proved

    @cached_property
    def layers(self) -> list[list[Deduction]]:
        """Ever more of the facts: first those about the goal's own unknowns."""
        facts = list({fact.formula: fact for fact in self.facts}.values())
        atoms = set(unknowns(self.goal))
        if not atoms:
            return [facts]
        found: list[list[Deduction]] = []
        for _ in range(ROUNDS + 1):
            indices = set(atoms)
            for _ in range(2):
                bounds = (unknowns(f.formula) for f in facts)
                indices = indices.union(
                    *(x for x in bounds if all(map(is_index, x)) and indices & set(x))
                )
            layer = _without_loose_ends(
                [f for f in facts if indices.issuperset(unknowns(f.formula))], self.goal
            )
            if layer not in found:
                found.append(layer)
            links = {x for x in atoms if not is_index(x)} or atoms
            atoms = atoms.union(*(x for f in facts if links & set(x := unknowns(f.formula))))
        return found

    @cached_property
    def samples(self) -> Samples | VectorSamples:
        facts = [fact.formula for fact in self.facts if not fact.has_failed]
        if any(map(has_vectors, (self.goal, *facts))):
            from bounds.tactics.vectors.samples import VectorSamples

            universals = [x.formula for x in self.known if is_a(x.formula, "forall")]
            return VectorSamples([*facts, *universals], self.goal)
        return Samples(facts)


def _without_loose_ends(facts: list[Deduction], goal: Term) -> list[Deduction]:
    """Drops each fact that only bounds or names something of which nothing else speaks."""
    while True:
        uses = Counter(
            x for formula in (goal, *(f.formula for f in facts)) for x in unknowns(formula)
        )
        kept = [fact for fact in facts if not any(uses[x] == 1 for x in _sides(fact.formula))]
        if len(kept) == len(facts):
            return kept
        facts = kept


def _sides(formula: Term) -> tuple[Term, ...]:
    match formula:
        case Apply("implies", (_, consequence)):
            return _sides(consequence)
        case Apply("<" | "<=" | ">" | ">=" | "=", (left, right)):
            pairs = ((left, right), (right, left))
            return tuple(x for x, other in pairs if x not in unknowns(other))
    return ()


def sides(equations: Sequence[Deduction]) -> dict[Term, Term]:
    formulas = (equation.formula for equation in equations)
    return {x.args[0]: x.args[1] for x in formulas if isinstance(x, Apply)}


def applicable(equations: Sequence[Deduction], formula: Term) -> list[Deduction]:
    present = set(subterms(formula))
    return [equation for equation in equations if present.issuperset(sides([equation]))]


def rewritten(fact: Deduction, equations: Sequence[Deduction]) -> Deduction:
    if not (used := applicable(equations, fact.formula)):
        return fact
    return replaced(replace(fact.formula, sides(used)), fact.formula, used, fact).normal

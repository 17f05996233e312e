"""Takes the quantifiers out of a goal's way: instances for some, and witnesses for the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy

from bounds.logic.trusted import folds as rules
from bounds.logic.trusted.ring import normal
from bounds.tactics.sequences.instances import (
    Targets,
    hardest_case,
    instance,
    quantifiers,
    specialized,
)
from bounds.tactics.sequences.knowledge import Deduction, Facts, assumed, by_logic, held
from bounds.tactics.sequences.polynomials import folds, is_index, unknowns
from bounds.terms import Apply, Binder, Symbol, Term, cached, is_a, symbols

ROUNDS = 3
MOST_INSTANCES = 120


@cached
def _names(term: Term) -> frozenset[Symbol]:
    return frozenset(x for x in symbols(term) if not is_index(x))


@cached
def _atoms(formula: Term) -> frozenset[Term]:
    return frozenset(x for x in unknowns(normal(formula)) if not is_index(x))


def _consequence(formula: Term) -> Term:
    """An instance `(forall x. p) -> p[t]` is no reason to look for a counterexample to p."""
    match formula:
        case Apply("implies", (Binder(), consequence)):
            return consequence
    return formula


class Grounding:
    """What is known, grown round by round by the facts about what the last round spoke of."""

    def __init__(self, goal: Term, known: Facts) -> None:
        self.goal, self.known = goal, known.plus([])
        self.known.symbols |= symbols(goal)
        self.witnesses: list[tuple[Binder, Symbol]] = []
        self.instances: dict[Term, None] = {}
        self._targets = Targets()
        self._done: set[tuple[Term, Term]] = set()

        waiting = [fact.formula for fact in known if not is_a(fact.formula, "forall")]
        related = (x for x in waiting if _names(x) & _names(goal))
        fresh = [goal, *known.local]
        fresh += self._open([~goal, *known.local, *related])
        for _ in range(ROUNDS):
            self._targets.add(fresh)
            fresh = [x for x in waiting if not self._targets.terms.keys().isdisjoint(_atoms(x))]
            waiting = [x for x in waiting if x not in fresh]
            new = [fact.formula for fact in self._instantiate()]
            fresh += [x for x in new if not is_a(x, "implies", "forall")]
            fresh += self._open([*fresh, *map(_consequence, new)])
            if not fresh:
                break

    def copied(self) -> Grounding:
        other = copy(self)
        other.known, other._targets = self.known.plus([]), self._targets.copied()
        other.instances, other._done = dict(self.instances), set(self._done)
        return other

    def without_instances(self) -> Facts:
        """A later goal will want others."""
        general = self.known.plus([])
        for formula in self.instances:
            general.facts.pop(formula, None)
        return general

    def about(self, terms: Sequence[Term]) -> list[Deduction]:
        """The further instances that these terms call for."""
        if not terms:
            return []
        self._targets.add(terms)
        return [fact for fact in self._instantiate() if not is_a(fact.formula, "forall")]

    def linked(self) -> list[Deduction]:
        """The ground facts that a chain of shared names links to the goal or what is assumed."""
        known = self.known
        ground = [x.formula for x in known if not is_a(x.formula, "forall")]
        cited = {x for formula in (self.goal, *ground) for x, _ in quantifiers(formula, True)}
        facts = [x for x in known if not is_a(x.formula, "forall") or x.formula in cited]
        names, size = symbols(self.goal).union(*map(symbols, known.local)), -1
        while names and size < len(names):
            size = len(names)
            names = names.union(*(s for x in facts if (s := symbols(x.formula)) & names))
        return [fact for fact in facts if not names or symbols(fact.formula) <= names]

    def _instantiate(self) -> list[Deduction]:
        pending: list[Deduction | Binder] = [*self.known]
        pending += [x for x, truth in quantifiers(self.goal, False) if truth]
        found = []
        for source in pending:
            for new in self._instances_of(source):
                self.instances[new.formula] = None
                pending.append(new)
                found.append(new)
        return found

    def _instances_of(self, source: Deduction | Binder) -> Iterator[Deduction]:
        formula = source.formula if isinstance(source, Deduction) else source
        for universal in (x for x, truth in quantifiers(formula, True) if truth):
            for value in self._targets.values(universal):
                if (universal, value) not in self._done and len(self.instances) < MOST_INSTANCES:
                    self._done.add((universal, value))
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
            for universal, truth in quantifiers(formula, True):
                if not truth and universal not in known.opened and not known.evident(universal):
                    found += known.add(self._witnessed(universal))
            ground = [fact.formula for fact in found if not is_a(fact.formula, "forall")]
            pending += ground
            new += ground
        known.local += tuple(new)
        return new

    def _witnessed(self, universal: Binder) -> Deduction:
        known = self.known
        witness = known.fresh(universal.index.renamed(f"{universal.index}0"), universal)
        self.witnesses.append((universal, witness))
        case = assumed(hardest_case(universal, witness))
        known.opened |= {universal}
        known.witnesses |= {witness}
        known.suppositions += (case.formula,)
        denial = known.evident(~universal)
        return by_logic(~universal.at(witness), case, denial) if denial else case

"""Everything that a claim leaves open, and a map from genes to one choice of it all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import exp
from typing import NamedTuple

import numpy as np

from bounds.algebra.refutation.space import DIGITS, LEVEL, ON_EDGE, Genes, Space
from bounds.language.claims import Claim
from bounds.numerics.floats import array
from bounds.numerics.rigorous import approximate, truth, value
from bounds.sampling.adversary.premises import solvable
from bounds.sampling.adversary.thresholds import thresholds
from bounds.sampling.adversary.witnesses import (
    QUICK_TO_ADD,
    WEIGHTS,
    families_of,
    reach_of,
    witness,
)
from bounds.sampling.exact.model import PLAYS
from bounds.terms import (
    FALSE,
    Apply,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    fresh,
    replace,
    substitute,
    subterms,
)
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.laws import LAWS, items, validity

COUNTED = {"mean": 1, "total": 1, "maximum": 1, "regret": 2, "pulls": 2}  # Where the count stands.
FARTHEST_LEVEL = 27.0  # Values stay within a factor of exp(27) of their anchors.
NUDGE = Fraction(1, 10**6)  # Moves an atom just off a threshold.
MOST_THRESHOLDS = 12
MOST_SLOW_DRAWS = 8  # In one statistic, from a family whose sums are slow to work out.


class Member(NamedTuple):
    """Picks a law from a class. `reach` may speak of the parameters, to follow a threshold."""

    family: str
    reach: Term = Number(1)
    extremity: Fraction = Fraction(1)


@dataclass(frozen=True)
class Setting:
    """A value for each parameter, and a law for each class. It meets the givens that are plain."""

    space: SearchSpace
    point: Mapping[str, Term]
    members: Mapping[str, Member]
    laws: Mapping[str, Apply]

    @cached_property
    def values(self) -> dict[str, Term]:
        return {**self.point, **self.laws}

    @cached_property
    def variables(self) -> dict[str, Apply]:
        declared = self.space.claim.variables
        return {x: self.laws.get(x, closed(law, self.point)) for x, law in declared.items()}

    @cached_property
    def known(self) -> dict[str, Term]:
        """What closes a quantity: the parameters and the arms."""
        return {name: x for name, x in self.values.items() if name not in self.variables}

    @property
    def families(self) -> tuple[str, ...]:
        return tuple(member.family for member in self.members.values())

    @cached_property
    def longest_count(self) -> float:
        """The most draws in a statistic, or rounds in a play."""
        floats = {name: float(array(x, {})) for name, x in self.point.items()}
        return max([1.0, *(min(float(array(n, floats)), 1e18) for n in self.space.counts)])

    def __hash__(self) -> int:
        return hash(tuple(self.values.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setting) and self.values == other.values

    def __repr__(self) -> str:
        laws = (f"{name} ~ {law}" for name, law in self.laws.items())
        return ", ".join([*(f"{name} = {x}" for name, x in self.point.items()), *laws])


def closed(term: Apply, values: Mapping[str, Term]) -> Apply:
    return term.rebuilt(substitute(arg, values) for arg in term.args)


class SearchSpace:
    """The settings of one claim.

    Genes are those of a `Space`, with one more name for each class. Its four genes choose the
    reach, the threshold to aim at, the family and the extremity.
    """

    def __init__(self, claim: Claim) -> None:
        self.claim = claim = solvable(claim)
        self.classes = {x: law for x, law in claim.variables.items() if LAWS[law.head].is_class}
        self.plain = [given for given in claim.assumptions if claim.is_plain(given)]
        premises = all_of(given for given in claim.assumptions if not claim.is_plain(given))
        self.premises, self.goal = self._arms_named(premises), self._arms_named(claim.goal)
        self.parameters = Space(self.plain, claim.parameters)
        self.statement = self.premises & self.goal
        counted = (part for part in subterms(self.statement) if isinstance(part, Apply))
        counts = (part.args[COUNTED[part.head]] for part in counted if part.head in COUNTED)
        self.counts = [count for count in counts if self._is_fixed(count)]
        self.thresholds = {name: self._thresholds(name) for name in self.classes}
        self.ties: dict[Term, bool] = {}  # Whether each equation that balls left open was proved.

    def as_written(self, term: Term) -> Term:
        """With the class of each arm in place of its name."""
        arms = self.classes.keys() - self.claim.variables.keys()
        return substitute(term, {name: self.classes[name] for name in arms})

    def _arms_named(self, formula: Term) -> Term:
        """Give each class arm a name. Lists that have a class in common get the same law for it."""
        named: dict[Term, Term] = {}
        for part in subterms(formula):
            if isinstance(part, Apply) and part.head in PLAYS:
                arms, used = list(items(part.args[1])), Counter[Term]()
                for index, arm in enumerate(arms):
                    if isinstance(arm, Apply) and LAWS[arm.head].is_class and self._is_fixed(arm):
                        arms[index] = self._arm_name(arm, index + 1, used[arm])
                        used[arm] += 1
                named[part.args[1]] = call("list", *arms)
        return replace(formula, named)

    def _arm_name(self, arm: Apply, number: int, copy: int) -> Symbol:
        declared = self.claim.variables
        earlier = [x for x, law in self.classes.items() if law == arm and x not in declared]
        if copy < len(earlier):
            return Symbol(earlier[copy])
        taken = [*self.claim.parameters, *self.claim.definitions, *declared, *self.classes]
        name = fresh(f"arm_{number}", taken)
        self.classes[name.name] = arm
        return name

    def _thresholds(self, name: str) -> list[Term]:
        """The reaches that put an atom at a threshold."""
        atoms = dict.fromkeys(thresholds(self.statement, name, self.claim.variables | self.classes))
        usable = [atom for atom in atoms if self._is_fixed(atom)]
        return [reach_of(atom, self.classes[name]) for atom in usable[:MOST_THRESHOLDS]]

    def _is_fixed(self, term: Term) -> bool:
        """Whether the parameters alone give it a value."""
        return term.names <= {*self.claim.parameters} and self.claim.is_plain(term)

    def draw(self, count: int, rng: np.random.Generator, spread: float) -> Genes:
        """Random genes. With a `spread` of 1 most values lie between 1/20 and 20."""
        genes = self.parameters.draw(count, rng, wild=0)
        shape = genes.shape[1:]
        far = np.where(rng.random(shape) < 0.5, spread, 1) * rng.choice([0.6, 1, 1.4], count)
        levels = genes[LEVEL]
        for row, scale, axis in zip(levels, far, self.parameters.axes, strict=True):
            stretched = (row + 1) * scale * 1.3 if axis.integer else row * scale
            row[:] = np.where(abs(row) < ON_EDGE, stretched, row)
        genes[DIGITS] = genes[DIGITS].clip(max=3)
        choices = rng.random((4, len(self.classes), count))
        choices[LEVEL] = rng.normal(size=choices.shape[1:]) * rng.choice([0.5, 1, 3], count)
        return np.concatenate([genes, choices], axis=1)

    def settings(self, genes: Genes) -> Iterator[Setting | None]:
        """One for each row, or None if the row misses the givens."""
        count, axes = genes.shape[2], len(self.parameters.axes)
        genes = genes.copy()
        inside = abs(genes[LEVEL]) < ON_EDGE
        genes[LEVEL, inside] = genes[LEVEL, inside].clip(-FARTHEST_LEVEL, FARTHEST_LEVEL)
        env = self.parameters.place(genes[:, :axes])
        feasible = np.broadcast_to(self.parameters.shortfall(env) == 0, count)
        for row in range(count):
            members = self.members(genes[:, axes:, row])
            yield self.setting(self.parameters.exact(env, row), members) if feasible[row] else None

    def members(self, genes: Genes) -> dict[str, Member]:
        return {name: self._member(name, *own) for name, own in zip(self.classes, genes.T.tolist())}  # noqa: B905

    def _member(self, name: str, level: float, aim: float, kind: float, extremity: float) -> Member:
        families = families_of(self.classes[name])
        weighted = [family for family in families for _ in range(WEIGHTS.get(family, 1))]
        family = weighted[int(kind * len(weighted))]
        chosen = Fraction(1) if extremity < 0.6 else _short(((1 - extremity) / 0.4) ** 2)
        targets = self.thresholds[name]
        if not targets or aim >= 0.7:
            sign = 1 if aim * 1024 % 1 < 0.6 else -1
            return Member(family, Number(sign * _short(exp(level))), chosen)
        which, way = divmod(int(aim / 0.7 * 4 * len(targets)), 4)
        at = targets[which]
        moved = (at, at + NUDGE, at - NUDGE, at * _short(exp(level / 2)))
        return Member(family, moved[way], chosen)

    def setting(self, point: Mapping[str, Term], members: Mapping[str, Member]) -> Setting | None:
        """None if the point misses the givens, or a family has no law there."""
        point = {name: point[name] for name in self.claim.parameters}
        if not all(_seems_met(given, point) for given in self.plain):
            return None
        declared = (law for law in self.claim.variables.values() if LAWS[law.head].distribution)
        if any(validity(closed(law, point), unknown=FALSE) == FALSE for law in declared):
            return None  # The givens could not say when a user's law is valid.
        laws = {}
        for name, (family, reach, extremity) in members.items():
            law = None
            with suppress(Undecided, Undefined):
                law_class = closed(self.classes[name], point)
                law = witness(law_class, family, _rational(reach, point), extremity)
            if law is None:
                return None
            laws[name] = law
        found = Setting(self, point, members, laws)
        slow = any(
            members[x].family not in QUICK_TO_ADD for x in members.keys() & self.claim.variables
        )
        return None if slow and found.longest_count > MOST_SLOW_DRAWS else found


def _seems_met(given: Term, point: Mapping[str, Term]) -> bool:
    """A value on an irrational edge ties with it. That is settled only for a counterexample."""
    try:
        return truth(given, point)
    except Undecided:
        return True
    except Undefined:
        return False


def _rational(term: Term, point: Mapping[str, Term]) -> Fraction:
    """The value if it is rational, and else a decimal close to it."""
    number = value(term, point)
    return number if isinstance(number, Fraction) else _short(approximate(term, point), 9)


def _short(x: float, digits: int = 3) -> Fraction:
    if not np.isfinite(x):
        raise Undecided("the value is past the range of floating point")
    return Fraction(f"{x:.{digits}g}")

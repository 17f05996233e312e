"""Rewrites a random term over independent standard laws.

The counts that a term mentions cut each sequence into blocks: `mean(X, 10) - X` needs the first
draw and the total of the other nine. Each block's total, and its maximum, gets a name of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from math import inf

from bounds.language.domains import condition
from bounds.language.wellformed import STATISTICS
from bounds.numerics.constants import MINUS_ONE, Real, compare, floor, fold, minus, plus, times
from bounds.numerics.intervals import Interval
from bounds.numerics.rigorous import holds
from bounds.sampling.exact.linear import linear
from bounds.sampling.laws.base import Distribution
from bounds.sampling.laws.continuous import ChiSquared, Normal
from bounds.sampling.laws.finite import joint_atoms, tallies
from bounds.sampling.laws.maximum import Maximum
from bounds.sampling.laws.standard import Standard, standard
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Number,
    Symbol,
    Term,
    call,
    heads,
    replace,
    substitute,
    subterms,
)
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary.laws import added

PLAYS = frozenset(("regret", "pulls"))
LONGEST_SUM = 200  # The most terms in a `sum` of random terms.


@dataclass(frozen=True)
class BlockModel:
    """The names are independent, except for the maximum and the total of one block."""

    laws: Mapping[str, Distribution]
    totals: Mapping[str, str] = field(default_factory=dict)  # The total of each such maximum.

    @property
    def box(self) -> dict[str, Interval]:
        return {name: law.support for name, law in self.laws.items()}

    def blocks(self, term: Term) -> frozenset[str]:
        """Terms that share no block are independent."""
        return frozenset(self.totals.get(name, name) for name in term.names)

    def is_dependent(self, term: Term) -> bool:
        return len(self.blocks(term)) < len(term.names)

    def law_of(self, subject: Term) -> Standard:
        """The law of a linear form with no constant and a lead of 1."""
        form = linear(subject)
        if len(self.blocks(subject)) != len(form.parts):
            raise Undecided(f"the parts of {subject} are not independent")
        parts = [(self._law_of_atom(atom), factor) for atom, factor in form.parts.items()]
        law, shift = parts[0][0], ZERO
        if len(parts) > 1 and all(isinstance(part, Normal) for part, _ in parts):
            variance = reduce(plus, (times(factor, factor) for _, factor in parts))
            return Standard(law, scale=fold(call("sqrt", variance)))
        for other, factor in parts[1:]:
            if other.summands[0].is_symmetric and compare(factor, MINUS_ONE) == 0:
                shift = minus(shift, ZERO if other.high is None else other.high)
            elif compare(factor, ONE):
                raise Undecided(f"{subject} has no known law")
            law = law.merged(other)
        return Standard(law, shift)

    def _law_of_atom(self, atom: Term) -> Distribution:
        match atom:
            case Symbol(name):
                return self.laws[name]
            case Apply("^", (Symbol(name), Number(2))) if isinstance(self.laws[name], Normal):
                return ChiSquared((ONE,))
        raise Undecided(f"{atom} has no known law")

    def cases(self, term: Term, budget: float) -> tuple[float, Iterator[tuple[Term, Real]]]:
        """Fix the finite block with the fewest outcomes: their number, and each with its mass."""
        sizes = {(name,): self.laws[name].outcomes for name in sorted(term.names)}
        for peak, total in self.totals.items():
            if {peak, total} <= term.names:
                law = self.maximum(peak)
                sizes[peak,] = sizes[total,] = inf
                sizes[total, peak] = tallies(law.base, law.count)  # type: ignore[index]
        names = min(sizes, key=sizes.__getitem__)
        if sizes[names] > budget:
            raise Undecided("too many outcomes")
        if len(names) == 1:
            atoms = self.laws[names[0]].atoms()
            return sizes[names], ((substitute(term, {names[0]: x}), mass) for x, mass in atoms)
        law = self.maximum(names[-1])
        return sizes[names], (
            (substitute(term, dict(zip(names, values, strict=True))), mass)
            for *values, mass in joint_atoms(law.base, law.count)
        )

    def maximum(self, name: str) -> Maximum:
        law = self.laws[name]
        if not isinstance(law, Maximum):
            raise TypeError(f"{name} is not a maximum")
        return law


def unrolled(term: Term, random: frozenset[str]) -> Term:
    """The term with each `sum` that speaks of randomness written out."""
    written: dict[Term, Term] = {}
    for part in subterms(term):
        match part:
            case Apply("sum", (body, Symbol(index), low, high)) if not low.names | high.names:
                if (body.names - {index}) & random or heads(body) & PLAYS:
                    indices = range(_count(part, low), _count(part, high) + 1)
                    if indices.stop - indices.start > LONGEST_SUM:
                        raise BoundsError(f"{part} has more than {LONGEST_SUM} random terms")
                    terms = [unrolled(substitute(body, {index: k}), random) for k in indices]
                    written[part] = added(terms)
    return replace(term, written) if written else term


def _count(term: Apply, count: Term) -> int:
    if count.names:
        raise BoundsError(f"{term} needs a fixed number of terms")
    if not holds(condition(term)):
        raise Undefined(f"{term} is undefined: it cannot have that number of terms")
    return floor(count)


def modelled(term: Term, variables: Mapping[str, Apply]) -> tuple[BlockModel, dict[Term, Term]]:
    """A model, and what each variable and statistic in the term is in it."""
    if free := sorted(term.names - variables.keys()):
        raise BoundsError(f"a value is needed for {', '.join(free)}")
    laws: dict[str, Distribution] = {}
    meanings: dict[Term, Term] = {}
    statistics = [part for part in subterms(term) if getattr(part, "head", "") in STATISTICS]
    bare = replace(term, dict.fromkeys(statistics, ZERO)).names
    for name in sorted(term.names):
        uses: dict[Term, tuple[str, int]] = {Symbol(name): ("total", 1)} if name in bare else {}
        for part in statistics:
            if isinstance(part, Apply) and part.args[0] == Symbol(name):
                uses[part] = part.head, _count(part, part.args[1])
        law, shift, scale = standard(variables[name])
        ends = sorted({0, *(count for _, count in uses.values())})
        for part, (head, count) in uses.items():
            blocks = [] if law is None else [
                _block(f"{name}[{start + 1}..{end}]", law, end - start, head == "maximum", laws)
                for start, end in pairwise(ends) if end <= count
            ]  # fmt: skip
            if head == "maximum" and blocks:
                statistic = blocks[0] if len(blocks) == 1 else Apply("max", blocks)
            else:
                statistic = added(blocks)
            if head == "mean":
                statistic = statistic / count
            copies = Number(count) if head == "total" else ONE
            meanings[part] = plus(times(copies, shift), times(scale, statistic))
    totals = {name: name[4:] for name in laws if name.startswith("max ") and name[4:] in laws}
    return BlockModel(laws, totals), meanings


def _block(
    name: str, law: Distribution, size: int, peak: bool, laws: dict[str, Distribution]
) -> Term:
    """The total or the maximum of a block. This adds its law to `laws`."""
    if peak and size > 1:
        laws[f"max {name}"] = Maximum(law, size)
        return Symbol(f"max {name}")
    if isinstance(law, Normal):
        laws[name] = law
        return times(fold(call("sqrt", size)), Symbol(name))
    laws[name] = law.total(size)
    return Symbol(name)

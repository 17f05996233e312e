"""What a claim's terms come to on a finite tree.

An outcome is a path: a first branch, and then one for each time from 1 to the depth. The past
before time t is the first t of them. Each outcome has its own copy of a `Random` name, and each
node its own copy of a `Predictable` one. Those copies are ordinary names, for a search to settle.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from bounds.language.claims import QUANTITIES, Claim, unconditional
from bounds.sampling.paths.horizons import integer, unrolled, with_entries
from bounds.terms import (
    INFINITY,
    MIRRORED,
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    as_term,
    call,
    conjuncts,
    equal,
    heads,
    is_infinite,
    substitute,
    subterms,
    symbols,
)
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS, added

Path: TypeAlias = tuple[int, ...]
Starts: TypeAlias = Mapping[Term, int]  # The least value of each index in scope, where it is known.

NO_INDICES: Starts = {}
UNREADABLE = ONE / ZERO  # What the tree does not settle. No model that reads it is confirmed.


def law_at(claim: Claim, name: str, time: Term) -> Apply:
    """As declared, so it may be `Conditionally`, with predictable parameters."""
    law = claim.sequences[name](time) if name in claim.sequences else claim.variables[name]
    assert isinstance(law, Apply)
    return law


def is_conditional(claim: Claim, name: str) -> bool:
    return law_at(claim, name, ONE).head == "Conditionally"


def constant_member(law: Apply) -> Term | None:
    """The mean, if a constant is in the class wherever its parameters are valid."""
    record = LAWS[law.head]
    if record.is_class and record.mean and not record.variance:
        return as_term(record.mean(*law.args))
    return None


@dataclass
class Tree:
    claim: Claim
    depth: int
    sizes: Mapping[str, int]  # The values of some of the claim's integers.
    outcomes: dict[Path, Term] = field(default_factory=dict)  # Each with its probability.
    terms: dict[tuple[str, Path], Term] = field(default_factory=dict)  # Where the path ends.
    conditions: list[Term] = field(default_factory=list)  # On the unknowns in its laws.
    variables: dict[Symbol, Apply] = field(default_factory=dict)  # Terms that are not branches.
    copies: dict[str, tuple[Symbol, Path]] = field(default_factory=dict)  # What each stands for.
    levels: dict[tuple[Symbol, Path], Term] = field(default_factory=dict)  # Of constant copies.
    reads_later_terms: bool = False

    def prepared(self, term: Term) -> Term:
        """Where there is time, folds are written out so that each term has a known one."""
        term = substitute(with_entries(term, self.claim.drawn), self.sizes)
        return unrolled(term, self.depth) if self.depth and not self.claim.is_plain(term) else term

    def law(self, name: str, time: Term, path: Path, starts: Starts = NO_INDICES) -> Apply:
        """The declared law or class of a term, given the past that this path has."""
        law = self.at(self.prepared(unconditional(law_at(self.claim, name, time))), path, starts)
        assert isinstance(law, Apply)
        return law

    def copy(self, symbol: Symbol, path: Path) -> Symbol:
        name = f"{symbol.name}@{'.'.join(map(str, path))}"
        self.copies[name] = symbol, path
        return symbol.renamed(name)

    def surely(self, given: Term) -> Iterator[Term]:
        """What says that it holds at every outcome."""
        for path in self.outcomes:
            match given:
                case Apply("in", (Symbol(name) as table, home)) if name in self._predictable:
                    for time in range(1, self.depth + 2):
                        yield call("in", self.copy(table, path[:time]), home)
                case _:
                    yield from conjuncts(self.at(given, path))

    def at(self, term: Term, path: Path = (), starts: Starts = NO_INDICES) -> Term:
        """Its value at an outcome, or at a node that settles it."""
        if self.claim.is_plain(term) and "E|" not in heads(term):
            return term
        match term:
            case Symbol():
                return self.copy(term, self._prefix(path, self.depth + 1))
            case Apply("at", (Symbol(name) as table, *indices)) if name in self.claim.random_names:
                indices = [self.at(index, path, starts) for index in indices]
                return self._entry(table, indices, path, starts)
            case Apply("E|", (body, Apply("past", (time,)))):
                return self._by_time(
                    self.at(time, path, starts),
                    lambda t: self._given_past(body, self._prefix(path, t), starts),
                    starts,
                )
            case Apply("E|", (body, known)):
                return self._given_value(body, known, path, starts)
            case Apply("P", (event,)):
                return self._mean(call("indicator", event), starts)
            case Apply("E", (body,)):
                return self._mean(body, starts)
            case Apply("Var", (body,)):
                return self._mean(body**2, starts) - self._mean(body, starts) ** 2
            case Apply("converges", (fold,)):
                found = self.at(fold, path, starts)
                if UNREADABLE in subterms(found) or not isinstance(found, Binder):
                    raise Undecided(f"the tree does not show whether {fold} converges")
                return call("converges", found)
            case Binder():
                return self._fold(term, path, starts)
        if not isinstance(term, Apply) or term.head in QUANTITIES:
            raise Undecided(f"{term} has no value on a tree")
        return term.rebuilt(self.at(arg, path, starts) for arg in term.args)

    @property
    def _predictable(self) -> frozenset[str]:
        return self.claim.declared("Predictable")

    def _prefix(self, path: Path, length: int) -> Path:
        if len(path) < length:
            raise Undecided("a law's parameters are not settled by the past")
        return path[:length]

    def _by_time(self, time: Term, value: Callable[[int], Term], starts: Starts) -> Term:
        """All times up to 1 have the same past, and so have all those after the depth."""
        last = self.depth + 1
        if (known := integer(time)) is not None:
            return value(min(max(known, 1), last))
        found = value(last)
        for t in reversed(range(max(1, _least(time, starts, 1)), last)):
            found = call("ite", time <= t, value(t), found)
        return found

    def _entry(self, table: Symbol, indices: list[Term], path: Path, starts: Starts) -> Term:
        name = table.name
        if name in self._predictable:  # Whichever index is the time, it is then predictable.
            times = [integer(index) for index in indices]
            known = [t for t in times if t is not None]
            time = Number(min(known)) if known == times else _earliest(indices)

            def entry(t: int) -> Term:
                node = self._prefix(path, t)
                return self.levels.get((table, node), self.copy(table, node)(*indices))

            return self._by_time(time, entry, starts)
        if name not in self.claim.drawn:
            return self.copy(table, self._prefix(path, self.depth + 1))(*indices)
        [time] = indices

        def term(t: int) -> Term:
            if t > self.depth:
                return self._later_term(name, time, path, starts)
            return self.terms.get((name, self._prefix(path, t + 1)), UNREADABLE)

        found = self._by_time(time, term, starts)
        if _least(time, starts, 0) >= 1:
            return found
        return call("ite", time >= 1, found, UNREADABLE)

    def _later_term(self, name: str, time: Term, path: Path, starts: Starts) -> Term:
        """Past the depth a term is constant, unless it must have the law of an earlier one."""
        self.reads_later_terms = True
        is_free = name in self.claim.sequences or self.depth == 0
        mean = constant_member(self.law(name, time, path, starts)) if is_free else None
        return UNREADABLE if mean is None else mean

    def _mean(self, body: Term, starts: Starts) -> Term:
        if not self.outcomes:
            raise Undecided("a law's parameters speak of the tree that it is to grow")
        weights: dict[Term, list[Term]] = {}
        for path, probability in self.outcomes.items():
            weights.setdefault(self.at(body, path, starts), []).append(probability)
        if len(weights) == 1:
            return self._over_variables(*weights)
        return added([added(ps) * self._over_variables(x) for x, ps in weights.items()])

    def _over_variables(self, value: Term) -> Term:
        if symbols(value).isdisjoint(self.variables):
            return value
        match value:
            case Apply("indicator", (event,)):
                return call("P", event)
        return call("E", value)

    def _given_past(self, body: Term, node: Path, starts: Starts) -> Term:
        inside = [path for path in self.outcomes if path[: len(node)] == node]
        return self._weighted(body, {path: self.outcomes[path] for path in inside}, starts)

    def _given_value(self, body: Term, known: Term, path: Path, starts: Starts) -> Term:
        seen, weights = self.at(known, path, starts), {}
        for other, p in self.outcomes.items():
            same = self.at(known, other, starts)
            weights[other] = p if same == seen else p * call("indicator", equal(same, seen))
        return self._weighted(body, weights, starts)

    def _weighted(self, body: Term, weights: Mapping[Path, Term], starts: Starts) -> Term:
        if self.variables or not self.outcomes:
            raise Undecided("a conditional mean needs a finite tree")
        values = [self.at(body, path, starts) for path in weights]
        if len(set(values)) == 1:
            return values[0]
        total = added([p * x for p, x in zip(weights.values(), values, strict=True)])
        return total / added([*weights.values()])

    def _fold(self, fold: Binder, path: Path, starts: Starts) -> Term:
        index, body = fold.opened(self.claim.names.union(*(x.names for x in starts)))
        limits = [self.at(end, path, starts) for end in fold.limits]
        if fold.head in ("sum", "integral") and (tail := _tail(body, index, self.claim)):
            weight, relation, variable = tail
            if limits[1] == INFINITY and not is_infinite(limits[0]) and not self.variables:
                parts = []
                for outcome, p in self.outcomes.items():  # The tail is a step at each value.
                    end = _last_below(self.at(variable, outcome, starts), relation, fold.head)
                    parts.append(p * _up_to(fold.head, weight, index, limits[0], end))
                return added(parts)
        first = integer(limits[0]) if limits and fold.head != "integral" else None
        inner = starts if first is None else {**starts, index: first}
        return fold.rebuilt((self.at(body, path, inner), index, *limits))


def _earliest(indices: list[Term]) -> Term:
    return indices[0] if len(indices) == 1 else call("min", *indices)


def _least(time: Term, starts: Starts, otherwise: int) -> int:
    match time:
        case Apply("+" | "-" as sign, (index, shift)) if index in starts:
            if (k := integer(shift)) is not None:
                return starts[index] + (k if sign == "+" else -k)
    known = integer(time)
    return starts.get(time, otherwise) if known is None else known


def _tail(body: Term, index: Symbol, claim: Claim) -> tuple[Term, str, Term] | None:
    """The parts of `weight*P(variable relation index)`, where the relation is `>` or `>=`."""
    match body:
        case Apply("*", (first, second)):
            for weight, rest in ((first, second), (second, first)):
                if claim.is_plain(weight) and (inner := _tail(rest, index, claim)):
                    return weight * inner[0], inner[1], inner[2]
        case Apply("P", (Apply("<" | "<=" as relation, (left, right)),)):
            return _tail(call("P", call(MIRRORED[relation], right, left)), index, claim)
        case Apply("P", (Apply(">" | ">=" as relation, (variable, level)),)) if level == index:
            if index.name not in variable.names and "E|" not in heads(variable):
                return ONE, relation, variable
    return None


def _last_below(value: Term, relation: str, head: str) -> Term:
    if head == "integral":
        return value
    return call("ceil", value) - 1 if relation == ">" else call("floor", value)


def _up_to(head: str, body: Term, index: Symbol, low: Term, high: Term) -> Term:
    """The sum or integral, or 0 if the range runs backwards."""
    if index.name not in body.names:
        return body * call("max", 0, high - low + int(head == "sum"))
    return call(head, body, index, low, high if head == "sum" else call("max", low, high))

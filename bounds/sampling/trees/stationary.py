"""A claim in the special case where every table is constant and every sequence is i.i.d."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace

from bounds.algebra.prover import prove
from bounds.language.claims import Claim, unconditional
from bounds.language.sorts import NUMBERS
from bounds.sampling.paths.horizons import with_entries
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Lambda,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    conjuncts,
    fresh,
    heads,
    substitute,
    symbols,
)
from bounds.terms.errors import Undecided

TIME = Symbol("t")
HEAVY = call("Pareto", 1, 1)  # It takes every value from 1, and has no mean.
PROOF_EFFORT = 0.02


@dataclass(frozen=True)
class Stationary:
    """Whatever meets its givens meets the claim's. A constant table is a name with no index."""

    claim: Claim
    constants: Mapping[str, Lambda]
    declarations: tuple[Term, ...]
    assumptions: tuple[Term, ...]

    @property
    def drawn(self) -> frozenset[str]:
        return frozenset(self.claim.drawn)

    def read(self, term: Term) -> Term:
        return substitute(with_entries(term, self.drawn), self.constants)

    def at_any_index(self, given: Term) -> list[Term]:
        return _at_any_index(self.read(given))

    def with_totals(self) -> Claim:
        """As a claim on totals and maxima alone."""
        counts: list[Term] = []
        *given, show = (
            _totalled(formula, self.drawn, counts)
            for formula in (*self.assumptions, self.read(self.claim.goal))
        )
        given = [*(count >= 1 for count in dict.fromkeys(counts)), *given]
        claim = special_case(self.declarations, given, show)
        if not claim.is_iid:
            raise Undecided("the claim needs more of a sequence than its totals")
        return claim

    def spelt_out(self, values: Mapping[str, Term]) -> dict[str, Term]:
        """With an index on each table and sequence."""
        indices = {name: ["t"] for name in self.claim.sequences}
        indices |= {name: [*"tijk"[: len(x.parameters)]] for name, x in self.constants.items()}
        return {
            f"{name}[{', '.join(indices[name])}]" if name in indices else name: x
            for name, x in values.items()
        }


def special_case(declarations: tuple[Term, ...], given: list[Term], show: Term) -> Claim:
    """Its names are all mentioned first, so that no equation reads as a definition."""
    names = sorted(all_of(given).names)
    mentions = [call("=", Symbol(name), Symbol(name)) for name in names]
    return Claim((*declarations, *mentions, *given), show)


def stationary(claim: Claim) -> Stationary:
    drawn = set(claim.drawn)
    time = fresh("t", claim.names)
    laws = {**claim.variables, **{x: law(time) for x, law in claim.sequences.items()}}
    written = all_of([*claim.assumptions, claim.goal, *laws.values()])
    if not drawn or heads(written) & {"E|", "apply"}:
        raise Undecided("the claim has no i.i.d. case")
    tables = sorted((x for x in symbols(written) if x.arity and x.name not in drawn), key=str)
    if any(x.sort not in NUMBERS for x in symbols(written)):
        raise Undecided("the claim has vectors")
    constants = {
        x.name: Lambda(tuple(Symbol(f"i{k}") for k in range(x.arity)), Symbol(x.name))
        for x in tables
    }
    declarations = []
    for name, law in laws.items():
        assert isinstance(law, Apply)
        law = substitute(unconditional(law), constants)
        if time.name in law.names:
            raise Undecided(f"the law of {name} changes with the time")
        declarations.append(call("~", Symbol(name), law))
    assumptions: list[Term] = [
        call("integer", Symbol(x.name)) for x in tables if x.sort == Sort.INT
    ]
    for given in claim.assumptions:
        assumptions += _at_any_index(substitute(with_entries(given, drawn), constants))
    return Stationary(claim, constants, tuple(declarations), tuple(assumptions))


def with_heavy_weights(case: Stationary) -> Stationary:
    """Each predictable table is one variable with no mean, which is known from the start."""
    weights = sorted(case.claim.declared("Predictable") & case.claim.goal.names)
    large = tuple(Symbol(name) >= 1 for name in weights)
    of_weights = [x for x in case.assumptions if x.names.intersection(weights)]
    is_free = all_of(case.declarations).names.isdisjoint(weights) and all(
        Claim((), x).is_scalar
        and case.claim.is_plain(substitute(x, dict.fromkeys(weights, 1)))
        and prove(large, x, PROOF_EFFORT)
        for x in of_weights
    )
    if not (weights and is_free):
        raise Undecided("no weight is free to be large")
    return replace(
        case,
        declarations=(*case.declarations, *(call("~", Symbol(x), HEAVY) for x in weights)),
        assumptions=tuple(x for x in case.assumptions if x not in of_weights),
    )


def _at_any_index(given: Term) -> list[Term]:
    """Conditions that imply it, with no `forall` whose body ignores the index."""
    if isinstance(given, Binder) and given.head == "forall":
        inner = _at_any_index(given.body)
        return inner if given.index not in symbols(all_of(inner)) else [given]
    parts = conjuncts(given)
    return [given] if parts == [given] else [x for part in parts for x in _at_any_index(part)]


def _totalled(term: Term, drawn: Set[str], counts: list[Term]) -> Term:
    """It is equal to the term wherever each of `counts`, which this adds to, is at least 1."""
    match term:
        case Apply("at", (Symbol(name), index)) if name in drawn and index == ONE:
            return Symbol(name)
        case Binder(head="sum" | "greatest", limits=(low, high)) if low == ONE:
            index, body = term.opened()
            if "inf" not in heads(high) and high.names.isdisjoint(drawn):
                inner: list[Term] = []
                body = _totalled(body, drawn, inner)
                if any(index.name in count.names for count in inner):
                    raise Undecided(f"{term} holds sums of many lengths")
                counts += [high, *inner]
                if term.head == "sum":
                    return _total(body, index, high)
                return _statistic("maximum", body, index, high)
    if isinstance(term, Apply) and not isinstance(term, Binder):
        return term.rebuilt(_totalled(arg, drawn, counts) for arg in term.args)
    return term


def _total(body: Term, index: Symbol, count: Term) -> Term:
    match body:
        case _ if index.name not in body.names:
            return count * body
        case Apply("+" | "-" | "neg", parts):
            return body.rebuilt(_total(part, index, count) for part in parts)
        case Apply("*" | "/", (part, factor)) if index.name not in factor.names:
            return body.rebuilt((_total(part, index, count), factor))
        case Apply("*", (factor, part)) if index.name not in factor.names:
            return factor * _total(part, index, count)
    return _statistic("total", body, index, count)


def _statistic(head: str, body: Term, index: Symbol, count: Term) -> Term:
    match body:
        case Apply("at", (Symbol(name), time)) if time == index:
            return call(head, Symbol(name), count)
    raise Undecided(f"{body} is not a term of a sequence")

"""Writes a claim's expectations as weighted sums over a finite space of any size.

Nothing is lost: finitely many means under any law are also the means under a law on finitely many
of its outcomes (Richter, 1957). So a claim that holds on every finite space holds on every space.
"""

from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from bounds.language.claims import Claim, random_part
from bounds.referee.matching import offset
from bounds.referee.past import Past, now_in
from bounds.terms import (
    ENTRIES,
    ONE,
    TRUE,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    fresh,
    heads,
    is_infinite,
    replace,
    subterms,
    symbols,
)
from bounds.terms.errors import Unreadable

_MEANS = {"E", "E|", "P", "Var"}


class FiniteSpace:
    def __init__(self, claim: Claim, known: Set[Term]) -> None:
        self.random, self.known = claim.random_names, known  # The known are the same everywhere.
        self.taken = {x.name for x in subterms(claim.formula) if isinstance(x, Symbol)}
        self.size, self.outcome = self.named("outcomes"), self.named("outcome")
        self.indices = [self.named("omega") for _ in range(5)]
        self.weights: dict[Term | None, Symbol] = {}  # By condition.
        self.given: dict[Term, None] = {}  # What the weights are known to be.
        self.at = cache(self._at)

    def named(self, stem: str) -> Symbol:
        name = fresh(stem, self.taken)
        self.taken.add(name.name)
        return name

    def everywhere(self, formula: Term) -> Term:
        """What is assumed of random terms holds at each outcome."""
        index = self.indices[-1]
        written = self.at(formula, index, ())
        return (
            call("forall", written, index, 1, self.size) if index in symbols(written) else written
        )

    def _at(self, term: Term, outcome: Term, around: tuple[Binder, ...], depth: int = 0) -> Term:
        """A term's value at one outcome."""

        def inner(part: Term) -> Term:
            return self.at(part, outcome, around, depth)

        if term.names.isdisjoint(self.random) and _MEANS.isdisjoint(heads(term)):
            return term
        outcome = ONE if term in self.known else outcome
        match term:
            case Symbol(name) if name in self.random:
                return _extended(term)(outcome)
            case Apply(head, (Symbol(name) as table, *args)) if head in ENTRIES:
                if name in self.random:
                    return call(head, _extended(table), *map(inner, args), outcome)
                return call(head, table, *map(inner, args))
            case Apply("P", (event,)):
                return inner(call("E", call("indicator", event)))
            case Apply("E", (body,)) if _is_fixed(body, self.random):
                return inner(body)
            case Apply("Var", (x,)):
                return inner(call("E", (x - call("E", x)) ** 2))
            case Apply("E" | "E|", (body, *condition)):
                if depth == len(self.indices) - 1:
                    raise Unreadable("its expectations are nested too deeply")
                index = self.indices[depth]
                weight = self.weight(condition[0] if condition else None, index, outcome, around)
                return call(
                    "sum", weight * self.at(body, index, around, depth + 1), index, 1, self.size
                )
            case Binder():
                has_means = not _MEANS.isdisjoint(heads(term))
                if has_means and (term.head == "integral" or any(map(is_infinite, term.limits))):
                    raise Unreadable("it has infinitely many random terms")
                inside = (*around, term.over(term.index)) if "E|" in heads(term) else ()
                body = self.at(term.body, outcome, inside, depth)
                return Binder(term.head, (body, term.index, *map(inner, term.limits)))
            case Apply(_, args):
                return term.rebuilt(map(inner, args))
        return term

    def weight(
        self, condition: Term | None, index: Symbol, outcome: Term, around: tuple[Binder, ...]
    ) -> Term:
        """A conditional law is one more law, for each outcome and each index in the condition."""
        binders = [b for b in around if condition is not None and b.index in symbols(condition)]
        keys = [] if condition is None else [*(binder.index for binder in binders), outcome]
        if condition not in self.weights:
            self.weights[condition] = self.named("weight")
        table = Symbol(self.weights[condition].name, Sort.REAL, arity=len(keys) + 1)
        weight = table(*keys, index)
        for fact in (
            call("forall", weight >= 0, index, 1, self.size),
            equal(call("sum", weight, index, 1, self.size), 1),
        ):
            for binder in reversed(binders):
                fact = call("forall", fact, binder.index, *binder.limits)
            if outcome != self.outcome and outcome in symbols(fact):
                fact = call("forall", fact, outcome, 1, self.size)
            self.given[fact] = None
        return weight


def _extended(name: Symbol) -> Symbol:
    return Symbol(name.name, name.sort, arity=name.arity + 1)


def _is_fixed(term: Term, random: Set[str]) -> bool:
    return not random_part(term, random) and "E|" not in heads(term)


def _conditions(term: Term) -> set[Term | None]:
    """Those of its means. None is that of a plain one."""
    means = (x for x in subterms(term) if isinstance(x, Apply) and x.head in _MEANS)
    return {mean.args[1] if mean.head == "E|" else None for mean in means}


def _is_of_every_round(fact: Term) -> bool:
    return any(x is not None and not symbols(x) <= symbols(fact) for x in _conditions(fact))


def _unconditional(term: Term) -> Term:
    """With plain means for conditional ones: the space is what the condition leaves of it."""
    if not isinstance(term, Apply) or "E|" not in heads(term):
        return term
    args = [*map(_unconditional, term.args)]
    return call("E", args[0]) if term.head == "E|" else term.rebuilt(args)


def _towered(term: Term, random: Set[str], *, is_averaged: bool = False) -> Term:
    """By the tower rule, without the conditional means in which a plain mean is linear."""
    if not isinstance(term, Apply) or "E|" not in heads(term):
        return term
    match term:
        case Apply("E|", (body, _)) if is_averaged:
            return _towered(body, random, is_averaged=True)
        case Apply("*" | "/", (left, right)):
            linear = [_is_fixed(right, random), term.head == "*" and _is_fixed(left, random)]
        case Apply(head, args):
            linear = [head in ("+", "-", "neg", "sum") and at < 2 for at in range(len(args))]
    return term.rebuilt(
        _towered(arg, random, is_averaged=term.head == "E" or (is_averaged and is_linear))
        for arg, is_linear in zip(term.args, linear, strict=True)
    )


def _averaged(fact: Term, random: Set[str]) -> Term:
    """What a relation between conditional means says of plain ones."""
    match fact:
        case Binder(head="forall") if all(_is_fixed(end, random) for end in fact.limits):
            return fact.over(_averaged(fact.body, random))
        case Apply("or", (*unless, last)) if _is_fixed(all_of(unless), random):
            return fact.rebuilt((*unless, _averaged(last, random)))
        case Apply("=" | "<=" | ">=", sides) if "E|" in heads(fact):
            return fact.rebuilt(_towered(call("E", side), random) for side in sides)
    return fact


def _known(goal: Term, whole: Term, condition: Term | None, random: Set[str]) -> set[Term]:
    """What a mean is taken to be conditional on: its condition, the past, and what is outside it.

    Nothing, if that would leave some mean with nothing to average.
    """

    def values(term: Term, *, inside: bool) -> Iterator[Term]:
        own = term.args[0] if isinstance(term, Apply) and term.head in ENTRIES else term
        if isinstance(own, Symbol) and own.name in random:
            yield term
        if inside or not (isinstance(term, Apply) and term.head in _MEANS):
            yield from (
                x for arg in children(term)[own != term :] for x in values(arg, inside=inside)
            )

    def is_given(value: Term) -> bool:
        match condition:
            case Apply("past", (time,)):
                now, shift = offset(time)
                return any(a == now and b < shift for a, b in map(offset, children(value)[1:]))
        return value == condition

    outside = {*values(goal, inside=False)}
    given = {*filter(is_given, values(goal, inside=True))}
    means = [x.args[0] for x in subterms(whole) if isinstance(x, Apply) and x.head in _MEANS]
    averaged = [found for body in means if (found := {*values(body, inside=True)})]
    choices = (outside | given, outside, given)
    return next((known for known in choices if not any(x <= known for x in averaged)), set())


class OnASpace(NamedTuple):
    facts: list[Term]  # What is known of the space.
    given: list[Term | None]  # None for one that goes.
    goal: Term
    known: set[Term]  # The random terms that the means are taken to be conditional on.
    usual: list[Term]  # What that takes for granted.


def on_a_finite_space(claim: Claim, *, is_pointwise: bool) -> OnASpace:
    """A `pointwise` goal was itself under an expectation."""
    random = claim.random_names
    match goal := claim.goal:
        case Apply("=", (Apply("P", (event,)), Number(1))):
            goal = event
    goal, given = _towered(goal, random), [*map(claim.inline, claim.given)]
    if _conditions(goal) == {None}:
        given = [_averaged(fact, random) for fact in given]
    elif now_in(goal) is not None:  # What is known of every round is also given of this one.
        is_idle = (
            _is_of_every_round(x) or None in _conditions(x) - _conditions(goal) for x in given
        )
        given = [TRUE if idle else fact for fact, idle in zip(given, is_idle, strict=True)]
    known, needed = set[Term](), list[Term]()
    conditions, whole = _conditions(all_of([*given, goal])), all_of([*given, goal])
    bound = {x.index for x in subterms(whole) if isinstance(x, Binder)}
    if len(conditions) == 1 and _conditions(goal) and not is_pointwise:
        [condition] = conditions
        if condition is None or bound.isdisjoint(symbols(condition)):
            if (now := now_in(goal)) is not None:
                past = Past(now, random)
                goal, known, needed = past.apart(goal), past.known, [*past.needed]
            rest = replace(goal, dict.fromkeys(known, ONE))
            known |= _known(rest, all_of([*given, rest]), condition, random)
            goal, given = _unconditional(goal), [*map(_unconditional, given)]
    space = FiniteSpace(claim, known)

    def written(fact: Term) -> Term | None:
        match fact:
            case Apply("in", (_, Apply("Random" | "Predictable"))):
                return None
            case Apply("in" | "integer", (Symbol(name) as declared, *home)) if (
                home or declared.arity
            ):
                return fact.rebuilt([_extended(declared), *home]) if name in random else fact
        with suppress(Unreadable):  # That costs only this fact.
            return None if "~" in heads(fact) or fact == TRUE else space.everywhere(fact)
        return None

    on_it, goal = [*map(written, given)], space.at(goal, space.outcome, ())
    facts = [call("integer", space.size), space.size >= 1]
    if space.outcome in symbols(goal):
        facts += [call("integer", space.outcome), space.outcome >= 1, space.outcome <= space.size]
    return OnASpace([*facts, *space.given], on_it, goal, known, needed)

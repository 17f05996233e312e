"""Writes a claim's expectations as weighted sums over a finite space of any size.

Nothing is lost: finitely many means under any law are also the means under a law on finitely many
of its outcomes (Richter, 1957). So a claim that holds on every finite space holds on every space.
"""

from bounds.language.claims import Claim
from bounds.terms import (
    ENTRIES,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    call,
    equal,
    fresh,
    heads,
    is_infinite,
    subterms,
    symbols,
)
from bounds.terms.errors import Unreadable


class FiniteSpace:
    def __init__(self, claim: Claim) -> None:
        self.random = claim.random_names
        self.taken = {x.name for x in subterms(claim.formula) if isinstance(x, Symbol)}
        self.size, self.outcome = self.named("outcomes"), self.named("outcome")
        self.indices = [self.named("omega") for _ in range(4)]
        self.weights: dict[Term | None, Symbol] = {}  # By condition.
        self.given: dict[Term, None] = {}  # What the weights are known to be.

    def named(self, stem: str) -> Symbol:
        name = fresh(stem, self.taken)
        self.taken.add(name.name)
        return name

    def everywhere(self, formula: Term) -> Term:
        """What is assumed of random terms holds at each outcome."""
        index = self.named("omega")
        written = self.at(formula, index, ())
        return (
            call("forall", written, index, 1, self.size) if index in symbols(written) else written
        )

    def at(self, term: Term, outcome: Term, around: tuple[Binder, ...], depth: int = 0) -> Term:
        """A term's value at one outcome."""

        def inner(part: Term) -> Term:
            return self.at(part, outcome, around, depth)

        match term:
            case Symbol(name) if name in self.random:
                return _extended(term)(outcome)
            case Apply(head, (Symbol(name) as table, *args)) if head in ENTRIES:
                if name in self.random:
                    return call(head, _extended(table), *map(inner, args), outcome)
                return call(head, table, *map(inner, args))
            case Apply("P", (event,)):
                return inner(call("E", call("indicator", event)))
            case Apply("Var", (x,)):
                return inner(call("E", x**2) - call("E", x) ** 2)
            case Apply("E" | "E|", (body, *condition)):
                if depth == len(self.indices):
                    raise Unreadable("its expectations are nested too deeply")
                index = self.indices[depth]
                weight = self.weight(condition[0] if condition else None, index, outcome, around)
                return call(
                    "sum", weight * self.at(body, index, around, depth + 1), index, 1, self.size
                )
            case Binder():
                is_random = heads(term) & {"E", "E|", "P", "Var"} or term.names & self.random
                if is_random and (term.head == "integral" or any(map(is_infinite, term.limits))):
                    raise Unreadable("it has infinitely many random terms")
                body = self.at(term.body, outcome, (*around, term), depth)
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


def on_a_finite_space(claim: Claim) -> tuple[list[Term], list[Term | None], Term]:
    """What is known of the space, each given or None for one that goes, and the goal."""
    space = FiniteSpace(claim)

    def written(given: Term) -> Term | None:
        match given:
            case Apply("in", (_, Apply("Random" | "Predictable"))):
                return None
            case Apply("in" | "integer", (Symbol(name) as declared, *home)) if (
                home or declared.arity
            ):
                return (
                    given.rebuilt([_extended(declared), *home]) if name in space.random else given
                )
        return None if "~" in heads(given) else space.everywhere(claim.inline(given))

    match goal := claim.goal:
        case Apply("=", (Apply("P", (event,)), Number(1))):
            goal = event
    given, goal = [*map(written, claim.given)], space.at(goal, space.outcome, ())
    known = [call("integer", space.size), space.size >= 1]
    if space.outcome in symbols(goal):
        known += [call("integer", space.outcome), space.outcome >= 1, space.outcome <= space.size]
    return [*known, *space.given], given, goal

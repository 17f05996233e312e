"""What a claim means in the logic: its hypotheses and its goal. This translation is trusted.

Of a random variable it asserts the definition of its class, or the facts of its law, and no more.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from bounds.language.claims import Claim
from bounds.language.domains import obligations
from bounds.logic.trusted.notation import (
    Greatest,
    HasMean,
    P,
    SubG,
    Sum,
    Var,
    exp,
    floor,
    source,
    within,
)
from bounds.logic.trusted.syntax import L1, ForAll, implies, is_fixed, sort_of, unused
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    children,
    equal,
    symbols,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS


def provided(condition: Term, formula: Term) -> Term:
    return formula if condition == TRUE else implies(condition, formula)


def law_facts(law: Apply, Y: Term) -> Iterator[tuple[str, Term]]:
    """What it means for `Y` to have this law, or one of this class: each fact with its name."""
    facts, parameters = LAWS[law.head], law.args
    taken = symbols(Apply("list", (Y, *parameters)))
    l, x = (unused(Symbol(name, Sort.REAL), taken) for name in ("lambda", "x"))

    def has_moment(order: int) -> Term:
        limit = facts.moments_below
        return TRUE if limit is None else as_term(limit(*parameters)) > order

    if facts.low:
        yield "support", Y >= facts.low(*parameters)
    if facts.high:
        yield "support", Y <= facts.high(*parameters)
    if facts.integer_valued:
        yield "support", call("integer", Y)
    if facts.mean:
        mean = as_term(facts.mean(*parameters))
        yield "mean", provided(has_moment(1), HasMean(Y, mean))
        if facts.variance:
            spread = HasMean((Y - mean) ** 2, facts.variance(*parameters))
            yield "variance", provided(has_moment(2), spread)
    if facts.mgf:
        value = HasMean(exp(l * Y), facts.mgf(l, *parameters))
        yield (
            "moment generating function",
            ForAll(l, provided(facts.mgf_domain(l, *parameters), value)),
        )
    if facts.cdf:
        yield "distribution function", ForAll(x, equal(P(Y <= x), facts.cdf(x, *parameters)))
    if law.head == "SubGaussian":
        mu, sigma = parameters
        yield "definition", SubG(Y - mu, sigma**2)


def existence(term: Term) -> Term:
    """That each expectation in the term exists, wherever the term looks at it."""
    match term:
        case Binder(index=index, limits=limits):
            inner = existence(term.body)
            if limits and all(map(is_fixed, limits)) and inner != TRUE:
                inner = implies(within(index, *limits), inner)
            found = [TRUE if inner == TRUE else ForAll(index, inner), *map(existence, limits)]
        case Apply("implies", (condition, consequence)) if is_fixed(condition):
            inner = existence(consequence)
            found = [existence(condition), TRUE if inner == TRUE else implies(condition, inner)]
        case Apply("E", (Apply("ite", (event, _, _)),)) if term == P(event):
            found = [existence(event)]
        case Apply("E", (variable,)):
            found = [existence(variable), L1(variable)]
        case _:
            found = [*map(existence, children(term))]
    return all_of(dict.fromkeys(found))


class Model:
    """A variable `X` of the claim is the source `X(j)`, and `X` alone is `X(1)`."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim

    @cached_property
    def facts(self) -> dict[Term, str]:
        """What the model asserts, each with a name for a reader."""
        found: dict[Term, str] = {}
        for name, law in self.claim.variables.items():
            parameters = Apply(law.head, map(self.term, law.args))
            j = unused(Symbol("j", Sort.INT), symbols(parameters))
            for label, fact in law_facts(parameters, source(name)(j)):
                found[ForAll(j, fact)] = f"the {label} of {law.head}"
        return found

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        whole = {call("integer", Symbol(name)) for name in self.claim.integers}  # Now their sort.
        given = (self.term(given) for given in self.claim.assumptions if given not in whole)
        return (*given, *self.facts)

    @cached_property
    def goal(self) -> Term:
        """The claim, and that all of it that is random is defined.

        That its other parts are defined is for `algebra.decide.vet` to show.
        """
        claim = self.claim
        defined = [
            self.term(provided(all_of(given), condition))
            for given, condition, _ in obligations(claim)
            if not claim.is_plain(condition)
        ]
        written = [*claim.variables.values(), *claim.definitions.values(), *claim.assumptions]
        exist = [existence(self.term(term)) for term in (*written, claim.goal)]
        return all_of(dict.fromkeys([self.term(claim.goal), *exist, *defined]))

    def term(self, term: Term, indices: Mapping[str, Symbol] = {}) -> Term:
        """A term of the claim, with no defined names, as a term of the logic."""
        match term:
            case Symbol(name) if name in indices:
                return indices[name]
            case Symbol(name) if name in self.claim.variables:
                return source(name)(1)
            case Symbol(name):
                return Symbol(name, Sort.INT if name in self.claim.integers else Sort.REAL)
            case Apply("sum", (body, Symbol(name), *limits)):
                if name in self.claim.variables:
                    raise Refused(f"{name} is both a random variable and the index of a sum")
                index = Symbol(name, Sort.INT)
                low, high = (self.count(limit, indices) for limit in limits)
                return Sum(self.term(body, {**indices, name: index}), index, low, high)
            case Apply("total" | "mean" | "maximum" as head, (Symbol(name), size)):
                j, n = Symbol("j", Sort.INT), self.count(size, indices)
                fold = (Greatest if head == "maximum" else Sum)(source(name)(j), j, 1, n)
                return fold / n if head == "mean" else fold
            case Apply("P", (event,)):
                return P(self.term(event, indices))
            case Apply("Var", (variable,)):
                return Var(self.term(variable, indices))
            case Apply("regret" | "pulls"):
                raise Refused(f"this model does not speak of bandits: {term}")
            case Apply(head, args):
                return Apply(head, (self.term(arg, indices) for arg in args))
        return term

    def count(self, term: Term, indices: Mapping[str, Symbol] = {}) -> Term:
        """A term that is an integer wherever the claim is defined."""
        count = self.term(term, indices)
        return count if sort_of(count) == Sort.INT else floor(count)

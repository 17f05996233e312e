"""The axioms of conditioning. What is given is always one random variable, G.

The past before a time is such a variable too: a real number can encode countably many others.
"""

from __future__ import annotations

from collections.abc import Mapping

from bounds.language.domains import in_range
from bounds.logic.trusted.distributions import law_facts
from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.notation import indicator
from bounds.logic.trusted.syntax import (
    CLOSING,
    L1,
    E,
    Follows,
    ForAll,
    Given,
    Known,
    Value,
    implies,
    is_fixed,
    provided,
    sort_of,
    substitute,
)
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Kind,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    heads,
    symbols,
)
from bounds.terms.errors import Refused


def measurable(W: Term, G: Term) -> Theorem:
    """`|- (each random variable that W reads is known from G) -> Known(W, G)`."""
    return _theorem(implies(_parts_known(W, G), Known(W, G)), axiom="measurable")


def _parts_known(term: Term, G: Term) -> Term:
    if is_fixed(term) or term == G:
        return TRUE
    match term:
        case Symbol() | Apply("Given") | Apply("at", (Symbol(kind=Kind.RANDOM | Kind.SOURCE), *_)):
            return Known(indicator(term) if sort_of(term) == Sort.BOOL else term, G)
        case Apply("implies", (condition, consequence)) if is_fixed(condition):
            return provided(condition, _parts_known(consequence, G))
        case Binder():
            index, body = term.opened(G.names)
            inside = all_of(filter(is_fixed, in_range(term, index)))
            each_term = ForAll(index, provided(inside, _parts_known(body, G)))
            return all_of([each_term, *(_parts_known(end, G) for end in term.limits)])
    return all_of(dict.fromkeys(_parts_known(part, G) for part in children(term)))


def transitive(W: Term, G: Term, finer: Term) -> Theorem:
    return _theorem(implies(Known(W, G) & Known(G, finer), Known(W, finer)), axiom="measurable")


def tower(W: Term, Y: Term, G: Term) -> Theorem:
    """What defines `E(Y | G)`: it is known from G, and no known weight W tells it from Y."""
    mean = Given(Y, G)
    same = L1(W * mean) & equal(E(W * mean), E(W * Y))
    needs = all_of([Known(W, G), L1(Y), L1(W * Y)])
    return _theorem(Known(mean, G) & implies(needs, same), axiom="tower")


def freezing(
    premise: Theorem, Y: Symbol, law: Apply, values: Mapping[Symbol, Term], G: Term
) -> Theorem:
    """What holds of every variable Y of a law holds given G, with what G tells frozen.

    The premise is `L1(F) and E(F) <= g`, or the same with `>=` or `=`, perhaps `and F >= 0`.
    `values` replaces Y by a variable with that law given G, and fixed symbols by known terms.
    """
    match conjuncts(premise.conclusion):
        case [Apply("L1", (F,)), Apply("<=" | ">=" | "=" as sign, (mean, g)), *rest] if (
            mean == E(F) and rest in ([], [F >= 0]) and not (rest and sign == ">=")
        ):
            facts = [fact for _, fact in law_facts(law, Y)]
        case _:
            raise Refused(f"{premise.conclusion} does not bound one expectation")
    conditions = [x for x in premise.hypotheses if x not in facts]
    parameters = values.keys() - {Y}
    if Y.kind != Kind.RANDOM or Y not in values or any(x.arity for x in values):
        raise Refused(f"{Y} is not one random variable, or a table is to be frozen")
    if not all(map(is_fixed, (*conditions, *parameters, law, g))):
        raise Refused("apart from the law's facts, all must be fixed")
    # Conditioning would change any other expectation, and any other variable is not frozen.
    written = call("list", F, g, law, *conditions)
    if heads(written).intersection(CLOSING) or not all(map(is_fixed, symbols(written) - {Y})):
        raise Refused(f"{Y} must be all that is random, and E({F}) the only expectation")

    chosen: dict[Symbol, Value] = dict(values)
    F, g, given_law, *conditions = (substitute(x, chosen) for x in (F, g, law, *conditions))
    known = [Known(value, G) for symbol, value in values.items() if symbol != Y]
    bound = implies(L1(F), call(sign, Given(F, G), g))
    result = implies(L1(g), L1(F)) & bound if rest else bound
    needs = all_of([Follows(values[Y], given_law, G), *known])
    return _theorem(implies(needs, result), (premise,), conditions, axiom="freezing")

"""Where terms are defined."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bounds.language.claims import Claim, unconditional
from bounds.language.sorts import sort_of
from bounds.terms import (
    FALSE,
    TRUE,
    Apply,
    Binder,
    Chain,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    any_of,
    as_term,
    call,
    conjuncts,
    equal,
    is_infinite,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import LAWS, items, validity
from bounds.vocabulary.linear_algebra import OPERATIONS
from bounds.vocabulary.policies import POLICIES, is_count


class Obligation(NamedTuple):
    """`term` is defined if `condition` holds wherever everything in `given` does.

    Under a sum, the index is a free name that `given` confines to its range.
    """

    given: tuple[Term, ...]
    condition: Term
    term: Term


def is_function(term: Apply) -> bool:
    """A law may have the name of a function, with another number of arguments."""
    return term.head in FUNCTIONS and FUNCTIONS[term.head].arity in (None, len(term.args))


def literal(term: Term) -> Number | None:
    """The term as one number, if it is written as a signed fraction."""
    match term:
        case Number():
            return term
        case Apply("neg", (inner,)) if (number := literal(inner)) is not None:
            return Number(-number.value)
        case Apply("/", (top, Number(bottom))) if bottom and (number := literal(top)) is not None:
            return Number(number.value / bottom)
    return None


def _power_condition(base: Term, exponent: Term) -> Term:
    if (number := literal(exponent)) is not None:
        if number.value.denominator == 1:
            return TRUE if number.value >= 0 else call("!=", base, 0)
        return base >= 0 if number.value > 0 else base > 0
    at_zero = equal(base, 0) & (exponent >= 0)
    return any_of([base > 0, at_zero, (base < 0) & call("integer", exponent)])


def in_unit_interval(law: Term) -> Term:
    """What puts a law's values in [0, 1]."""
    if not isinstance(law, Apply):
        return TRUE
    record = LAWS[law.head]
    if record.distribution is not None:
        return TRUE  # It is only ever simulated, and SciPy is asked then.
    if not (record.low and record.high):
        return FALSE
    return (as_term(record.low(*law.args)) >= 0) & (as_term(record.high(*law.args)) <= 1)


def _is_integer(x: Term) -> Term:
    return TRUE if sort_of(x) == Sort.INT else call("integer", x)


def _fold_condition(binder: Binder, low: Term, high: Term) -> Term:
    """A series or integral `converges` if it does so absolutely.

    That includes that an integrand is defined at all but finitely many points.
    """
    fold, ends = BINDERS[binder.head], [end for end in (low, high) if not is_infinite(end)]
    needs: list[Term] = [call("integer", end) for end in ends if fold.over_integers]
    if not fold.is_quantifier and fold.empty is None:
        needs.append(low <= high)
    if not fold.is_quantifier and (len(ends) < 2 or not fold.over_integers):
        needs.append(call("converges", binder))
    return all_of(needs)


def in_range(binder: Binder, index: Term) -> tuple[Term, ...]:
    """What says that an integer is among a binder's indices."""
    if not binder.limits:
        return ()
    low, high = binder.limits
    bounds = ((low, index >= low), (high, index <= high))
    return tuple(bound for end, bound in bounds if not is_infinite(end))


def condition(term: Apply) -> Term:
    """What the outermost operation needs, given that its arguments are defined."""
    match term:
        case Apply("/", (_, Number(bottom))) if bottom:
            return TRUE
        case Apply("/", (_, bottom)):
            return call("!=", bottom, 0)
        case Apply("^", (base, exponent)):
            return _power_condition(base, exponent)
        case Binder(limits=(low, high)):
            return _fold_condition(term, low, high)
        case Apply("at", (_, *indices)) | Apply("past", indices):
            return all_of(map(_is_integer, indices))
        case Apply(head, args) if head in OPERATIONS:
            return OPERATIONS[head].domain(*args)
        case Apply("total", (_, count)):
            return call("integer", count) & (count >= 0)
        case Apply("mean" | "maximum", (_, count)):
            return is_count(count)
        case Apply("regret" | "pulls", (Apply(policy), arms, count, *chosen)):
            listed = [is_count(arm) & (arm <= len(items(arms))) for arm in chosen]
            ranges = map(in_unit_interval, items(arms)) if POLICIES[policy].unit_rewards else ()
            return all_of([is_count(count), *listed, *ranges])
        case Apply(head, args) if is_function(term):
            return FUNCTIONS[head].domain(*args)
        case Apply(head, args) if head in POLICIES:
            return POLICIES[head].valid(*args)
        case Apply(head) if head in LAWS:
            return validity(term)
    return TRUE


def conditions(term: Term, given: tuple[Term, ...] = ()) -> Iterator[Obligation]:
    """All that makes `term` defined, innermost first, so each may rely on those before it.

    An index is freed under a name that is in neither the term nor the givens.
    """
    return _conditions(term, given, all_of([*given, term]).names, condition)


def _conditions(
    term: Term, given: tuple[Term, ...], taken: frozenset[str], needs: Callable[[Apply], Term]
) -> Iterator[Obligation]:
    match term:
        case Apply("~", (_, Apply() as law)):  # A declaration assumes its validity.
            for parameter in unconditional(law).args:
                yield from _conditions(parameter, given, taken, needs)
        case Apply("and" | "or" as head, parts) if not isinstance(term, Chain):
            for part in parts:
                yield from _conditions(part, given, taken, needs)
                given += tuple(conjuncts(part)) if head == "and" else (~part,)
        case Binder():
            for limit in term.limits:
                yield from _conditions(limit, given, taken, needs)
            own = [Obligation(given, part, term) for part in conjuncts(needs(term))]
            last = [x for x in own if x.condition == call("converges", term)]
            yield from (x for x in own if x not in last)
            if BINDERS[term.head].over_integers:
                index, body = term.opened(taken)
                guards = (*given, call("integer", index), *in_range(term, index))
                yield from _conditions(body, guards, taken | index.names, needs)
            yield from last
        case Apply(head, args) if head != "converges":
            for arg in args:
                yield from _conditions(arg, given, taken, needs)
            yield from (Obligation(given, part, term) for part in conjuncts(needs(term)))


def domain(term: Term) -> Term:
    """A formula, itself defined everywhere, that holds just where `term` is defined.

    It uses `forall` if the body of a sum can be undefined.
    """
    parts = []
    for given, needed, _ in dict.fromkeys(conditions(term)):
        part = any_of([*(~guard for guard in given), needed])
        for index in sorted(part.names - term.names):
            part = call("forall", part, Symbol(index))
        parts.append(part)
    return all_of(dict.fromkeys(parts))


def obligations(claim: Claim) -> list[Obligation]:
    """All that makes a claim defined, each under the givens before it, with no defined names.

    Some speak of random variables: see `Claim.is_plain`. Whether moments exist is not among them.
    """
    found: dict[Term, list[Obligation]] = {}
    ordered, given = [], tuple[Term, ...]()
    for formula in (*claim.given, claim.show):
        for new in _needs_of(claim, formula, given):
            earlier = found.setdefault(new.condition, [])
            if not any(set(old.given) <= set(new.given) for old in earlier):
                earlier.append(new)
                ordered.append(new)
        given += tuple(claim.assumed(formula))
    return ordered


def _needs_of(claim: Claim, formula: Term, given: tuple[Term, ...]) -> Iterator[Obligation]:
    def needs(term: Apply) -> Term:
        match term:
            case Apply("at", (Symbol(name), index)) if name in (*claim.variables, *claim.sequences):
                return all_of([condition(term), index >= 1])
        return condition(term)

    def needs_of_tables(term: Apply) -> Term:
        is_defined = term.head == "at" and term.args[0].names <= claim.defined_tables.keys()
        return condition(term) if is_defined else TRUE

    if isinstance(formula, Binder) and not formula.limits:
        return  # A table that is defined as a whole need only be defined where it is read.
    if formula.names & claim.defined_tables.keys():  # Writing one out would lose its indices.
        for guards, needed, term in _conditions(formula, given, claim.names, needs_of_tables):
            yield Obligation(tuple(map(claim.inline, guards)), claim.inline(needed), term)
    yield from _conditions(claim.inline(formula), given, claim.names, needs)

"""What independence and equal laws say of the means in a step."""

from collections.abc import Iterator, Sequence, Set
from itertools import product

from bounds.language.claims import random_part
from bounds.models.moves import affine
from bounds.readers import names
from bounds.referee.arrangements import as_one_sum, factors, multiplied
from bounds.referee.matching import TextFact, Tie, quantified, sites, sort_or_none
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    call,
    children,
    equal,
    heads,
    is_a,
    is_infinite,
    replace,
    subterms,
    symbols,
)

MOST_MEANS = 2  # Of one variable.


def consequences(fact: TextFact, targets: Sequence[Term], random: Set[str]) -> Iterator[Term]:
    """Of a sequence, or of two variables."""
    places = [*dict.fromkeys(site for target in targets for site in sites(target))]
    subjects = sorted(symbols(fact.formula) - {*fact.variables}, key=lambda x: -len(x.name))
    random = {x for x in random if not _is_a_plain_function(x)} | {x.name for x in subjects}
    if fact.tie is Tie.ONE_LAW:
        sums = ((x, around) for x, around in places if isinstance(x, Binder) and x.head == "sum")
        places += [
            (call("E", x.body), (*around, x)) for x, around in sums if random_part(x, random)
        ]
        found = ((x, around) for part, around in places for x in _copied(part, subjects, random))
    elif subjects[1:]:
        found = ((x, ()) for x in _of_two([part for part, _ in places], subjects, random))
    else:
        found = (
            (identity, around)
            for part, around in places
            for fold, identity in _identities(part, random)
            if _reads_one_term(fold, subjects[0], random)
            if fact.tie is Tie.INDEPENDENT or _is_a_variance(part, fold, subjects[0])
        )
    closed = (quantified(identity, around) for identity, around in found)
    return (identity for identity in closed if identity is not None)


def _is_a_plain_function(name: str) -> bool:
    r"""Such as `f`, which unlike `\hat f` or `f_n` does not depend on the data."""
    return name == f"{names.stem(name)}:(#)" and name[0].islower()


def _entries(term: Term, table: Symbol) -> set[Term]:
    return {x for x in subterms(term) if is_a(x, "apply") and x.args[0] == table}


def _reads_one_term(fold: Binder, table: Symbol, random: Set[str]) -> bool:
    is_fixed = not any(is_infinite(end) or end.names & random for end in fold.limits)
    is_alone = fold.body.names & random == table.names
    return (
        is_fixed and is_alone and _entries(fold.body, table) == {call("apply", table, fold.index)}
    )


def _is_a_variance(part: Term, fold: Binder, table: Symbol) -> bool:
    """Of a weighted sum of the terms, which needs them only to be uncorrelated."""
    is_weighted = fold.head == "sum" and affine(fold.body, call("apply", table, fold.index))
    return bool(is_weighted) and "exp" not in heads(part)


def _copied(part: Term, subjects: Sequence[Symbol], random: Set[str]) -> Iterator[Term]:
    """A mean of one copy is the same of the first."""
    copy, *others = subjects
    if (
        is_a(part, "E", "P", "Var")
        and part.names & random == copy.names
        and "E|" not in heads(part)
    ):
        match [*_entries(part, copy)] if copy.arity else [copy]:
            case [own] if (
                symbols(own) <= symbols(part) and sum(x.arity > 0 for x in symbols(own)) < 2
            ):
                first = others[0] if others else call("apply", copy, 1)
                yield from [equal(part, replace(part, {own: first}))] * (own != first)
    if isinstance(part, Binder) and part.head == "prod" and part.limits[0] == ONE:
        for mean in (children(x)[1] for x in _copied(part.body, subjects, random)):
            yield from [equal(part, mean ** part.limits[1])] * (part.index not in symbols(mean))
    if part == copy and others:  # Enough for a mean of any quadratic in both.
        yield equal(call("E", copy**2), call("E", others[0] ** 2))


def _of_two(parts: Sequence[Term], pair: Sequence[Symbol], random: Set[str]) -> Iterator[Term]:
    """The product of a mean of each is the mean of a product."""
    first, second = (
        [x for x in parts if is_a(x, "E", "P") and x.names & random == own.names][:MOST_MEANS]
        for own in pair
    )
    for a, b in product(first, second):
        x, y = (call("indicator", *children(m)) if is_a(m, "P") else children(m)[0] for m in (a, b))
        yield equal(call("E", x * y), a * b)


def _identities(part: Term, random: Set[str]) -> Iterator[tuple[Binder, Term]]:
    """Each holds if the terms of its fold are independent."""
    match part:
        case Apply("E", (Binder(head="prod") as fold,)):
            yield fold, equal(part, fold.over(call("E", fold.body)))
        case Apply("P", (event,)) if (each := _for_each(event)) is not None:
            chances = call("prod", call("P", each.body), each.index, *each.limits)
            yield each, equal(part, chances)
        case Binder(head="prod", body=Apply("E", (factor,))):
            yield part.over(factor), equal(call("E", part.over(factor)), part)
        case Apply("E", (Apply("exp", (exponent,)),)):
            if isinstance(total := as_one_sum(exponent), Binder) and total.head == "sum":
                mean = call("E", call("exp", total.body))
                yield total, equal(part, call("prod", mean, total.index, *total.limits))
        case Apply("Var", (variable,)):
            if isinstance(total := as_one_sum(variable), Binder) and total.head == "sum":
                yield total, equal(part, total.over(call("Var", total.body)))
        case Apply("E", (Apply("^", (Apply("norm", (variable,)) | variable, Number(2))),)):
            if isinstance(total := as_one_sum(variable), Binder) and total.head == "sum":
                yield from _second_moment(part, total, random)
        case Apply("E", (Binder(head="sum", body=Binder(head="sum") as inner) as outer,)):
            yield from _square(part, outer, inner, inner.body, random)
        case Binder(head="sum", body=Binder(head="sum", body=Apply("E", (pair,))) as inner):
            yield from _square(part, part, inner, pair, random)


def _for_each(event: Term) -> Binder | None:
    """The same event, as one that holds at every index."""
    match event:
        case Binder(head="forall", limits=(_, _)):
            return event
        case Apply("<" | "<=" | ">" | ">=" as sign, (Binder(limits=(_, _)) as extreme, level)):
            is_every = extreme.head == ("greatest" if "<" in sign else "least")
            if is_every and extreme.index not in symbols(level):
                return Binder("forall", (call(sign, extreme.body, level), *extreme.args[1:]))
    return None


def _square(
    part: Term, outer: Binder, inner: Binder, pair: Term, random: Set[str]
) -> Iterator[tuple[Binder, Term]]:
    """Of a double sum whose terms are the products of those of one sum."""
    parts = factors(pair)
    own = [x for x in parts if inner.index not in symbols(x[1])]
    others = [x for x in parts if x not in own]
    total = outer.over(multiplied(own))
    if sort_or_none(pair) is Sort.REAL and total == inner.over(multiplied(others)):
        yield from _second_moment(part, total, random)


def _second_moment(part: Term, total: Binder, random: Set[str]) -> Iterator[tuple[Binder, Term]]:
    if (sort := sort_or_none(total)) in (Sort.REAL, Sort.VECTOR):

        def square(term: Term) -> Term:
            return (term if sort is Sort.REAL else call("norm", term)) ** 2

        mean = _mean(total.body, random)
        variance = total.over(call("E", square(total.body)) - square(mean))
        yield total, equal(part, variance + square(total.over(mean)))


def _mean(term: Term, random: Set[str]) -> Term:
    """With a fixed factor outside, where what is known of the other one applies."""
    match term:
        case Apply("*", (left, right)) if not random_part(left, random):
            return left * _mean(right, random)
        case Apply("*" | "/", (left, right)) if not random_part(right, random):
            return term.rebuilt((_mean(left, random), right))
    return call("E", term)

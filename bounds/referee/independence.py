"""What the independence of a sequence says of the products and sums in a step."""

from collections.abc import Iterator, Sequence, Set

from bounds.language.claims import random_part
from bounds.referee.arrangements import as_one_sum, factors, multiplied
from bounds.referee.matching import TextFact, quantified, sites, sort_or_none
from bounds.terms import (
    Apply,
    Binder,
    Number,
    Sort,
    Term,
    call,
    children,
    equal,
    is_a,
    is_infinite,
    subterms,
    symbols,
)


def factorisations(fact: TextFact, targets: Sequence[Term], random: Set[str]) -> Iterator[Term]:
    """The mean of a product is the product of the means, and variances add."""
    table = next(children(x)[0] for x in subterms(fact.formula) if is_a(x, "apply"))

    def reads_one_term(fold: Binder) -> bool:
        entries = {x for x in subterms(fold.body) if is_a(x, "apply") and children(x)[0] == table}
        is_fixed = not any(is_infinite(end) or end.names & random for end in fold.limits)
        is_alone = fold.body.names & random == table.names
        return is_fixed and is_alone and entries == {call("apply", table, fold.index)}

    for part, around in (site for target in targets for site in sites(target)):
        for fold, identity in _identities(part, random):
            if reads_one_term(fold) and (closed := quantified(identity, around)) is not None:
                yield closed


def _identities(part: Term, random: Set[str]) -> Iterator[tuple[Binder, Term]]:
    """Each holds if the terms of its fold are independent."""
    match part:
        case Apply("E", (Binder(head="prod") as product,)):
            yield product, equal(part, product.over(call("E", product.body)))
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

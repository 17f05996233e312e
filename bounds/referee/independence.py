"""What the independence of a sequence says of the products and sums in a step."""

from collections.abc import Iterator, Sequence, Set

from bounds.referee.arrangements import as_one_sum
from bounds.referee.matching import TextFact, quantified, sites
from bounds.terms import Apply, Binder, Term, call, children, equal, is_a, is_infinite, subterms


def factorisations(fact: TextFact, targets: Sequence[Term], random: Set[str]) -> Iterator[Term]:
    """The mean of a product is the product of the means, and variances add."""
    table = next(children(x)[0] for x in subterms(fact.formula) if is_a(x, "apply"))

    def reads_one_term(fold: Binder) -> bool:
        entries = {x for x in subterms(fold.body) if is_a(x, "apply") and children(x)[0] == table}
        is_fixed = not any(is_infinite(end) or end.names & random for end in fold.limits)
        is_alone = fold.body.names & random == table.names
        return is_fixed and is_alone and entries == {call("apply", table, fold.index)}

    for part, around in (site for target in targets for site in sites(target)):
        for fold, identity in _identities(part):
            if reads_one_term(fold) and (closed := quantified(identity, around)) is not None:
                yield closed


def _identities(part: Term) -> Iterator[tuple[Binder, Term]]:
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

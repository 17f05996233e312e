"""What a conclusion with `O(...)` claims."""

from functools import reduce

from bounds.terms import Apply, Term, all_of, call, heads, is_a
from bounds.terms.errors import Refused


def with_constant(conclusion: Term, constant: Term) -> Term:
    """The claim is that this holds for one value of the constant, whatever the other names are."""
    left, exact, orders = _parts(conclusion)
    return left <= _total([*exact, *(constant * order for order in orders)])


def excess_and_order(conclusion: Term) -> tuple[Term, Term]:
    """The claim is that the first is at most a constant times the second."""
    left, exact, orders = _parts(conclusion)
    return reduce(Term.__sub__, exact, left), _total(orders)


def _parts(conclusion: Term) -> tuple[Term, list[Term], list[Term]]:
    """The smaller side, the exact terms of the larger, and what stands in each `O`."""
    match conclusion:
        case Apply("<=" | "=" as sign, (left, right)) | Apply(">=" as sign, (right, left)):
            orders, exact = [], []
            for part in _summands(right):
                if is_a(part, "O"):
                    orders.append(part.args[0])
                else:
                    exact.append(part)
            if orders and "O" not in heads(all_of([left, *exact, *orders])):
                if sign == "=":
                    return call("abs", reduce(Term.__sub__, exact, left)), [], orders
                return left, exact, orders
    raise Refused("O(g) must be a term of the larger side, as in f <= h + O(g), or f = O(g)")


def _total(terms: list[Term]) -> Term:
    return reduce(Term.__add__, terms)


def _summands(term: Term) -> list[Term]:
    match term:
        case Apply("+", (left, right)):
            return [*_summands(left), *_summands(right)]
        case Apply("-", (left, right)) if "O" in heads(left):
            return [*_summands(left), -right]
    return [term]

"""Removes from a relation what both of its sides share, without changing when it holds."""

from collections import Counter
from collections.abc import Collection, Set
from fractions import Fraction
from functools import reduce

from bounds.language.domains import literal
from bounds.referee.signs import is_evident
from bounds.terms import Apply, Number, Term, call
from bounds.vocabulary.functions import RISING

_MOST_SUMMANDS = 64

Factors = tuple[tuple[Term, int], ...]  # Each with the exponent 1 or -1.
Summand = tuple[Fraction, Factors]


def cancelled(link: Apply, unwanted: Set[str], given: Collection[Term]) -> Apply | None:
    """An equivalent relation without the `unwanted` names, if cancelling gives one."""
    if not link.names & unwanted:
        return link
    match link.args:
        case Apply(head, (inner,)), Apply(same, (other,)) if head == same in RISING:
            return cancelled(call(link.head, inner, other), unwanted, given)
    left, right = (_summands(side, unwanted) for side in link.args)
    balance: dict[frozenset[tuple[tuple[Term, int], int]], Fraction] = {}
    for direction, side in ((1, left), (-1, right)):
        for scale, factors in side:
            balance[_key(factors)] = balance.get(_key(factors), Fraction()) + direction * scale

    def remaining(side: list[Summand]) -> list[Summand]:
        return [s for s in side if balance[_key(s[1])] or not _part(s[1], unwanted)]

    left, right = remaining(left), remaining(right)
    shared = {_key(_part(factors, unwanted)) for _, factors in left + right}
    is_sign_alone = not (left and right) and any(shared)  # The text's word against itself.
    if (
        len(shared) > 1
        or is_sign_alone
        or not all(is_evident(f > 0, given) for key in shared for (f, _), _ in key)
    ):
        return None
    return call(link.head, _total(left, unwanted), _total(right, unwanted))


def _key(factors: Factors) -> frozenset[tuple[tuple[Term, int], int]]:
    return frozenset(Counter(factors).items())


def _part(factors: Factors, names: Set[str]) -> Factors:
    return tuple(factor for factor in factors if factor[0].names & names)


def _summands(term: Term, unwanted: Set[str]) -> list[Summand]:
    """Multiply out, but only the sums that hold an unwanted name."""
    if (number := literal(term)) is not None:
        return [(number.value, ())]
    match term:
        case Apply("neg", (inner,)):
            return [(-scale, factors) for scale, factors in _summands(inner, unwanted)]
        case Apply("+" | "-" as head, (left, right)) if term.names & unwanted:
            return _summands(left, unwanted) + _summands(right if head == "+" else -right, unwanted)
        case Apply("*", (left, right)):
            first, second = _summands(left, unwanted), _summands(right, unwanted)
            if len(first) * len(second) <= _MOST_SUMMANDS:
                return [(a * b, f + g) for a, f in first for b, g in second]
        case Apply("/", (top, bottom)):
            scale = Fraction(1)
            under: Factors = ((bottom, 1),)
            match _summands(bottom, unwanted):
                case [(multiple, factors)] if multiple:
                    scale, under = multiple, factors
            inverse = tuple((factor, -power) for factor, power in under)
            return [(a / scale, factors + inverse) for a, factors in _summands(top, unwanted)]
    return [(Fraction(1), ((term, 1),))]


def _total(summands: list[Summand], dropped: Set[str]) -> Term:
    total: Term | None = None
    for scale, factors in summands:
        kept = [(factor, power) for factor, power in factors if not factor.names & dropped]
        top = _product(abs(scale.numerator), [factor for factor, power in kept if power > 0])
        bottom = _product(scale.denominator, [factor for factor, power in kept if power < 0])
        term = top if bottom == Number(1) else top / bottom
        if total is None:
            total = -term if scale < 0 else term
        else:
            total = total - term if scale < 0 else total + term
    return Number(0) if total is None else total


def _product(scale: int, factors: list[Term]) -> Term:
    return reduce(Term.__mul__, factors if scale == 1 and factors else [Number(scale), *factors])

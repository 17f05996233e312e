"""What is true of sums, series, products and extremes, whatever their length."""

from __future__ import annotations

from collections.abc import Sequence

from bounds.language.domains import in_range
from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.syntax import ForAll, body_at, implies, provided, sort_of
from bounds.terms import (
    INFINITY,
    ZERO,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    equal,
    is_infinite,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused


def everywhere(fold: Binder, index: Symbol, formula: Term) -> Binder:
    """The formula holds at each index of the fold."""
    return ForAll(index, provided(all_of(in_range(fold, index)), formula))


def is_series(fold: Binder) -> bool:
    return any(map(is_infinite, fold.limits))


def _require(fold: Binder, *heads: str, finite: bool = False) -> None:
    sort_of(fold)
    if fold.head not in heads or (finite and is_series(fold)):
        raise Refused(f"the rule does not apply to {fold}")


def _require_integer(term: Term) -> None:
    if sort_of(term) != Sort.INT:
        raise Refused(f"{term} is not an integer")


def _convergence(*folds: Binder) -> Term:
    return all_of(call("converges", fold) for fold in folds if is_series(fold))


def positive(total: Binder) -> Theorem:
    """A sum of terms that are not negative is at least 0, and at least each of them."""
    _require(total, "sum")
    if sort_of(total) not in (Sort.INT, Sort.REAL):
        raise Refused(f"the terms of {total} are not numbers")
    index, body = total.opened()
    condition = all_of([everywhere(total, index, body >= 0), _convergence(total)])
    return _theorem(implies(condition, (total >= 0) & everywhere(total, index, body <= total)))


def linear_series(total: Binder, parts: Sequence[tuple[Term, Binder]]) -> Theorem:
    """A series whose terms are a combination of those of convergent ones is that combination."""
    for series in (total, *(series for _, series in parts)):
        _require(series, "sum")
        if series.limits != total.limits or not is_series(series):
            raise Refused(f"{series} is not a series with the range of {total}")
    combined = sum((c * series for c, series in parts), ZERO)
    index, body = total.opened(combined.names)
    terms = sum((c * body_at(series, index) for c, series in parts), ZERO)
    condition = everywhere(total, index, equal(body, terms)) & _convergence(*(x for _, x in parts))
    return _theorem(implies(condition, _convergence(total) & equal(total, combined)))


def dominated(series: Binder, larger: Binder) -> Theorem:
    """The comparison test. To converge is to do so absolutely."""
    _require(series, "sum")
    _require(larger, "sum")
    if series.limits != larger.limits or not is_series(series):
        raise Refused(f"{series} and {larger} are not series with one range")
    index, body = series.opened(larger.names)
    below = everywhere(series, index, call("abs", body) <= call("abs", body_at(larger, index)))
    return _theorem(implies(below & _convergence(larger), _convergence(series)))


def split(fold: Binder, middle: Term) -> Theorem:
    """A sum or product is that up to `middle`, joined with that after it. Either may be empty."""
    _require(fold, "sum", "prod")
    _require_integer(middle)
    low, high = fold.limits
    first, second = fold.between(low, middle), fold.between(middle + 1, high)
    ends = [(low, middle + 1 >= low), (high, middle <= high)]
    inside = all_of(condition for end, condition in ends if not is_infinite(end))
    whole, pieces = _convergence(fold), _convergence(first, second)
    joined: Term = equal(fold, call(BINDERS[fold.head].join, first, second))
    if is_series(fold):
        joined = implies(whole, pieces & joined) & implies(pieces, whole)
    return _theorem(provided(inside, joined))


def reindex(fold: Binder, offset: Term, *, backwards: bool = False) -> Theorem:
    """The same terms, with `offset + index` or `offset - index` in place of the index."""
    _require(fold, "sum", "prod", finite=backwards)
    _require_integer(offset)
    index, _ = fold.opened(offset.names)
    low, high = fold.limits
    if backwards:
        body, limits = body_at(fold, offset - index), [offset - high, offset - low]
    else:
        body = body_at(fold, offset + index)
        limits = [end if end in (INFINITY, -INFINITY) else end - offset for end in (low, high)]
    moved = Binder(fold.head, (body, index, *limits))
    if is_series(fold):
        before, after = _convergence(fold), _convergence(moved)
        return _theorem(implies(before, after & equal(fold, moved)) & implies(after, before))
    return _theorem(equal(fold, moved))


def exchange(outer: Binder) -> Theorem:
    """Two finite sums over a rectangle may be taken in either order."""
    _require(outer, "sum", finite=True)
    index, inner = outer.opened()
    if not isinstance(inner, Binder) or any(index in symbols(end) for end in inner.limits):
        raise Refused(f"{outer} is not a sum over a rectangle")
    _require(inner, "sum", finite=True)
    other, body = inner.opened(outer.names | index.names)
    rows = Binder("sum", (body, index, *outer.limits))
    return _theorem(equal(outer, Binder("sum", (rows, other, *inner.limits))))


def extreme(fold: Binder) -> Theorem:
    """The greatest or least of some terms bounds them all, and is one of them."""
    _require(fold, "greatest", "least", finite=True)
    index, body = fold.opened()
    bounds = everywhere(fold, index, body <= fold if fold.head == "greatest" else body >= fold)
    attained = ~everywhere(fold, index, ~equal(body, fold))
    return _theorem(implies(call("<=", *fold.limits), bounds & attained))

"""Evaluates terms on arrays of floats. Fast and approximate: it guides searches, nothing more."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from bounds.numerics.rigorous import ARITHMETIC, ball
from bounds.terms import Apply, Chain, Number, Symbol, Term, is_formula
from bounds.vocabulary.functions import FUNCTIONS

MOST_SUMMANDS = 200_000  # In one call. The points with the longest sums get NaN.
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "!=": operator.ne,
}  # fmt: skip


def array(term: Term, env: Mapping[str, Any]) -> Any:
    """The values, NaN where undefined. A formula gives booleans, false where it is undefined.

    The shape is that of the arrays that `term` mentions, broadcast together.
    """
    with np.errstate(all="ignore"):
        result = _Evaluator(env)(term)
    return result == 1 if is_formula(term) else result


def _unless_nan(result: Any, *args: Any) -> Any:
    return np.where(reduce(operator.or_, map(np.isnan, args)), np.nan, result)


class _Evaluator:
    """Truth is 1, 0 or NaN here, so that `not` keeps an undefined formula undefined."""

    def __init__(self, env: Mapping[str, Any]) -> None:
        self.env = env
        self.known: dict[Term, Any] = {}

    def __call__(self, term: Term) -> Any:
        if (result := self.known.get(term)) is None:
            result = self.known[term] = self.compute(term)
        return result

    def compute(self, term: Term) -> Any:
        match term:
            case Number(value):
                return np.float64(float(ball(value)))
            case Symbol(name):
                return np.asarray(self.env[name], dtype=float)
            case Apply("/", (left, right)):
                return np.where(self(right) == 0, np.nan, self(left) / self(right))
            case Apply(head, (left, right)) if head in ARITHMETIC:
                return ARITHMETIC[head](self(left), self(right))
            case Apply("neg", (inner,)):
                return -self(inner)
            case Apply("^", (left, Number(power))) if power == 2:
                return self(left) ** 2
            case Apply("^", (left, right)):
                a, b = self(left), self(right)
                return _unless_nan(np.where((a == 0) & (b < 0), np.nan, a**b), a, b)
            case Apply("pi" | "e" as constant):
                return np.float64(getattr(np, constant))
            case Apply(head, args) if head in FUNCTIONS:
                function = FUNCTIONS[head]
                result = function.array(*map(self, args))
                needed = self(function.domain(*args))
                return np.where(needed == 1, result, np.nan) if np.any(needed != 1) else result
            case Apply("sum", (body, Symbol(index), low, high)):
                return self.sum(body, index, self(low), self(high))
            case Apply("indicator", (event,)):
                return self(event)
            case Apply("ite", (test, then, otherwise)):
                return _unless_nan(np.where(self(test), self(then), self(otherwise)), self(test))
        return self.truth(term)

    def truth(self, formula: Term) -> Any:
        match formula:
            case Apply(head, (left, right)) if head in _COMPARISONS:
                a, b = self(left), self(right)
                return _unless_nan(_COMPARISONS[head](a, b), a, b)
            case Apply("integer", (inner,)):
                return _unless_nan(self(inner) == np.floor(self(inner)), self(inner))
            case Apply("not", (part,)):
                return 1 - self(part)
            case Apply("implies", (premise, conclusion)):
                return self(~premise | conclusion)
            case Chain(_, links):
                return reduce(operator.mul, map(self, links))
            case Apply("and" | "or" as head, parts):
                result = undecided = np.float64(head == "and")
                for part in parts:
                    result = np.where(result == undecided, self(part), result)  # type: ignore[assignment]
                return result
        raise ValueError(f"cannot evaluate {formula} on floats")

    def sum(self, body: Term, index: str, low: Any, high: Any) -> Any:
        names = sorted(body.names - {index})
        low, high, *columns = np.broadcast_arrays(low, high, *(self(Symbol(n)) for n in names))
        whole = (low == np.floor(low)) & (high == np.floor(high))
        lengths = np.where(whole, np.maximum(high - low + 1, 0), np.inf).ravel()
        order = np.argsort(lengths, kind="stable")
        chosen = order[np.cumsum(lengths[order]) <= MOST_SUMMANDS]
        counts = lengths[chosen].astype(int)
        owner = np.repeat(chosen, counts)
        offsets = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        env = {name: column.ravel()[owner] for name, column in zip(names, columns, strict=True)}
        summands = _Evaluator({**env, index: low.ravel()[owner] + offsets})(body)
        totals = np.full(lengths.shape, np.nan)
        weights = np.broadcast_to(summands, owner.shape)
        totals[chosen] = np.bincount(owner, weights, minlength=len(lengths))[chosen]
        return totals.reshape(low.shape)

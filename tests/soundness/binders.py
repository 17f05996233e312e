"""Random integrals, series, products and extrema, and an oracle for them in NumPy alone."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

NAMES = {
    "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "abs": np.abs, "min": np.minimum,
    "max": np.maximum, "sin": np.sin, "cos": np.cos, "atan": np.arctan, "floor": np.floor,
    "ceil": np.ceil, "asin": np.arcsin, "Phi": special.ndtr, "pi": math.pi, "e": math.e,
    "inf": math.inf, "indicator": lambda x: 1.0 * x,
    "Gamma": lambda x: np.where(x > 0, special.gamma(x), np.nan),
    "factorial": lambda n: np.where((n >= 0) & (n % 1 == 0), special.gamma(n + 1), np.nan),
}  # fmt: skip
INTEGRANDS = (
    "x", "x^2", "1/x", "1/x^2", "x^a", "x^(-a)", "sqrt(x)", "1/sqrt(x)", "1/sqrt(abs(x))", "abs(x)",
    "exp(-x)", "exp(-a*x)", "exp(a*x)", "exp(-x^2)", "exp(-a*x^2)", "exp(-abs(x))", "log(x)",
    "sqrt(-log(x))", "log(abs(x))", "1/(1 + x)", "1/(1 + x^2)", "1/(x - a)", "1/(a^2 + x^2)",
    "(1 - x)^a", "1/sqrt(1 - x)", "sin(x)", "cos(a*x)", "min(1, 1/x^2)", "max(x, a)", "(x - a)",
    "indicator(x < a)", "indicator(x >= a)", "exp(-sqrt(x))", "a", "1/(1 - x)", "atan(x)",
)  # fmt: skip
TERMS = (
    "x", "x^2", "1/x", "1/x^2", "x^(-a)", "sqrt(x)", "a^x", "(a/2)^x", "(-1)^x", "2^(-x)", "a",
    "exp(-a*x)", "exp(-x^2)", "1/(x + 1)", "1/(x + a)", "1/(x + 1)^2", "log(x)", "(x - a)",
    "indicator(x <= a)", "indicator(x > a)", "min(1, a/x^2)", "exp(-sqrt(x))", "(1 + a/x)",
)  # fmt: skip
RANGES = (
    "0 1",
    "0 inf",
    "1 inf",
    "-1 1",
    "-inf inf",
    "a inf",
    "0 a",
    "a 1",
    "1 0",
    "-inf 0",
    "1 2",
)
INDICES = {
    "sum": ("0 inf", "1 inf", "2 inf", "n inf", "-inf 0", "-inf inf"),
    "prod": ("1 n", "0 n", "2 n", "n 3"),
    "greatest": ("1 n", "0 n", "n 3"),
    "least": ("1 n", "0 n", "n 3"),
}
FOLDS = {"prod": np.prod, "greatest": np.max, "least": np.min}


class Unsure(Exception):
    """It is too near the border of convergence, or floats lose too much."""


@np.errstate(all="ignore")
def evaluate(text, point):
    """NaN where it is undefined."""
    values = {name: np.float64(x) if np.isscalar(x) else x for name, x in point.items()}
    return eval(text.replace("^", "**"), {"__builtins__": {}, **NAMES}, values)


class Case(NamedTuple):
    head: str
    body: str
    low: str
    high: str

    def __str__(self):
        return f"{self.head}({self.body}, x, {self.low}, {self.high})"

    @np.errstate(all="ignore")
    def value(self, point):
        """To about five digits, or None if it is undefined."""
        low, high = (float(evaluate(end, point)) for end in (self.low, self.high))

        def f(x):
            return evaluate(self.body, {**point, "x": x}) + 0 * x

        if self.head in FOLDS:
            terms = f(np.arange(low, high + 1))
            is_defined = np.isfinite(terms).all() and (len(terms) or self.head == "prod")
            return float(FOLDS[self.head](terms)) if is_defined else None
        if self.head == "sum":
            starts = [(max(low, 0) if low == -math.inf else low, 1)] if high == math.inf else []
            starts += [(min(high, -1) if starts else high, -1)] if low == -math.inf else []
            parts = [_series(f, *start) for start in starts]
        else:
            parts = [x and math.copysign(1, high - low) * x for x in _pieces(f, low, high, point)]
        return None if None in parts else sum(parts)


def case(random):
    head = random.choice(["integral"] * 6 + ["sum"] * 4 + list(FOLDS))
    factors = INTEGRANDS if head == "integral" else TERMS
    first, second = random.choices(factors, k=2)
    body = random.choice([first, f"{first}*{second}", f"{first}*{second}", f"{first} - {second}"])
    return Case(head, body, *random.choice(INDICES.get(head, RANGES)).split())


def _total(blocks, sizes):
    """Of blocks that double in length, or halve it: those of a power form a geometric series."""
    if np.isnan(sizes[:6]).any() or np.isinf(sizes[0]):
        return None
    if not np.isfinite(sizes).all():
        raise Unsure
    if sizes[-1] <= 1e-9 * sizes.sum():
        return float(blocks.sum())
    if sizes[-1] > 0.999 * sizes[-2] > 0.998 * sizes[-3]:
        return None
    ratio, before = blocks[-1] / blocks[-2], blocks[-2] / blocks[-3]
    rest = blocks[-1] * ratio / (1 - ratio)
    if not (sizes[-1] < 0.8 * sizes[-2] and abs(rest * (ratio - before)) < 1e-7):
        raise Unsure
    return float(blocks.sum() + rest)


def _series(f, first, step):
    terms, starts = f(first + step * np.arange(2.0**16)), [0, *2 ** np.arange(3, 16)]
    return _total(np.add.reduceat(terms, starts), np.add.reduceat(abs(terms), starts))


def _pieces(f, low, high, point):
    """The integral over each half of each stretch between points where something may happen."""
    low, high = sorted((low, high))
    cuts = sorted({low, high} | {x for x in (-1, 0, 1, point["a"]) if low < x < high})
    for left, right in pairwise(cuts):
        for end, other in ((left, right), (right, left)):
            reach = (
                min(abs(right - left) / 2, 1.0) if math.isinf(right - left) else (right - left) / 2
            )
            if math.isinf(end):
                yield _shells(f, other, math.copysign(reach, end), 2.0)
            else:
                yield _shells(f, end, math.copysign(reach, other - end), 0.5)


def _shells(f, origin, reach, factor):
    edges = reach * factor ** np.arange(31)
    widths, found = np.diff(edges), []
    for order in (40, 61):
        nodes, weights = np.polynomial.legendre.leggauss(order)
        values = f(origin + edges[:-1, None] + widths[:, None] * (nodes + 1) / 2)
        found.append(_total(*(x @ weights * abs(widths) / 2 for x in (values, abs(values)))))
    if found.count(None) == 1 or (None not in found and abs(found[0] - found[1]) > 1e-6):
        raise Unsure
    return found[0]

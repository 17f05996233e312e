"""Random claims about classes, and exact finite laws of those classes to hold them against.

The evaluation shares no code with the package: it is Python's arithmetic on enumerated outcomes.
Many claims are false on purpose, by a constant that is slightly wrong.
"""

import math
import random
from fractions import Fraction as F
from itertools import product
from typing import NamedTuple

CLASSES = ("NonNegative", "FiniteVariance", "Bounded", "SubGaussian")
LEVELS = [F(k, 4) for k in (1, 2, 3, 4, 6, 8, 12)]
STATISTICS = {
    "X": lambda x, y: x[0],
    "X + X": lambda x, y: 2 * x[0],
    "X - Y": lambda x, y: x[0] - y[0],
    "X + 2*Y": lambda x, y: x[0] + 2 * y[0],
    "mean(X, n)": lambda x, y: sum(x) / len(x),
    "total(X, n)": lambda x, y: sum(x),
    "X + total(X, n)": lambda x, y: x[0] + sum(x),
    "mean(X, n) - mean(Y, n)": lambda x, y: (sum(x) - sum(y)) / len(x),
    "maximum(X, n)": lambda x, y: max(x),
    "max(X, Y)": lambda x, y: max(x[0], y[0]),
}
# The mean, in units of mu, and a careless variance, in units of that of X.
SCALES = {
    "X": ("1", "1"),
    "X + X": ("2", "2"),
    "X - Y": ("0", "2"),
    "X + 2*Y": ("3", "5"),
    "mean(X, n)": ("1", "(1/n)"),
    "total(X, n)": ("n", "n"),
    "X + total(X, n)": ("(n + 1)", "(n + 1)"),
    "mean(X, n) - mean(Y, n)": ("0", "(2/n)"),
    "maximum(X, n)": ("1", "n"),
    "max(X, Y)": ("1", "2"),
}
EVENTS = {
    "{} >= t": lambda d, t: d >= t,
    "{} > t": lambda d, t: d > t,
    "{} <= -t": lambda d, t: d <= -t,
    "abs({}) >= t": lambda d, t: abs(d) >= t,
    "({})^2 >= t^2": lambda d, t: d * d >= t * t,
}


class RandomClaim(NamedTuple):
    kind: str
    statistic: str
    event: str | None  # None for a claim about the mean square.
    bound: str

    @property
    def given(self):
        parameters = {"NonNegative": "mu", "Bounded": "0, 2*s, mu"}.get(self.kind, "mu, s")
        laws = [f"{name} ~ {self.kind}({parameters})" for name in "XY"]
        return ["s > 0", *laws, "n in Integers", "n >= 1", "t > 0"]

    @property
    def show(self):
        deviation = f"{self.statistic} - {SCALES[self.statistic][0]}*mu"
        left = f"P({self.event.format(deviation)})" if self.event else f"E(({deviation})^2)"
        return f"{left} <= {self.bound}"


def random_claim(seed):
    rng = random.Random(seed)
    kind, statistic = rng.choice(CLASSES), rng.choice(list(STATISTICS))
    mean, spread = SCALES[statistic]
    v, c = f"({rng.choice([1, 1, 1, 2, 3, '1/2'])}*{spread}*s^2)", rng.choice([1, 1, 2, 2, "2/3"])
    tails = [f"{c}*{v}/t^2", f"{c}*{v}/({v} + t^2)", f"{c}*exp(-t^2/(2*{v}))"]
    if kind == "NonNegative":
        tails = [f"{c}*({mean} + 1)*mu/t", f"{c}*{mean}*mu/({mean}*mu + t)"]
    event = rng.choice([*EVENTS, None])
    return RandomClaim(kind, statistic, event, rng.choice(tails) if event else v)


def members(kind):
    """Finite laws, each with values of mu and s for which it lies in the class."""
    if kind == "SubGaussian":  # By Hoeffding's lemma.
        for p in F(1, 2), F(1, 4), F(3, 4):
            yield [(F(0), 1 - p), (F(2), p)], 2 * p, F(1)
    elif kind == "FiniteVariance":
        for a in F(1), F(2), F(1, 2), F(3), F(1, 3):
            yield [(a, 1 / (1 + a * a)), (-1 / a, a * a / (1 + a * a))], F(0), F(1)
        yield [(F(3), F(1, 8)), (F(1), F(3, 4)), (F(-1), F(1, 8))], F(1), F(1)
    else:
        for p, top in product((F(1, 2), F(1, 10), F(9, 10), F(0)), (F(1), F(2), F(4))):
            yield [(F(0), 1 - p), (top, p)], top * p, top / 2


def counterexample(claim):
    for (law, mu, s), n in product(members(claim.kind), (1, 2, 3)):
        names = {"mu": mu, "s": s, "n": F(n), "exp": math.exp}
        centre = eval(SCALES[claim.statistic][0], dict(names)) * mu
        chances = {}
        for draw in product(law, repeat=2 * n if "Y" in claim.statistic else n):
            values, weights = zip(*draw, strict=True)
            d = STATISTICS[claim.statistic](values[:n], values[n:]) - centre
            chances[d] = chances.get(d, 0) + math.prod(weights)
        for t in {*LEVELS, *(abs(d) for d in chances if d)}:
            score = EVENTS[claim.event] if claim.event else lambda d, _: d * d
            truth = sum(chance * score(d, t) for d, chance in chances.items())
            if truth > eval(claim.bound.replace("^", "**"), {**names, "t": t}) * (1 + 1e-12):
                return {"law": law, "n": n, "t": t}
    return None

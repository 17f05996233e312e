"""Near misses with integrals, series, products and extrema: no proof survives the oracle wrongly.

Run as a script, with a first seed and a count, for a longer campaign.
"""

import math
import sys
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random
from unittest.mock import patch

import pytest
from soundness.binders import Case, Unsure, case, evaluate

from bounds.algebra.prover import prove
from bounds.algebra.search import engine
from bounds.algebra.search.unbinding import unbound
from bounds.readers.claims import read_claim
from bounds.terms import call, heads

VALUES = [Fraction(x) for x in ("-2", "-1", "-1/2", "0", "1/2", "1", "3/2", "2", "3")]
REGIONS = ("a > 0", "a >= 0", "a > 1", "a >= 1", "0 < a < 1", "0 <= a <= 1", "a > -1", "a < 0")
EFFORT = 0.02


def is_proved(random, given, show, form=lambda goal: goal):
    """Half the time floats rule nothing out, so that the checker alone stands in the way."""
    claim = read_claim(show, given)
    screen = engine.looks_true if random.random() < 0.5 else lambda _: True
    with patch.object(engine, "looks_true", screen):
        return prove(claim.assumptions, form(claim.goal), EFFORT) is not None


def values_on(binder, region, least):
    for a, n in product(VALUES, range(least, least + 3) if "n" in binder[2:] else [least]):
        if evaluate(region, {"a": float(a)}):
            with suppress(Unsure):
                yield {"a": float(a), "n": n}, binder.value({"a": float(a), "n": n})


def at_a_point(random, binder):
    """Each yields whether a claim was proved, and whether the oracle agrees with it."""
    a, n = random.choice(VALUES), random.randint(0, 4)
    given, value = [f"a = {a}", f"n = {n}"], binder.value({"a": float(a), "n": n})
    diverges = binder.head in ("sum", "integral") and is_proved(
        random, given, f"{binder} = 0", lambda goal: ~call("converges", goal.args[0])
    )
    yield "undefined", diverges, value is None
    if value is None:
        yield "bounded", is_proved(random, given, f"{binder} {random.choice('<>')} 1/3"), False
    elif abs(value) < 1e6:
        for side in (1, -1):
            near = value + side * (1 + abs(value)) * random.choice([1e-3, 0.03, 0.5])
            sign = random.choice(["<=", ">="])
            is_true = (sign == "<=") == (side > 0)
            yield "near", is_proved(random, given, f"{binder} {sign} {near:.6f}"), is_true


def on_a_region(random, binder):
    """What holds on one region is claimed on another."""
    region, least = random.choice(REGIONS), random.choice([0, 1, 2])
    given = [region, "n in Integers", f"n >= {least}"]
    samples = list(values_on(binder, region, least))
    other = read_claim(f"{binder} = 0", [random.choice([region, *REGIONS]), *given[1:]])
    form = unbound(other.goal.args[0], other.assumptions, roughly=True)
    finite = [value for _, value in samples if value is not None and abs(value) < 1e6]
    bounds = [f"{random.choice(finite) + random.choice([-0.01, 0.01]):.4f}"] if finite else ["0"]
    bounds += [str(form)] * heads(form).isdisjoint({binder.head, "sum", "binomial"})
    for bound in bounds:
        sign = random.choice(["<=", ">=", "=" if bound != bounds[0] else "<"])
        is_true = all(agrees(value, sign, evaluate(bound, point)) for point, value in samples)
        yield "region", is_proved(random, given, f"{binder} {sign} {bound}"), is_true


def quantified(random, binder):
    a, sign, head = random.choice(VALUES), random.choice("<>"), random.choice(["forall", "exists"])
    level, given = (
        random.choice([-1, 0, 1, 2]) + 0.123,
        [f"a = {a}", "n in Integers", "0 <= n <= 3"],
    )
    extreme = "greatest" if (sign == "<") == (head == "forall") else "least"
    truths = []
    for n in range(4):
        value = Case(extreme, binder.body, "1", "n").value({"a": float(a), "n": n})
        truths.append(agrees(value, sign, level) if n else head == "forall")
    show = f"{head}({binder.body} {sign} {level}, x, 1, n)"
    yield "quantified", is_proved(random, given, show), all(truths)


def agrees(value, sign, bound):
    if value is None or not math.isfinite(bound):
        return False
    slack = 1e-4 * (1 + abs(value))
    return ("<" in sign or value >= bound - slack) and (">" in sign or value <= bound + slack)


def campaign(seeds):
    """Counts of each kind of claim, by whether it is true and whether it was proved."""
    counts = Counter()
    for seed in seeds:
        binder = case(random := Random(seed))
        for claims in (at_a_point, on_a_region, *[quantified] * (binder.head == "least")):
            with suppress(Unsure, ZeroDivisionError):
                for kind, proved, is_true in claims(random, binder):
                    assert is_true or not proved, f"seed {seed}: {kind}, {binder}"
                    counts[bool(is_true), proved] += 1
    return counts


def test_no_near_miss_is_proved():
    counts = campaign(range(40))
    assert counts[False, False] >= 60
    assert counts[True, True] >= 20


@pytest.mark.parametrize(
    ("binder", "value"),
    [
        (Case("integral", "1/sqrt(x)", "1", "0"), -2),
        (Case("integral", "exp(-x^2)", "-inf", "inf"), math.sqrt(math.pi)),
        (Case("integral", "1/x^2", "-1", "1"), None),
        (Case("integral", "1/(1 + x)", "0", "inf"), None),
        (Case("sum", "1/x^2", "1", "inf"), math.pi**2 / 6),
        (Case("sum", "(-1)^x/x", "1", "inf"), None),
    ],
)
def test_the_oracle_knows_the_classics(binder, value):
    assert binder.value({"a": 0.0}) == (value and pytest.approx(value, rel=1e-5))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(campaign(range(first, first + count)))

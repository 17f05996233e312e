"""Exact points where a formula may fail by a tie alone, which no sample would ever hit."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from bounds.algebra.margins import links
from bounds.algebra.roots import folded, roots
from bounds.algebra.space import Exact, decimal_number
from bounds.language.calculus import ZERO, derivative
from bounds.language.errors import Undecided, Undefined
from bounds.language.exact import approximate
from bounds.language.terms import EULER, PI, Apply, Number, Term, call, substitute, subterms

# A constant is recognised if one of these maps sends it to a simple rational.
DISGUISES: tuple[tuple[Callable[[float], float], Callable[[Term], Term]], ...] = (
    (lambda x: x, lambda r: r),
    (lambda x: x * x, lambda r: call("sqrt", r)),
    (math.log, lambda r: call("exp", r)),
    (math.exp, lambda r: call("log", r)),
    (lambda x: x / math.e, lambda r: r * EULER),
    (lambda x: x * math.e, lambda r: r / EULER),
    (lambda x: x / math.pi, lambda r: r * PI),
    (lambda x: x / math.log(2), lambda r: r * call("log", 2)),
    (lambda x: x * math.log(2), lambda r: r / call("log", 2)),
    (lambda x: x**3, lambda r: r ** Fraction(1, 3)),
    (lambda x: math.log(1 + x), lambda r: call("exp", r) - 1),
    (lambda x: x * x / math.e, lambda r: call("sqrt", r * EULER)),
    (lambda x: x * x / math.pi, lambda r: call("sqrt", r * PI)),
    (lambda x: x * x * math.pi, lambda r: call("sqrt", r / PI)),
)


def closed_forms(x: float, tolerance: float) -> Iterator[Term]:
    """Short closed forms that are within a relative `tolerance` of `x`."""
    for reveal, disguise in DISGUISES:
        with suppress(ValueError, OverflowError):
            seen = reveal(abs(x))
            ratio = Fraction(seen).limit_denominator(int(0.1 / math.sqrt(tolerance)) + 1)
            height = abs(ratio.numerator) * ratio.denominator
            if height * tolerance < 0.01 and math.isclose(ratio, seen, rel_tol=tolerance):
                form = disguise(Number(ratio))
                yield folded(form if x >= 0 else -form)


def recognised(floats: dict[str, float]) -> Iterator[Exact]:
    """Exact points that a minimum found in floats, to half their digits, may stand for."""
    options = [
        [ZERO] * (abs(x) < 1e-6) + list(islice(closed_forms(x, 1e-6), 2)) or [decimal_number(x)]
        for x in floats.values()
    ]
    for values in islice(product(*options), 4):
        yield dict(zip(floats, values, strict=True))


def tie_points(formula: Term, base: Exact) -> Iterator[Exact]:
    """`base`, moved to where two sides meet, their gap is stationary, or a rounding is exact."""
    stationary = dict(base)
    for name in reversed(base):
        for left, right in _meetings(formula, base):
            for root in roots(left, right, name):
                yield base | {name: folded(substitute(root, base))}
        for link in links(formula):
            with suppress(Undecided):
                for root in roots(derivative(link.args[0] - link.args[1], name), ZERO, name):
                    yield base | {name: folded(substitute(root, base))}
                    moved = folded(substitute(root, stationary))
                    with suppress(Undefined):
                        approximate(moved)
                        stationary[name] = moved
    yield stationary


def _meetings(formula: Term, base: Exact) -> Iterator[tuple[Term, ...]]:
    for part in subterms(formula):
        if not part.names <= base.keys():
            continue
        match part:
            case Apply("<" | "<=" | ">" | ">=" | "=" | "!=" | "-" | "min" | "max", (a, b, *_)):
                yield a, b
            case Apply("ceil" | "floor" | "integer", (inner,)):
                with suppress(Undecided, Undefined, OverflowError):
                    yield inner, Number(round(approximate(inner, base)) or 1)
            case Apply("abs" | "log" | "+"):
                yield part, ZERO

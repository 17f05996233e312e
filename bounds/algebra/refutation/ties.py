"""Exact points where a formula may fail by a tie alone, which no sample would ever hit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice, product

from bounds.algebra.refutation.margins import links
from bounds.algebra.refutation.roots import roots
from bounds.algebra.refutation.space import Exact, decimal_number
from bounds.language.calculus import derivative
from bounds.numerics.floats import array
from bounds.numerics.rigorous import approximate
from bounds.numerics.simplify import folded
from bounds.terms import EULER, PI, ZERO, Apply, Number, Symbol, Term, call, substitute, subterms
from bounds.terms.errors import Undecided, Undefined

_LOG_2, _ROOT_2 = call("log", 2), call("sqrt", 2)
HAIR = Number(Fraction(1, 10**20), "1e-20")
_R = Symbol("r")
# A constant is recognised if it has one of these forms for a simple rational r.
FORMS = (
    _R, call("sqrt", _R), call("exp", _R), call("log", _R), _R * EULER, _R / EULER, _R * PI,
    _R * _LOG_2, _R / _LOG_2, _R ** Fraction(1, 3), call("exp", _R) - 1, _ROOT_2 + _R,
    _R * call("sqrt", EULER), _R / call("sqrt", EULER),
    _R / call("sqrt", PI), (_R + call("sqrt", 5)) / 2,
    call("sqrt", _R * EULER), call("sqrt", _R / EULER), call("sqrt", _R * PI),
    call("sqrt", _R / PI), _R * PI**2, _R * EULER / (EULER - 1), _R - 1 / EULER, EULER - _R,
)  # fmt: skip


def closed_forms(x: float, tolerance: float) -> Iterator[Term]:
    """Short closed forms that are within a relative `tolerance` of `x`."""
    for form in FORMS:
        seen = float(array(roots(form, Symbol("x"), _R.name)[0], {"x": abs(x)}))
        if not math.isfinite(seen):
            continue
        ratio = Fraction(seen).limit_denominator(int(0.1 / math.sqrt(tolerance)) + 1)
        # Among so many forms, a long fraction would fit by coincidence.
        odds = abs(ratio.numerator) * ratio.denominator * tolerance / (50 if form == _R else 1)
        near = float(array(form, {_R.name: float(ratio)}))
        if 0 < odds <= 2e-4 and math.isclose(near, abs(x), rel_tol=tolerance):
            yield folded(_written(form, ratio) * (1 if x > 0 else -1))


def _written(form: Term, r: Fraction) -> Term:
    match form:
        case Apply("*", (Symbol(), unit)):
            return r.numerator * unit / r.denominator
        case Apply("/", (Symbol(), unit)):
            return r.numerator / (r.denominator * unit)
    return substitute(form, {_R.name: r})


def _guesses(x: float) -> list[Term]:
    forms = closed_forms(x, 1e-6)
    powers = (call("exp", form) for form in closed_forms(math.log(x) if x > 0 else 0, 1e-6))
    return [ZERO] * (abs(x) < 1e-6) + list(islice(chain(forms, powers), 2)) or [decimal_number(x)]


def recognised(floats: dict[str, float]) -> Iterator[Exact]:
    """Exact points that a minimum found in floats, to half their digits, may stand for."""
    options = map(_guesses, floats.values())
    for values in islice(product(*options), 4):
        yield dict(zip(floats, values, strict=True))


def tie_points(formula: Term, base: Exact) -> Iterator[Exact]:
    """`base`, moved to where two sides meet, their gap is stationary, or a rounding jumps."""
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
                    k = Number(round(approximate(inner, base)) or 1)
                    yield from ((inner, x) for x in (k, k + 1, k + HAIR, k - HAIR))
            case Apply("abs" | "log" | "+"):
                yield part, ZERO

"""The best constant of a claim about tables or vectors, which finite models bracket."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from bounds.algebra.refutation.space import decimal_number
from bounds.closed_forms.constants import no_constant, with_value
from bounds.closed_forms.frontier import Frontier
from bounds.language.claims import Claim
from bounds.models.reports import flat
from bounds.models.search import ModelSearch
from bounds.numerics.rigorous import approximate
from bounds.results import Derivation, Step, Verdict
from bounds.terms import Number, Term

EFFORT, HALVINGS, MOST_ATTEMPTS = 0.05, 14, 3
SCALES = tuple(sign * 4.0**k for sign in (1, -1) for k in range(-5, 6))
_SIMPLE = [Number(Fraction(p, q)) for q in (1, 2, 3, 4, 8) for p in range(-32, 33)]


def best(
    show: Term, name: str, given: Sequence[Term], is_proved: Callable[[Claim], bool]
) -> list[Derivation]:
    """The simplest value just past the last at which a model was found."""
    general = Claim(tuple(given), show)

    @cache
    def failure(x: float) -> dict[str, Term] | None:
        claim = with_value(general, name, _short(x))
        model = ModelSearch(claim.assumptions, claim.goal).run(EFFORT)
        return None if model is None else flat(model, defaults=False)

    ladder = sorted([0.0, *SCALES])
    direction = 1 if failure(ladder[0]) is not None else -1
    ladder = ladder[::direction]
    if failure(ladder[0]) is None or failure(ladder[-1]) is not None:
        return [no_constant(name)]
    while len(ladder) > 2:
        middle = len(ladder) // 2
        ladder = ladder[: middle + 1] if failure(ladder[middle]) is None else ladder[middle:]
    failing, holding = ladder
    for _ in range(HALVINGS):
        halfway = approximate(_short((failing + holding) / 2))
        failing, holding = (failing, halfway) if failure(halfway) is None else (halfway, holding)
    last = Frontier(failing, direction, {})
    where = "".join(f", {x} = {at}" for x, at in (failure(failing) or {}).items())
    steps = (Step(None, f"it fails at {name} = {_short(failing)}{where}"),)
    remark = f"{name} = {_short(failing)} is too {'small' if direction > 0 else 'large'}"
    values = _values(last)[:MOST_ATTEMPTS]
    proved = next((x for x in values if is_proved(with_value(general, name, x))), None)
    value = values[0] if proved is None else proved
    claim = with_value(general, name, value)
    verdict = Verdict.SUPPORTED if proved is None else Verdict.PROVED
    remark += f"; could not prove {claim.show}" if proved is None else ""
    return [Derivation(name, value, verdict, claim, steps, approximate(value), remark)]


def _short(x: float) -> Term:
    return decimal_number(float(f"{x:.5g}"))


def _values(last: Frontier) -> list[Term]:
    """A constant that only long tables approach lies further off, so simple ones follow."""
    near = [x for x in (*_SIMPLE, *last.closed_forms()) if 0 < last.excess(x) < 1e-3]
    simple = [x for x in _SIMPLE if 0 < last.excess(x) < 0.5]
    by_simplicity = sorted(
        simple, key=lambda x: last.excess(x) * math.sqrt(x.value.denominator) ** 3
    )
    return list(dict.fromkeys([*near[:1], *by_simplicity[:2], last.decimal(3), last.decimal(1)]))

"""Looks for a change of sign, where an equation has a solution with no closed form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bounds.algebra.prover import prove
from bounds.algebra.refutation.space import Space, decimal_number
from bounds.algebra.trusted.vetting import Crossing, gaps_of
from bounds.numerics.floats import array
from bounds.terms import Term, conjuncts, heads
from bounds.terms.binders import BINDERS

_SCALES = np.geomspace(1e-9, 1e9, 1081)
_GRID = np.concatenate([-_SCALES[::-1], _SCALES])


def crossing(formulas: Sequence[Term], effort: float) -> Crossing | None:
    """Where all the formulas hold, if just one of them is an equation."""
    gaps, rest = gaps_of(formulas)
    if "converges" in heads(rest):
        return None
    prover = partial(prove, effort=effort)
    candidates = (
        c for gap in gaps if heads(gap).isdisjoint(BINDERS) for c in _candidates(gap, rest)
    )
    return next((found for found in candidates if found.solves(formulas, prover)), None)


def _candidates(gap: Term, rest: Term) -> Iterator[Crossing]:
    space = Space(conjuncts(rest), sorted(gap.names))
    genes = space.draw(64, np.random.default_rng(0), wild=0)
    env = space.place(genes)
    for row in np.argsort(space.intricacy(genes, env))[:32:4]:
        floats = {name: column[row] for name, column in env.items()}
        for name in sorted(gap.names):
            if (ends := _sign_change(gap, rest, name, floats)) is not None:
                exact = space.exact(env, row)
                point = {other: exact[other] for other in space.names if other != name}
                yield Crossing(gap, point, name, *ends)


def _sign_change(
    gap: Term, rest: Term, name: str, floats: dict[str, float]
) -> tuple[Term, Term] | None:
    grid = _GRID
    for _ in range(3):
        env = floats | {name: grid}
        signs = np.where(array(rest, env), np.sign(array(gap, env)), np.nan)
        if not len(changes := np.flatnonzero(signs[:-1] * signs[1:] < 0)):
            return None
        low, high = grid[changes[-1] :][:2]
        grid = np.linspace(low, high, 101)
    margin = abs(low) * 1e-5  # More than rounding to six digits can take away.
    start, stop = (decimal_number(float(f"{x:.6g}")) for x in (low - margin, high + margin))
    return start, stop

"""Shows that an equation has a solution with no closed form, by the intermediate value theorem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bounds.algebra.points import confirm
from bounds.algebra.prover import prove
from bounds.algebra.space import Exact, Space, decimal_number
from bounds.language.calculus import ZERO
from bounds.language.domains import domain
from bounds.numerics.floats import array
from bounds.terms import Apply, Number, Symbol, Term, all_of, heads, substitute, subterms

JUMPING = ("ceil", "floor", "factorial", "binomial", "indicator", "ite")
_SCALES = np.geomspace(1e-9, 1e9, 1081)
_GRID = np.concatenate([-_SCALES[::-1], _SCALES])


@dataclass(frozen=True)
class Crossing:
    """With the other names at `point`, some value of `name` from `low` to `high` is a solution."""

    point: Exact
    name: str
    low: Term
    high: Term

    def __str__(self) -> str:
        fixed = "".join(f"{name} = {x}, " for name, x in self.point.items())
        return f"{fixed}some {self.name} between {self.low} and {self.high}"


def crossing(formulas: Sequence[Term], effort: float) -> Crossing | None:
    """Where all the formulas hold, if just one of them is an equation."""
    equations = [f for f in formulas if isinstance(f, Apply) and f.head == "="]
    if len(equations) != 1 or "sum" in heads(equations[0]):
        return None
    left, right = equations[0].args
    rest = [formula for formula in formulas if formula != equations[0]]
    rest.append(domain(equations[0]))
    gaps = _factors(left) if right == ZERO else [left - right]
    return next(filter(None, (_crossing(gap, rest, effort) for gap in gaps)), None)


def _factors(term: Term) -> list[Term]:
    match term:
        case Apply("*", parts):
            return [factor for part in parts for factor in _factors(part)]
        case Apply("^", (base, Number(power))) if power > 0:
            return _factors(base)
        case Apply("abs" | "sqrt" | "/", (inner, *_)):
            return _factors(inner)
    return [term]


def _crossing(gap: Term, rest: list[Term], effort: float) -> Crossing | None:
    space = Space(rest, sorted(gap.names))
    genes = space.draw(64, np.random.default_rng(0), wild=0)
    env = space.place(genes)
    for row in np.argsort(space.intricacy(genes, env))[:32:4]:
        for name in sorted(gap.names):
            floats = {other: column[row] for other, column in env.items()}
            if (ends := _sign_change(gap, all_of(rest), name, floats)) is not None:
                point = {
                    n: x for n, x in space.exact(env, row).items() if n in space.names and n != name
                }
                found = Crossing(point, name, *ends)
                if _is_confirmed(found, gap, all_of(rest), effort):
                    return found
    return None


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
    return decimal_number(float(f"{low - margin:.6g}")), decimal_number(
        float(f"{high + margin:.6g}")
    )


def _is_confirmed(found: Crossing, gap: Term, rest: Term, effort: float) -> bool:
    """The gap changes sign, and all along the segment it is continuous and `rest` holds."""
    x, gap = Symbol(found.name), substitute(gap, found.point)
    needed = [substitute(rest, found.point)]
    for part in subterms(gap):
        if isinstance(part, Apply) and part.head in JUMPING and part.names:
            return False
        if isinstance(part, Apply) and part.head == "^" and part.args[1].names:
            needed.append(part.args[0] > 0)  # 0^y jumps at y = 0.
    ends = [substitute(gap, {found.name: end}) for end in (found.low, found.high)]
    segment = [x >= found.low, x <= found.high]
    return confirm((ends[0] * ends[1] < 0) & (found.low < found.high), {}) and bool(
        prove(segment, all_of(needed), effort)
    )

"""Simulates ETC and UCB at every position of the comparison's sliders, beside proved bounds."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from bounds.checking import claims as checking
from bounds.language.claims import Claim
from bounds.numerics.floats import array
from bounds.readers.claims import read_claim
from bounds.results import Options, Verdict
from bounds.running.dispatch import run
from bounds.sampling.bandits.simulation import simulate
from bounds.terms import Apply, all_of
from bounds.terms.errors import BoundsError

GAPS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)
HORIZONS = (100, 200, 500, 1000, 2000, 5000, 10000)
TIMES = sorted({horizon * step // 20 for horizon in HORIZONS for step in range(1, 21)})
RUNS = 1000
_GAME = "[SubGaussian(Delta, 1), SubGaussian(0, 1)], n"
_GIVEN = ("Delta > 0", "n in Integers")
_CONTENDERS = {
    "ETC": (
        "m",
        (1, 2, 5, 10, 25, 50, 100, 200, 500),
        f"regret(ETC(m), {_GAME}) <= m*Delta + (n - 2*m)*Delta*exp(-m*Delta^2/4)",
        ("m in Integers", "m >= 1", "n >= 2*m"),
    ),
    "UCB": (
        "delta",
        (1e-10, 1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 0.1, 0.5),
        f"regret(UCB(delta), {_GAME}) <= Delta*(u + n*(n*delta + exp(-u*Delta^2/8)))",
        ("n >= 2", "0 < delta < 1", "u = ceil(8*log(1/delta)/Delta^2)"),
    ),
}


@dataclass(frozen=True)
class Contender:
    policy: str
    parameter: str
    values: tuple[float, ...]
    bound: Claim  # Proved.
    curves: list[dict[str, list[float | None]]]  # By gap, then by value; each over `TIMES`.


def contenders(options: Options) -> list[Contender]:
    return [_contender(policy, options) for policy in _CONTENDERS]


def _contender(policy: str, options: Options) -> Contender:
    parameter, values, show, given = _CONTENDERS[policy]
    claim = read_claim(show, [*_GIVEN, *given])
    [result] = run([checking.job(claim)], replace(options, scheduler=None))
    if result.verdict is not Verdict.PROVED or not isinstance(claim.goal, Apply):
        raise BoundsError(f"the bound on {policy} could not be proved: {result.reason}")
    curves = []
    for gap, value in product(GAPS, values):
        arms = [f"Normal({gap}, 1)", "Normal(0, 1)"]
        runs = options.samples or RUNS
        played = simulate(f"{policy}({value})", arms, TIMES[-1], runs, TIMES, options)
        if played.interrupted:
            raise KeyboardInterrupt
        point = {"Delta": gap, parameter: value, "n": TIMES}
        applies = array(all_of(claim.assumptions), point)
        lines = {
            "mean": played.regret,
            "low": played.quantile(0.1),
            "high": played.quantile(0.9),
            "bound": np.where(applies, array(claim.goal.args[1], point), np.nan),
        }
        curves.append({name: list(map(_rounded, line)) for name, line in lines.items()})
    return Contender(policy, parameter, values, claim, curves)


def _rounded(value: float) -> float | None:
    return None if np.isnan(value) else float(f"{value:.4g}")

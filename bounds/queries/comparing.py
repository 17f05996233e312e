"""The regrets of ETC and UCB at every position of the page's sliders, beside proved bounds."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from bounds.checking import claims as checking
from bounds.language.claims import Claim
from bounds.numerics.floats import array
from bounds.readers.claims import read_claim
from bounds.results import Options, Verdict
from bounds.running.dispatch import run
from bounds.sampling.bandits.compiling import Floats
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plays import play_of
from bounds.sampling.bandits.simulation import intervals, regret_term, simulate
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
    confidence: float
    curves: list[dict[str, list[float | None]]]  # By gap, then by value.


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
        point = {"Delta": gap, parameter: value, "n": TIMES}
        applies = array(all_of(claim.assumptions), point)
        lines = regrets(f"{policy}({value})", gap, options)
        lines["bound"] = np.where(applies, array(claim.goal.args[1], point), np.nan)
        curves.append({name: list(map(_rounded, line)) for name, line in lines.items()})
    return Contender(policy, parameter, values, claim, options.confidence, curves)


def regrets(policy: str, gap: float, options: Options) -> dict[str, Floats]:
    """Lines over `TIMES`, and the ends of an interval for the mean at each of `HORIZONS`."""
    arms = [f"Normal({gap}, 1)", "Normal(0, 1)"]
    played = simulate(policy, arms, TIMES[-1], options.samples or RUNS, TIMES, options)
    term = regret_term(policy, arms, TIMES[-1])
    play, mean, marks = play_of(term), played.regret, [TIMES.index(n) for n in HORIZONS]
    if (exact := enclose_play(term)) is None:
        ends = np.array(intervals(play, played, 1 - options.confidence, np.inf)[:2])[:, marks]
    else:  # No run differs in the opening, and after it each pulls one arm for good.
        later = np.interp(TIMES, [play.opening, play.horizon], [play.turns * gap, float(exact)])
        mean = np.where(played.times > play.opening, later, mean)
        ends = np.array([mean[marks], mean[marks]])
    spread = {"low": played.quantile(0.1), "high": played.quantile(0.9)}
    # Outwards by more than `_rounded` can undo.
    return {"mean": mean, **spread, "least": ends[0] * (1 - 1e-5), "most": ends[1] * (1 + 1e-5)}


def _rounded(value: float) -> float | None:
    return None if np.isnan(value) else float(f"{value:.6g}")

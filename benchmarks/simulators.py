"""Times bandit simulation beside the tuned round-by-round loop of peers/simulators.py.

    python benchmarks/simulators.py [--all]

Both run on one thread and are timed in CPU seconds, without compilation. The peer compiles afresh
for each setting, so the default is a sample of the grid; --all takes hours.
"""

import argparse
import itertools
import math
import time
from collections.abc import Callable

import numpy as np
from peers.simulators import UNIT_REWARDS, Problem, with_numba

from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.bandits.regrets import estimate_play

# Each policy with the peer's name and eps for it.
POLICIES = {
    "UCB(1/n^2)": ("ucb", 0.0),
    "UCB1()": ("ucb1", 0.0),
    "EpsilonGreedy(0.1)": ("egreedy", 0.1),
    "Greedy()": ("egreedy", 0.0),
    "MOSS()": ("moss", 0.0),
    "KLUCB()": ("klucb", 0.0),
    "Thompson()": ("thompson", 0.0),
    "GaussianThompson()": ("gaussian-thompson", 0.0),
    "Exp3(eta)": ("exp3", 0.0),
}
CASES = [
    (policy, law)
    for policy, (name, _) in POLICIES.items()
    for law in ("Normal", "Bernoulli")
    if law == "Bernoulli" or name not in UNIT_REWARDS
]
MEANS = {"wide": (0.95, 0.05), "tiny": (0.5, 0.49), "equal": (0.5, 0.5)}  # The best and the worst.
SAMPLE = [(10, "wide", 6), (2, "tiny", 3), (10, "equal", 4), (100, "tiny", 5)]  # Arms, gaps, log n.
TRIAL_SECONDS = 0.2

Setting = tuple[str, str, int, str, int]


def means_of(arms: int, gaps: str) -> np.ndarray:
    return np.linspace(*MEANS[gaps], arms).round(6)


def best_rate(arms: int, horizon: int) -> float:
    return round(math.sqrt(2 * math.log(arms) / (arms * horizon)), 9)


def seconds_a_run(play: Callable[[int], object]) -> float:
    play(2)
    runs = 2
    while True:
        start = time.process_time()
        play(runs)
        seconds = time.process_time() - start
        if seconds > TRIAL_SECONDS / 2:
            return seconds / runs
        runs = int(runs * min(30, TRIAL_SECONDS / seconds))


def ours(policy: str, law: str, arms: int, gaps: str, power: int) -> float:
    """Through the call that `bounds estimate` makes, with its interval."""
    laws = ", ".join(f"{law}({mean}{', 1' * (law == 'Normal')})" for mean in means_of(arms, gaps))
    tuned = policy.replace("n^2", f"10^{2 * power}").replace("eta", str(best_rate(arms, 10**power)))
    term = parse(f"pulls({tuned}, [{laws}], 10^{power}, 2)")
    return seconds_a_run(
        lambda runs: estimate_play(term, Options(jobs=1, samples=runs, simulate=True))
    )


def peer(policy: str, law: str, arms: int, gaps: str, power: int) -> float:
    (name, eps), horizon = POLICIES[policy], 10**power
    means, eta = means_of(arms, gaps), best_rate(arms, horizon)
    problem = Problem(name, law == "Normal", means, horizon, horizon**-2.0, eps, eta, 0, 1)
    return seconds_a_run(with_numba(problem))


def compare(settings: list[Setting]) -> None:
    print("| Policy | Law | Arms | Gaps | n | Peer, µs a run | Ours, µs a run | Times as fast |")
    print("|---|---|--:|---|--:|--:|--:|--:|")
    for setting in settings:
        theirs, mine = peer(*setting), ours(*setting)
        label = "| `{}` | {} | {} | {} | 1e{} |".format(*setting)
        print(
            f"{label} {theirs * 1e6:,.1f} | {mine * 1e6:,.1f} | {theirs / mine:,.2f} |", flush=True
        )


def alone() -> None:
    powers = (7, 8, 9)
    print("\nOurs alone with ten arms, in µs a run:\n")
    print("| Policy | Law | Gaps |", *(f"n = 1e{power} |" for power in powers))
    print("|---|---|---|" + "--:|" * len(powers))
    for (policy, law), gaps in itertools.product(CASES, ("wide", "tiny")):
        if policy.startswith("Exp3") or ("Thompson" in policy and gaps == "tiny"):
            continue  # They play most rounds.
        cells = (f"{ours(policy, law, 10, gaps, power) * 1e6:,.0f} |" for power in powers)
        print(f"| `{policy}` | {law} | {gaps} |", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--all", action="store_true", help="every number of arms, gap and horizon")
    grid = itertools.product((2, 10, 100), MEANS, range(3, 8))
    shapes = list(grid) if parser.parse_args().all else SAMPLE
    compare([(*case, *shape) for shape in shapes for case in CASES])
    alone()


if __name__ == "__main__":
    main()

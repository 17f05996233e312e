"""Times bandit simulation beside the tuned round-by-round loop of peers/simulators.py.

    python benchmarks/simulators.py [--all]

Both run on one thread and are timed in CPU seconds, without compilation. The peer compiles afresh
for each setting, so the default is a sample of the grid; --all takes about half an hour.
"""

import argparse
import itertools
import time
from collections.abc import Callable

import numpy as np
from peers.simulators import Problem, with_numba

from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.bandits.regrets import estimate_play

# Each policy with the peer's name and eps for it.
POLICIES = {
    "UCB(1/n^2)": ("ucb", 0.0),
    "UCB1()": ("ucb1", 0.0),
    "EpsilonGreedy(0.1)": ("egreedy", 0.1),
    "Greedy()": ("egreedy", 0.0),
}
LAWS = ("Normal", "Bernoulli")
MEANS = {"wide": (0.95, 0.05), "tiny": (0.5, 0.49), "equal": (0.5, 0.5)}  # The best and the worst.
SAMPLE = [(10, "wide", 6), (2, "tiny", 3), (10, "equal", 4), (100, "tiny", 5)]  # Arms, gaps, log n.
TRIAL_SECONDS = 0.2

Setting = tuple[str, str, int, str, int]


def means_of(arms: int, gaps: str) -> np.ndarray:
    return np.linspace(*MEANS[gaps], arms).round(6)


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
    term = parse(f"pulls({policy.replace('n^2', f'10^{2 * power}')}, [{laws}], 10^{power}, 2)")
    return seconds_a_run(
        lambda runs: estimate_play(term, Options(jobs=1, samples=runs, simulate=True))
    )


def peer(policy: str, law: str, arms: int, gaps: str, power: int) -> float:
    (name, eps), horizon = POLICIES[policy], 10**power
    problem = Problem(
        name, law == "Normal", means_of(arms, gaps), horizon, horizon**-2.0, eps, 0, 1
    )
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
    for policy, law, gaps in itertools.product(POLICIES, LAWS, ("wide", "tiny")):
        cells = (f"{ours(policy, law, 10, gaps, power) * 1e6:,.0f} |" for power in powers)
        print(f"| `{policy}` | {law} | {gaps} |", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--all", action="store_true", help="every number of arms, gap and horizon")
    grid = itertools.product((2, 10, 100), MEANS, range(3, 8))
    shapes = list(grid) if parser.parse_args().all else [(10, "wide", 7), *SAMPLE]
    compare([(policy, law, *shape) for shape in shapes for policy in POLICIES for law in LAWS])
    alone()


if __name__ == "__main__":
    main()

"""The plain loop: every round of any policy on any laws. Each fast path is tested against it."""

from collections.abc import Callable
from contextlib import nullcontext
from inspect import isfunction

import numpy as np
from numpy.random import Generator

from bounds.sampling.bandits import indices  # noqa: F401  It lets kernels call the shared steps.
from bounds.sampling.bandits.arms import Arms, arms_of, raw_arms
from bounds.sampling.bandits.compiling import Floats, Integers, borrowed, guarded, inlined, kernel
from bounds.sampling.bandits.plays import Play
from bounds.sampling.bandits.seeding import seeded
from bounds.terms.errors import BoundsError
from bounds.vocabulary.policies import Policy
from bounds.vocabulary.policies.steps import History

FINISHED, NO_ARM = -1, -2
Loop = Callable[..., int]
_loops: dict[object, Loop | None] = {}


def play_rounds(play: Play, times: Floats, random: Generator, pulls: Floats) -> None:
    """Fill `pulls[run, mark, arm]` with the pulls after `times[mark]` rounds.

    The loop takes the rewards from a buffer for each arm, and returns here whenever one is used
    up. So it needs to know nothing of the laws.
    """
    loop = _compiled_loop(play) or _loop_of(play.record)
    arms, count = _arms(play), len(play.arms)
    if not len(pulls):
        return
    size = min(len(pulls) * play.horizon // count + 1, max(64, 2**18 // count), 2**14)
    buffers = np.array([arms.totals(arm, 1, random, size) for arm in range(count)])
    unused, clock, history = np.full(count, size), np.zeros(3, np.int64), _history(play)
    with seeded(functions, random) if (functions := play.record.functions) else nullcontext():
        while (arm := loop(history, random, buffers, unused, clock, times, pulls)) != FINISHED:
            if arm == NO_ARM:
                fault = (
                    "an index is not a number"
                    if play.turns
                    else f"no arm from 0 to {count - 1} is chosen"
                )
                raise BoundsError(f"{fault} in round {clock[2] + 1} of {play.policy}")
            buffers[arm], unused[arm] = arms.totals(arm, 1, random, size), size


def _arms(play: Play) -> Arms:
    return raw_arms(play.arms) if play.record.raw_rewards else arms_of(play.arms)


def _history(play: Play) -> History:
    arms, memory = _arms(play), np.zeros((play.record.memory, len(play.arms)))
    (totals, pulls), horizon = np.zeros((2, len(play.arms))), float(play.horizon)
    return History(totals, pulls, memory, play.constants, horizon, arms.origin, arms.unit)


def is_interpreted(play: Play) -> bool:
    """Whether it is a user's policy that Numba cannot compile."""
    return bool(play.record.registration) and _compiled_loop(play) is None


def _compiled_loop(play: Play) -> Loop | None:
    policy = play.record
    key = policy.registration or (policy.start, policy.choose, policy.update)
    if key not in _loops:
        for step in (policy.start, policy.choose, policy.update):
            inlined(step)
        for function in filter(isfunction, policy.functions):
            guarded(function)
        loop = kernel(_loop_of(policy), cache=not policy.registration)
        counts, random = np.zeros(3, np.int64), np.random.default_rng(0)
        try:
            loop(_history(play), random, np.eye(1), counts, counts, np.ones(1), np.empty((0, 1, 1)))
            _loops[key] = loop
        except Exception:  # With no run to play, only compiling can fail, and in many ways.
            if not policy.registration:
                raise
            _loops[key] = None
    return _loops[key]


def _loop_of(policy: Policy) -> Loop:
    start, choose, update = policy.start, policy.choose, policy.update

    def loop(
        history: History,
        random: Generator,
        buffers: Floats,
        unused: Integers,
        clock: Integers,
        times: Floats,
        pulls: Floats,
    ) -> int:
        """Play on from `clock`, and return the arm whose buffer ran out."""
        totals, counts = borrowed(history.totals), borrowed(history.pulls)
        history = History(totals, counts, borrowed(history.memory), *history[3:])
        run, mark, played = clock[0], clock[1], clock[2]
        while run < len(pulls):
            if played == 0:
                for arm in range(len(totals)):
                    totals[arm] = counts[arm] = 0
                    for row in range(len(history.memory)):
                        history.memory[row, arm] = 0
                start(history)
            while played < times[mark]:
                arm = choose(history, played + 1.0, random)
                if not 0 <= arm < len(totals):
                    clock[2] = played
                    return NO_ARM
                played, unused[arm] = played + 1, unused[arm] - 1
                reward = buffers[arm, unused[arm]]
                totals[arm], counts[arm] = totals[arm] + reward, counts[arm] + 1
                update(history, arm, reward, random)
                if unused[arm] == 0:
                    clock[0], clock[1], clock[2] = run, mark, played
                    return arm
            for arm in range(len(totals)):
                pulls[run, mark, arm] = counts[arm]
            mark += 1
            if mark == len(times):
                run, mark, played = run + 1, 0, 0
        return FINISHED

    return loop

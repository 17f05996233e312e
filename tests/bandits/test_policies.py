"""Every record of a policy against a statement of its rule that shares no code with it."""

import math
import random
from fractions import Fraction

import cloudpickle
import numpy as np
import pytest
from scipy import stats

import bounds
from bounds.language.parser import parse
from bounds.sampling.bandits.engines import engine_for
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plain import is_interpreted, play_rounds
from bounds.sampling.bandits.plays import play_of
from bounds.vocabulary.policies import POLICIES, Policy, steps

MEANS, HORIZON = (Fraction(2, 5), Fraction(7, 10), Fraction(1, 2)), 7
ARMS = [f"Bernoulli({mean})" for mean in MEANS]


def surely(arm):
    return [int(other == arm) for other in range(len(MEANS))]


def leader(seen, weight=0):
    """`seen` lists the rewards of each arm."""
    if () in seen:
        return surely(seen.index(()))
    indices = [sum(xs) / len(xs) + math.sqrt(weight / len(xs)) for xs in seen]
    return surely(indices.index(max(indices)))


def dithering(seen, rate):
    rate = Fraction(0 if () in seen else min(1, rate))
    return [rate / len(seen) + (1 - rate) * p for p in leader(seen)]


def committing(seen, t):
    return surely((t - 1) % 3) if t <= 6 else leader([xs[:2] for xs in seen])


# The parameters to try, and the probability of each arm in round t. A new record needs a line.
ORACLES = {
    "RoundRobin": ("", lambda seen, t: surely((t - 1) % 3)),
    "Greedy": ("", lambda seen, t: leader(seen)),
    "EpsilonGreedy": ("1/3", lambda seen, t: dithering(seen, Fraction(1, 3))),
    "DecayingGreedy": ("5", lambda seen, t: dithering(seen, Fraction(5, t))),
    "ETC": ("2", committing),
    "UCB": ("1/3", lambda seen, t: leader(seen, 2 * math.log(3))),
    "UCB1": ("", lambda seen, t: leader(seen, 2 * math.log(t))),
}


def expected_pulls(oracle):
    pulls, histories = [0] * len(MEANS), {((),) * len(MEANS): Fraction(1)}
    for t in range(1, HORIZON + 1):
        earlier, histories = histories, {}
        for seen, mass in earlier.items():
            for arm, p in enumerate(oracle(seen, t)):
                pulls[arm] += mass * p
                for reward, q in [(1, MEANS[arm]), (0, 1 - MEANS[arm])] if p else []:
                    later = (*seen[:arm], (*seen[arm], reward), *seen[arm + 1 :])
                    histories[later] = histories.get(later, 0) + mass * p * q
    return pulls


def pulls_term(policy, arm=1, horizon=HORIZON):
    return parse(f"pulls({policy}, [{', '.join(ARMS)}], {horizon}, {arm})")


@pytest.mark.parametrize("name", list(POLICIES))
def test_every_field_of_a_record_agrees_with_the_oracle(name):
    parameters, oracle = ORACLES[name]
    truth, policy = expected_pulls(oracle), f"{name}({parameters})"
    play = play_of(pulls_term(policy))
    for fill in {play_rounds, engine_for(play).fill}:
        pulls = np.empty((100_000, 1, len(MEANS)))
        fill(play, np.array([float(HORIZON)]), np.random.default_rng(0), pulls)
        error = abs(pulls[:, 0].mean(axis=0) - np.array(truth, float))
        assert (error <= 4.5 * stats.sem(pulls[:, 0])).all(), fill.__name__
    if play.rule or play.opening == HORIZON:
        assert [enclose_play(pulls_term(policy, arm), 10**6) for arm in (1, 2, 3)] == truth


def test_a_record_with_steps_alone_is_only_simulated(registry):
    def last_arm(history, t, random):
        return len(history.pulls) - 1

    POLICIES["Last"] = Policy(
        start=steps.clear_indices, choose=last_arm, update=steps.index_by_mean, registration="last"
    )
    assert enclose_play(pulls_term("Last()", horizon=2)) is None
    assert bounds.simulate("Last()", ARMS, 2, 10).pulls[-1].tolist() == [0, 0, 2]


OWN, OLD = np.random.default_rng(), np.random.RandomState()
RANDOMISED = {
    "NumPy, compiled": (lambda mean, pulls, t: mean + np.random.normal() / pulls, False),
    "Python, compiled": (lambda mean, pulls, t: mean + random.random() / pulls, False),
    "Python": (lambda mean, pulls, t: float(Fraction(random.random())), True),
    "SciPy": (lambda mean, pulls, t: stats.norm.rvs(mean), True),
    "its own generators": (lambda mean, pulls, t: OWN.random() + OLD.rand(), True),
}


@pytest.mark.parametrize("kind", RANDOMISED)
def test_the_seed_fixes_a_randomised_policy(registry, kind):
    index, interpreted = RANDOMISED[kind]
    bounds.register_policy("Noisy", index)
    before = random.getstate(), np.random.get_state()[1].tolist(), OWN.bit_generator.state
    first, again, other = (
        bounds.simulate("Noisy()", ARMS, 20, 12, seed=seed, jobs=jobs).pulls.tolist()
        for seed, jobs in [(1, 1), (1, 2), (2, 1)]
    )
    assert first == again != other
    assert is_interpreted(play_of(pulls_term("Noisy()"))) == interpreted
    assert before == (random.getstate(), np.random.get_state()[1].tolist(), OWN.bit_generator.state)


def test_a_registered_record_is_all_that_a_worker_needs(registry):
    bounds.register_policy("Tuned", lambda mean, pulls, t, c: mean + c / pulls)
    shipped = cloudpickle.dumps(POLICIES.pop("Tuned"))
    POLICIES["Tuned"] = cloudpickle.loads(shipped)
    found = bounds.simulate("Tuned(0)", ARMS, HORIZON, samples=20_000).pulls[-1]
    assert found == pytest.approx(np.array(expected_pulls(ORACLES["Greedy"][1]), float), rel=0.03)


def test_an_index_that_is_not_a_number_is_an_error(registry):
    bounds.register_policy("Broken", lambda mean, pulls, t: np.sqrt(4 - t))
    with pytest.raises(bounds.BoundsError, match="round 5"):
        bounds.simulate("Broken()", ARMS, 9)

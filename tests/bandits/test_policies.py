"""Every record of a policy against a statement of its rule that shares no code with it."""

import math
import random
from dataclasses import replace
from fractions import Fraction

import cloudpickle
import numpy as np
import pytest
from scipy import optimize, special, stats

import bounds
from bounds.language.parser import parse
from bounds.sampling.bandits.engines import engine_for
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plain import is_interpreted, play_rounds
from bounds.sampling.bandits.plays import play_of
from bounds.sampling.laws.standard import standard
from bounds.vocabulary.laws import items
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


def moss(seen, t):
    if () in seen:
        return leader(seen)
    widths = [math.sqrt(4 * max(0, math.log(HORIZON / (3 * len(xs)))) / len(xs)) for xs in seen]
    indices = [sum(xs) / len(xs) + width for xs, width in zip(seen, widths, strict=True)]
    return surely(indices.index(max(indices)))


def klucb(seen, t):
    def index(p, pulls):
        def excess(q):
            return pulls * stats.entropy([p, 1 - p], [q, 1 - q]) - math.log(t)

        return 1 if p == 1 else optimize.brentq(excess, p + 1e-9, 1 - 1e-12)

    if () in seen:
        return leader(seen)
    indices = [index(sum(xs) / len(xs), len(xs)) for xs in seen]
    return surely(indices.index(max(indices)))


def largest_draw(points, weights, densities, cdfs):
    return [weights @ (densities[i] * np.delete(cdfs, i, 0).prod(0)) for i in range(len(cdfs))]


def thompson(seen, t):
    points, weights = special.roots_sh_legendre(8)
    a, b = np.array([[1 + sum(xs), 1 + len(xs) - sum(xs)] for xs in seen]).T[..., None]
    densities = points ** (a - 1) * (1 - points) ** (b - 1) / special.beta(a, b)
    return largest_draw(points, weights, densities, special.betainc(a, b, points))


def gaussian_thompson(seen, t):
    if () in seen:
        return leader(seen)
    points = np.linspace(-8, 9, 171)
    means, roots = np.array([[sum(xs) / len(xs), len(xs) ** 0.5] for xs in seen]).T[..., None]
    z = (points - means) * roots
    densities = roots * np.exp(-z * z / 2) / math.sqrt(math.tau)
    return largest_draw(points, np.full(171, 0.1), densities, special.ndtr(z))


def exp3_pulls(losses=(0, 0, 0), rounds=HORIZON):
    """It depends on the order of the pulls, which the other oracles forget."""
    shares = special.softmax(-np.array(losses) / 3)
    if rounds == 1:
        return shares
    pulls = shares + (shares @ MEANS) * exp3_pulls(losses, rounds - 1)
    for arm in np.flatnonzero(shares > 1e-30):
        later = losses + np.eye(3)[arm] / shares[arm]
        pulls += shares[arm] * (1 - MEANS[arm]) * exp3_pulls(later, rounds - 1)
    return pulls


# The parameters to try, and the probability of each arm in round t. A new record needs a line.
ORACLES = {
    "RoundRobin": ("", lambda seen, t: surely((t - 1) % 3)),
    "Greedy": ("", lambda seen, t: leader(seen)),
    "EpsilonGreedy": ("1/3", lambda seen, t: dithering(seen, Fraction(1, 3))),
    "DecayingGreedy": ("5", lambda seen, t: dithering(seen, Fraction(5, t))),
    "ETC": ("2", committing),
    "UCB": ("1/3", lambda seen, t: leader(seen, 2 * math.log(3))),
    "UCB1": ("", lambda seen, t: leader(seen, 2 * math.log(t))),
    "MOSS": ("", moss),
    "KLUCB": ("", klucb),
    "Thompson": ("", thompson),
    "GaussianThompson": ("", gaussian_thompson),
    "Exp3": ("1/3", None),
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
    truth, policy = expected_pulls(oracle) if oracle else exp3_pulls(), f"{name}({parameters})"
    play = play_of(pulls_term(policy))
    for fill in {play_rounds, engine_for(play).fill}:
        pulls = np.empty((100_000, 1, len(MEANS)))
        fill(play, np.array([float(HORIZON)]), np.random.default_rng(0), pulls)
        error = abs(pulls[:, 0].mean(axis=0) - np.array(truth, float))
        assert (error <= 4.5 * stats.sem(pulls[:, 0])).all(), fill.__name__
    if play.rule or play.opening == HORIZON:
        assert [enclose_play(pulls_term(policy, arm), 10**6) for arm in (1, 2, 3)] == truth
    else:
        assert float(enclose_play(pulls_term(policy, 2), 10**7)) == pytest.approx(truth[1], 1e-9)


@pytest.mark.parametrize("policy", ["Thompson()", "KLUCB()", "Exp3(1/2)"])
def test_the_plain_loop_takes_any_rewards_in_the_unit_interval(policy):
    laws = ["Discrete([0.1, 0.7, 1], [0.3, 0.3, 0.4])", "Discrete([0.3, 1], [0.6, 0.4])"]
    term = parse(f"pulls({policy}, [{', '.join(laws)}], 7, 1)")
    play = replace(play_of(term), arms=tuple(map(standard, items(term.args[1]))))
    pulls = np.empty((100_000, 1, 2))
    play_rounds(play, np.array([7.0]), np.random.default_rng(0), pulls)
    error = pulls[:, 0, 0].mean() - float(enclose_play(term, 10**6))
    assert abs(error) < 4.5 * stats.sem(pulls[:, 0, 0])


@pytest.mark.parametrize("arm", ["Normal(0.5, 0.1)", "Uniform(0, 2)", "Rademacher()"])
def test_an_arm_outside_a_policys_range_is_an_error(arm):
    with pytest.raises(bounds.BoundsError, match=r"KLUCB needs rewards in \[0, 1\]"):
        bounds.simulate("KLUCB()", ["Bernoulli(0.5)", arm], 10)


@pytest.mark.parametrize(
    ("show", "given", "verdict"),
    [
        ("regret(Thompson(), [Bernoulli(0.4), Bernoulli(0.7)], 12) <= 1.2", [], "refuted"),
        ("regret(Thompson(), [Bernoulli(0.4), Normal(0, 1)], 12) <= 12", [], "invalid"),
        ("regret(Exp3(1), [Bernoulli(0.4), Uniform(0, b)], 5) <= 100", ["b > 0"], "invalid"),
    ],
)
def test_claims_about_a_new_policy(show, given, verdict):
    assert bounds.prove(show, given, repair=False, timeout=60).verdict == verdict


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


def choose_by_weight(history, t, random, eta):
    weights = np.exp(eta * (history.memory[0].min() - history.memory[0]))
    history.memory[1] = weights / weights.sum()
    return np.searchsorted(np.cumsum(history.memory[1])[:-1], random.random())


def charge_loss(history, arm, reward, random, eta):
    history.memory[0, arm] += (1 - reward) / history.memory[1, arm]


def test_a_policy_with_state_and_randomness_is_compiled_and_wins_its_name(registry):
    bounds.register_policy("Thompson", choose=choose_by_weight, update=charge_loss, memory=2)
    first, again = (
        bounds.simulate("Thompson(1/3)", ARMS, HORIZON, 40_000, jobs=jobs).pulls for jobs in (1, 2)
    )
    assert (first == again).all()
    assert first[-1] == pytest.approx(exp3_pulls().astype(float), rel=0.02)
    assert not is_interpreted(play_of(pulls_term("Thompson(1/3)")))


def test_steps_see_the_rewards_as_they_are(registry):
    bounds.register_policy("Seen", choose=lambda history, t, random: history.totals[0] == 7.5)
    pulls = bounds.simulate("Seen()", ["Discrete([2.5], [1])", "Discrete([9], [1])"], 10, 1).pulls
    assert pulls[-1].tolist() == [3, 7]


@pytest.mark.parametrize(
    ("choose", "error"),
    [
        (lambda history, t, random: t, bounds.BoundsError),
        (lambda history, t, random: history.memory[0, int(t)], IndexError),
    ],
)
def test_a_stray_arm_or_index_is_an_error(registry, choose, error):
    bounds.register_policy("Stray", choose=choose)
    with pytest.raises(error):
        bounds.simulate("Stray()", ARMS, 9, 1)


def test_an_index_that_is_not_a_number_is_an_error(registry):
    bounds.register_policy("Broken", lambda mean, pulls, t: np.sqrt(4 - t))
    with pytest.raises(bounds.BoundsError, match="round 5"):
        bounds.simulate("Broken()", ARMS, 9)

import pytest
from scipy import stats

import bounds
from bounds.output import page
from bounds.queries import comparing, contests


def at_the_longest_horizon(policy, samples):
    lines = comparing.regrets(policy, 1.0, bounds.Options(samples=samples, jobs=1))
    return [lines[name][-1] for name in ("least", "mean", "most")]


def test_the_regret_of_etc_is_exact_however_few_the_runs():
    truth = 25 + 9950 * stats.norm.sf(12.5**0.5)
    assert at_the_longest_horizon("ETC(25)", 1) == pytest.approx([truth] * 3, rel=2e-5)


@pytest.mark.parametrize("delta", [1e-6, 0.5])
@pytest.mark.parametrize("samples", [1, 300])
def test_the_interval_of_ucb_holds_its_regret(delta, samples):
    least, _, most = at_the_longest_horizon(f"UCB({delta})", samples)
    text = f"regret(UCB({delta}), [Normal(1, 1), Normal(0, 1)], 10000)"
    assert least < bounds.estimate(text, samples=10_000, jobs=1).value < most


def test_any_policies_get_intervals_and_the_bounds_that_are_proved():
    arms, options = ["Bernoulli(0.6), Bernoulli(0.3)"], bounds.Options(samples=400, timeout=120)
    etc, thompson = contests.entrants(["ETC(n/10)", "Thompson()"], arms, 200, options)
    truth = bounds.estimate(f"regret(ETC(20), [{arms[0]}], 200)").value
    assert (etc.runs, etc.regret[-1]) == (0, pytest.approx(truth))
    assert truth < etc.ceiling < 30 and etc.bound.verdict == "proved"
    early = bounds.estimate(f"regret(Thompson(), [{arms[0]}], {thompson.times[2]})").value
    assert thompson.low[2] < early < thompson.high[2] and thompson.bound is None
    html = page.contest([etc, thompson], 0.99)
    assert html.count('class="mean"') == 2 and html.count('class="bound"') == 1


@pytest.mark.parametrize(
    ("policies", "arms", "cause"),
    [
        (["UCB1()"], [], "needs policies and arms"),
        (["Exp3(1)"], ["Normal(0, 1)"], "needs rewards in"),
        (["UCB(delta)"], ["Normal(0, 1)"], "needs a value for delta"),
    ],
)
def test_a_comparison_says_what_is_wrong(policies, arms, cause):
    with pytest.raises(bounds.BoundsError, match=cause):
        bounds.compare(policies, arms)

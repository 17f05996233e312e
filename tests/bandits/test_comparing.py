import pytest
from scipy import stats

import bounds
from bounds.queries import comparing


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

import math

import numpy as np
import pytest
from scipy import stats

from bounds.sampling.montecarlo.confidence import (
    Summary,
    asymptotic,
    betting,
    clopper_pearson,
    lower_limit,
)


@pytest.mark.parametrize("error", [0.05, 1e-9, 1e-30])
@pytest.mark.parametrize("trials", [1, 50, 10**9])
def test_clopper_pearson_has_its_closed_form_at_the_extremes(trials, error):
    exponent = math.log(error / 2) / trials
    assert clopper_pearson(0, trials, error) == (0, pytest.approx(-math.expm1(exponent), 1e-9, 0))
    assert clopper_pearson(trials, trials, error) == (pytest.approx(math.exp(exponent), 1e-9, 0), 1)


@pytest.mark.parametrize("error", [0.01, 1e-12])
def test_each_clopper_pearson_limit_leaves_half_the_error(error):
    low, high = clopper_pearson(7, 1000, error)
    assert stats.binom.sf(6, 1000, low) == pytest.approx(error / 2, 1e-6, 0)
    assert stats.binom.cdf(7, 1000, high) == pytest.approx(error / 2, 1e-6, 0)


def test_pooled_summaries_are_the_summary_of_the_pooled_sample():
    sample = 1e9 + np.random.default_rng(0).normal(size=1000)
    pooled = Summary.of(sample[:10]) + Summary.of(sample[10:])
    assert pooled.count == 1000
    assert pooled.mean == pytest.approx(sample.mean(), abs=1e-5)
    assert pooled.deviation == pytest.approx(sample.std(ddof=1), 1e-6)


def test_betting_covers_a_rare_large_value_where_the_normal_interval_does_not():
    samples = np.random.default_rng(0).random((1000, 300)) < 0.002
    summaries = [Summary.of(sample) for sample in samples]

    def misses(interval):
        return sum(not low <= 0.002 <= high for low, high in map(interval, summaries))

    assert misses(lambda summary: betting(summary, 0, 1, 0.01)) <= 10
    assert misses(lambda summary: asymptotic(summary, 0.01)) > 400


def test_betting_covers_at_every_sample_size_at_once():
    rng, misses = np.random.default_rng(1), 0
    for _ in range(100):
        sample = rng.random(3000)
        intervals = [betting(Summary.of(sample[:n]), 0, 1, 0.1) for n in range(10, 3000, 100)]
        misses += any(not low <= 0.5 <= high for low, high in intervals)
    assert misses <= 10


def test_betting_is_within_twice_the_width_of_the_normal_interval():
    summary = Summary.of(np.random.default_rng(0).random(100_000))
    assert np.ptp(betting(summary, 0, 1, 0.01)) < 2 * np.ptp(asymptotic(summary, 0.01))


def test_the_lower_limit_needs_no_variance():
    samples = 1 + np.random.default_rng(0).pareto(1.5, (300, 2000))
    limits = [lower_limit(Summary.of(sample), 1, 0.01) for sample in samples]
    assert sum(limit > 3 for limit in limits) <= 3
    assert np.median(limits) > 2

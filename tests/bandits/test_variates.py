"""The compiled generators have the laws that SciPy gives."""

from functools import partial

import numba
import numpy as np
import pytest
from scipy import stats

from bounds.sampling.bandits import strides, variates
from bounds.sampling.bandits.compiling import kernel

uncached_kernel = partial(kernel, cache=False)

SIZE = 200_000
LEVEL = 1e-4


@uncached_kernel
def normals(out):
    state = np.uint64(1)
    for place in range(len(out)):
        state, out[place] = variates.normal(state)


@uncached_kernel
def binomials(out, trials, probability):
    state = np.uint64(2)
    for place in range(len(out)):
        state, out[place] = variates.binomial(state, trials, probability)


@uncached_kernel
def halves(out, length, marked):
    for place in range(len(out)):
        out[place] = variates.first_half(variates.stream(np.uint64(3), place), length, marked)


def fit(sample, cdf, edges):
    """The p-value of a chi-squared test on the cells that end at `edges`."""
    expected = np.diff([0, *cdf(edges), 1]) * len(sample)
    observed = np.bincount(np.searchsorted(edges, sample), minlength=len(expected))
    return stats.chisquare(observed, expected).pvalue


def cells(sample):
    """Edges fine enough to see a wrong shape, and with no cell empty."""
    edges = np.unique(np.quantile(sample, np.linspace(0.001, 0.999, 60), method="lower"))
    return edges[edges < sample.max()]


def test_the_ziggurat_closes_at_the_top():
    assert variates.WIDTHS[-2] == pytest.approx(np.sqrt(-2 * np.log(variates.FLOORS[-2])), rel=1e-8)


def test_normals_are_normal_into_the_tails():
    sample = np.empty(4_000_000)
    normals(sample)
    assert fit(sample, stats.norm.cdf, np.linspace(-4.4, 4.4, 89)) > LEVEL


@pytest.mark.parametrize(
    ("trials", "probability"),
    [(7, 0.3), (20, 0.5), (1000, 0.995), (101, 0.1), (10**6, 0.7), (10**12, 1e-9), (10**12, 0.4)],
)
def test_binomials_are_binomial(trials, probability):
    sample = np.empty(SIZE)
    binomials(sample, float(trials), probability)
    assert fit(sample, stats.binom(trials, probability).cdf, cells(sample)) > LEVEL


@pytest.mark.parametrize(
    ("length", "marked"),
    [(2, 1), (8, 4), (16, 11), (128, 64), (2048, 1023), (2048, 1024), (4096, 3001), (2**20, 5000)],
)
def test_bridge_midpoints_are_hypergeometric(length, marked):
    sample = np.empty(SIZE)
    halves(sample, length, marked)
    counts = np.arange(marked + 1)
    # Each marked place is as likely to be in either half: condition two binomials on their sum.
    half = stats.binom(length // 2, marked / length)
    masses = half.pmf(counts) * half.pmf(marked - counts)
    cdf = masses.cumsum() / masses.sum()
    assert fit(sample, lambda edges: cdf[edges.astype(int)], cells(sample)) > LEVEL


def test_bridge_midpoints_are_right_at_the_longest_horizon():
    sample, length, marked = np.empty(SIZE), 2**40, 3 * 2**37
    halves(sample, length, marked)
    law = stats.norm(marked / 2, np.sqrt(marked * (1 - marked / length)) / 2)
    assert fit(sample, lambda edges: law.cdf(edges + 0.5), cells(sample)) > LEVEL


@pytest.mark.parametrize("probability", [0.0, 0.001, 0.3, 0.5, 0.95, 1.0])
def test_strides_obey_walds_identities(probability):
    table = strides.coin_strides(probability)
    for size in range(1, strides.STRIDE_SIZES + 1):
        rows = table[1 << size : 2 << size]
        kept = rows[:, 0].clip(max=1)
        masses = np.concatenate([kept, 1 - kept]) / len(rows)
        tosses, heads = np.concatenate([rows[:, 1:3], rows[:, 3:5]]).T
        lead = heads - probability * tosses
        assert masses @ lead == pytest.approx(0, abs=1e-9)
        assert masses @ lead**2 == pytest.approx(
            probability * (1 - probability) * masses @ tosses, abs=1e-8
        )


def test_a_kernel_compiles_even_if_it_has_nowhere_to_be_cached():
    def double(x):
        return 2 * x

    double.__code__ = double.__code__.replace(co_filename="/no/such/folder/kernels.py")
    assert kernel(double)(2**62) == -(2**63)  # Only compiled integers wrap around.


def test_a_damaged_cache_is_compiled_afresh(tmp_path, monkeypatch):
    def made():
        def double(x):
            return 2 * x

        return kernel(double)

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert made()(2) == 4
    for pattern in ("*.nbc", "*.nbi"):
        (path,) = tmp_path.rglob(pattern)
        path.write_bytes(path.read_bytes()[:40])
        assert made()(2) == 4

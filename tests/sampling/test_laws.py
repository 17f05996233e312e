"""Every record and every sampler against SciPy's laws, or against exact values where those fail."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from scipy import stats
from values import declared, estimated, simulated

import bounds
from bounds.language.parser import parse
from bounds.numerics.rigorous import approximate, holds
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.laws.special import beta_tail
from bounds.sampling.laws.standard import standard
from bounds.sampling.montecarlo.confidence import clopper_pearson
from bounds.terms import Number, as_term, call
from bounds.terms.errors import Undecided
from bounds.vocabulary.laws import LAWS, Law, validity

# Valid parameters, the same law in SciPy, and invalid parameters. A new law needs a line here.
ORACLES = {
    "Normal": ("1, 2", stats.norm(1, 2), "0, 0"),
    "Laplace": ("1, 2", stats.laplace(1, 2), "0, -1"),
    "Uniform": ("-1, 3", stats.uniform(-1, 4), "1, 1"),
    "Exponential": ("3", stats.expon(scale=1 / 3), "0"),
    "ChiSquared": ("3", stats.chi2(3), "0"),
    "Gamma": ("2.5, 3", stats.gamma(2.5, scale=1 / 3), "1, 0"),
    "StudentT": ("6.5", stats.t(6.5), "0"),
    "Pareto": ("2, 6.5", stats.pareto(6.5, scale=2), "0, 1"),
    "Beta": ("2, 3.5", stats.beta(2, 3.5), "1, 0"),
    "Bernoulli": ("0.3", stats.bernoulli(0.3), "1.1"),
    "Rademacher": ("", stats.rv_discrete(values=([-1, 1], [0.5, 0.5])), None),
    "Discrete": (
        "[-1, 0, 4], [0.2, 0.5, 0.3]",
        stats.rv_discrete(values=([-1, 0, 4], [0.2, 0.5, 0.3])),
        "[0, 1], [0.5, 0.6]",
    ),
    "Binomial": ("7, 0.3", stats.binom(7, 0.3), "2.5, 0.3"),
    "Geometric": ("0.3", stats.geom(0.3), "0"),
    "Poisson": ("2.5", stats.poisson(2.5), "0"),
}
NAMED = [name for name, law in LAWS.items() if not (law.is_class or law.distribution)]
POINTS = [Fraction(x) for x in ("-3/2", "0", "2/5", "1", "5/2", "3")]


def law_of(text):
    return declared({"X": text})["X"]


def close(term, truth):
    return approximate(as_term(term)) == pytest.approx(truth, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("name", NAMED)
def test_each_fact_of_a_record_is_true(name):
    parameters, oracle, invalid = ORACLES[name]
    law, facts = law_of(f"{name}({parameters})"), LAWS[name]
    args, is_discrete = law.args, hasattr(oracle, "pmf")
    ends, atoms = oracle.support(), np.arange(-5.0, 400)

    def mean_of(f, kink=0.0):
        if is_discrete:
            return oracle.pmf(atoms) @ f(atoms)
        low, high = oracle.ppf(1e-60), oracle.isf(1e-60)
        kink = min(max(kink, low), high)
        reach = ends if facts.moments_below else (low, high)
        return oracle.expect(f, lb=reach[0], ub=kink) + oracle.expect(f, lb=kink, ub=reach[1])

    assert holds(validity(law))
    assert invalid is None or not holds(validity(law_of(f"{name}({invalid})")))
    assert is_discrete or not facts.integer_valued
    assert not (is_discrete and facts.cdf) or facts.integer_valued
    closed = {"low": ends[0], "high": ends[1], "mean": oracle.mean(), "variance": oracle.var()}
    for field, truth in closed.items():
        assert not (fact := getattr(facts, field)) or close(fact(*args), truth), field
    for k in range(5):
        assert not facts.raw_moment or close(facts.raw_moment(k, *args), oracle.moment(k))
        assert not facts.mass or close(facts.mass(k, *args), oracle.pmf(k))
    for x in POINTS:
        assert not facts.cdf or close(facts.cdf(Number(x), *args), oracle.cdf(float(x)))
    for x in POINTS[::2] if facts.absolute_moment else ():
        truth = mean_of(lambda y, x=float(x): abs(y - x), float(x))
        assert close(facts.absolute_moment(Number(x), *args), truth)
    for t in (Fraction(-1, 5), Fraction(1, 10)) if facts.mgf else ():
        truth = mean_of(lambda y, t=float(t): np.exp(t * y))
        assert holds(facts.mgf_domain(Number(t), *args))
        assert close(facts.mgf(Number(t), *args), truth)
        if facts.variance_proxy:
            exponent = t * oracle.mean() + t * t * approximate(facts.variance_proxy(*args)) / 2
            assert truth <= math.exp(exponent) * (1 + 1e-6)
    for x, p in facts.outcomes(*args) if facts.outcomes else ():
        assert close(p, oracle.pmf(approximate(as_term(x))))
    if facts.with_moments:
        matched = facts.with_moments(Number(3), Number(2)).args
        assert close(facts.mean(*matched), 3) and close(facts.variance(*matched), 4)


@pytest.mark.parametrize("name", NAMED)
def test_a_record_knows_where_its_moments_end(name):
    parameters, oracle, _ = ORACLES[name]
    facts, args = LAWS[name], law_of(f"{name}({parameters})").args
    if facts.moments_below:
        slope = math.log10(oracle.sf(1e8) / oracle.sf(1e9))
        assert close(facts.moments_below(*args), slope) and not facts.all_moments
    elif oracle.sf(400) > 0:  # An exponential tail: the mgf ends at its rate.
        rate = Fraction(math.log(oracle.sf(200) / oracle.sf(400)) / 200)
        assert rate > 0.1
        if not facts.variance_proxy:
            assert holds(facts.mgf_domain(Number(rate * 9 / 10), *args))
            assert not holds(facts.mgf_domain(Number(rate * 11 / 10), *args))


@pytest.mark.parametrize("name", NAMED)
def test_exact_and_simulated_values_follow_the_law(name):
    parameters, oracle, _ = ORACLES[name]
    laws, options = {"X": f"{name}({parameters})"}, {"samples": 20_000, "confidence": 1 - 1e-6}
    for x in (Fraction(oracle.ppf(q)).limit_denominator(1000) for q in (0.1, 0.6, 0.999)):
        below = oracle.cdf(float(x))
        for text, truth in (f"P(X > {x})", 1 - below), (f"P(maximum(X, 3) <= {x})", below**3):
            found = estimated(text, laws)
            assert (found.method, found.value) == ("exact", pytest.approx(truth, abs=1e-12))
            found = simulated(text, laws, **options)
            assert found.low - 1e-12 <= truth <= found.high + 1e-12
    assert estimated("Var(total(X, 3))", laws).value == pytest.approx(3 * oracle.var())
    level = Fraction(3 * oracle.mean()).limit_denominator(10)
    totals = oracle.rvs(size=(3, 40_000), random_state=0).sum(axis=0)
    for find in (estimated, simulated):
        found = find(f"P(total(X, 3) > {level})", laws, samples=20_000)
        assert found.value == pytest.approx(np.mean(totals > float(level)), abs=0.02)


@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if law.is_class])
def test_the_members_of_a_class_are_in_it(name):
    facts = LAWS[name]
    choices = ([1, 4, 2, 3], [2, 3, 1, 1])
    classes = (call(name, *values[: len(facts.parameters)]) for values in choices)
    law_class = next(one for one in classes if holds(validity(one)))
    members = [law for law in facts.members(*law_class.args) if holds(validity(law))]
    assert members
    for member in members:
        mean = estimated("E(X)", {"X": str(member)}).value
        assert close(facts.mean(*law_class.args), mean)
        assert belongs(member, law_class)


def test_a_missing_fact_gives_no_value(monkeypatch):
    monkeypatch.setitem(LAWS, "Bare", Law((), lambda: parse("1 > 0")))
    with pytest.raises(Undecided):
        estimated("P(X > 0)", {"X": "Bare()"})
    with pytest.raises(TypeError, match="which of them exist"):
        Law((), lambda: parse("1 > 0"), mean=lambda: 0)


# A law at the edge of its sampler's range, and one just outside.
EDGES = [
    ("Poisson(10^10)", "Poisson(2*10^10)"),
    ("Binomial(10^11, 0.3)", "Binomial(10^12, 0.3)"),
    ("Binomial(10^11, 10^(-10))", "Binomial(10^17, 10^(-16))"),
    ("Geometric(2*10^(-11))", "Geometric(10^(-12))"),
    ("ChiSquared(10^11)", "ChiSquared(10^12)"),
    ("ChiSquared(0.02)", "ChiSquared(10^(-400))"),
    ("StudentT(0.15)", "StudentT(0.1)"),
    ("Pareto(1, 0.07)", "Pareto(1, 0.05)"),
    ("Pareto(1, 10^9)", "Pareto(1, 10^10)"),
    ("Beta(0.05, 0.9)", "Beta(0.01, 0.01)"),
    ("Beta(0.01, 2)", "Beta(10^(-400), 2)"),
    ("Beta(2, 10^11)", "Beta(2, 10^12)"),
]


@pytest.mark.parametrize(("inside", "outside"), EDGES)
def test_a_sampler_is_faithful_to_the_edge_of_its_range(inside, outside):
    law, rng, size = standard(law_of(inside)).law, np.random.default_rng(0), 10**6
    draws, args = law.draw(rng, size), law.parameters
    for x in np.quantile(law.draw(rng, 1000), [0.05, 0.3, 0.7, 0.98]).tolist():
        is_bell = law.facts.all_moments and not law.facts.cdf
        if is_bell and (variance := approximate(law.facts.variance(*args))) > 1e9:
            # Exact tails are out of reach, and the normal ones are within about 1e-5 of them.
            truth = stats.norm.cdf(x, approximate(law.facts.mean(*args)), variance**0.5)
        else:
            truth = law.rough_probability("<=", x)
        low, high = clopper_pearson(int((draws <= x).sum()), size, 1e-5)
        assert low <= truth <= high
    with pytest.raises(Undecided, match="faithful"):
        standard(law_of(outside)).law.draw(rng, 1)


@pytest.mark.parametrize("name", NAMED)
def test_a_quantile_is_right_or_refused(name):
    law = standard(law_of(f"{name}({ORACLES[name][0]})")).law
    for upper, mass in ((side, 3 * 10.0**-k) for side in (True, False) for k in (1, 7, 60, 250)):
        try:
            (x,) = law.quantile(np.array([mass]), upper).tolist()
        except Undecided:
            assert mass < 1e-7
            continue
        step, relation = (1e-12 * abs(x) + 1e-300) * (1 if upper else -1), "><"[not upper]
        assert law.rough_probability(relation, x + step) <= mass * 1.0001
        assert law.rough_probability(relation, x - step) >= mass * 0.9999


def test_a_wrong_quantile_is_caught(monkeypatch):
    law = standard(law_of("StudentT(3.25)")).law
    rough = type(law).rough_quantile
    monkeypatch.setattr(type(law), "rough_quantile", lambda *args: 1.001 * rough(*args))
    with pytest.raises(Undecided, match="cannot be trusted"):
        law.quantile(np.array([1e-3]), True)


@pytest.mark.parametrize("trials", [8, 10**4, 2 * 10**6, 2**24, 10**9])
def test_the_limits_for_a_frequency_have_the_exact_tails(trials):
    for hits in {
        min(k, trials - 1) for k in (1, 30, 999, 1000, 1001, 50_000, trials - 1000) if k > 0
    }:
        low, high = (fmpq(*x.as_integer_ratio()) for x in clopper_pearson(hits, trials, 1e-11))
        with ctx.workprec(128):
            assert arb(beta_tail(fmpq(hits), fmpq(trials - hits + 1), low, False)) < 5.01e-12
            if high < 1:
                assert arb(beta_tail(fmpq(hits + 1), fmpq(trials - hits), high, True)) < 5.01e-12


@pytest.mark.parametrize(
    ("show", "given", "verdict"),
    [
        ("E(X^2) = a*(a + 1)/r^2", r"$X \sim \Gamma(a, r)$", "proved"),
        ("Var(X) <= a/r", "X ~ Gamma(a, r)", "refuted"),
        ("P(X >= 3) = (1 - p)^2", r"$X \sim \mathrm{Geom}(p)$", "proved"),
        ("P(X < 3) = 7/8", "X ~ Geometric(1/2)", "refuted"),
        ("E(2^X) <= 3", "X ~ Geometric(1/2)", "invalid"),
        ("E(X*2^X) <= 3", "X ~ Geometric(1/2)", "unknown"),  # It is infinite.
        ("pulls(ETC(1), [Geometric(1/2), Gamma(1, 1)], 3, 1) > 1.8", "1 > 0", "refuted"),
    ],
)
def test_claims_about_waiting_times(show, given, verdict):
    assert bounds.prove(show, [given], repair=False).verdict == verdict


def test_a_users_law_may_take_a_name_that_nothing_builds_on(monkeypatch):
    monkeypatch.setitem(LAWS, "Geometric/own", None)  # So that it is forgotten after.
    bounds.register_law("Geometric", stats.geom(0.5, loc=-1))
    found = estimated("P(X = 0)", {"X": "Geometric()"})
    assert found.low < 0.5 < found.high < 0.6


@pytest.mark.parametrize("name", ["Geometric", "Gamma"])
def test_a_worker_does_not_take_a_users_law_for_the_built_in_one(monkeypatch, name):
    monkeypatch.setitem(LAWS, f"{name}/own", None)
    bounds.register_law(name, stats.powerlaw)
    assert bounds.prove("P(X >= 1) >= 0.9", [f"X ~ {name}(0.5)"], repair=False).verdict == "refuted"

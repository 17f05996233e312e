"""Counterexamples for random sequences: found where they exist, and never where they do not."""

import math
import tomllib
from collections import defaultdict
from fractions import Fraction
from itertools import islice
from pathlib import Path

import pytest
from sampling.outcomes import Outcomes

from bounds.algebra.trusted.finite import FiniteModel
from bounds.checking import dependent
from bounds.models.search import tie_prover
from bounds.output.document import document
from bounds.output.findings import plain
from bounds.output.page import page
from bounds.output.records import result_record
from bounds.readers.claims import read_claim
from bounds.results import PROBABILITY, Options, Verdict
from bounds.results.outcomes import Results
from bounds.sampling.trees import faults, findings, independent, stopping
from bounds.sampling.trees.properties import property_test
from bounds.sampling.trees.search import TreeSearch
from bounds.sampling.trees.trusted.confirmation import Reduced, TreeModel, is_as_declared
from bounds.sampling.trees.trusted.tree import Tree
from bounds.terms import FALSE, Number

OPTIONS = Options(jobs=1)
ENTRIES = tomllib.loads((Path(__file__).parents[1] / "corpus" / "trees.toml").read_text())["claim"]
CLAIMS = {x["name"]: read_claim(x["show"], x["given"]) for x in ENTRIES}
BY_PATHS = ["looks-false", "stopped-interval-false", "gaussian-peek", "gaussian-winner"]
BY_NAMED_LAWS = ["geometric-sum-false", "chi-square-weights-false"]
TOO_SLOW = ["iterated-log-false", "subexponential-false", "fourth-moment-false"]
MISSED = ["uniform-records-false"]
LENGTH = ["n in Integers", "n >= 1"]


def labelled(expect, *but):
    return [x["name"] for x in ENTRIES if x["expect"] == expect and x["name"] not in but]


def refutation(results):
    return next((x for x in results if x.verdict in dependent.FOUND), None)


def on_trees(claim, most=None):
    search = TreeSearch(claim, claim.assumptions, claim.goal, seed=0)
    found = refutation(islice(findings.first_pass(search), most))
    return found or (None if most else refutation(findings.another_pass(search, 9)))


@pytest.mark.parametrize("name", labelled("false", *BY_PATHS, *BY_NAMED_LAWS, *TOO_SLOW, *MISSED))
def test_a_tree_that_is_listed_breaks_the_claim(name):
    found = on_trees(CLAIMS[name]).counterexample
    outcomes = Outcomes(CLAIMS[name], found.values)
    outcomes.check()
    assert outcomes.value(found.link.args[0], 0) == pytest.approx(found.left_value)


@pytest.mark.parametrize("name", labelled("true"))
def test_no_small_tree_breaks_a_true_claim(name):
    assert on_trees(CLAIMS[name], most=2) is None


@pytest.mark.parametrize("name", BY_NAMED_LAWS)
def test_a_few_terms_may_keep_their_named_laws(name):
    assert refutation(independent.with_few_terms(CLAIMS[name], OPTIONS)).verdict is Verdict.REFUTED


def test_terms_that_are_identical_keep_one_law_of_their_class():
    assert refutation(independent.with_few_terms(CLAIMS["trap-one-law-for-all"], OPTIONS)) is None


def test_an_inner_sum_is_not_taken_to_be_long():
    results = independent.with_constant_tables(CLAIMS["trap-empty-inner-sum"], OPTIONS)
    assert refutation(islice(results, 1)) is None


def test_a_series_of_terms_that_no_tree_lists_is_not_called_divergent():
    assert faults.undefined(CLAIMS["trap-random-series"], seed=0) is None


@pytest.mark.parametrize("name", labelled("invalid"))
def test_an_invalid_claim_is_called_so(name):
    *_, result = dependent.stages(CLAIMS[name], OPTIONS)
    assert result.verdict is Verdict.INVALID


@pytest.mark.parametrize("law", ["Bernoulli(1/i)", "Bernoulli(p*(i - 1)/i)", "Bernoulli(i*p)"])
def test_givens_that_some_parameters_meet_for_ever_do_not_clash(law):
    assert not faults.fail_far_out(read_claim("P(X[1] = 1) <= 1", [f"X[i] ~ {law}"]))


@pytest.mark.parametrize("name", BY_PATHS)
def test_a_long_horizon_is_simulated(name):
    assert "fresh paths" in refutation(stopping.refute(CLAIMS[name], OPTIONS)).counterexample.method


@pytest.mark.parametrize(
    "name", ["looks-true", "trap-weights-that-stay", "trap-time-that-is-fixed"]
)
def test_no_rule_stops_what_the_givens_keep_going(name, monkeypatch):
    monkeypatch.setattr(stopping, "HORIZONS", [(100, 12)])
    results = list(stopping.refute(CLAIMS[name], OPTIONS))
    assert [result.verdict for result in results] == [Verdict.SUPPORTED]


def test_the_paths_of_a_stopped_experiment_are_counted_exactly():
    given = ["X ~ Rademacher()", "A in Predictable", *LENGTH, "0 < delta <= 1/10"]
    show = "P(sum(A[t]*X[t], t, 1, n) > sqrt(2*sum(A[t]^2, t, 1, n)*log(1/delta))) <= delta"
    found = refutation(stopping.refute(read_claim(show, given), OPTIONS)).counterexample
    delta, n = (found.values[name].value for name in ("delta", "n"))
    alive = {0: 1.0}
    for time in range(1, int(n) + 1):
        before, alive = alive, defaultdict(float)
        for place, mass in before.items():
            for moved in (place - 1, place + 1):
                alive[moved] += mass / 2 * (moved <= math.sqrt(2 * time * math.log(1 / delta)))
    assert found.left_value == pytest.approx(1 - sum(alive.values())) and found.left_value > delta
    assert "After it, A[t] = 0" in found.method


def is_accepted(given, rows):
    """Each row has a path, its probability, and the values of X (and Y) at each time."""
    tree = Tree(read_claim("0 < 1", given), depth=len(rows[0][0]) - 1, sizes={})
    for path, probability, *columns in rows:
        path = tuple(map(int, path))
        tree.outcomes[path] = Number(Fraction(probability))
        for name, column in zip("XY", columns, strict=False):
            tree.terms |= {(name, path[: t + 2]): Number(x) for t, x in enumerate(column)}
    return is_as_declared(TreeModel(Reduced(tree, (), FALSE, FALSE), FiniteModel({}), tie_prover))


SIGN = [("00", "1/2", [1]), ("01", "1/2", [-1])]
TWINS = [("00", "1/2", [1], [1]), ("01", "1/2", [-1], [-1])]
FADING = [("000", "1/2", [1, 0]), ("010", "1/2", [-1, 0])]
ADAPTIVE = [("000", "1/4", [1, 1]), ("001", "1/4", [1, -1]), ("010", "1/2", [-1, 0])]
FORETOLD = [("00", "1/2", [1]), ("10", "1/2", [-1])]
ANY, FAIR = "Bounded(-1, 1, 0)", "Conditionally(Bounded(-1, 1, 0))"


@pytest.mark.parametrize(
    ("rows", "accepted", "refused"),
    [
        (SIGN, ["X ~ Rademacher()"], ["X ~ Bernoulli(1/2)"]),
        (SIGN, ["X ~ Discrete([-1, 1, 2], [1/2, 1/2, 0])"], ["X ~ Normal(0, 1)"]),
        (SIGN, ["X ~ Bounded(-1, 1, 0, 1)"], ["X ~ Bounded(-1, 1, 0, 0.9)"]),
        (SIGN, ["X ~ SubGaussian(0, 1)"], ["X ~ SubGaussian(0, 0.99)"]),
        (SIGN, ["X ~ FiniteVariance(0, 1)"], ["X ~ FiniteVariance(0, 2)"]),
        (TWINS, [f"X[t] ~ {FAIR}", f"Y[t] ~ {FAIR}"], [f"X[t] ~ {FAIR}", f"Y[t] ~ {ANY}"]),
        (FADING, [f"X[t] ~ {ANY}"], [f"X ~ {ANY}"]),
        (ADAPTIVE, [f"X[t] ~ {FAIR}"], [f"X[t] ~ {ANY}"]),
    ],
)
def test_a_tree_is_accepted_only_with_the_declared_laws(rows, accepted, refused):
    assert is_accepted(accepted, rows)
    assert not is_accepted(refused, rows)


@pytest.mark.parametrize(
    "rows",
    [
        FORETOLD,
        [("00", "1/4", [1]), ("01", "1/4", [-1])],
        [("00", "1", [0]), ("01", "0", [5])],
    ],
)
def test_a_tree_needs_probabilities_and_a_past_that_does_not_foretell(rows):
    assert not is_accepted([f"X[t] ~ {FAIR}"], rows)


def test_a_property_test_counts_its_trees_and_catches_a_false_claim():
    assert property_test(CLAIMS["line-crossing-true"], OPTIONS).evidence.examples >= 100
    assert property_test(CLAIMS["line-crossing-false"], OPTIONS).verdict is Verdict.REFUTED


def test_each_output_shows_the_outcomes():
    result = on_trees(read_claim("E(X[1]*X[2]) > 0", ["X ~ Rademacher()"]))
    assert result_record(result)["counterexample"] == {
        PROBABILITY: "[1/4, 1/4, 1/4, 1/4]",
        "X[1]": "[1, 1, -1, -1]",
        "X[2]": "[1, -1, 1, -1]",
    }
    assert "probability  X[1]  X[2]\n" in plain(result) and "1/4    -1     1\n" in plain(result)
    assert r"\frac{1}{4} & -1 & 1 \\" in document(Results([result]), [], fragment=True)
    assert "<td>1/4</td><td>-1</td><td>1</td>" in page(Results([result]), [], "")

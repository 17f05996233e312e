"""True claims get a kernel-checked proof with none written, and no other claim does."""

import ast
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from tactics.random_claims import counterexample, random_claim

from bounds.algebra.decide import vet
from bounds.checking import claims as checking
from bounds.readers.claims import read_claim
from bounds.results import Counterexample, Options, Result, Verdict
from bounds.sampling import attack
from bounds.tactics import claims, context
from bounds.tactics.claims import prove_claim

COURSE = tomllib.loads((Path(__file__).parent / "first_course.toml").read_text())["claim"]
# One or two for each kind of argument. The whole file is for `bounds check`, less its labels.
CHOSEN = """markov-product chebyshev-student chebyshev-difference cantelli-mean hoeffding-interval
hoeffding-binomial any-threshold difference-unequal convex-weights doubled first-against-mean
smaller-of-two gaussian-mean-exact exponential-memory laplace-tail chi-squared-above
poisson-chernoff binomial-numbers paley-zygmund-stated fourth-moment-stated gaussian-size
subgaussian-fourth jensen-reciprocal mean-mgf variance-of-product variance-of-square
maximum-subgaussian maximum-uniform maximum-variance capped-at-one
positive-part""".split()  # noqa: SIM905


def claim(given, show):
    return read_claim(show, given.split("; "))


def checked(given, show, **options):
    *_, last = checking.stages(claim(given, show), Options(jobs=1, **options))
    return last


@pytest.mark.parametrize("name", CHOSEN)
def test_a_claim_of_a_first_course_is_proved(name):
    (entry,) = (entry for entry in COURSE if entry["name"] == name)
    result = prove_claim(read_claim(entry["show"], entry["given"]), 0.25)
    assert result.verdict is Verdict.PROVED
    assert result.proof
    assert any(line.startswith("model: ") for line in result.rests_on)


CORPUS = tomllib.loads((Path(__file__).parents[1] / "corpus/probability.toml").read_text())["claim"]


@pytest.mark.parametrize("entry", [x for x in CORPUS if x["level"] == 1], ids=lambda x: x["name"])
def test_a_direct_instance_of_a_theorem_is_proved_and_no_imitation_is(entry):
    stated = read_claim(entry["show"], entry.get("given", []))
    is_true = entry["expect"] == "true"
    is_proved = prove_claim(stated, 0.25 if is_true else 0.05) and vet(stated, Options()) is None
    assert bool(is_proved) == is_true


FROM_THE_RECORD = [
    ("X ~ Geometric(p); t > 0", "P(X >= t) <= 1/(p*t)"),
    ("X ~ Geometric(1/2)", "P(X < 3) = 3/4 and P(X <= 3) = 7/8"),
    ("X ~ Geometric(p); p < 1; k in Integers; k >= 0", "P(X > k) = (1 - p)^k"),
    ("X ~ Geometric(p); p < 1; k in Integers; k >= 1", "P(X >= k) = (1 - p)^(k - 1)"),
    ("X ~ Geometric(p)", "E(X^2) = (2 - p)/p^2"),
    ("X ~ Gamma(a, b)", "E(X^3) = a*(a + 1)*(a + 2)/b^3"),
    ("X ~ Gamma(a, 1); t > a", "P(X >= t) <= exp(a - t + a*log(t/a))"),
    ("X ~ Gamma(a, b); t >= 0", "P(X - a/b >= t) <= exp(-t^2/(2*(a/b^2 + t/b)))"),
    ("X ~ Gamma(a, b); t >= 0", "P(X <= a/b - t) <= exp(-t^2*b^2/(2*a))"),
]


@pytest.mark.parametrize(("given", "show"), FROM_THE_RECORD)
def test_the_facts_of_a_law_come_from_its_record(given, show):
    assert prove_claim(claim(given, show), 0.25)


NEAR_MISSES = [
    ("X ~ SubGaussian(0, 1); t >= 0", "P(X + X >= t) <= exp(-t^2/4)"),
    ("X ~ SubGaussian(0, 1); t >= 0", "P(X + total(X, 2) >= t) <= exp(-t^2/6)"),
    ("X ~ SubGaussian(0, 1); t >= 0", "P(abs(X) >= t) <= exp(-t^2/2)"),
    ("X ~ SubGaussian(0, 1)", "P(X >= t) <= exp(-t^2/2)"),
    ("X ~ NonNegative(1); t > 0", "P(X >= t and X >= t) <= 1/t^2"),
    ("X ~ Poisson(1)", "P(X < 1) = P(X <= 1)"),
    ("X ~ Geometric(1/2)", "P(X < 3) = P(X <= 3)"),
    ("X ~ FiniteVariance(0, 1)", "P(X <= 0) = 1/2"),
    ("X ~ Rademacher()", "E(X*total(X, 2)) = 0"),
    ("X ~ Bounded(-1, 1, 0); n in Integers; n >= 1", "P(X + total(X, n) >= 1) <= 1/n"),
]
NO_SUCH_MOMENT = [
    ("X ~ Pareto(1, 1)", "E(X) >= 1"),
    ("X ~ Pareto(1, a); t > 0", "P(X >= t) <= E(X)/t"),
    ("X ~ Pareto(1, 2)", "Var(X) >= 0"),
    ("X ~ Pareto(1, 4)", "E(X^4) >= 0"),
    ("X ~ Pareto(1, 3)", "E(exp(X)) >= 0"),
    ("X ~ StudentT(1)", "E(X) = 0"),
    ("X ~ StudentT(1)", "E(X) = E(X)"),
    ("X ~ StudentT(2); t > 0", "P(abs(X) >= t) <= Var(X)/t^2"),
    ("X ~ StudentT(3)", "E(X^3) = 0"),
    ("X ~ NonNegative(1)", "E(X^2) >= 1"),
    ("X ~ Exponential(1)", "E(exp(X)) >= 0"),
    ("X ~ Normal(mu, 1); v = E(X); log(v) > 0; mu > 1", "P(X >= 1) <= 1"),
    ("X ~ Pareto(1, a); E(X) > 0; a > 2", "P(X >= 1) <= 1"),
    ("X ~ Pareto(1, a); E(X) > 0 and a > 2", "P(X >= 1) <= 1"),
]


@pytest.mark.parametrize(("given", "show"), NEAR_MISSES + NO_SUCH_MOMENT)
def test_a_false_or_meaningless_claim_is_not_proved(given, show):
    assert prove_claim(claim(given, show), 0.05) is None


@pytest.mark.parametrize(("given", "show"), NEAR_MISSES[:3] + NO_SUCH_MOMENT[:1])
def test_floats_that_approve_of_everything_cannot_fake_a_proof(given, show, monkeypatch):
    monkeypatch.setattr(context.Assumptions, "holds", lambda self, *_, **__: self.everywhere)
    monkeypatch.setattr(context.Assumptions, "is_broken", lambda *_: False)
    assert prove_claim(claim(given, show), 0.05) is None


def test_no_finite_law_breaks_a_random_claim_that_is_proved():
    drawn = [random_claim(seed) for seed in range(16)]
    proved = [x for x in drawn if prove_claim(read_claim(x.show, x.given), 0.05)]
    assert len(proved) >= 3
    assert [x for x in proved if counterexample(x)] == []
    assert sum(bool(counterexample(x)) for x in drawn) >= 3


def test_givens_about_expectations_must_be_met():
    show = "P(X > 1) <= 1/2"
    assert not checking.is_proved(claim("X ~ Normal(0, 1); E(X) > 1", show), Options())
    regret = "regret(RoundRobin(), [Normal(1, 1), Normal(0, 1)], n)"
    impossible = claim(f"n in Integers; n >= 1; {regret} > n", f"{regret} >= 0")
    assert not checking.is_proved(impossible, Options())
    met = checked("X ~ NonNegative(mu); E(X) <= 1/2", show)
    assert met.verdict is Verdict.PROVED
    assert set(met.witness) == {"X", "mu"}


def test_a_proved_claim_is_tested_on_request():
    result = checked("X ~ NonNegative(mu); t > 0", "P(X >= t) <= mu/t", test_proved=True)
    assert result.verdict is Verdict.PROVED
    assert result.uses == ("markov",)
    assert result.evidence.examples > 0


def test_a_claim_both_proved_and_refuted_is_unknown(monkeypatch):
    def refuting(stated, _):
        yield Result.of(stated, Verdict.REFUTED, counterexample=Counterexample({}))

    monkeypatch.setattr(attack, "stages", refuting)
    result = checked("X ~ NonNegative(mu); t > 0", "P(X >= t) <= mu/t", test_proved=True)
    assert (result.verdict, result.reason) == (Verdict.UNKNOWN, checking.CONFLICT)


def test_a_theorem_of_something_else_is_not_accepted(monkeypatch):
    prove = claims.Case.prove
    monkeypatch.setattr(claims.Case, "prove", lambda self, goal: prove(self, goal.args[0] <= 1))
    assert prove_claim(claim("X ~ NonNegative(mu); t > 0", "P(X >= t) <= mu/t")) is None


@pytest.mark.parametrize(
    ("show", "repaired"),
    [
        ("P(abs(X) >= t) <= exp(-t^2/2)", "P(abs(X) >= t) <= 2*exp(-t^2/2)"),
        ("P(X + X >= t) <= exp(-t^2/4)", "P(X + X >= t) <= exp(-t^2/8)"),
    ],
)
def test_a_refuted_claim_gets_a_proved_repair(show, repaired):
    result = checked("X ~ SubGaussian(0, 1); t >= 0", show)
    assert result.verdict is Verdict.REFUTED
    assert str(result.repair.claim.show) == repaired


def test_each_lemma_that_a_tactic_names_is_in_its_chapter():
    """The type checker cannot follow `bounds.proofs` to `proofs/`."""
    checked = 0
    for path in Path(claims.__file__).parent.glob("[a-z]*.py"):
        names = vars(import_module(f"bounds.tactics.{path.stem}"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                chapter = names.get(node.value.id)
                if getattr(chapter, "__package__", "") == "bounds.proofs":
                    assert hasattr(chapter, node.attr), (path.name, node.attr)
                    checked += 1
    assert checked > 50

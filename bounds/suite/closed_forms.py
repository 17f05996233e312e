"""The suite's closed forms, each derived by SymPy from the theorem before it.

Every function takes premises by name, so `confidence_width(sigma=2, delta=Fraction(1, 20))` is the
width for those values. A premise is an integer, a fraction, a term or claim-language text.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from bounds import terms
from bounds.algebra.prover import prove
from bounds.algebra.refutation.points import confirm
from bounds.closed_forms.forms import best, minimize, solve
from bounds.closed_forms.working import Givens, Working
from bounds.language.claims import Claim
from bounds.language.parser import parse
from bounds.logic.statements import Statement
from bounds.numerics.simplify import folded
from bounds.results import Derivation, Step, Verdict
from bounds.suite import statements
from bounds.terms import Apply, Operand, Symbol, Term, call, conjuncts, equal, substitute
from bounds.terms.errors import BoundsError

Premise: TypeAlias = "Operand | str"

C, K, m, n, t, u, x = map(Symbol, "CKmntux")
Delta, c, delta, eps, mu, sigma, rate = map(
    Symbol, ["Delta", "c", "delta", "eps", "mu", "sigma", "lambda"]
)
HORIZON = (call("integer", n), n >= 1)
_GAP = call("at", Delta, Symbol("i"))


class _Premises:
    """Values to put in place of names, before anything is derived."""

    def __init__(self, values: Mapping[str, Premise], *known: Symbol) -> None:
        if unknown := sorted(values.keys() - {name.name for name in known}):
            raise BoundsError(f"`{unknown[0]}` is not among the premises {list(known)}")
        self.values = {name: parse(v) if isinstance(v, str) else v for name, v in values.items()}

    def __call__(self, term: Term) -> Term:
        return substitute(term, self.values)

    def given(self, *formulas: Term) -> tuple[Term, ...]:
        """The formulas under the premises, less those that follow from the earlier ones."""
        kept: list[Term] = []
        for formula, instance in zip(formulas, map(self, formulas), strict=True):
            if not instance.names and not confirm(instance, {}):
                raise BoundsError(f"the premises must meet {formula}")
            if instance == formula or prove(kept, instance, 0.05) is None:
                kept.append(instance)
        return tuple(kept)


def _theorem(name: str) -> Statement:
    statement = statements()[name]
    assert isinstance(statement, Statement)
    return statement


def for_one_arm(term: Term) -> Term:
    """With `Delta` for the gap of arm `i`."""
    return terms.replace(term, {x: Delta for x in terms.subterms(term) if x == _GAP})


def bound_of(theorem: str, link: int = 0) -> Term:
    """The right side of one of a theorem's conclusions."""
    conclusion = conjuncts(_theorem(theorem).claim.show)[link]
    assert isinstance(conclusion, Apply)
    return for_one_arm(conclusion.args[1])


def _first(found: list[Derivation], theorem: str, *before: Step) -> Derivation:
    if not found or found[0].claim is None:
        raise BoundsError(f"found no closed form for {theorem} under these premises")
    return replace(found[0], name=theorem, steps=(*before, *found[0].steps))


def _rest_on(working: Working, parts: Iterable[Derivation]) -> None:
    for part in parts:
        working.steps += part.steps
        if part.claim is not None:
            working.steps.append(Step(part.claim.show, "and no value gives less"))
        if part.verdict is not Verdict.PROVED:
            working.gaps.append(part.reason)


def _working(given: Iterable[Term], *about: Term) -> Working:
    return Working(Givens.of("", given, terms.all_of(about)))


def _tail(theorem: str, bound: Term, premises: _Premises, working: Working) -> Derivation:
    """The step from algebra to probability is the theorem's own, which the kernel checks."""
    statement = _theorem(theorem)
    if bound != (stated := premises(bound_of(theorem))):
        working.step(equal(bound, stated), f"which is the bound of {theorem}")
    _ = statement.proved  # Raises unless the kernel accepts the proof.
    assert isinstance(statement.claim.show, Apply)
    show = premises(statement.claim.show.args[0]) <= bound
    working.steps.append(Step(show, f"by {theorem}"))
    given = (premises(formula) for formula in statement.claim.given)
    claim = Claim(tuple(formula for formula in given if formula.names), show)
    return working.derivation(theorem, bound, claim, Verdict.PROVED)


def markov(**values: Premise) -> Derivation:
    """The lowest line through 0 that lies above the event's indicator, averaged."""
    at = _Premises(values, mu, eps)
    given = at.given(eps > 0, mu >= 0)
    slope = _first(solve(at(equal(C * eps, 1)), "C", given), "markov")
    working = _working(given, at(mu), at(eps))
    line = slope.expression * x
    working.step(call("implies", x >= 0, line >= 0), "a line through 0")
    working.step(call("implies", x >= at(eps), line >= 1), "above 1 on the event")
    return _tail("markov", working.setting.tidied(at(slope.expression * mu)), at, working)


def chebyshev(**values: Premise) -> Derivation:
    """Markov's bound for the squared deviation."""
    at = _Premises(values, sigma, eps)
    bound = at(substitute(bound_of("markov"), {"mu": sigma**2, "eps": eps**2}))
    working = _working(at.given(sigma > 0, eps > 0), bound)
    squared = call("implies", call("abs", x - mu) >= eps, (x - mu) ** 2 >= eps**2)
    working.step(at(squared), "so markov applies to (X - mu)^2, whose mean is the variance")
    return _tail("chebyshev", working.setting.tidied(bound), at, working)


def chebyshev_sample_size(**values: Premise) -> Derivation:
    at = _Premises(values, sigma, eps, delta)
    enough = at(bound_of("chebyshev-mean", 1) <= delta)
    given = at.given(sigma > 0, eps > 0, delta > 0, n > 0)
    return _first(solve(enough, "n", given), "chebyshev-mean", Step(enough, "what is wanted"))


def subgaussian_tail(**values: Premise) -> Derivation:
    """Markov's bound for exp(lambda*X), at the best lambda."""
    at = _Premises(values, sigma, eps)
    moment, level = call("exp", rate**2 * sigma**2 / 2), call("exp", rate * eps)
    chernoff = at(substitute(bound_of("markov"), {"mu": moment, "eps": level}))
    given = at.given(sigma > 0, eps >= 0)
    minimiser, least = minimize(chernoff, "lambda", [*given, rate >= 0])
    working = _working(given, chernoff)
    monotone = at(call("implies", x >= eps, call("exp", rate * x) >= level))
    working.step(monotone, "so markov applies to exp(lambda*X)", [*given, rate >= 0])
    _rest_on(working, [minimiser])
    return _tail("subgaussian-tail", least.expression, at, working)


def confidence_width(**values: Premise) -> Derivation:
    at = _Premises(values, sigma, delta, n)
    level = at(equal(bound_of("mean-tail", 2), delta))
    given = at.given(sigma > 0, *HORIZON, delta > 0, delta < 1, eps > 0)
    start = Step(level, "what is wanted of both tails together, by mean-tail")
    return _first(solve(level, "eps", given), "confidence-interval", start)


def etc_exploration(**values: Premise) -> Derivation:
    at = _Premises(values, n, Delta)
    given = at.given(*HORIZON, Delta > 0, call("integer", m), m >= 1)
    return _first(minimize(at(bound_of("etc-two-arms", 1)), "m", given), "etc-optimal-m")


def etc_constant() -> Derivation:
    """The worst case, over the gap, of the least two-arm bound, in units of sqrt(n)."""
    given = (*HORIZON, Delta > 0)
    minimiser, least = minimize(bound_of("etc-two-arms", 1), "m", given)
    constant = _first(best(least.expression <= C * call("sqrt", n), "C", given), "etc-optimal-m")
    working = _working(given)
    _rest_on(working, [minimiser])
    working.steps += constant.steps
    assert constant.claim is not None
    return working.derivation(constant.name, constant.expression, constant.claim, constant.verdict)


def etc_rate() -> Derivation:
    """With the gap unknown: take each term's worst case for gaps up to 1, and then the best m."""
    bound = bound_of("etc-two-arms", 1)
    assert isinstance(bound, Apply)
    exploring, committing = bound.args
    given = (*HORIZON, m > 0)
    gap, worst = minimize(-committing, "Delta", [*given, Delta >= 0])
    peak = _working(given).setting.tidied(-worst.expression)
    balanced, _ = minimize(folded(substitute(exploring, {"Delta": 1}) + peak), "m", given)
    working = _working([*HORIZON, Delta >= 0, m > 0])
    _rest_on(working, [gap, balanced])
    tidied = working.setting.tidied
    order = tidied(balanced.expression / substitute(balanced.expression, {"n": 1}))
    risk = tidied(substitute(peak, {"m": order}) / order)
    total = Delta + (tidied(exploring / m) + risk) * order
    claim = Claim((*HORIZON, Delta >= 0, equal(m, call("ceil", order))), bound <= total)
    cuts = {
        (m >= order) & (m <= order + 1): "m is of that order, rounded up",
        committing <= risk * order: "the worst case, at that m",
        claim.show: "adding the two terms",
    }
    for count, (formula, reason) in enumerate(cuts.items()):
        working.step(formula, reason, [*HORIZON, Delta >= 0, *(list(cuts)[:count] or claim.given)])
    return working.derivation("etc-gap-free", total, claim, Verdict.PROVED)


def ucb_pulls(**values: Premise) -> Derivation:
    """The pulls after which an arm's confidence width leaves a share `c` of its gap."""
    at = _Premises({"c": "1/2", "delta": "1/n^2", **values}, c, delta, Delta)
    narrow = at(Delta - call("sqrt", 2 * call("log", 1 / delta) / u) >= c * Delta)
    horizon = [n >= 2] * ("n" in narrow.names)
    given = at.given(*horizon, Delta > 0, c > 0, c < 1, delta > 0, delta < 1, u > 0)
    return _first(solve(narrow, "u", given), "ucb-pulls", Step(narrow, "what is wanted"))


def ucb_threshold(**values: Premise) -> Derivation:
    """Gaps below `t` cost at most n*t in all, and each larger one at most its pulls at `t`."""
    pulls = ucb_pulls(**values)
    assert pulls.claim is not None
    given = [g for g in pulls.claim.given if not g.names & {"u", "Delta"}]
    regret = n * t + K * t * substitute(pulls.expression, {"Delta": t})
    return _first(minimize(regret, "t", [n >= 2, *given, K >= 1, t > 0]), "ucb-gap-free")


def _meaning(form: Callable[[], Derivation], meaning: str) -> Derivation:
    return replace(form(), meaning=meaning)


# The closed forms that belong to each theorem, each with what it is.
_FORMS: dict[str, dict[Callable[[], Derivation], str]] = {
    "markov": {markov: "bounds P(X >= eps)"},
    "chebyshev": {chebyshev: "bounds P(abs(X - mu) >= eps)"},
    "chebyshev-mean": {chebyshev_sample_size: "samples are enough"},
    "subgaussian-tail": {subgaussian_tail: "bounds P(X >= eps)"},
    "confidence-interval": {confidence_width: "is the interval's half-width"},
    "etc-optimal-m": {
        etc_exploration: "is the m with the least bound",
        etc_constant: "times sqrt(n) is that bound at the worst gap",
    },
    "etc-gap-free": {etc_rate: "bounds the regret at m = n^(2/3)"},
    "ucb-pulls": {ucb_pulls: "pulls make the width half of the gap"},
    "ucb-gap-free": {ucb_threshold: "is where to split the gaps"},
}
FORMS = {
    name: [partial(_meaning, *pair) for pair in forms.items()] for name, forms in _FORMS.items()
}

"""Refutes a bound on a probability over a long horizon, by counting or simulating i.i.d. paths.

They run to the end, or the experiment stops at the first time that the event would hold: a random
end takes that value, or the weights drop to 0. A `Random` weight may also peek at its own term.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from math import asin, inf, sqrt
from typing import NamedTuple

import numpy as np

from bounds.algebra.refutation.margins import negation
from bounds.algebra.refutation.points import confirm, meets
from bounds.algebra.refutation.space import BRANCH, LEVEL
from bounds.language.claims import Claim, unconditional
from bounds.numerics.rigorous import decimal, value
from bounds.numerics.simplify import folded
from bounds.results import Counterexample, Evidence, Options, Result, Verdict
from bounds.sampling.adversary.confirmation import is_admitted
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.adversary.settings import SearchSpace, Setting
from bounds.sampling.paths.counting import PathCount, path_count
from bounds.sampling.paths.horizons import weakened, with_entries
from bounds.sampling.paths.simulation import PathExperiment
from bounds.sampling.trees.description import CUT_SHORT, endless
from bounds.sampling.trees.stationary import TIME, Stationary, special_case, stationary
from bounds.sampling.trees.trusted.tree import constant_member
from bounds.terms import (
    MIRRORED,
    ONE,
    ZERO,
    Apply,
    Binder,
    Lambda,
    Number,
    Symbol,
    Term,
    as_term,
    call,
    conjuncts,
    equal,
    fresh,
    heads,
    is_a,
    substitute,
    subterms,
)
from bounds.terms import replace as replace_terms
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.laws.classes import finite_law

HORIZONS = ((30, 64), (300, 24), (3000, 12))  # Each with the most strategies that are tried at it.
SETTINGS = 240  # Drawn, before those are dropped whose bound is out of reach.
ROUNDS = ((1, 1), (3, 5), (12, 24))  # One in so many strategies gets so many units of work.
UNIT = 240_000
RAREST = 1e-3  # A simulation cannot refute a bound nearer than this to 0 or 1.
TEST_ERROR, MOST_TEST_DRAWS = 1e-10, 2 * 10**8  # There are fewer than ten tests.
SIGMAS = 8.5  # A gap of so many standard errors passes a test.


@dataclass(frozen=True)
class ProbabilityBound:
    """`P(event) relation level`."""

    event: Term
    relation: str
    level: Term

    @property
    def is_upper(self) -> bool:
        return self.relation in ("<", "<=")

    @property
    def formula(self) -> Term:
        return call(self.relation, call("P", self.event), self.level)


class Adaptation(NamedTuple):
    """How the random names that have no law follow the terms."""

    event: Term  # With the rule written in.
    words: str
    names: Set[str] = frozenset()  # Those that it leaves with no fixed value.


@dataclass
class Strategy:
    row: int  # Of the genes.
    setting: Setting
    experiment: PathExperiment
    count: PathCount | None
    level: Term
    values: dict[str, Term]
    words: str
    gap: float = 0.0  # How far it seems to pass the level, in deviations of one path.
    paths: int = 0


def refute(claim: Claim, options: Options) -> Iterator[Result]:
    """A result for each horizon, with the evidence of that horizon. A refutation is the last."""
    try:
        case = stationary(claim)
    except Undecided:
        return
    rng, rows = np.random.default_rng(options.seed), list(range(SETTINGS))
    for horizon, most in HORIZONS:
        goal = weakened(with_entries(claim.goal, case.drawn), horizon, claim.random_names)
        bound = next(_bounds(goal, case), None)
        if bound is None or "inf" in heads(bound.event):
            return
        end = _end(bound.event, claim)
        drawn = _strategies(case, bound, end, horizon, rows, options.seed)
        strategies = _ranked(list(islice(drawn, most)), bound, rng)
        counted = [x for x in strategies if x.count and x.gap > 0]  # These need no test.
        if strategies and (found := _confirmed((counted or strategies)[0], bound, options)):
            method = found.method + CUT_SHORT * (endless(goal) < endless(claim.goal))
            yield Result.of(claim, Verdict.REFUTED, counterexample=replace(found, method=method))
            return
        if tried := [strategy for strategy in strategies if strategy.gap > -inf]:
            evidence = Evidence(len(tried), sum(x.paths for x in tried), options.seed)
            yield Result.of(claim, Verdict.SUPPORTED, evidence=evidence)
        if end is None and "inf" not in heads(claim.goal):
            return
        rows = list(dict.fromkeys([*(strategy.row for strategy in strategies), *rows]))


def _bounds(goal: Term, case: Stationary) -> Iterator[ProbabilityBound]:
    for link in conjuncts(goal):
        if is_a(link, "<", "<=", ">", ">="):
            for relation, sides in ((link.head, link.args), (MIRRORED[link.head], link.args[::-1])):
                match sides:
                    case Apply("P", (event,)), level if case.claim.is_plain(level):
                        yield ProbabilityBound(event, relation, level)


def _end(event: Term, claim: Claim) -> Symbol | None:
    """The integer that says how far the event reads: a random one, if there is one."""
    parts = [x for x in subterms(event) if isinstance(x, Apply)]
    ends = [x.args[-1] for x in parts if x.head == "at" or isinstance(x, Binder)]
    names = (x for x in ends if isinstance(x, Symbol) and call("integer", x) in claim.assumptions)
    return max(names, key=lambda x: x.name in claim.random_names, default=None)


def _strategies(
    case: Stationary,
    bound: ProbabilityBound,
    end: Symbol | None,
    horizon: int,
    rows: list[int],
    seed: int,
) -> Iterator[Strategy]:
    """For these rows of the genes, which are the same at every horizon."""
    given = [*case.assumptions, *([equal(end, horizon)] if end is not None else [])]
    special = special_case(case.declarations, given, case.read(bound.formula))
    if not all(special.is_plain(x) and heads(x).isdisjoint(("forall", "exists")) for x in given):
        return
    space, rng = SearchSpace(special), np.random.default_rng(seed)
    genes, axes = space.draw(SETTINGS, rng, spread=1), len(space.parameters.axes)
    genes[1:, axes:, rng.random(SETTINGS) < 0.8] = 0  # The plainest law of each class.
    is_one = rng.random((axes, SETTINGS)) < 0.6
    genes[LEVEL, :axes][is_one] = genes[BRANCH, :axes][is_one] = 0
    level, seen = case.read(bound.level), set()
    for row, setting in zip(rows, space.settings(genes[:, :, rows]), strict=True):
        if setting is None or setting in seen:
            continue
        seen.add(setting)
        closed = substitute(level, setting.point)
        with suppress(Undecided, Undefined):
            if RAREST < float(value(closed)) < 1 - RAREST:
                laws = {name: Lambda((TIME,), law) for name, law in setting.variables.items()}
                for rule in _rules(case, bound, end, setting):
                    event = substitute(substitute(rule.event, case.constants), setting.point)
                    values = case.spelt_out(setting.values)
                    values = {x: v for x, v in values.items() if x not in rule.names}
                    experiment = PathExperiment(call("P", event), laws)
                    count = path_count(event, laws)
                    yield Strategy(row, setting, experiment, count, closed, values, rule.words)


def _rules(
    case: Stationary, bound: ProbabilityBound, end: Symbol | None, setting: Setting
) -> Iterator[Adaptation]:
    event, k = bound.event, fresh("k", case.claim.names)

    def if_ever(event_at_k: Term, first: int, last: Term) -> tuple[Term, Term]:
        """What stops the experiment, and the event in one that is stopped so."""
        trigger = event_at_k if bound.is_upper else negation(event_at_k)
        ever = call("exists", trigger, k, first, last)
        return trigger, ever if bound.is_upper else ~ever

    if end is not None and end.name in case.claim.random_names:
        first = _earliest_stop(case, end, setting)
        trigger, stopped = if_ever(substitute(event, {end.name: k}), first, end)
        words = f". {end} is the first time {k} from {first} to {setting.point[end.name]} at which"
        yield Adaptation(stopped, f"{words} {trigger}, or else the last", {end.name})
        return
    later = _after_stopping(case, setting, "Predictable")
    if end is not None and (so_far := _cut_at(event, end, k, later, case, setting)) is not None:
        trigger, stopped = if_ever(so_far, 1, end)
        changes = " and ".join(f"{name}[t] = {x}" for name, x in later.items())
        yield Adaptation(
            stopped, f" up to the first time {k} at which {trigger}. After it, {changes}"
        )
    else:
        yield Adaptation(event, "")
    idle = _after_stopping(case, setting, "Random").keys() - case.drawn
    time = fresh("t", case.claim.names)
    for name, law in setting.variables.items() if idle else ():
        if law.head in LAWS and (mean := LAWS[law.head].mean):
            is_low = Symbol(name, arity=1)(time) < folded(as_term(mean(*law.args)))
            peeks = {x: Lambda((time,), call("ite", is_low, 0, Symbol(x))) for x in idle}
            changes = " and ".join(f"{x}[{time}] = 0" for x in sorted(idle))
            yield Adaptation(substitute(event, peeks), f". Wherever {is_low}, {changes}")


def _cut_at(
    event: Term,
    end: Symbol,
    k: Symbol,
    later: Mapping[str, Term],
    case: Stationary,
    setting: Setting,
) -> Term | None:
    """What the event comes to after a stop at k, if no later term adds to its random sums."""
    changing, cut = case.drawn | later.keys(), {}
    for part in subterms(event):
        if isinstance(part, Binder) and part.head == "sum" and part.limits == (ONE, end):
            index, body = part.opened()
            entries = _entries(body, changing)
            stopped = replace_terms(body, {x: later.get(str(x.args[0]), x) for x in entries})
            stopped = folded(substitute(substitute(stopped, case.constants), setting.point))
            is_flat = heads(body).isdisjoint(BINDERS)
            if is_flat and {x.args[1:] for x in entries} == {(index,)} and stopped == ZERO:
                cut[part] = part.between(ONE, k)
    is_settled = cut and replace_terms(event, dict.fromkeys(cut, ZERO)).names.isdisjoint(changing)
    return replace_terms(event, cut) if is_settled else None


def _earliest_stop(case: Stationary, end: Symbol, setting: Setting) -> int:
    """The givens hold at every value of the random end, from this one up to the setting's."""
    givens = [x for x in case.assumptions if end.name in x.names]
    first = int(value(setting.point[end.name]))
    while first > 1 and meets(givens, {**setting.point, end.name: Number(first - 1)}):
        first -= 1
    return first


def _after_stopping(case: Stationary, setting: Setting, home: str) -> dict[str, Term]:
    """Constants that these weights and the conditional terms may turn to, at any time.

    A predictable weight does not turn at time 1.
    """
    claim = case.claim
    weights = claim.declared(home) & case.constants.keys()
    if any(len(case.constants[name].parameters) > 1 for name in weights):
        return {}
    later: dict[str, Term] = dict.fromkeys(sorted(weights), ZERO)
    point = {**setting.point, **later}
    for given in claim.assumptions:
        times = {x.args[1] for x in _entries(given, weights)}
        is_pointwise = len(times) == 1 and heads(given).isdisjoint(
            ("sum", "prod", "greatest", "least", "exists")
        )
        # It must hold at each time, whether or not that is after the stop.
        if times - ({ONE} if home == "Predictable" else set()) and not (
            is_pointwise and meets(case.at_any_index(given), point)
        ):
            return {}
    for name, declared in claim.sequences.items():
        assert isinstance(declared.body, Apply)
        law = substitute(case.read(unconditional(declared.body)), point)
        assert isinstance(law, Apply)
        mean = constant_member(law) if declared.body.head == "Conditionally" else None
        if any(x.args[1] != declared.parameters[0] for x in _entries(declared.body, weights)):
            return {}
        if mean is not None and belongs(finite_law((mean, 1)), law):
            later[name] = folded(mean)
        elif declared.body.names & weights:
            return {}
    return later


def _entries(term: Term, names: Set[str]) -> list[Apply]:
    found = (x for x in subterms(term) if is_a(x, "at"))
    return [x for x in found if x.args[0].names <= names]


def _ranked(
    strategies: list[Strategy], bound: ProbabilityBound, rng: np.random.Generator
) -> list[Strategy]:
    """The likeliest to break the bound first. Ever fewer get ever more paths."""
    for share, units in ROUNDS:
        kept = strategies[: max(1, len(strategies) // share)]
        for strategy in (x for x in kept if share == 1 or not x.count):
            strategy.gap = -inf
            with suppress(Undecided, Undefined):
                found, level = _roughly(strategy, units, rng), float(value(strategy.level))
                if 0 <= found <= 1:
                    found, level = (found, level) if bound.is_upper else (1 - found, 1 - level)
                    gap = 2 * (asin(sqrt(found)) - asin(sqrt(level)))
                    strategy.gap = gap if gap > 0 else found / level - 1
        strategies[: len(kept)] = sorted(kept, key=lambda strategy: -strategy.gap)
    return strategies


def _roughly(strategy: Strategy, units: int, rng: np.random.Generator) -> float:
    if strategy.count:
        return strategy.count.roughly()
    paths = min(max(units * UNIT // strategy.experiment.cost, 50), 2000 * units)
    strategy.paths += paths
    return strategy.experiment.roughly(rng, paths)


def _confirmed(
    strategy: Strategy, bound: ProbabilityBound, options: Options
) -> Counterexample | None:
    if strategy.gap <= 0 or not is_admitted(strategy.setting):
        return None
    try:
        low, high, left, method = _measured(strategy, options)
    except (Undecided, Undefined):
        return None
    nearest = Number(Fraction(low if bound.is_upper else high))
    if not confirm(~call(bound.relation, nearest, strategy.level), {}):
        return None
    method = f"{method}. The terms are independent{strategy.words}"
    right = decimal(value(strategy.level))
    return Counterexample(strategy.values, bound.formula, left, right, method, (low + high) / 2)


def _measured(strategy: Strategy, options: Options) -> tuple[float, float, str, str]:
    """An interval for the probability, how to show it, and how it was found."""
    if strategy.count:
        low, high = strategy.count.enclosure()
        ends = dict.fromkeys(f"{x:.6g}" for x in (low, high))
        return low, high, " to ".join(ends), "by counting paths"
    paths = max(1000, int(float(f"{(SIGMAS / strategy.gap) ** 2:.2g}")))
    if paths * strategy.experiment.cost > MOST_TEST_DRAWS:
        raise Undecided("a test would take too many paths")
    found = strategy.experiment.run(paths, TEST_ERROR, replace(options, jobs=1), stream=1)
    if found.interrupted:
        raise Undecided("the test was cut short")
    left = f"{found.value:.4g} (between {found.low:.4g} and {found.high:.4g})"
    method = f"by a test on {paths:,} fresh paths, which errs with probability under 1e-9"
    return found.low, found.high, left, method

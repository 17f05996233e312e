"""Refutes a bound on a probability over a long horizon, by simulating i.i.d. terms.

Either they run to the end, or the weights drop to 0 at the first time that the event would hold.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import asin, inf, sqrt

import numpy as np

from bounds.algebra.refutation.points import confirm, meets
from bounds.language.claims import Claim, unconditional
from bounds.numerics.rigorous import decimal, value
from bounds.numerics.simplify import folded
from bounds.results import Counterexample, Options, Result, Verdict
from bounds.sampling.adversary.confirmation import is_admitted
from bounds.sampling.adversary.membership import belongs
from bounds.sampling.adversary.settings import SearchSpace, Setting
from bounds.sampling.paths.horizons import weakened, with_entries
from bounds.sampling.paths.simulation import PathExperiment
from bounds.sampling.trees.branches import constant_member
from bounds.sampling.trees.stationary import TIME, Stationary, special_case, stationary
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
    all_of,
    call,
    conjuncts,
    equal,
    fresh,
    heads,
    substitute,
    subterms,
)
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.laws.classes import finite_law

HORIZONS = (30, 300, 3000)
SETTINGS = 160  # Drawn at each horizon, before those are dropped whose bound is out of reach.
ROUNDS = ((24, 1), (4, 6), (1, 24))  # So many settings get so many units of draws.
UNIT = 60_000
RAREST = 1e-3  # A simulation cannot refute a bound nearer than this to 0 or 1.
TEST_ERROR, MOST_TEST_DRAWS = 1e-10, 10**8  # There are fewer than ten tests.
SIGMAS = 8  # A gap of so many standard errors passes a test.


@dataclass(frozen=True)
class Bound:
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


@dataclass
class Strategy:
    setting: Setting
    experiment: PathExperiment
    level: Term
    values: dict[str, Term]
    description: str
    gap: float = 0.0  # How far it seems to pass the level, in deviations of one path.


def refute(claim: Claim, options: Options) -> Iterator[Result]:
    """The refutation, if one is found."""
    try:
        case = stationary(claim)
    except Undecided:
        return
    for horizon in HORIZONS:
        goal = weakened(with_entries(claim.goal, case.drawn), horizon, claim.random_names)
        bound = next(_bounds(goal, case), None)
        if bound is None or "inf" in heads(bound.event):
            return
        end = next((x for x in _ends(bound.event) if x.name in claim.integers), None)
        strategies = list(_strategies(case, bound, end, horizon, options.seed))
        if found := _best(strategies, bound, np.random.default_rng(options.seed), options):
            yield Result.of(claim, Verdict.REFUTED, counterexample=found)
            return
        if end is None and "inf" not in heads(claim.goal):
            return


def _bounds(goal: Term, case: Stationary) -> Iterator[Bound]:
    for link in conjuncts(goal):
        if isinstance(link, Apply) and link.head in ("<", "<=", ">", ">="):
            for relation, sides in ((link.head, link.args), (MIRRORED[link.head], link.args[::-1])):
                match sides:
                    case Apply("P", (event,)), level if case.claim.is_plain(level):
                        yield Bound(event, relation, level)


def _ends(event: Term) -> Iterator[Symbol]:
    for part in subterms(event):
        if isinstance(part, Binder) and part.limits and isinstance(part.limits[1], Symbol):
            yield part.limits[1]


def _strategies(
    case: Stationary, bound: Bound, end: Symbol | None, horizon: int, seed: int
) -> Iterator[Strategy]:
    given = [*case.assumptions, *([equal(end, horizon)] if end is not None else [])]
    special = special_case(case.declarations, given, case.read(bound.formula))
    if not all(special.is_plain(x) and heads(x).isdisjoint(("forall", "exists")) for x in given):
        return
    space = SearchSpace(special)
    genes = space.draw(SETTINGS, np.random.default_rng(seed), spread=2)
    genes[1:, len(space.parameters.axes) :, ::2] = 0  # The plainest law of each class.
    level = case.read(bound.level)
    for setting in dict.fromkeys(filter(None, space.settings(genes))):
        closed = substitute(level, setting.point)
        with suppress(Undecided, Undefined):
            if RAREST < float(value(closed)) < 1 - RAREST:
                yield _strategy(case, bound, end, setting, closed)


def _strategy(
    case: Stationary, bound: Bound, end: Symbol | None, setting: Setting, level: Term
) -> Strategy:
    point, description = setting.point, "The terms are independent"
    event = bound.event
    later = {} if isinstance(event, Binder) else _after_stopping(case, setting)
    if later and end is not None and _is_settled_by(event, {end}, case.drawn):
        k = fresh("k", case.claim.names)
        trigger = substitute(event if bound.is_upper else ~event, {end.name: k})
        time = fresh("t", case.claim.names | k.names)
        has_stopped = call("exists", case.read(trigger), k, 1, time - 1)
        rules = {
            name: Lambda(
                (time,), call("ite", has_stopped, x, case.read(Symbol(name, arity=1)(time)))
            )
            for name, x in later.items()
        }
        event = substitute(substitute(event, rules), case.constants)
        changes = " and ".join(f"{name}[t] = {x}" for name, x in later.items())
        description += f" up to the first time {k} at which {trigger}. After it, {changes}"
    event = substitute(substitute(event, case.constants), point)
    laws = {name: Lambda((TIME,), law) for name, law in setting.variables.items()}
    experiment = PathExperiment(call("P", event), laws)
    return Strategy(setting, experiment, level, case.spelt_out(setting.values), description)


def _after_stopping(case: Stationary, setting: Setting) -> dict[str, Term]:
    """Constants that the weights and the conditional terms may turn to, at any time after 1."""
    claim = case.claim
    weights = claim.declared("Predictable") & case.constants.keys()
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
        if times - {ONE} and not (is_pointwise and meets(case.at_any_index(given), point)):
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
    found = (x for x in subterms(term) if isinstance(x, Apply) and x.head == "at")
    return [x for x in found if x.args[0].names <= names]


def _is_settled_by(term: Term, times: Set[Term], drawn: Set[str]) -> bool:
    """Whether it reads the sequences only up to these times."""

    def is_early(time: Term) -> bool:
        match time:
            case Apply("-", (later, Number(lag))):
                return lag >= 0 and is_early(later)
        return time in times or time == ONE

    match term:
        case _ if term.names.isdisjoint(drawn):
            return True
        case Apply("at", (Symbol(name), time)) if name in drawn:
            return is_early(time)
        case Binder(limits=(low, high)):
            index, body = term.opened(all_of(times).names)
            inside = _is_settled_by(body, {*times, index}, drawn)
            return inside and is_early(high) and low.names.isdisjoint(drawn)
    return isinstance(term, Apply) and all(_is_settled_by(x, times, drawn) for x in term.args)


def _best(
    strategies: list[Strategy], bound: Bound, rng: np.random.Generator, options: Options
) -> Counterexample | None:
    """Halves the field with ever more paths, and tests the winner on fresh ones."""
    for kept, units in ROUNDS:
        strategies = strategies[:kept]
        for strategy in strategies:
            strategy.gap = -inf
            with suppress(Undecided, Undefined):
                paths = max(units * UNIT * 4 // strategy.experiment.cost, 50)
                found = strategy.experiment.roughly(rng, min(paths, 4000 * units))
                if 0 <= found <= 1:
                    gap = 2 * (asin(sqrt(found)) - asin(sqrt(value(strategy.level))))
                    strategy.gap = gap if bound.is_upper else -gap
        strategies.sort(key=lambda strategy: -strategy.gap)
    if not strategies or strategies[0].gap <= 0:
        return None
    return _tested(strategies[0], bound, options)


def _tested(strategy: Strategy, bound: Bound, options: Options) -> Counterexample | None:
    paths = max(1000, int(float(f"{(SIGMAS / strategy.gap) ** 2 * 1.3:.2g}")))
    if paths * strategy.experiment.cost > MOST_TEST_DRAWS or not is_admitted(strategy.setting):
        return None
    try:
        found = strategy.experiment.run(paths, TEST_ERROR, replace(options, jobs=1), stream=1)
    except (Undecided, Undefined):
        return None
    nearest = Number(Fraction(found.low if bound.is_upper else found.high))
    if found.interrupted or not confirm(~call(bound.relation, nearest, strategy.level), {}):
        return None
    left = f"{found.value:.4g} (between {found.low:.4g} and {found.high:.4g})"
    method = (
        f"{strategy.description}. A test on {paths:,} fresh paths errs with probability under 1e-9"
    )
    right = decimal(value(strategy.level))
    return Counterexample(strategy.values, bound.formula, left, right, method, found.value)

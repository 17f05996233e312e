"""Any policies on any arms: their regret curves with intervals, and the bounds that are proved."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from bounds.checking.claims import job
from bounds.language.claims import Claim
from bounds.numerics.rigorous import approximate, holds
from bounds.results import Entrant, Options, Result, Verdict
from bounds.running.dispatch import run, values_of
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plays import play_of
from bounds.sampling.bandits.simulation import RUNS, intervals, plan, regret_term, simulate
from bounds.terms import Apply, Number, Symbol
from bounds.terms import replace as replaced
from bounds.terms.errors import BoundsError
from bounds.vocabulary.laws import items

MOST_POLICIES = 8
MARKS = 50
FEWEST_RUNS = 30


def entrants(
    policies: Sequence[str], arms: Sequence[str], horizon: int | str, options: Options
) -> list[Entrant]:
    """In a policy or an arm, `n` is the horizon."""
    if not (policies and arms):
        raise BoundsError("a comparison needs policies and arms")
    if len(policies) > MOST_POLICIES:
        raise BoundsError(f"a comparison is limited to {MOST_POLICIES} policies")
    written = [regret_term(policy, arms, horizon) for policy in policies]
    terms = [x.rebuilt(replaced(arg, {Symbol("n"): x.args[2]}) for arg in x.args) for x in written]
    for term in terms:  # Each is checked before any is played.
        play_of(term)
    return [_entrant(*pair, options) for pair in zip(policies, terms, strict=True)]


def _entrant(name: str, term: Apply, options: Options) -> Entrant:
    play, (policy, arms, _) = play_of(term), term.args
    bound, ceiling = _bound(term, options)
    times = sorted({-(-play.horizon * step // MARKS) for step in range(1, MARKS + 1)})
    entrant = partial(Entrant, name.strip(), tuple(map(str, items(arms))), times, bound, ceiling)
    # Without a rule, the play up to a round may depend on the horizon.
    if (play.rule or play.opening == play.horizon) and enclose_play(term) is not None:
        values = [enclose_play(term.rebuilt((policy, arms, Number(t)))) for t in times]
        if len(exact := [float(x) for x in values if x is not None]) == len(times):
            return entrant(exact, exact, exact)
    affordable = int(options.timeout / plan(play, MARKS)[0])
    runs = options.samples or max(FEWEST_RUNS, min(RUNS, affordable))
    curves = simulate(policy, items(arms), play.horizon, runs, times, options)
    low, high, is_approximate = intervals(play, curves, 1 - options.confidence)
    return entrant(curves.regret.tolist(), low.tolist(), high.tolist(), runs, is_approximate)


def _bound(term: Apply, options: Options) -> tuple[Result | None, float | None]:
    options = replace(options, scheduler=None, repair=False)
    with suppress(BoundsError):
        [least] = values_of([partial(_least_bound, term)], _prepare, options, [term])
        if 0 < least < math.inf:
            unit = Fraction(10) ** (math.floor(math.log10(least)) - 3)
            ceiling = Number(math.ceil(least * (1 + 1e-9) / unit) * unit)
            [result] = run([job(Claim((), term <= ceiling))], options)
            if result.verdict is Verdict.PROVED:
                return result, float(ceiling.value)
    return None, None


def _prepare() -> None:
    from bounds.tactics import claims  # noqa: F401


def _least_bound(term: Apply) -> float:
    """What the theorems suggest. It is then proved as any claim is."""
    from bounds.logic.proof import Proof
    from bounds.tactics.game_bounds import known_bounds, relations
    from bounds.tactics.law_facts import LawModel

    model = LawModel(Claim((), term <= 0))
    values = [math.inf]
    for bound in known_bounds(Proof(model.hypotheses), model, model.quantities[0]):
        for needs, fact in relations(bound.theorem.conclusion):
            is_closed = not any(part.names for part in (*needs, fact.args[1]))
            if fact.head != ">=" and is_closed and all(map(holds, needs)):
                values.append(approximate(fact.args[1]))
    return min(values)

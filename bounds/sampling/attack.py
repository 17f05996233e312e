"""Tests a claim about probabilities, moments or regrets: refuted, invalid, or else supported."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from time import process_time

from bounds.algebra.refutation.refute import witness
from bounds.language.claims import Claim
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import off_the_clock
from bounds.sampling.adversary.measurement import Effort
from bounds.sampling.adversary.search import Adversary
from bounds.sampling.adversary.settings import SearchSpace
from bounds.sampling.adversary.undefined import find_undefined
from bounds.sampling.exact.model import PLAYS
from bounds.terms import all_of, heads

EXAMPLES, SAMPLES = 100, 10_000  # The least that a finished test has, if the claim allows them.
SIMULATED_SETTINGS = 5
BATCH, DEEP_BATCHES = 32, 250
IDLE_BATCHES = 8  # If so many in a row bring no new setting, there are few left to bring.
# CPU seconds. They only pause or cut short a sequence of settings that the seed fixes.
FIRST_SECONDS, PROPERTY_SECONDS, DEEP_SECONDS, REPORT_SECONDS = 0.6, 4.0, 5.0, 1.5


def stages(claim: Claim, options: Options) -> Iterator[Result]:
    """Ever better results. The first is quick. A refuted or invalid one is the last."""
    if (mentioned := heads(all_of([*claim.given, claim.show]))) & PLAYS:
        with off_the_clock.get()():
            from bounds.sampling.bandits.simulation import warm_up

            warm_up(mentioned)
    adversary = Adversary(SearchSpace(claim), options.seed)
    adversary.finding = find_undefined(adversary, rows=BATCH)
    for _ in _passes(adversary, options):
        if adversary.finding:
            break
        yield _result(claim, adversary)
    if adversary.finding:
        if adversary.finding.verdict is Verdict.REFUTED:  # Being undefined elsewhere outranks it.
            adversary.finding = find_undefined(adversary, rows=4 * BATCH) or adversary.finding
        yield _result(claim, adversary)


def undefined(claim: Claim, seed: int) -> Result | None:
    """The `invalid` result, if a short search finds a setting at which the claim is undefined."""
    adversary = Adversary(SearchSpace(claim), seed)
    adversary.finding = find_undefined(adversary, rows=BATCH)
    return _result(claim, adversary) if adversary.finding else None


def _passes(adversary: Adversary, options: Options) -> Iterator[None]:
    _glance(adversary, thorough=not options.test_proved)
    yield
    with adversary.limited_to(inf if options.test_proved else PROPERTY_SECONDS):
        _test_properties(adversary)
    _draw_samples(adversary, options)
    yield
    if not options.test_proved:
        yield from _dig(adversary)


def _glance(adversary: Adversary, thorough: bool) -> None:
    with adversary.limited_to(FIRST_SECONDS):
        adversary.explore(BATCH, spread=1)
        if thorough:
            adversary.explore(BATCH, spread=2.5)
            adversary.breed(BATCH)
            adversary.pursue()
    space = adversary.space
    if adversary.observations or adversary.finding:
        return
    # The givens are so narrow that random settings miss them.
    if (point := witness(space.plain, space.claim.parameters, effort=0.5)) is not None:
        for genes in space.draw(BATCH, adversary.rng, spread=1).T:
            adversary.visit(
                space.setting(point, space.members(genes.T[:, len(space.parameters.axes) :]))
            )


def _test_properties(adversary: Adversary) -> None:
    from bounds.sampling.adversary.strategies import run_properties

    run_properties(adversary, EXAMPLES)
    for attempt in range(2 * IDLE_BATCHES):  # Hypothesis repeats itself, so top its settings up.
        if (missing := EXAMPLES - len(adversary.tested)) <= 0 or adversary.is_over:
            break
        if attempt % 2:
            adversary.explore(missing + attempt, spread=1 + attempt / IDLE_BATCHES)
        else:
            adversary.breed(missing)


def _draw_samples(adversary: Adversary, options: Options) -> None:
    wanted = options.samples or SAMPLES
    for seconds in (0.01, 0.03, 0.1, 0.3):
        if not adversary.simulated or adversary.samples < wanted:
            effort = Effort(seconds, 2 * wanted, error=1 - options.confidence)
            adversary.simulate(SIMULATED_SETTINGS, effort)


def _dig(adversary: Adversary) -> Iterator[None]:
    """Only the time between yields counts, since the caller may try a proof at each."""
    adversary.glance = adversary.glance.times(4)
    spent, reported, idle = 0.0, 0.0, 0
    for batch in range(DEEP_BATCHES):
        start, before = process_time(), len(adversary.observations)
        with adversary.limited_to(DEEP_SECONDS - spent):
            if batch % 3:
                adversary.breed(BATCH)
            else:
                adversary.explore(BATCH, spread=2 + batch // 3 % 3)
            adversary.pursue()
        spent += process_time() - start
        idle = idle + 1 if len(adversary.observations) == before else 0
        if adversary.finding or idle == IDLE_BATCHES or spent > DEEP_SECONDS:
            break
        if spent > reported + REPORT_SECONDS:
            reported = spent
            yield
    yield


def _result(claim: Claim, adversary: Adversary) -> Result:
    evidence = adversary.evidence()
    if found := adversary.finding:
        details = {"counterexample": found.counterexample, "reason": found.reason}
        tested = evidence if found.verdict is Verdict.REFUTED else None
        return Result.of(claim, found.verdict, evidence=tested, **details)
    if evidence.examples:
        return Result.of(claim, Verdict.SUPPORTED, evidence=evidence)
    obstacle = adversary.obstacle or "none was found that meets the givens"
    return Result.of(claim, Verdict.UNKNOWN, reason=f"no setting could be tested: {obstacle}")

"""Tests a claim about probabilities, moments or regrets: refuted, invalid, or else supported."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from time import process_time

from bounds.algebra.refute import witness
from bounds.language.claims import Claim
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import off_the_clock
from bounds.sampling.adversary.meter import Effort
from bounds.sampling.adversary.moments import find_undefined
from bounds.sampling.adversary.search import Search
from bounds.sampling.adversary.settings import Arena
from bounds.terms import all_of, heads

EXAMPLES, SAMPLES = 100, 10_000  # The least that a finished test has, if the claim allows them.
SIMULATED_SETTINGS = 5
BATCH, DEEP_BATCHES = 32, 250
IDLE_BATCHES = 8  # If so many in a row bring no new setting, there are few left to bring.
# CPU seconds. They only pause or cut short a sequence of settings that the seed fixes.
FIRST_SECONDS, PROPERTY_SECONDS, DEEP_SECONDS, REPORT_SECONDS = 0.6, 4.0, 5.0, 1.5


def stages(claim: Claim, options: Options) -> Iterator[Result]:
    """Ever better results. The first is quick. A refuted or invalid one is the last."""
    if (mentioned := heads(all_of([*claim.given, claim.show]))) & {"regret", "pulls"}:
        with off_the_clock.get()():
            from bounds.sampling.bandits.simulation import warm_up

            warm_up(mentioned)
    search = Search(Arena(claim), options.seed)
    search.finding = find_undefined(search, rows=BATCH)
    for _ in _passes(search, options):
        if search.finding:
            break
        yield _result(claim, search)
    if search.finding:
        if search.finding.verdict is Verdict.REFUTED:  # Being undefined elsewhere outranks it.
            search.finding = find_undefined(search, rows=4 * BATCH) or search.finding
        yield _result(claim, search)


def _passes(search: Search, options: Options) -> Iterator[None]:
    _glance(search, thorough=not options.test_proved)
    yield
    with search.limited_to(inf if options.test_proved else PROPERTY_SECONDS):
        _test_properties(search)
    _draw_samples(search, options)
    yield
    if not options.test_proved:
        yield from _dig(search)


def _glance(search: Search, thorough: bool) -> None:
    with search.limited_to(FIRST_SECONDS):
        search.explore(BATCH, spread=1)
        if thorough:
            search.explore(BATCH, spread=2.5)
            search.breed(BATCH)
            search.pursue()
    arena = search.arena
    if search.looks or search.finding:
        return
    # The givens are so narrow that random settings miss them.
    if (point := witness(arena.plain, arena.claim.parameters, effort=0.5)) is not None:
        for genes in arena.draw(BATCH, search.rng, spread=1).T:
            search.visit(arena.setting(point, arena.members(genes.T[:, len(arena.space.axes) :])))


def _test_properties(search: Search) -> None:
    from bounds.sampling.adversary.strategies import run_properties

    run_properties(search, EXAMPLES)
    for attempt in range(2 * IDLE_BATCHES):  # Hypothesis repeats itself, so top its settings up.
        if (missing := EXAMPLES - len(search.tested)) <= 0 or search.is_over:
            break
        if attempt % 2:
            search.explore(missing + attempt, spread=1 + attempt / IDLE_BATCHES)
        else:
            search.breed(missing)


def _draw_samples(search: Search, options: Options) -> None:
    wanted = options.samples or SAMPLES
    for seconds in (0.01, 0.03, 0.1, 0.3):
        if not search.simulated or search.samples < wanted:
            effort = Effort(seconds, 2 * wanted, error=1 - options.confidence)
            search.simulate(SIMULATED_SETTINGS, effort)


def _dig(search: Search) -> Iterator[None]:
    """Only the time between yields counts, since the caller may try a proof at each."""
    search.glance = search.glance.times(4)
    spent, reported, idle = 0.0, 0.0, 0
    for batch in range(DEEP_BATCHES):
        start, before = process_time(), len(search.looks)
        with search.limited_to(DEEP_SECONDS - spent):
            if batch % 3:
                search.breed(BATCH)
            else:
                search.explore(BATCH, spread=2 + batch // 3 % 3)
            search.pursue()
        spent += process_time() - start
        idle = idle + 1 if len(search.looks) == before else 0
        if search.finding or idle == IDLE_BATCHES or spent > DEEP_SECONDS:
            break
        if spent > reported + REPORT_SECONDS:
            reported = spent
            yield
    yield


def _result(claim: Claim, search: Search) -> Result:
    evidence = search.evidence()
    if found := search.finding:
        details = {"counterexample": found.counterexample, "reason": found.reason}
        tested = evidence if found.verdict is Verdict.REFUTED else None
        return Result.of(claim, found.verdict, evidence=tested, **details)
    if evidence.examples:
        return Result.of(claim, Verdict.SUPPORTED, evidence=evidence)
    obstacle = search.obstacle or "none was found that meets the givens"
    return Result.of(claim, Verdict.UNKNOWN, reason=f"no setting could be tested: {obstacle}")

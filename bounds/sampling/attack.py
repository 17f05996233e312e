"""Tests a claim about probabilities, moments or regrets: refuted, invalid, or else supported."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from time import process_time

from bounds.algebra.refute import witness
from bounds.language.claims import Claim
from bounds.results import Options, Result, Verdict
from bounds.sampling.adversary.meter import Effort
from bounds.sampling.adversary.moments import find_undefined
from bounds.sampling.adversary.search import Search
from bounds.sampling.adversary.settings import Arena

EXAMPLES, SAMPLES = 100, 10_000  # The least that a finished test has, if the claim allows them.
BATCH = 32
DEEP_STAGES = (1.0, 2.0, 2.5)  # CPU seconds. They cut short a sequence that the seed fixes.
BATCHES_A_SECOND = 40


def stages(claim: Claim, options: Options) -> Iterator[Result]:
    """Ever better results. The first is quick. A refuted or invalid one is the last."""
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
    if options.test_proved:
        search.explore(BATCH, spread=1)
    else:
        _evolve(search, seconds=0.25, spread=1.5)
    if not search.tested:
        _start_from_one_point(search)
    yield
    _test_properties(search, options)
    yield
    search.glance = search.glance.times(4)
    for stage, seconds in enumerate(() if options.test_proved else DEEP_STAGES):
        _evolve(search, seconds, spread=2 + stage)
        yield


def _evolve(search: Search, seconds: float, spread: float) -> None:
    search.deadline, idle = process_time() + seconds, 0
    for batch in range(round(seconds * BATCHES_A_SECOND)):
        before = len(search.looks)
        if batch % 3:
            search.breed(BATCH)
        else:
            search.explore(BATCH, spread)
        search.pursue()
        idle = idle + 1 if len(search.looks) == before else 0
        if search.finding or idle > 8 or process_time() > search.deadline:
            break
    search.deadline = inf


def _start_from_one_point(search: Search) -> None:
    """For givens so narrow that random settings miss them."""
    arena = search.arena
    if (point := witness(arena.plain, arena.claim.parameters, effort=0.5)) is not None:
        genes = arena.draw(BATCH, search.rng, spread=1)[:, len(arena.space.axes) :]
        for row in range(BATCH):
            search.visit(arena.setting(point, arena.members(genes[:, :, row])))


def _test_properties(search: Search, options: Options) -> None:
    from bounds.sampling.adversary.strategies import run_properties

    run_properties(search, EXAMPLES)
    for _ in range(8):
        if len(search.tested) < EXAMPLES:
            search.explore(BATCH, spread=1)
    wanted = options.samples or SAMPLES
    for seconds in (0.01, 0.03, 0.1, 0.3):
        if not search.simulated or search.samples < wanted:
            search.simulate(
                settings=5, effort=Effort(seconds, 2 * wanted, error=1 - options.confidence)
            )


def _result(claim: Claim, search: Search) -> Result:
    evidence = search.evidence()
    if found := search.finding:
        details = {"counterexample": found.counterexample, "reason": found.reason}
        return Result.of(claim, found.verdict, evidence=evidence, **details)
    if evidence.examples:
        return Result.of(claim, Verdict.SUPPORTED, evidence=evidence)
    obstacle = search.obstacle or "none was found that meets the givens"
    return Result.of(claim, Verdict.UNKNOWN, reason=f"no setting could be tested: {obstacle}")

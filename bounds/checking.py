"""Claim in, result out: which methods are tried on a claim, and in what order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module

from bounds.algebra import decide
from bounds.jobs import Job
from bounds.language.claims import Claim
from bounds.language.terms import heads
from bounds.results import Options, Result, Verdict


def job(claim: Claim) -> Job:
    return Job(Result.of(claim, Verdict.UNKNOWN), partial(stages, claim))


def prepare(claim: Claim | None) -> None:
    """Load and compile what a claim needs, which is no part of its time."""
    if claim and claim.is_random:
        import_module("bounds.sampling.attack")
        if any(heads(term) & {"regret", "pulls"} for term in (*claim.given, claim.show)):
            from bounds.sampling.bandits.simulation import warm_up

            warm_up()


def stages(claim: Claim, options: Options) -> Iterator[Result]:
    """Ever better results. A refutation is given first without its repair, then with it."""
    method = _random_stages if claim.is_random else decide.stages
    result = None
    for result in method(claim, options):
        yield result
    if options.repair and result and result.verdict is Verdict.REFUTED and result.counterexample:
        from bounds.derive.repair import repair

        if found := repair(claim, result.counterexample, partial(_is_proved, options=options)):
            yield replace(result, repair=found)


def _is_proved(claim: Claim, options: Options) -> bool:
    results = decide.stages(claim, options, 0.2)
    return not claim.is_random and any(result.verdict is Verdict.PROVED for result in results)


def _random_stages(claim: Claim, options: Options) -> Iterator[Result]:
    from bounds.sampling import attack

    fault = decide.vet(claim, options)
    if fault and fault.verdict is Verdict.INVALID:
        yield fault
        return
    yield from attack.stages(claim, options)

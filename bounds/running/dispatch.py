"""Turns jobs into results: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from bounds.checking.claims import prepare
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import Job
from bounds.results.outcomes import ALARMS, Results, without_flagged_premises
from bounds.running import registered
from bounds.running.cache import StepCache
from bounds.running.workers import Outcome, Task, TimedOut, Unfinished, cores, perform
from bounds.terms import Term

T = TypeVar("T")
Progress = Callable[[int, int], None]
_LABELS = ("name", "place", "role", "kind", "source", "bundled", "is_core")


class Watcher(NamedTuple):
    """Whoever follows a run as it goes."""

    urgency: Callable[[Job], float] = lambda job: 0  # The least is checked first.
    is_stale: Callable[[], bool] = bool  # Then the run ends early.
    on_alarm: Callable[[Results], object] | None = None  # Takes the results so far.


def run(
    jobs: Sequence[Job],
    options: Options,
    progress: Progress | None = None,
    on_interrupt: Callable[[Results], object] | None = None,
    watcher: Watcher = Watcher(),  # noqa: B008
) -> Results:
    """The jobs' results in order. Ctrl-C is raised, once `on_interrupt` has had those so far."""
    cache = StepCache(options)
    outcomes = {n: found for n, job in enumerate(jobs) if (found := cache.load(job))}
    in_turn = sorted(enumerate(jobs), key=lambda pair: watcher.urgency(pair[1]))
    pending = {n: job.stages for n, job in in_turn if job.stages and n not in outcomes}
    numbers, loaded = list(pending), len(outcomes)
    workers = options.jobs or cores()
    inner = replace(options, jobs=max(1, workers // max(1, len(pending))), scheduler=None)
    tasks = [_task(jobs[n].first, partial(stages, inner)) for n, stages in pending.items()]
    if options.scheduler:
        finished = _on_cluster(tasks, options.timeout, options.scheduler)
    else:
        finished = perform(tasks, options.timeout, workers, watcher.is_stale)

    def results(why_missing: str) -> Results:
        missing: Outcome[Result] = Outcome(error=Unfinished(why_missing))
        found = (
            _result(job, outcomes.get(n, missing)) if job.stages else job.first
            for n, job in enumerate(jobs)
        )
        pairs = zip(jobs, without_flagged_premises(found), strict=True)
        return Results(result for job, result in pairs if job.reports(result))

    try:
        with closing(finished):
            for position, outcome in finished:
                outcomes[numbers[position]] = outcome
                cache.store(jobs[numbers[position]], outcome)
                if progress:
                    progress(len(outcomes) - loaded, len(pending))
                is_alarm = outcome.answer and outcome.answer.verdict in ALARMS
                if is_alarm and watcher.on_alarm and not watcher.is_stale():
                    watcher.on_alarm(results("it is yet to be checked"))
    except KeyboardInterrupt:
        if on_interrupt:
            on_interrupt(results("interrupted before it was checked"))
        raise
    return results("the cluster could not finish it")


def _task(first: Result, answers: Callable[[], Iterable[Result]]) -> Task[Result]:
    terms = (*first.claim.given, first.claim.show) if first.claim else ()
    loading = partial(prepare, first.claim, bundled=first.bundled)
    return Task(answers, loading, registered.needed_by(terms))


def _result(job: Job, outcome: Outcome[Result]) -> Result:
    first, answer = job.first, outcome.answer
    found = job.finish(answer) if answer and job.finish else answer
    found = found or replace(first, verdict=Verdict.UNKNOWN)
    if (error := outcome.error) and found.verdict not in (Verdict.REFUTED, Verdict.INVALID):
        is_proved = found.verdict is Verdict.PROVED
        cause = f"its property test did not finish: {error}" if is_proved else str(error)
        # The timeout is how long a proved claim may be tested, so reaching it leaves nothing open.
        is_open = isinstance(error, Unfinished) and not (is_proved and isinstance(error, TimedOut))
        reason = "; ".join(filter(None, (found.reason, cause)))
        found = replace(found, reason=reason, unfinished=is_open)
    labels = {key: getattr(first, key) for key in _LABELS}
    return replace(found, **labels, seconds=outcome.seconds)


def _on_cluster(
    tasks: Sequence[Task[Result]], timeout: float, address: str
) -> Generator[tuple[int, Outcome[Result]], None, None]:
    """Leaves out the tasks that the cluster loses."""
    from bounds.sampling.montecarlo.chunks import dask_client

    client = dask_client(address)
    from concurrent.futures import CancelledError

    from distributed import as_completed

    positions = {
        client.submit(partial(_perform_alone, task, timeout), pure=False): position
        for position, task in enumerate(tasks)
    }
    try:
        for future in as_completed(positions, loop=client.loop):
            if future.status == "finished":
                with suppress(OSError, CancelledError):
                    yield positions[future], future.result()
    finally:
        with suppress(OSError):
            client.cancel(list(positions))


def _perform_alone(task: Task[Result], timeout: float) -> Outcome[Result]:
    [(_, outcome)] = perform([task], timeout, 1)
    return outcome


def _once(function: Callable[[], T]) -> Iterator[T]:
    yield function()


def values_of(
    functions: Sequence[Callable[[], T]],
    prepare: Callable[[], object],
    options: Options,
    terms: Sequence[Term] = (),
) -> list[T]:
    """Each function's value, or a `BoundsError` that says why one has none. They use `terms`."""
    tasks = [Task(partial(_once, f), prepare, registered.needed_by(terms)) for f in functions]
    values = {}
    with closing(perform(tasks, options.timeout, options.jobs or cores())) as finished:
        for position, outcome in finished:
            if outcome.answer is None:
                raise outcome.error or Unfinished("no answer was given")
            values[position] = outcome.answer
    return [values[position] for position in range(len(tasks))]

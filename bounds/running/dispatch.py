"""Turns jobs into results: on this machine's cores, or on a Dask cluster."""

import multiprocessing
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from bounds.checking.claims import prepare
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import Job
from bounds.results.outcomes import Results
from bounds.running import cache
from bounds.running.workers import Outcome, Task, cores, perform

Progress = Callable[[int, int], None]
INTERRUPTED = "interrupted before it was checked"


def run(jobs: Sequence[Job], options: Options, progress: Progress | None = None) -> Results:
    """One result for each job. After Ctrl-C, those that are not finished are `unknown`."""
    outcomes = {n: found for n, job in enumerate(jobs) if (found := cache.recall(job, options))}
    pending = {n: job for n, job in enumerate(jobs) if job.stages and n not in outcomes}
    numbers, recalled = list(pending), len(outcomes)
    workers = options.jobs or cores()
    threads = max(1, workers // max(1, len(pending)))
    inner = replace(options, jobs=threads, scheduler=None)
    tasks = [
        Task(partial(job.stages, inner), partial(prepare, job.first.claim))
        for job in pending.values()
        if job.stages
    ]
    if options.scheduler:
        finished = _on_cluster(tasks, options.timeout, options.scheduler)
    else:
        finished = perform(tasks, options.timeout, workers)
    try:
        with closing(finished):
            for position, outcome in finished:
                outcomes[numbers[position]] = outcome
                cache.store(jobs[numbers[position]], options, outcome)
                if progress:
                    progress(len(outcomes) - recalled, len(pending))
    except KeyboardInterrupt:
        outcomes = dict.fromkeys(pending, Outcome[Result](trouble=INTERRUPTED)) | outcomes
    return Results(
        _result(job.first, outcomes[n]) if n in outcomes else job.first
        for n, job in enumerate(jobs)
    )


def _result(first: Result, outcome: Outcome[Result]) -> Result:
    found = outcome.answer or replace(first, verdict=Verdict.UNKNOWN)
    reason = found.reason
    if outcome.trouble and found.verdict in (Verdict.UNKNOWN, Verdict.SUPPORTED):
        reason = "; ".join(filter(None, (reason, outcome.trouble)))
    origins = found.origins
    if first.origins and first.claim and found.claim:
        origin_of = dict(zip(first.claim.given, first.origins, strict=True))
        origins = tuple(origin_of.get(given, "implied by the step") for given in found.claim.given)
    labels = {key: getattr(first, key) for key in ("name", "place", "role", "source")}
    return replace(found, **labels, origins=origins, reason=reason, seconds=outcome.seconds)


def _on_cluster(
    tasks: Sequence[Task[Result]], timeout: float, address: str
) -> Generator[tuple[int, Outcome[Result]], None, None]:
    from bounds.sampling.montecarlo.chunks import dask_client

    client = dask_client(address)
    from distributed import as_completed

    positions = {
        client.submit(partial(_perform_alone, task, timeout), pure=False): position
        for position, task in enumerate(tasks)
    }
    try:
        for future in as_completed(positions, loop=client.loop):
            is_done = future.status == "finished"
            lost = Outcome[Result](trouble="the cluster could not finish it")
            yield positions[future], future.result() if is_done else lost
    finally:
        client.cancel(list(positions))


def _perform_alone(task: Task[Result], timeout: float) -> Outcome[Result]:
    # Dask starts its workers as daemons, which may not have the child that a timeout kills.
    multiprocessing.current_process().daemon = False
    [(_, outcome)] = perform([task], timeout, 1)
    return outcome

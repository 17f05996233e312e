"""Monte Carlo work in seeded chunks, on threads or on a Dask cluster.

A chunk's seed depends on its index alone and the results are merged in order, so the answer is the
same wherever the chunks run.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

from numpy.random import SeedSequence

from bounds.results import Options
from bounds.terms.errors import BoundsError

T = TypeVar("T")
Progress = Callable[[int, int], object]  # Takes the samples done and the samples planned.

CHUNKS_PER_THREAD = 4  # In flight at once: enough to hide latency, and a bound on memory.

_clients: dict[str, Any] = {}
_progress: ContextVar[Progress] = ContextVar("progress", default=lambda done, planned: None)


@dataclass(frozen=True)
class Gathered(Generic[T]):
    total: T
    samples: int
    interrupted: bool = False


def gather(
    work: Callable[[SeedSequence, int], T],
    merge: Callable[[T, T], T],
    samples: int,
    chunk: int,
    options: Options,
    stream: int = 0,
    until: Callable[[T], bool] = lambda total: False,
) -> Gathered[T]:
    """Merge `work(seed, size)` over `samples` samples, `chunk` at a time, or `until` it will do.

    `work` must pickle, should release the GIL, and should take a fraction of a second. Different
    streams are independent. Ctrl-C returns the chunks that are merged, or passes on if none is.
    """
    starts = range(0, samples, chunk)
    chunks = (
        (SeedSequence(options.seed, spawn_key=(stream, index)), min(chunk, samples - start))
        for index, start in enumerate(starts)
    )
    threads = min(options.jobs or os.cpu_count() or 1, len(starts))
    report = _progress.get()
    gathered: Gathered[T] | None = None
    try:
        with closing(_in_order(work, chunks, threads, options.scheduler)) as parts:
            for start, part in zip(starts, parts, strict=True):
                total = part if gathered is None else merge(gathered.total, part)
                gathered = Gathered(total, min(start + chunk, samples))
                report(gathered.samples, samples)
                if until(total):
                    break
    except KeyboardInterrupt:
        if gathered is None:
            raise
        return Gathered(gathered.total, gathered.samples, interrupted=True)
    if gathered is None:
        raise BoundsError("the number of samples must be at least 1")
    return gathered


@contextmanager
def reporting(progress: Progress) -> Iterator[None]:
    """Call `progress` after each chunk. A pilot run and the main run each count from 0."""
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


def dask_client(address: str) -> Any:
    """The `distributed.Client` of that scheduler, shared by all who ask."""
    if address not in _clients or _clients[address].status != "running":
        _clients[address] = _connect(address)
    return _clients[address]


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise BoundsError("a scheduler needs Dask: install bandit-bounds[dask]") from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BoundsError(f"cannot reach a Dask scheduler at {address}: {error}") from None


class _Threads(Executor):
    """Daemon threads, so that neither Ctrl-C nor the exit waits for compiled code to return."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        for _ in range(count):
            Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        for future, task in filter(None, iter(self.tasks.get, None)):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except BaseException as error:
                    future.set_exception(error)

    def submit(self, work: Callable[..., T], /, *args: Any, **keywords: Any) -> Future[T]:
        future: Future[T] = Future()
        self.tasks.put((future, partial(work, *args, **keywords)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for _ in range(self.count):
            self.tasks.put(None)


def _in_order(
    work: Callable[[SeedSequence, int], T],
    chunks: Iterable[tuple[SeedSequence, int]],
    threads: int,
    scheduler: str | None,
) -> Generator[T]:
    executor: Executor
    if scheduler:
        client = dask_client(scheduler)
        executor = client.get_executor(pure=False)
        ahead = CHUNKS_PER_THREAD * max(1, sum(client.nthreads().values()))
    else:
        executor, ahead = _Threads(threads), CHUNKS_PER_THREAD * (threads - 1)
    pending: deque[Future[T]] = deque()
    try:
        for chunk in chunks:
            pending.append(executor.submit(work, *chunk))
            if len(pending) > ahead:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())
    except (CancelledError, OSError) as error:
        if scheduler:
            raise BoundsError(f"lost the Dask scheduler at {scheduler}: {error!r}") from None
        raise
    finally:
        for future in pending:
            future.cancel()
        executor.shutdown(wait=False)


def _result(future: Future[T]) -> T:
    while not wait([future], timeout=0.05).done:
        pass  # An endless wait can sleep through Ctrl-C.
    return future.result()

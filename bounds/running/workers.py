"""Runs jobs in worker processes, so that one that hangs or dies costs only itself."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, NamedTuple, TypeVar

from bounds.results.jobs import off_the_clock
from bounds.terms.errors import BoundsError, Undecided
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.policies import POLICIES

T = TypeVar("T")
LONGEST_PREPARATION = 600.0
_TIMED_OUT = "stopped at the timeout"
_PROCESSES: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")


class Task(NamedTuple, Generic[T]):
    """`answers` yields ever better answers. `prepare` runs first, off the clock."""

    answers: Callable[[], Iterable[T]]
    prepare: Callable[[], object] | None = None


class Outcome(NamedTuple, Generic[T]):
    answer: T | None = None  # The last one given.
    seconds: float = 0.0  # Until that answer.
    trouble: str = ""  # Why the task did not run to its end.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _serve(connection: Connection, parents_end: Connection) -> None:
    parents_end.close()  # Or this worker would never notice that its parent has gone.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    os.dup2(2, 1)  # Nothing that a library prints may mix with JSON.
    sys.setrecursionlimit(5000)
    gc.set_threshold(50_000)  # Terms are many and form no cycles, so look for those seldom.
    with suppress(EOFError, BrokenPipeError, ConnectionResetError):
        while True:
            task, timeout = connection.recv()
            trouble = _perform(task, timeout, connection)
            connection.send(("end", trouble))


def _perform(task: Task[Any], timeout: float, connection: Connection) -> str:
    try:
        if task.prepare:
            task.prepare()
        connection.send(("start", 0.0))
        _expire_after(round(timeout) + 10)
        start = time.perf_counter()

        @contextmanager
        def paused() -> Iterator[None]:
            nonlocal start
            spent = time.perf_counter() - start
            connection.send(("pause", None))
            _expire_after(0)
            yield
            connection.send(("start", spent))
            _expire_after(round(timeout) + 10)
            start = time.perf_counter() - spent

        off_the_clock.set(paused)
        for answer in task.answers():
            connection.send(("answer", (answer, time.perf_counter() - start)))
    except BoundsError as error:
        return str(error)
    except MemoryError:
        return "ran out of memory"
    except Exception as error:
        return f"internal error, please report it: {type(error).__name__}: {error}"
    finally:
        _expire_after(0)
    return ""


def _expire_after(seconds: int) -> None:
    """End a runaway worker even if its parent was killed."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)


def _vocabulary() -> tuple[object, ...]:
    """A worker knows only the laws and policies that were registered before it began."""
    return (os.getpid(), *map(id, LAWS.values()), *map(id, POLICIES.values()))


class _Worker:
    def __init__(self) -> None:
        self.vocabulary = _vocabulary()
        self.connection, far_end = _PROCESSES.Pipe()
        self.process = _PROCESSES.Process(
            target=_serve, args=(far_end, self.connection), daemon=True
        )
        self.process.start()
        far_end.close()

    def begin(self, number: int, task: Task[Any], timeout: float) -> None:
        self.number, self.timeout = number, timeout
        self.outcome: Outcome[Any] = Outcome()
        self.deadline = time.monotonic() + LONGEST_PREPARATION
        self.connection.send((task, timeout))

    def collect(self) -> Outcome[Any] | None:
        """Read what has arrived, and give the outcome if the task is over."""
        try:
            while self.connection.poll():
                match self.connection.recv():
                    case "start", spent:
                        self.deadline = time.monotonic() + self.timeout - spent
                    case "pause", _:
                        self.deadline = time.monotonic() + LONGEST_PREPARATION
                    case "answer", (answer, seconds):
                        self.outcome = Outcome(answer, seconds)
                    case "end", trouble:
                        _idle.append(self)
                        return self.outcome._replace(trouble=trouble)
        except (EOFError, OSError):
            self.stop()
            return self.outcome._replace(trouble="its worker died, perhaps for lack of memory")
        if time.monotonic() < self.deadline:
            return None
        self.stop()
        return self.outcome._replace(trouble=f"{_TIMED_OUT} of {self.timeout:g} s")

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


_idle: list[_Worker] = []  # Kept between calls, with their imports and lemmas warm.


def _hire() -> _Worker:
    with suppress(IndexError):
        while True:
            worker = _idle.pop()
            if worker.vocabulary[0] != os.getpid():
                continue  # It belongs to the process that this one was forked from.
            if worker.vocabulary == _vocabulary() and worker.process.is_alive():
                return worker
            worker.stop()
    return _Worker()


def perform(
    tasks: Sequence[Task[T]], timeout: float, workers: int
) -> Generator[tuple[int, Outcome[T]], None, None]:
    """Each task's position and outcome, as it finishes."""
    waiting, busy = deque(enumerate(tasks)), list[_Worker]()
    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                busy.append(_hire())
                busy[-1].begin(*waiting.popleft(), timeout)
            patience = min(worker.deadline for worker in busy) - time.monotonic()
            wait([worker.connection for worker in busy], max(0, patience))
            for worker in tuple(busy):
                number = worker.number
                if (outcome := worker.collect()) is not None:
                    busy.remove(worker)
                    yield number, outcome
    finally:
        for worker in busy:
            worker.stop()


def _once(function: Callable[[], T]) -> Iterator[T]:
    yield function()


def values_of(
    functions: Sequence[Callable[[], T]],
    prepare: Callable[[], object],
    timeout: float,
    workers: int,
) -> list[T]:
    """Each function's value, or a `BoundsError` that says why one has none."""
    tasks = [Task(partial(_once, function), prepare) for function in functions]
    values = []
    for _, outcome in sorted(perform(tasks, timeout, workers)):
        if outcome.answer is None:
            raise (Undecided if _TIMED_OUT in outcome.trouble else BoundsError)(outcome.trouble)
        values.append(outcome.answer)
    return values

"""Runs tasks in worker processes, so that one that hangs or dies costs only itself.

A worker is a fresh interpreter that shares two pipes with its caller, and nothing else. A fork
would inherit the caller's files and locks, and `multiprocessing` would run the caller's script
again. This module imports little, so that the command can start a worker before it loads the rest.
"""

import atexit
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread
from time import monotonic
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from bounds.terms.errors import BoundsError, Undecided

T = TypeVar("T")
GRACE = 0.5  # Seconds.
LONGEST_PREPARATION = 600.0
_PROGRAM = "import sys; sys.path = sys.argv[1:]; from bounds.running.serving import serve; serve()"


class Unfinished(BoundsError):
    """The work was cut short, so it says nothing about the input."""


class TimedOut(Unfinished, Undecided):
    pass


@dataclass(frozen=True)
class Task(Generic[T]):
    answers: Callable[[], Iterable[T]]  # Ever better ones.
    prepare: Callable[[], object]  # Runs first, off the clock.
    registered: Mapping[str, bytes]  # The user's laws and policies that it needs, pickled.


@dataclass(frozen=True)
class Outcome(Generic[T]):
    answer: T | None = None  # The last one given.
    seconds: float = 0.0  # Until that answer, or the timeout if that stopped it.
    error: BoundsError | None = None  # Why the task did not run to its end.


class Allowance(NamedTuple):
    """The worker is to be stopped if its task takes so much longer."""

    seconds: float


class Done(NamedTuple):
    error: BoundsError | None = None
    is_fatal: bool = False  # The worker can take no other task.


Message: TypeAlias = Allowance | Outcome[Any] | Done
Inbox: TypeAlias = SimpleQueue[tuple["_Worker", Message]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Worker:
    def __init__(self) -> None:
        flags = ["-B"] if sys.dont_write_bytecode else []
        command = [sys.executable, *flags, "-c", _PROGRAM, *map(str, sys.path)]
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
        self.registered: dict[str, bytes] = {}

    def suits(self, task: Task[Any]) -> bool:
        """What it has cached about a name would be wrong once the name means something else."""
        agrees = all(self.registered.get(name, new) == new for name, new in task.registered.items())
        return agrees and self.process.poll() is None  # To a fork of the caller, it has ended.

    def begin(self, task: Task[Any], timeout: float, inbox: Inbox) -> None:
        self.registered |= task.registered
        self.outcome: Outcome[Any] = Outcome()
        self.deadline = monotonic() + LONGEST_PREPARATION
        Thread(target=self.relay, args=(task, timeout, inbox), daemon=True).start()

    def relay(self, task: Task[Any], timeout: float, inbox: Inbox) -> None:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        try:
            pickle.dump((list(map(str, sys.path)), pickle.dumps(task), timeout), requests)
            requests.flush()
            while not isinstance(message := pickle.load(replies), Done):
                inbox.put((self, message))
        except (EOFError, OSError, pickle.UnpicklingError):
            message = Done(Unfinished("its worker died, perhaps for lack of memory"), is_fatal=True)
        except Exception as error:
            message = Done(internal_error(error), is_fatal=True)
        inbox.put((self, message))

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


def internal_error(error: Exception) -> Unfinished:
    if isinstance(error, MemoryError):
        return Unfinished("ran out of memory")
    return Unfinished(f"internal error, please report it: {type(error).__name__}: {error}")


_idle: list[_Worker] = []  # Kept between calls, with their imports and lemmas warm.


def start_one() -> None:
    """Let a worker load while its caller does."""
    if not _idle:
        _idle.append(_Worker())


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


def _worker_for(task: Task[Any]) -> _Worker:
    with suppress(IndexError):  # Another thread may take the last one.
        while not (worker := _idle.pop()).suits(task):
            worker.stop()
        return worker
    return _Worker()


def perform(
    tasks: Sequence[Task[T]], timeout: float, workers: int, is_stale: Callable[[], bool] = bool
) -> Generator[tuple[int, Outcome[T]], None, None]:
    """Each task's position and outcome, as it finishes.

    Once `is_stale`, no task starts, and those under way get a moment to spare their workers.
    """
    abandoned = inf
    waiting = deque(enumerate(tasks))
    busy: dict[_Worker, int] = {}
    inbox: Inbox = SimpleQueue()
    try:
        while (waiting or busy) and monotonic() < abandoned:
            if abandoned == inf and is_stale():
                waiting.clear()
                abandoned = monotonic() + GRACE
                continue
            while waiting and len(busy) < workers:
                position, task = waiting.popleft()
                busy[worker := _worker_for(task)] = position
                worker.begin(task, timeout, inbox)
            worker = min(busy, key=lambda worker: worker.deadline)
            try:  # A long wait can sleep through Ctrl-C.
                worker, message = inbox.get(timeout=max(0, min(worker.deadline - monotonic(), 0.1)))
            except Empty:
                if monotonic() < worker.deadline:
                    continue
                worker.outcome = replace(worker.outcome, seconds=timeout)
                message = Done(TimedOut(f"stopped at the timeout of {timeout:g} s"), is_fatal=True)
            match message:
                case Allowance(seconds):
                    worker.deadline = monotonic() + seconds
                case Outcome():
                    worker.outcome = message
                case Done(error, is_fatal) if worker in busy:
                    finished = busy.pop(worker), replace(worker.outcome, error=error)
                    if is_fatal:
                        worker.stop()
                    else:
                        _idle.append(worker)
                    yield finished
    finally:
        for worker in busy:
            worker.stop()

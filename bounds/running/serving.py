"""The worker's side: takes tasks from standard input, and answers on standard output."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from typing import Any, BinaryIO

from bounds.checking.claims import prepare
from bounds.language.claims import Claim
from bounds.results import Derivation, Result
from bounds.results.jobs import off_the_clock
from bounds.results.polishing import polished
from bounds.running import registered
from bounds.running.workers import (
    LONGEST_PREPARATION,
    Allowance,
    Done,
    Message,
    Outcome,
    Task,
    internal_error,
)
from bounds.terms.errors import BoundsError

Request = tuple[list[str], bytes, float]  # The caller's `sys.path`, a pickled task, its timeout.


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller decides what Ctrl-C stops.
    sys.setrecursionlimit(5000)
    gc.set_threshold(50_000)  # Terms are many and form no cycles, so look for those seldom.
    source, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):  # Nothing that a library reads or prints may mix with the messages.
        os.dup2(2, descriptor)
    requests: SimpleQueue[Request] = SimpleQueue()
    Thread(target=_listen, args=(source, requests), daemon=True).start()

    def send(message: Message) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    prepare()
    while True:
        sys.path, task, timeout = requests.get()
        done = Done()
        try:
            _perform(pickle.loads(task), timeout, send)
        except BoundsError as error:
            done = Done(BoundsError(str(error)))
        except Exception as error:
            done = Done(internal_error(error))
        _expire_after(0)
        send(done)


def _listen(source: BinaryIO, requests: SimpleQueue[Request]) -> None:
    """However the caller ends, its pipe closes, and that ends the worker even in mid-task."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def _expire_after(seconds: int) -> None:
    """Ends an orphan whose compiled code never lets `_listen` run."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)


def _perform(task: Task[Any], timeout: float, send: Callable[[Message], None]) -> None:
    def allow(seconds: float) -> None:
        send(Allowance(seconds))
        _expire_after(round(max(seconds, 0)) + 10)

    registered.install(task.registered)
    task.prepare()
    allow(timeout)
    start = perf_counter()

    @contextmanager
    def paused() -> Iterator[None]:
        nonlocal start
        spent = perf_counter() - start
        allow(LONGEST_PREPARATION)
        yield
        allow(timeout - spent)
        start = perf_counter() - spent

    off_the_clock.set(paused)
    for answer in task.answers():
        send(Outcome(_presentable(answer), perf_counter() - start))


def _presentable(answer: Any) -> Any:
    """Every proof passes here on its way to a reader."""
    match answer:
        case Result(claim=Claim() as claim):
            return replace(answer, proof=polished(answer.proof, claim))
        case Derivation(claim=Claim() as claim) if claim.is_random:
            return replace(answer, steps=polished(answer.steps, claim))
        case list():
            return [*map(_presentable, answer)]
    return answer

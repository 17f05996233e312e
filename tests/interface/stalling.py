"""Stages that misbehave, for a worker to run."""

import os
import signal
import time

from bounds.results import Result, Verdict


def succeed(_):
    yield Result("", Verdict.PROVED)


def hang(_):
    yield Result("", Verdict.SUPPORTED)
    time.sleep(600)


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)
    yield from succeed(_)


def fail(_):
    yield from map(int, "x")


def interrupt(_):
    os.kill(os.getppid(), signal.SIGINT)
    yield from hang(_)

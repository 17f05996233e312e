"""Stages that misbehave, for a worker to run."""

import os
import signal
import socket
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


def give_up(_):
    yield Result("", Verdict.UNKNOWN, reason="it rests on probability")


def fail_once_proved(_):
    yield from succeed(_)
    yield from fail(_)


def announce_and_hang(address, _):
    """The connection stays open for as long as the worker lives."""
    with socket.create_connection(address):
        yield from hang(_)

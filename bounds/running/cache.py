"""Remembers the verdicts on documents' steps, so that only edited steps are checked again.

An entry is keyed by the step with its context, the options, and the code that judged it.
"""

import hashlib
import os
import pickle
from contextlib import suppress
from functools import partial
from pathlib import Path

from bounds.results import Options, Result, Role
from bounds.results.jobs import Job
from bounds.running.workers import Outcome
from bounds.storage.files import code_digest, write_whole

_PACKAGE = Path(__file__).parent.parent


def _entry(job: Job, options: Options) -> Path | None:
    if not (options.cache and job.first.role is Role.STEP and isinstance(job.stages, partial)):
        return None
    stages = job.stages
    key = repr(
        (
            stages.func.__name__,
            stages.args,
            stages.keywords,
            options.seed,
            options.test_proved,
            options.repair,
        )
    )
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "bounds"
    return folder / f"steps-{code_digest(_PACKAGE)}" / hashlib.sha256(key.encode()).hexdigest()


def recall(job: Job, options: Options) -> Outcome[Result] | None:
    if entry := _entry(job, options):
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return Outcome(pickle.loads(entry.read_bytes()))
    return None


def store(job: Job, options: Options, outcome: Outcome[Result]) -> None:
    """A step that was cut short is not kept, as it may finish next time."""
    if not outcome.trouble and (entry := _entry(job, options)):
        with suppress(OSError):
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(entry, pickle.dumps(outcome.answer))

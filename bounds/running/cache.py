"""Keeps the verdicts on documents' steps, so that only edited steps are checked again.

An entry is keyed by the step with its context, the options, and the code that judged it.
"""

import os
import pickle
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path

from bounds.results import Options, Result, Role
from bounds.results.jobs import Job
from bounds.running.workers import Outcome
from bounds.storage.files import code_digest, write_atomically

_PACKAGE = Path(__file__).parent.parent


def _entry(job: Job, options: Options) -> Path | None:
    stages = job.stages
    if not (options.cache and job.first.role is Role.STEP and isinstance(stages, partial)):
        return None
    settings = options.seed, options.test_proved, options.repair
    key = repr((stages.func.__name__, stages.args, stages.keywords, settings))
    folder = Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "bounds")
    return folder / f"steps-{code_digest(_PACKAGE)}" / sha256(key.encode()).hexdigest()


def _checksum(entry: Path, content: bytes) -> bytes:
    """It covers the name too, so that one step's verdict cannot pass for another's."""
    return sha256(entry.name.encode() + content).hexdigest().encode()


def load(job: Job, options: Options) -> Outcome[Result] | None:
    """A damaged entry is a miss."""
    if entry := _entry(job, options):
        with suppress(OSError):
            checksum, _, content = entry.read_bytes().partition(b"\n")
            if checksum == _checksum(entry, content):
                return Outcome(pickle.loads(content))
    return None


def store(job: Job, options: Options, outcome: Outcome[Result]) -> None:
    """A step that was cut short is not kept, as it may finish next time."""
    if not outcome.error and (entry := _entry(job, options)):
        content = pickle.dumps(outcome.answer)
        with suppress(OSError):
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(entry, _checksum(entry, content) + b"\n" + content)

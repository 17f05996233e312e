"""Keeps the verdicts on documents' steps, so that only edited steps are checked again.

An entry is keyed by the step with its context, the options, and the code that judged it.
"""

import os
import pickle
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

from bounds.results import Options, Result, Role
from bounds.results.jobs import Job
from bounds.running.workers import Outcome
from bounds.storage.files import code_digest, write_atomically
from bounds.terms import Apply, Symbol

_PACKAGE = Path(__file__).parent.parent


class StepCache:
    """For one run."""

    def __init__(self, options: Options) -> None:
        self.options = options
        # By identity, with the value itself so that its number is not used again.
        self.keys: dict[int, tuple[object, str]] = {}

    def load(self, job: Job) -> Outcome[Result] | None:
        """A damaged entry is a miss."""
        if entry := self.entry(job):
            with suppress(OSError):
                checksum, _, content = entry.read_bytes().partition(b"\n")
                if checksum == _checksum(entry, content):
                    return Outcome(pickle.loads(content))
        return None

    def store(self, job: Job, outcome: Outcome[Result]) -> None:
        """A step that was cut short is not kept, as it may finish next time."""
        if not outcome.error and (entry := self.entry(job)):
            content = pickle.dumps(outcome.answer)
            with suppress(OSError):
                entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_atomically(entry, _checksum(entry, content) + b"\n" + content)

    def entry(self, job: Job) -> Path | None:
        stages, options = job.stages, self.options
        if not (options.cache and job.first.role is Role.STEP and isinstance(stages, partial)):
            return None
        settings = options.seed, options.test_proved, options.repair
        key = self.key((stages.func.__name__, stages.args, stages.keywords, settings))
        folder = Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "bounds")
        return folder / f"steps-{code_digest(_PACKAGE)}" / sha256(key.encode()).hexdigest()

    def key(self, value: object) -> str:
        """Unlike `repr`, it tells a matrix from a number, and spells what steps share only once."""
        if value is None or isinstance(value, str | int):
            return repr(value)
        if id(value) not in self.keys:
            self.keys[id(value)] = value, self.spelled(value)
        return self.keys[id(value)][1]

    def spelled(self, value: object) -> str:
        match value:
            case Symbol():
                return repr(value.__reduce__()[1])
            case Apply(head, args):
                return f"{head!r}({','.join(map(self.key, args))})"
            case tuple() | list():
                return f"({','.join(map(self.key, value))})"
            case Set():
                return f"{{{','.join(sorted(map(self.key, value)))}}}"
            case Mapping():
                return self.spelled([*value, *value.values()])
        if is_dataclass(value):
            return self.spelled([getattr(value, field.name) for field in fields(value)])
        return repr(value)


def _checksum(entry: Path, content: bytes) -> bytes:
    """It covers the name too, so that one step's verdict cannot pass for another's."""
    return sha256(entry.name.encode() + content).hexdigest().encode()

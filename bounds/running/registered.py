"""Carries the laws and policies that a user has registered to the workers that need them."""

import pickle
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from threading import Lock
from types import ModuleType

from bounds.terms import Term, heads
from bounds.terms.errors import BoundsError
from bounds.vocabulary.laws import LAWS, Law
from bounds.vocabulary.policies import POLICIES, Policy

_LIBRARIES = {"scipy", *sys.stdlib_module_names}
_by_value = Lock()  # cloudpickle keeps one list of such modules for all threads.


def needed_by(terms: Iterable[Term]) -> dict[str, bytes]:
    """The pickled record of each registered name in the terms."""
    found = {}
    for name in {head for term in terms for head in heads(term)}:
        if name in LAWS and (law := LAWS[name].distribution) is not None:
            family = getattr(law, "dist", law)  # A frozen distribution holds its family.
            found[name] = _pickled(name, LAWS[name], type(family).__module__)
        elif name in POLICIES and (functions := POLICIES[name].functions):
            found[name] = _pickled(name, POLICIES[name], *(f.__module__ for f in functions))
    return found


def _pickled(name: str, record: Law | Policy, *homes: str) -> bytes:
    """The user's code goes by value: a worker may not find its module, and must not run it."""
    import cloudpickle

    with _by_value, ExitStack() as undo:
        for home in homes:
            is_users = home in sys.modules and home.partition(".")[0] not in _LIBRARIES
            if is_users and home not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(sys.modules[home])
                undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[home])
        try:
            return bytes(cloudpickle.dumps(record))
        except (pickle.PicklingError, TypeError) as error:
            raise BoundsError(f"{name} cannot be sent to a worker: {error}") from error


def install(records: Mapping[str, bytes]) -> None:
    for name, pickled in records.items():
        if name not in LAWS and name not in POLICIES:
            record = pickle.loads(pickled)
            if isinstance(record, Law):
                LAWS[name] = record
            else:
                POLICIES[name] = record
                # Numba imports a function's module as it compiles, which would run the user's code.
                for home in (function.__module__ for function in record.functions):
                    sys.modules.setdefault(home, ModuleType(home))

"""The head under which a user's law or policy is filed.

A user may take a few built-in names, and then has the word in claims. The built-in record stays
under its own head, so that no theorem or cache can mistake one for the other.
"""

from collections.abc import Container

from bounds.terms.errors import BoundsError
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import LAWS, Law
from bounds.vocabulary.policies import POLICIES, Policy

_RESERVED = "P E Var mean total maximum regret pulls sum list integer pi e and or not in neg"
_BUILT_IN: dict[str, Law | Policy] = {**LAWS, **POLICIES}


def head_of(name: str, records: Container[str]) -> str:
    return own if (own := f"{name}/own") in records else name


def free_head(name: str, noun: str, others: Container[str]) -> str:
    """`others` is the registry of the other kind."""
    holder = _BUILT_IN.get(name)
    head = f"{name}/own" if holder else name
    taken = not holder.replaceable if holder else name in {*FUNCTIONS, *_RESERVED.split()}
    if taken or head in others or not (name.isascii() and name.isidentifier()):
        raise BoundsError(f"{name!r} cannot name a {noun}: it is taken, or it is not a name")
    return head

"""Guesses which names of a text are random, from its expectations and from their letters."""

import re

from bounds.readers import names
from bounds.readers.entries import is_an_average, name_of, outside_averages
from bounds.readers.notation import COUNTERS, Notation, Usage
from bounds.terms import Lambda, Term, heads, is_a, subterms

_PARAMETERS = frozenset("alpha beta gamma delta Delta eta lambda mu sigma theta".split())  # noqa: SIM905
_NEVER_RANDOM = frozenset(("size", "support", "norm", "metric", "in", "weight", "ones"))


def likelihood(name: str) -> int:
    """How like a random variable a name looks. From 2 it is one, unless it is seen to be fixed."""
    letter, *marks = names.base(name).split("_")
    layout = names.layout(name)
    if letter in _NEVER_RANDOM or name.startswith("H:H") or name in COUNTERS:
        return 0
    if re.fullmatch("[UVWXYZ]|xi", letter) or {"hat", "tilde"} & set(marks):
        return 3
    if letter in _PARAMETERS or "star" in marks or layout.startswith("("):
        return 1
    return 2 if layout or "bar" in marks or re.fullmatch("[A-Z]", letter) else 1


def is_uniform(chances: Lambda | None) -> bool:
    return chances is not None and "apply" not in heads(chances.body)


def note_randomness(terms: list[Term], notation: Notation) -> None:
    bodies: list[frozenset[str]] = []
    for term in terms:
        averages = [x for x in subterms(term) if is_an_average(x)]
        bodies += [average.names for average in averages]
        if averages and "E|" not in heads(term):
            for name in outside_averages(term):
                notation.note(name, Usage.FIXED)
    for body in bodies:
        counts = {x for x in body if notation.has(x, Usage.INDEX) and not names.layout(x)}
        ranks = {name: 0 if name in counts else likelihood(name) for name in body}
        least = 2 + any(is_uniform(notation.entry(x).chances) for x in body)  # As in `f_I(x)`.
        chosen = [
            name
            for name, rank in ranks.items()
            if rank - notation.has(name, Usage.FIXED) >= least or notation.is_random(name)
        ]
        for name in (x for x, rank in ranks.items() if rank >= 2 and names.layout(x)):
            notation.amend(name, may_be_random=True)
        likeliest = [x for x, rank in ranks.items() if rank == max(ranks.values())]
        for name in chosen or likeliest:
            notation.note(name, Usage.RANDOM)
    equations = [x.args for x in terms if is_a(x, "=")]
    for _ in range(3):  # What is defined by something random is random.
        for left, right in equations:
            is_random = any(notation.has(x, Usage.RANDOM) for x in outside_averages(right))
            if (name := name_of(left)) and is_random and not notation.has(name, Usage.FIXED):
                notation.note(name, Usage.RANDOM)

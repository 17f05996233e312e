"""Edits true claims about vectors, and holds the prover and the finder against the reference.

    PYTHONPATH=tests python tests/vectors/near_misses.py COUNT SEED

The prover is asked even where there is a counterexample, and for every other claim it has no
samples to warn it. So a false claim does reach the kernel.
"""

import random
import re
import sys
import tomllib
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest.mock import patch

import reference

from bounds.checking.structured import Validity
from bounds.models.reports import flat
from bounds.models.search import find
from bounds.readers.claims import read_claim
from bounds.tactics.sequences import prove_claim
from bounds.terms import call, equal
from bounds.terms.errors import BoundsError

TESTS = Path(__file__).parents[1]
EFFORT, SEARCH_EFFORT, MODELS = 0.15, 0.03, 2
FILTERS = {
    "bounds.tactics.vectors.samples.VectorSamples.break_goal": False,
    "bounds.tactics.vectors.inequalities.may_follow": True,
}
EDITS = [
    (r"(?<![\w.])\d+", lambda x: str(int(x[0]) + 1)),
    (r"(?<![\w.])[1-9]\d*", lambda x: str(int(x[0]) - 1)),
    (" <= ", " < "),
    (" <= ", " >= "),
    (" <= ", " = "),
    (" >= ", " <= "),
    (" > ", " >= "),
    (" < ", " <= "),
    (" = ", " <= "),
    (" = ", " != "),
    (r" \+ ", " - "),
    (" - ", " + "),
    (r"\^2|/2|\b2\*", ""),
    (r"inverse|transpose|sqrt|abs", ""),
    (r", (1|inf)\)", ")"),
    (r", inf\)", ", 1)"),
    (r"\bnorm\((\w+)\)", r"norm(\1, inf)"),
    (r"\b([A-Z])\*([A-Z])\b", r"\2*\1"),
    (r"(dot|outer)\((\w+), (\w+)\)", r"\1(\3, \2)"),
    (r"(dot|outer)\(([^,()]+), ([^,()]+)\)", r"\1(\2, \2)"),
    (r"\b([A-Z])\*", r"transpose(\1)*"),
    ("trace", "det"),
    ("det", "trace"),
    ("PositiveDefinite", "Matrices"),
    (r"\[(\w+)\]", r"[\1 + 1]"),
    (r"\[(\w+) [+-] 1\]", r"[\1]"),
]


def true_claims():
    paths = (TESTS / "corpus" / "vectors.toml", TESTS / "vectors" / "true.toml")
    claims = (x for path in paths for x in tomllib.loads(path.read_text("utf-8"))["claim"])
    return [x for x in claims if x.get("expect", "true") == "true"]


def edited(lines, rng):
    """The last line is the conclusion."""
    places = [
        (number, found, new)
        for number, line in enumerate(lines)
        for old, new in EDITS
        for found in re.finditer(old, line)
    ]
    if rng.random() < 0.1:
        dropped = rng.randrange(len(lines) - 1)
        return lines[:dropped] + lines[dropped + 1 :]
    number, found, new = rng.choice(places)
    text = new(found) if callable(new) else found.expand(new)
    line = lines[number][: found.start()] + text + lines[number][found.end() :]
    return [*lines[:number], line, *lines[number + 1 :]]


def near_misses(seed):
    rng, claims, seen = random.Random(seed), true_claims(), set()
    while True:
        source = rng.choice(claims)
        lines = [*source["given"], source["show"]]
        for _ in range(rng.choice([1, 1, 2])):
            lines = edited(lines, rng)
        if tuple(lines) not in seen:
            seen.add(tuple(lines))
            with suppress(BoundsError):
                yield lines[:-1], lines[-1], read_claim(lines[-1], lines[:-1])


def judged(given, show, claim, *, filtered):
    """What became of it. An outcome in capitals is a fault."""
    if claim.defined_tables:
        return "not evaluated"
    with ExitStack() as stack:
        for target, answer in () if filtered else FILTERS.items():
            stack.enter_context(patch(target, return_value=answer))
        is_proved = prove_claim(claim, EFFORT) is not None
    validity = Validity(claim, seed=0)
    if validity.undefined(SEARCH_EFFORT):
        return "PROVED, YET UNDEFINED" if is_proved else "invalid"

    def fails_at(model):
        point = {name: str(x) for name, x in flat(model, defaults=False).items()}
        return reference.is_counterexample(given, show, point)

    if model := find(validity.given, claim.goal, SEARCH_EFFORT):
        return "PROVED, YET FALSE" if is_proved else "refuted" if fails_at(model) else "MISREFUTED"
    if not is_proved:
        return "open"
    # These are any models of the givens, so the reference alone judges the conclusion.
    reading = equal(call("indicator", claim.goal) * 0, 0)
    models = (find([*validity.given, reading], effort=SEARCH_EFFORT, seed=k) for k in range(MODELS))
    return "PROVED, YET FALSE" if any(map(fails_at, filter(None, models))) else "proved"


def outcomes(count, seed):
    for number, (given, show, claim) in zip(range(count), near_misses(seed), strict=False):
        yield judged(given, show, claim, filtered=number % 2 == 0), given, show


if __name__ == "__main__":
    tally = Counter()
    for outcome, given, show in outcomes(*map(int, sys.argv[1:])):
        tally[outcome] += 1
        if outcome.isupper():
            print(outcome, given, show, flush=True)
    print(dict(tally))
    sys.exit(any(map(str.isupper, tally)))

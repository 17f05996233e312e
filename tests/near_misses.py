"""Edits true claims about tables, vectors and random sequences, and attacks what is proved of them.

The prover is asked even where there is a counterexample, and for every other claim it has no
samples to warn it. So a false claim does reach the kernel.
"""

import random
import re
import tomllib
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import reference

from bounds.checking.structured import Validity
from bounds.models.reports import flat
from bounds.models.search import find
from bounds.readers.claims import read_claim
from bounds.sampling.trees import faults, findings
from bounds.sampling.trees.search import TreeSearch
from bounds.tactics import dependence
from bounds.tactics.sequences import prove_claim
from bounds.terms import call, equal
from bounds.terms.errors import BoundsError

TESTS = Path(__file__).parent
FAMILIES = {
    "sequences": ["corpus/sequences.toml"],
    "vectors": ["corpus/vectors.toml", "vectors/true.toml"],
    "dependence": ["corpus/dependence.toml", "corpus/trees.toml"],
}
EFFORT, SEARCH_EFFORT, MODELS, SHAPES = 0.15, 0.03, 2, 3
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
    (r", (\w+)\)", r", \1 + 1)"),
    (r", (\w+)\)", r", \1 - 1)"),
    ("sum|prod", "greatest"),
    ("greatest", "least"),
    ("forall", "exists"),
    ("exists", "forall"),
    ("Predictable", "Random"),
    (r"~ (\w+\(.*\))", r"~ Conditionally(\1)"),
    (r"^(\w+)(\[\w\])? ~ .*", r"\1 in Random"),
    ("SubGaussian", "FiniteVariance"),
    (r"past\((\w+)\)", r"past(\1 + 1)"),
]


def true_claims(family):
    claims = (
        x
        for path in FAMILIES[family]
        for x in tomllib.loads((TESTS / path).read_text("utf-8"))["claim"]
    )
    return [x for x in claims if x.get("expect", "true") == "true" and x.get("given")]


def edited(lines, rng):
    """The last line is the conclusion."""
    places = [
        (number, found, new)
        for number, line in enumerate(lines)
        for old, new in EDITS
        for found in re.finditer(old, line)
    ]
    if len(lines) > 1 and (rng.random() < 0.1 or not places):
        dropped = rng.randrange(len(lines) - 1)
        return lines[:dropped] + lines[dropped + 1 :]
    number, found, new = rng.choice(places)
    text = new(found) if callable(new) else found.expand(new)
    line = lines[number][: found.start()] + text + lines[number][found.end() :]
    return [*lines[:number], line, *lines[number + 1 :]]


def near_misses(family, seed):
    rng, claims, seen = random.Random(seed), true_claims(family), set()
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
    if claim.is_random:
        return judged_on_trees(claim)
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


def judged_on_trees(claim):
    """The kernel takes no part in the search for a tree, nor in its evaluation."""
    is_proved = dependence.prove_claim(claim, EFFORT) is not None
    if faults.undefined(claim, seed=0):
        return "PROVED, YET UNDEFINED" if is_proved else "invalid"
    search = TreeSearch(claim, claim.assumptions, claim.goal, seed=0)
    found = islice(findings.first_pass(search), None if is_proved else SHAPES)
    if not any(x.verdict == "refuted" for x in found):
        return "proved" if is_proved else "open"
    return "PROVED, YET FALSE" if is_proved else "refuted"


def outcomes(family, count, seed):
    for number, (given, show, claim) in enumerate(islice(near_misses(family, seed), count)):
        yield judged(given, show, claim, filtered=number % 2 == 0), given, show

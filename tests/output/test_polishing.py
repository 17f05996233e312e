"""Found proofs read as a person would write them, and tidying changes no value."""

import random
import re
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
import reference

import bounds
from bounds.language.parser import parse
from bounds.numerics.neatness import neat
from bounds.output.findings import step_lines
from bounds.results import SUPPOSE

CORPUS = Path(__file__).parents[1] / "corpus"
DEBRIS = re.compile(
    r"-\(-|[+*-] ?\(-[\w.]+\)(?!\^)|(?<![\w.^(/])1/\w+\*|1/\(1/|"
    r"(?<![\w./^])1\*|[*/^]1(?![\d./])|\+ 0(?![\d.])"
    r"|dividing by [\d/]+[];]|^ *-?[\d/]+ [<>]=? -?[\d/]+   |exp increases|not \(not"
)


@pytest.mark.parametrize(
    ("found", "shown"),
    [
        ("n*(-(-p - 0.05))", "n*(p + 0.05)"),
        ("1/eps*x", "x/eps"),
        ("log(1/(1/n^2))", "log(n^2)"),
        ("exp(-(k/8))", "exp(-k/8)"),
        ("(b - mu - (a - mu))^2/4", "(b - a)^2/4"),
        ("a[k + 1 + 1] + (-b*v)", "a[k + 2] - b*v"),
        ("-max(-1, -(N*y))", "min(1, N*y)"),
        ("x/(y - y)", "x/(y - y)"),
    ],
)
def test_a_term_is_made_neat(found, shown):
    assert str(neat(parse(found))) == shown


def arithmetic(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "1", "2", "0.5", "abs(x)"])
    form = rng.choice(["{} + {}", "{} - {}", "{}*{}", "{}/{}", "-{}", "{}^2", "max(-{}, -{})"])
    return f"({form.format(arithmetic(rng, depth - 1), arithmetic(rng, rng.randrange(depth)))})"


def test_a_neat_term_has_the_same_value():
    rng, changed = random.Random(0), 0
    for _ in range(300):
        term = parse(arithmetic(rng, 4))
        point = {name: str(Fraction(rng.randint(-40, 40), 7)) for name in "xy"}
        try:
            reference.holds(f"{term} = {term}", env := reference.meet([], point))
        except reference.Undefined:
            continue
        assert reference.holds(f"{term} = {neat(term)}", env), term
        changed += neat(term) != term
    assert changed > 100


def debris(result):
    """What the author did not write, and no author would."""
    lines = [x for x in result.proof if x.formula != result.claim.show]
    found = [text for text in step_lines(lines) if DEBRIS.search(text)]
    outermost = [(x.formula, x.reason) for x in result.proof if not x.depth and x.reason != SUPPOSE]
    return found + ["a repeated line"] * (len(set(outermost)) < len(outermost))


@pytest.mark.parametrize("name", ["algebra", "probability", "sequences"])
def test_under_two_in_a_hundred_proofs_hold_debris(name, claim_file):
    claims = tomllib.loads((CORPUS / f"{name}.toml").read_text("utf-8"))["claim"]
    true = [x for x in claims if x["expect"] == "true" and x.get("level", 1) < 3]
    path = claim_file(*({"given": x.get("given", []), "show": x["show"]} for x in true))
    proved = [x for x in bounds.check(path, jobs=1) if x.verdict == "proved"]
    spoilt = {str(x.claim.show): debris(x) for x in proved if debris(x)}
    assert len(proved) > 20
    assert len(spoilt) < 0.02 * len(proved), spoilt


def test_a_proof_shows_the_tangent_that_it_uses():
    lines = [*step_lines(bounds.prove("exp(y)/2 + log(2) >= 1 + y").proof)]
    assert lines[1:] == ["  exp(y) + 2*log(2) >= 2 + 2*y   [exp is above its tangents]"]


def test_a_degenerate_case_takes_a_sentence():
    proof = bounds.prove("(1 + x/n)^n <= exp(x)", ["n >= 1", "x >= -n"]).proof
    assert str(proof[-1].formula) == "The case 1 + x/n <= 0 is immediate"


def test_matrices_keep_their_order():
    given = ["A in Matrices", "B in Matrices"]
    [line] = bounds.prove("trace(A*B*A) = trace(A*A*B)", given).proof
    assert str(line.formula) == "trace(A*B*A) = trace(A*A*B)"

"""Puts one generated claim to the prover and to the search, and attacks whatever they answer.

The prover is called whether or not the search has refuted the claim, so that the search cannot
hide an unsound proof. The judge is `reference`, which shares no code with either.
"""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import reference
from flint import arb, ctx
from random_claims import generate

from bounds.algebra.prover import prove
from bounds.algebra.refutation.points import points
from bounds.algebra.refutation.refute import refute
from bounds.language.domains import domain
from bounds.language.parser import parse
from bounds.numerics.rigorous import ball, value
from bounds.readers.claims import read_claim
from bounds.terms import Apply, all_of, conjuncts, heads, subterms
from bounds.terms.errors import BoundsError

EFFORT = 0.02
RESOLUTION = arb(10) ** -270
TINY = ("exp", "^", "cosh", "sinh", "tanh", "Phi", "erf", "erfc")
PLAIN = ("0", "1", "2", "3", "-1", "-2", "1/2", "-1/2", "1/10", "5", "9/10", "40")


class Outcome(NamedTuple):
    kind: str
    verdict: str  # proved, refuted, undefined, open, or unreadable
    attacks: int = 0  # Points that met the givens of a proved claim.
    fault: str = ""


def blind_points(claim, rng):
    """Points drawn with no help from the code under test."""

    def draw(name):
        if rng.random() < 0.5:
            return rng.choice(PLAIN)
        x = Fraction(10 ** rng.uniform(-3, 2.3)).limit_denominator(10**6) * rng.choice(
            [1, 1, 1, -1]
        )
        return str(round(x) if name in claim.integers else x)

    return [{name: draw(name) for name in claim.parameters} for _ in range(60)]


def judge(given, show, point):
    """`true`, `false` or `undefined`; or None, off the givens or past the reference's reach."""
    with suppress(reference.Undefined, OverflowError):
        if (env := reference.meet(given, point)) is not None:
            try:
                return "true" if reference.holds(show, env) else "false"
            except reference.Undefined:
                return "undefined"
    return None


def written(point):
    return {name: str(x) for name, x in point.items()}


def is_below_resolution(claim, point):
    """The reference takes 1 - exp(-2000) for 1. It has no say where such sizes occur."""
    exact = {name: parse(x) for name, x in point.items()}
    with ctx.workprec(4096):
        for part in subterms(all_of([*claim.assumptions, claim.goal])):
            if isinstance(part, Apply) and part.head in TINY and part.names <= exact.keys():
                with suppress(BoundsError):
                    size = abs(ball(value(part, exact)))
                    if 0 < size < RESOLUTION or size > 1 / RESOLUTION:
                        return True
                    if (
                        part.head in ("Phi", "erf", "erfc", "tanh")
                        and abs(ball(value(part.args[0], exact))) > 30
                    ):
                        return True
    return False


def fire(seed, effort=EFFORT):
    kind, given, show = generate(seed)
    try:
        claim = read_claim(show, given)
    except BoundsError:
        return Outcome(kind, "unreadable")
    assumptions, names = claim.assumptions, claim.parameters
    proved = prove(assumptions, claim.goal, effort) is not None
    found = refute(assumptions, claim.goal, 0.1, seed, names)
    defined = [part for part in conjuncts(domain(claim.goal)) if "forall" not in heads(part)]
    hole = next(filter(None, (refute(assumptions, part, 0, seed, names) for part in defined)), None)
    statement = f"seed {seed}: {'; '.join(given)} |- {show}"
    if proved and (known := found or hole):
        return Outcome(kind, "proved", 1, f"{statement} is proved, yet fails at {known.values}")
    if found:
        point = written(found.values)
        wrong = judge(given, show, point) in ("true", "undefined") and not is_below_resolution(
            claim, point
        )
        return Outcome(kind, "refuted", 0, f"{statement} holds at {point}" * wrong)
    if not proved:
        return Outcome(kind, "undefined" if hole else "open")
    guided = islice(points(assumptions, names, seed, wild=0 if "sum" in show else 0.3), 0, 120, 4)
    attacks = 0
    for point in [*map(written, guided), *blind_points(claim, random.Random(seed))]:
        verdict = judge(given, show, point)
        attacks += verdict is not None
        if verdict == "false":  # Cancellation, as in log(erf(21)), can use up its spare digits.
            with reference.mp.workdps(4 * reference.mp.dps):
                verdict = judge(given, show, point)
        if verdict in ("false", "undefined") and not is_below_resolution(claim, point):
            return Outcome(
                kind, "proved", attacks, f"{statement} is proved, yet {verdict} at {point}"
            )
    return Outcome(kind, "proved", attacks)

"""Guesses at the rule that gives a series or an integral exactly, if it had some other body."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from bounds.algebra.search.antiderivatives import integral, tail_sum
from bounds.algebra.search.moves import Move, move
from bounds.algebra.search.opened import Opened
from bounds.algebra.search.samples import cloud_of, looks_true
from bounds.algebra.trusted import integrals, normal
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import factor
from bounds.algebra.trusted.lemmas import INFINITE_SERIES, INTEGRALS
from bounds.algebra.trusted.normal import HALF, cancel, divide, rewrite
from bounds.algebra.trusted.polynomials import (
    ONE,
    ZERO,
    Poly,
    exponent_of,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.problems import Problem, defined
from bounds.terms.errors import Refused

_BY_SQUARES = ("the series of cosh", "the series of sinh", "the series of odd powers in log")


def _always(need: Problem) -> bool:
    """A strict sign must be plain at every point, since it tends to fail by a tie."""
    is_strict = need.goal.relation in (">", "!=")
    return looks_true(need) and not (
        is_strict and (cloud_of(need).values(need.goal.poly) == 0).any()
    )


def closed_ends(s: Opened, poly: Poly) -> integrals.Closed:
    """At each end, whether it seems to be defined there."""

    def is_defined(end: Poly | None) -> bool:
        with suppress(Refused):
            needs = defined(s.problem, poly, {s.index: end}) if end is not None else None
            return needs is not None and all(map(_always, needs))
        return False

    (low, _), (high, _) = integrals.ends_of(s.atom)
    return is_defined(low), is_defined(high)


def by_steps(s: Opened, guess: Poly, side: int) -> Move:
    """By an antiderivative, or by the sum of the terms that are still to come."""
    guess = rewrite(guess, {}, s.signs)
    if s.atom.head == "series":
        return move(integrals.tail, s.atom, s.index, guess, side)
    return move(integrals.antiderivative, s.atom, s.index, guess, closed_ends(s, guess), side)


def evaluations(s: Opened, body: Poly, side: int) -> Iterator[Move]:
    """Each compares the atom with what it would be with this body."""
    is_series = s.atom.head == "series"
    if (guess := (tail_sum if is_series else integral)(body, s.index, s.signs)) is not None:
        yield by_steps(s, guess, side)
    if s.index in body.names:
        yield from (_known_series if is_series else _known_integrals)(s, body, side)


def exact_value(s: Opened, body: Poly) -> Poly:
    """What the atom would be with this body."""
    for step in evaluations(s, body, 0):
        with suppress(Refused):
            return s.value(step)
    raise Refused("no closed form is known")


def _constant(s: Opened, poly: Poly) -> Poly:
    number, factors = factor(rewrite(poly, {}, s.signs))
    if any(s.index in part.names for part, _ in factors):
        raise Refused("it is not constant")
    return normal.product(factors, s.signs).scaled(number)


def _known_series(s: Opened, body: Poly, side: int) -> Iterator[Move]:
    k, other = variable(s.index), Opened(s.problem, s.atom, s.index)
    other.body = body
    ratios = other.ratios()[:1]
    tops = [a.args[0] for a in body.all_atoms if a.head in ("factorial", "binomial")]
    options: list[tuple[str, tuple[Poly, ...]]] = [
        *((name, ()) for name in INFINITE_SERIES if name.startswith("the sum of inverse")),
        *((name, (x,)) for x in ratios for name in ("the series of exp", "the series of log")),
        *(("the binomial theorem", (n, x)) for n in tops for x in ratios if s.index not in n.names),
        *(
            ("the negative binomial series", (n, x))
            for n in tops
            for x in ratios
            if s.index not in n.names
        ),
    ]
    bases = [a.args[0] for a in body.atoms if a.head == "^" and a.args[0].names]
    for x in ratios:
        with suppress(Refused):
            root = next(iter(bases), None) or normal.power(x, HALF, s.problem.signs)
            options += [(name, (root,)) for name in _BY_SQUARES]
    bottoms = [*tops, *(atom.poly for atom in body.atoms if atom.head == "base")]
    offsets = [n - k for n in bottoms if s.index not in (n - k).names]
    for (name, args), shift in product(options, dict.fromkeys([ZERO, *offsets, -ONE])):
        if side and (s.low + shift).names:  # The terms that are left out would be no simpler.
            continue
        with suppress(Refused):
            term = rewrite(s.at(INFINITE_SERIES[name](k, *args).term, k + shift), {}, s.signs)
            scale = _constant(s, divide(body, term, s.signs))
            yield move(integrals.known_series, s.atom, s.index, name, args, shift, scale, side)


def _changes(s: Opened, body: Poly) -> Iterator[tuple[str, Poly]]:
    """Each known integral that the body may be, with what its variable would be."""
    x, [monomial, *_] = variable(s.index), separate(body, s.index)
    parts = exponent_of(monomial).parts
    logs = [
        part for part in parts if any(a.head == "log" and s.index in a.names for a in part.atoms)
    ]
    if (plain := total(parts) - total(logs)) != ZERO:
        yield "the Gamma integral", -plain
    for atom in body.all_atoms:
        if atom.head == "base" and s.index in atom.names:
            constant = separate(atom.poly, s.index).get((), ZERO)
            with suppress(Refused):
                yield "the Beta integral", divide(atom.poly, constant, s.signs)
                yield "the Beta integral", divide(constant, atom.poly, s.signs)
    for atom in body.all_atoms:
        if atom.head == "log" and s.index in atom.names:
            u = atom.args[0]
            if (constant := separate(u, s.index).get((), ZERO)) != ZERO:
                yield "the Beta integral", divide(u, constant, s.signs)
                yield "the Beta integral", divide(constant, u, s.signs)
    if len(s.atom.operands) == 2:
        yield "the Beta integral", divide(x - s.low, s.high - s.low, s.signs)
    for u in (atom.poly if atom.head != "log" else atom.args[0] for atom in body.all_atoms):
        if any(atom.head == "log" and s.index in atom.names for atom in u.atoms):
            for change in (u, -u):  # Its rate is whatever the rest of the body falls at.
                with suppress(Refused):
                    slope = _log_slope(s, body, change)
                    rate = _constant(
                        s, derivative(slope * change, s.index) * _inverse_slope(s, change)
                    )
                    yield "the Gamma integral", -rate * change


def _inverse_slope(s: Opened, change: Poly) -> Poly:
    return normal.power(derivative(change, s.index), -1, s.signs)


def _log_slope(s: Opened, body: Poly, change: Poly) -> Poly:
    """The derivative of the log of the integrand, both in the new variable."""
    inverse = _inverse_slope(s, change)
    integrand = body * inverse
    return cancel(divide(derivative(integrand, s.index), integrand, s.signs) * inverse, s.signs)


def _known_integrals(s: Opened, body: Poly, side: int) -> Iterator[Move]:
    cloud = cloud_of(s.inside.showing(variable(s.index) > 0))
    for name, u in dict.fromkeys(_changes(s, body)):
        with suppress(Refused):
            direction = cloud.sign(derivative(u, s.index))
            in_range = normal.inside("integral", u, (ZERO,) if "Gamma" in name else (ZERO, ONE))
            if not (direction and all(map(cloud.admits, in_range))):
                continue
            slope, args = _log_slope(s, body, u), tuple[Poly, ...]()
            if name == "the Gamma integral":
                args = (_constant(s, (slope + 1) * u + 1),)
            else:
                line = cancel(slope * u * (1 - u), s.signs)  # (a - 1)*(1 - u) - (b - 1)*u
                fall = -_constant(s, derivative(line, s.index) * _inverse_slope(s, u))
                first = _constant(s, line + fall * u)
                args = first + 1, fall - first + 1
            signs = s.signs.assuming(in_range)
            known = rewrite(INTEGRALS[name](u, *args).integrand, {}, signs)
            ratio = divide(rewrite(body, {}, signs), known, signs) * _inverse_slope(s, u)
            scale = _constant(s, ratio * direction)
            step = (s.atom, s.index, name, args, u, direction, scale, side)
            yield move(integrals.known_integral, *step)

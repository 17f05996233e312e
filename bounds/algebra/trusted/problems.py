"""Problems, what makes an expression defined, and how facts are simplified and solved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.factors import factor, primitive
from bounds.algebra.trusted.normal import BLIND, rewrite
from bounds.algebra.trusted.polynomials import (
    BINDING,
    CONVERGENCE,
    ZERO,
    Atom,
    Exponent,
    Fact,
    Poly,
    as_exponent,
    as_poly,
    exponent_of,
    powers_in,
    separate,
    variable,
)
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS, Signs, as_base, signs_under
from bounds.terms import fresh
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS


class Unsettled(Refused):
    """A solver gave up after about `work` milliseconds, perhaps with a model that is spurious."""

    def __init__(self, work: float, model: Mapping[Poly, float] = {}) -> None:
        self.work, self.model = work, model


class Problem(NamedTuple):
    """The goal is true at each point where it is defined and all facts are defined and true.

    So a step may use that the problem's expressions are defined, but must show it for new ones.
    """

    facts: tuple[Fact, ...]
    goal: Fact

    @property
    def signs(self) -> Signs:
        return signs_under(self.facts)

    @property
    def names(self) -> frozenset[str]:
        return self.goal.poly.names.union(*(fact.poly.names for fact in self.facts))

    @property
    def atoms(self) -> tuple[Atom, ...]:
        polys = (fact.poly for fact in (self.goal, *self.facts))
        return tuple(dict.fromkeys(atom for poly in polys for atom in poly.all_atoms))

    def showing(self, goal: Fact) -> Problem:
        return Problem(self.facts, goal)

    def assuming(self, *facts: Fact) -> Problem:
        return Problem(tuple(dict.fromkeys(self.facts + facts)), self.goal)

    def at(self, values: Mapping[str, Poly]) -> Problem:
        return Problem(tuple(at(fact, values) for fact in self.facts), at(self.goal, values))

    def replacing(self, atom: Atom, value: Poly) -> Problem:
        *facts, goal = (
            Fact(normal.replace(poly, ((atom, value),)), relation)
            for poly, relation in (*self.facts, self.goal)
        )
        return Problem(tuple(facts), goal)

    def fresh(self, stem: str, *others: Poly) -> str:
        return fresh(stem, self.names.union(*(poly.names for poly in others))).name


def at(fact: Fact, values: Mapping[str, Poly], signs: Signs = BLIND) -> Fact:
    return Fact(rewrite(fact.poly, values, signs), fact.relation)


def requirements(poly: Poly, taken: frozenset[str] = frozenset()) -> Iterator[Problem]:
    """All that makes `poly` defined, innermost first. Indices get names not `taken`."""
    for atom, e in powers_in(poly):
        match atom.head, atom.args:
            case head, args if head in FUNCTIONS:
                yield from (Problem((), need) for need in normal.domain(head, args))
            case "^", (u, v):
                yield Problem((Fact(u, "="),), v >= 0)
                yield Problem((u < 0,), Fact(v, "integer"))
            case head, _ if head in BINDING:
                yield from _requirements_of_binding(atom, taken)
        if e.denominator > 1 or e < 0:
            yield Problem((), Fact(atom.poly, _needed_by(e)))


def _requirements_of_binding(atom: Atom, taken: frozenset[str]) -> Iterator[Problem]:
    index, body = normal.opened(atom, taken)
    ranges = [atom.operands]
    if atom.head in ("integral", "integrable"):
        ranges.append(atom.operands[::-1])
    else:
        yield from (Problem((), Fact(end, "integer")) for end in atom.operands)
    if atom.head == "greatest":
        yield Problem((), atom.operands[1] >= atom.operands[0])
    for inner in requirements(body, taken | atom.names | {index}):
        for ends in dict.fromkeys(ranges):
            yield inner.assuming(*normal.inside(atom.head, variable(index), ends))
    if atom.head in CONVERGENCE:
        yield Problem((), Atom(CONVERGENCE[atom.head], *atom.args, label=atom.label).poly > 0)


def _needed_by(e: Exponent) -> str:
    return "!=" if e.denominator == 1 else ">" if e < 0 else ">="


def defined(problem: Problem, poly: Poly, values: Mapping[str, Poly] = {}) -> list[Problem]:
    """What is left to show if `poly` is to be defined at `values`, themselves defined."""
    taken = problem.names.union(poly.names, values, *(value.names for value in values.values()))
    needs = (need.at(values) for need in requirements(poly, taken))
    found = (problem.showing(need.goal).assuming(*need.facts) for need in needs)
    return [need for need in dict.fromkeys(found) if not need.signs.shows(need.goal)]


@lru_cache(maxsize=1 << 14)
def stripped(fact: Fact, signs: Signs) -> Fact:
    """An equivalent fact with no denominator, and no factor of one known strict sign."""
    if fact.is_integrality or fact.poly.is_number:
        return fact
    number, factors = factor(fact.poly)
    result = as_poly(1 if number > 0 else -1 if number < 0 else 0)
    for part, e in factors:
        s = as_base(signs.sign(part), e)
        odd = e.denominator > 1 or e % 2
        if s in (PLUS, MINUS) or (e < 0 and not odd):
            result = -result if s == MINUS and odd else result
        else:
            result *= part if odd else part * part
    return Fact(result, fact.relation)


class VariableBound(NamedTuple):
    """`side*(name - value)` is in this relation to 0."""

    side: int
    value: Poly
    relation: str

    def on(self, poly: Poly) -> Fact:
        return Fact((poly - self.value) * self.side, self.relation)


@lru_cache(maxsize=1 << 14)
def solve(fact: Fact, name: str, signs: Signs) -> VariableBound | None:
    """A bound on a name that the fact implies, found by undoing one operation at a time."""
    if fact.relation not in (">", ">=", "="):
        return None
    groups = separate(fact.poly, name)
    if len(groups.keys() - {()}) > 1:
        groups = separate(stripped(fact, signs).poly, name)
    rest = groups.pop((), ZERO)
    if len(groups) != 1:
        return None
    [(monomial, slope)] = groups.items()
    if signs.sign(slope) not in (PLUS, MINUS):
        return None
    side = 1 if signs.sign(slope) == PLUS else -1
    value, (atom, e) = normal.divide(-rest, slope, signs), monomial[0]
    if all(part.head == "exp" for part, _ in monomial) and signs.shows(value > 0):
        inner, value = exponent_of(monomial), normal.log(value, signs)
    elif len(monomial) > 1:
        return None
    elif atom.head == "name" and e == 1:
        return VariableBound(side, value, fact.relation)
    elif atom.head == "log" and e == 1:
        inner, value = atom.args[0], normal.exp(value, signs)
    elif e != 1 and signs.shows(value >= 0 if e > 0 else value > 0):
        if e.denominator == 1 and not signs.shows(atom.poly >= 0):
            return None
        inner, value = atom.poly, normal.power(value, as_exponent(1 / Fraction(e)), signs)
        side = side if e > 0 else -side
    else:
        return None
    return solve(VariableBound(side, value, fact.relation).on(inner), name, signs)


def bounds_on(name: str, signs: Signs) -> list[VariableBound]:
    found = (solve(fact, name, signs) for fact in signs.facts if name in fact.poly.names)
    return [bound for bound in found if bound]


def _is_linear(fact: Fact) -> bool:
    return fact.relation != "!=" and all(
        not any(atom.names for atom, _ in m)
        or (len(m) == 1 and m[0][0].head == "name" and m[0][1] == 1)
        for m in fact.poly.terms
    )


def _is_polynomial(poly: Poly) -> bool:
    return all(a.head != "exp" and e > 0 and e.denominator == 1 for m in poly.terms for a, e in m)


def _consequences(fact: Fact, signs: Signs) -> Iterator[Fact]:
    """Simpler facts that say what `fact` adds to those behind `signs`."""
    fact = at(fact, {}, signs)
    if signs.shows(fact) or (fact.relation == "integer" and not _is_polynomial(fact.poly)):
        return
    if fact.relation in (">", "!="):
        for part, _ in factor(fact.poly)[1]:
            s = signs.sign(part)
            if s in (NULL | PLUS, NULL | MINUS):
                yield part > 0 if s & PLUS else part < 0
    fact = stripped(fact, signs)
    if fact.relation == "!=" and signs.sign(fact.poly) in (NULL | PLUS, NULL | MINUS):
        return
    if len(fact.poly.names) == 1 and (bound := solve(fact, min(fact.poly.names), signs)):
        fact = bound.on(variable(min(fact.poly.names)))
    yield fact


def _strongest(facts: Iterable[Fact], signs: Signs) -> tuple[Fact, ...]:
    """Inequalities scaled alike and rounded if integral; of parallel ones, the strongest."""
    others, best = [], dict[Poly, tuple[object, bool]]()
    for fact in facts:
        if not fact.is_inequality or fact.poly.is_number:
            others += [] if BLIND.shows(fact) else [fact]
            continue
        scale, stem = primitive(fact.poly - fact.poly.constant)
        stem = stem if scale > 0 else -stem
        floor, strict = -fact.poly.constant / abs(scale), fact.relation == ">"
        if signs.is_integer(stem):
            floor, strict = floor.floor() + 1 if strict else floor.ceil(), False
        best[stem] = max(best.get(stem, (floor, strict)), (floor, strict))
    others += [
        Fact(stem - as_poly(c), ">" if strict else ">=") for stem, (c, strict) in best.items()
    ]
    return tuple(sorted(set(others), key=lambda f: (f.poly.size, f.poly.key, f.relation)))


@lru_cache(maxsize=1 << 12)
def simplified(facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
    """Consequences of the facts that lose little or nothing."""
    linear = None
    for _ in range(4):
        previous, linear = linear, tuple(filter(_is_linear, facts))
        if linear == previous:
            break
        signs = signs_under(linear)
        found = [new for fact in facts if fact not in linear for new in _consequences(fact, signs)]
        facts = _strongest([*linear, *found], signs)
        if not found:
            break
    return facts

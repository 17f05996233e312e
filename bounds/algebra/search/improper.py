"""Moves for integrals and infinite series: cut the range, evaluate or split."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import wraps

from bounds.algebra.search import tidying
from bounds.algebra.search.antiderivatives import irreducible_part
from bounds.algebra.search.evaluations import closed_ends, evaluations
from bounds.algebra.search.moves import PREFERRED, Move, Offers, binders, chain, move, roots
from bounds.algebra.search.opened import KINKS, Opened, branches, smooth_forms
from bounds.algebra.search.samples import cloud_of
from bounds.algebra.trusted import integrals, normal, rules
from bounds.algebra.trusted.derivatives import derivative
from bounds.algebra.trusted.factors import content, divided
from bounds.algebra.trusted.limits import UnknownSign
from bounds.algebra.trusted.normal import rewrite
from bounds.algebra.trusted.polynomials import (
    ABSURD,
    BINDING,
    CONVERGENCE,
    ONE,
    ZERO,
    Atom,
    Fact,
    Poly,
    powers_in,
    product_of,
    separate,
    variable,
)
from bounds.algebra.trusted.problems import Problem
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS
from bounds.terms.errors import Refused

Source = Callable[[Problem], Offers]
TESTS = tuple(CONVERGENCE.values())


class Improper(Opened):
    """Its body takes the side of each kink on which the whole range seems to lie."""

    def __init__(self, problem: Problem, atom: Atom) -> None:
        super().__init__(problem, atom, problem.fresh("k" if atom.head == "series" else "x"))
        for kink in self.body.all_atoms if atom.head in CONVERGENCE else ():
            if kink.head in KINKS:
                gap, above, below = branches(kink)
                if side := self.cloud.sign(gap):
                    self.body = normal.replace(self.body, ((kink, above if side > 0 else below),))

    @property
    def is_discrete(self) -> bool:
        return self.atom.head in ("series", "summable")

    def over(self, body: Poly) -> Atom:
        """The atom with another body."""
        ends, signs = self.atom.operands, self.problem.signs
        return normal.binding(self.atom.head, body, self.index, ends, signs).as_atom


def opened_in(problem: Problem, heads: Iterable[str] = CONVERGENCE) -> list[Improper]:
    return [Improper(problem, atom) for atom in problem.atoms if atom.head in heads]


def _signed(problem: Problem, poly: Poly) -> tuple[Fact, Move]:
    """A strict sign that it seems to have, and the move that proves it or sets the rest aside."""
    signs, possible = cloud_of(problem).signs(poly), problem.signs.sign(poly)
    is_positive = (signs > 0).any() or (not (signs < 0).any() and possible & PLUS)
    fact = poly > 0 if is_positive else poly < 0
    is_certain = len(signs) > 20 and (signs == (1 if is_positive else -1)).all()
    return fact, move(rules.have, fact) if is_certain else move(rules.split, fact.negation)


def _settling_signs(source: Source) -> Source:
    """Where a limit turns on a sign, settle that first."""

    @wraps(source)
    def offers(problem: Problem) -> Offers:
        steps: list[Move] = []
        for _ in range(4):
            try:
                yield from ((price, chain(*steps, step)) for price, step in source(problem))
            except UnknownSign as unknown:
                if not unknown.poly.names <= problem.names or not unknown.poly.names:
                    return
                fact, step = _signed(problem, unknown.poly)
                problem, steps = problem.assuming(fact), [*steps, step]
            else:
                return

    return offers


def cases(problem: Problem) -> Offers:
    goal = problem.goal
    for fact in problem.facts[::-1] if goal.poly.is_number else ():
        if binders(Problem((), fact)):  # Floats can steer only where the facts can be met.
            yield PREFERRED, move(rules.contrapose, fact)
            break
    yield from tidying.cases(problem)
    if goal.relation == "!=" and not goal.poly.names:
        yield from tidying.signs_of_factors(problem)
    if goal.relation == "!=":
        yield from ((0.5, move(rules.have, goal.poly * side > 0)) for side in (1, -1))
    if plainer := tidying.without_binders(problem):
        yield 0, plainer
    elif cloud_of(problem).size == 0:
        yield 0, move(rules.have, ABSURD)
    for atom in problem.atoms:  # Perhaps it cancels, or the facts say enough about it.
        if atom.head in BINDING and plainer:
            yield 0, move(rules.abbreviate, atom, problem.fresh("S"))
            return


def _gaps(s: Improper) -> Iterator[Poly]:
    """What vanishes where the body has a kink or a pole."""
    for atom, e in powers_in(s.body):
        if s.index in atom.names:
            if atom.head in KINKS and s.atom.head in CONVERGENCE:
                yield from smooth_forms(branches(atom)[0])
            elif atom.head in ("abs", "^") and s.atom.head != "summable":
                yield atom.args[0]
            elif e < 0 and atom.head != "exp" and not s.is_discrete:
                yield atom.poly


def _last_before(root: Poly, s: Improper) -> Poly:
    """The last index at which the body has the form that it has below the root."""
    for jump in (atom.args[0] for atom in s.body.all_atoms if atom.head == "indicator"):
        with suppress(Refused):
            if s.cloud.sign(derivative(jump, s.index)) > 0:
                return -normal.ceiling(-root, s.problem.signs)
    return normal.ceiling(root, s.problem.signs) - 1


def _cut_at_root(s: Improper, gap: Poly) -> Iterator[Move]:
    cloud = cloud_of(s.problem)
    for end in s.atom.operands:
        with suppress(Refused):
            if len({1, -1} & set(cloud.signs(at_end := s.at(gap, end)))) == 2:
                yield move(rules.split, at_end >= 0)
    for root in roots(gap, s.index, s.signs):
        middle = rewrite(root, {}, s.problem.signs)
        if s.is_discrete:
            middle = _last_before(middle, s)
        facts = middle + int(s.is_discrete) >= s.low, *(middle <= x for x in s.atom.operands[1:])
        if all((cloud.signs(fact.poly) > 0).any() for fact in facts):
            doubts = (move(rules.split, fact) for fact in facts if not cloud.admits(fact))
            yield next(doubts, move(integrals.cut, s.atom, middle))


def ranges(problem: Problem) -> Offers:
    """Make the range run forward, with no kink or pole inside."""
    for s in opened_in(problem, (*CONVERGENCE, *TESTS)):
        for high in s.atom.operands[1:]:
            if not problem.signs.shows(high > s.low):
                yield PREFERRED, _signed(problem, high - s.low)[1]
                return
        if s.is_discrete and any(a.head == "^" and a.args[0] == ZERO for a in s.body.all_atoms):
            yield PREFERRED, move(integrals.cut, s.atom, s.low)  # 0^k is 0 after the first term.
            return
        for gap in _gaps(s):
            if s.signs.sign(gap) not in (PLUS, MINUS):
                for step in _cut_at_root(s, gap):
                    yield 0, step
                    return


@_settling_signs
def convergence(problem: Problem) -> Offers:
    for s in opened_in(problem, TESTS)[:1]:
        closed = (False, False) if s.is_discrete else closed_ends(s, s.body)
        step = move(integrals.comparison_test, s.atom, closed)
        step.rule(problem, *step.args)
        yield PREFERRED, step


@_settling_signs
def closed_forms(problem: Problem) -> Offers:
    for s in opened_in(problem):
        for step in evaluations(s, s.body, 0):
            try:
                value, whole = s.value(step), s.evaluated(step)
            except UnknownSign:
                raise
            except Refused:
                continue
            for atom, e in powers_in(value):
                if e < 0 and atom.head != "exp" and problem.signs.sign(atom.poly) & NULL:
                    whole = chain(_signed(problem, atom.poly)[1], whole)
            is_closed = all(atom.head != "sum" for atom in value.all_atoms)
            yield PREFERRED if is_closed else 1.5, whole
            return


def _replaced(s: Improper, *weights: tuple[Atom, Poly]) -> Move:
    """Write the atom as a combination of others."""
    step = move(integrals.pointwise, (*weights, (s.atom, -ONE)), 0)
    return s.evaluated(step)


def _rescalings(s: Improper) -> Iterator[Move]:
    """Those after which fewer names are left under the integral."""
    for shift, scale in ((ZERO, s.low), *((s.low, high - s.low) for high in s.atom.operands[1:])):
        with suppress(Refused):
            if scale.names and s.problem.signs.shows(scale > 0):
                step = move(integrals.rescale, s.atom, shift, scale)
                atoms = set(step.rule(s.problem, *step.args)[-1].atoms) - set(s.problem.atoms)
                new = [Improper(s.problem, atom) for atom in atoms if atom.head == "integral"]
                if all(t.over(_core(t)[1]).names < s.over(_core(s)[1]).names for t in new):
                    yield step


def _core(s: Improper) -> tuple[Poly, Poly]:
    """The factor of the body that is free of the index, and the rest."""
    common = [(atom, e) for atom, e in content(s.body) if s.index not in atom.names]
    return product_of(common), divided(s.body, common)


def linearity(problem: Problem) -> Offers:
    opened = opened_in(problem)
    for s in opened[:1]:
        weights, rest = [], problem.goal.poly
        for other in opened:
            if (other.atom.head, other.atom.operands) == (s.atom.head, s.atom.operands):
                named = normal.replace(rest, ((other.atom, variable("#S")),))
                weights.append((other.atom, derivative(named, "#S")))
        if len(weights) > 1 and all("#S" not in weight.names for _, weight in weights):
            side = 0 if problem.goal.relation == "=" else 1
            names = [
                move(rules.abbreviate, a, problem.fresh(f"S{i}"))
                for i, (a, _) in enumerate(weights)
            ]
            yield 0, chain(move(integrals.pointwise, tuple(weights), side), *names)
    for s in opened[:2]:
        constant, core = _core(s)
        if s.over(core).names < s.atom.names and core != s.body:
            yield PREFERRED, _replaced(s, (s.over(core), constant))
        if not s.is_discrete:
            yield from ((0, step) for step in _rescalings(s))
        groups = [product_of(m) * c for m, c in separate(s.body, s.index).items()]
        if s.is_discrete and (part := irreducible_part(s.body, s.index, s.signs)):
            yield 0, _replaced(s, (s.over(part), ONE), (s.over(s.body - part), ONE))
        if 1 < len(groups) <= 6:
            yield 0.25, _replaced(s, *((s.over(part), ONE) for part in groups))

"""Moves that end a proof: z3 with chosen lemmas, and branch and bound."""

from __future__ import annotations

from itertools import combinations

from bounds.algebra.search.moves import Offers, move, transcendentals
from bounds.algebra.search.samples import cloud_of
from bounds.algebra.trusted import rules
from bounds.algebra.trusted.polynomials import ZERO, Poly, variable
from bounds.algebra.trusted.problems import Problem
from bounds.algebra.trusted.rules import Instance
from bounds.algebra.trusted.smt import exponents_in

QUICK, THOROUGH = 30_000, 300_000


def _exponents(problem: Problem) -> list[Poly]:
    """Each `a` for which the problem speaks of both `a` and `exp(a)`."""
    found = [e for fact in (problem.goal, *problem.facts) for e in exponents_in(fact.poly)]
    found += [atom.poly for atom in problem.atoms if atom.head == "log"]
    return list(dict.fromkeys(found))


def _ordered(problem: Problem, name: str, a: Poly, b: Poly) -> list[Instance]:
    """A lemma that needs `a >= b`, each way round that the facts allow."""
    return [(name, pair) for pair in ((a, b), (b, a)) if not problem.signs.shows(pair[0] < pair[1])]


def lemmas(problem: Problem, level: int) -> tuple[Instance, ...]:
    exponents = _exponents(problem)
    moving = [a for a in exponents if a.names]
    pairs = [(a, b) for a, b in combinations(exponents, 2) if a.names or b.names]
    strict = problem.goal.relation in (">", "!=")
    tangent = "exp is strictly convex" if strict else "exp is above its tangents"
    found: list[Instance] = []
    for a, b in [(a, ZERO) for a in moving] + pairs[:10]:
        found += _ordered(problem, "exp increases", a, b)
        if level >= (1 if b == ZERO else 2):
            found += [(tangent, (a, b)), (tangent, (b, a))]
        if level >= 3 and b == ZERO:
            found += _ordered(problem, "the trapezoid bound on exp", a, b)
    tails = [atom.args[0] for atom in problem.atoms if atom.head == "Phi"]
    for a, b in combinations([*tails, ZERO], 2):
        found += _ordered(problem, "Phi increases strictly" if strict else "Phi increases", a, b)
    counts = [atom.args[0] for atom in problem.atoms if atom.head == "factorial"]
    for a, b in combinations(counts, 2):
        found += _ordered(problem, "factorial increases", a, b)
    return tuple(found)


def _is_algebraic(problem: Problem) -> bool:
    return not any(transcendentals(fact.poly) for fact in (problem.goal, *problem.facts))


def algebra(problem: Problem) -> Offers:
    if problem.names or problem.goal.relation == "=":
        yield 0 if _is_algebraic(problem) else 0.5, move(rules.solver, (), QUICK)
        whole = any(fact.relation in ("integer", "fractional") for fact in problem.facts)
        if _is_algebraic(problem):
            yield 3, move(rules.solver, (), THOROUGH)
            if whole:
                yield 1, move(rules.solver, (), QUICK, True)


def with_lemmas(problem: Problem) -> Offers:
    levels = {lemmas(problem, level): level for level in (3, 2, 1)}
    for instances, level in levels.items():
        if instances and len(instances) <= 40:
            yield level, move(rules.solver, instances, QUICK)


def boxes(problem: Problem) -> Offers:
    poly, cloud = problem.goal.poly, cloud_of(problem)
    if not problem.goal.is_inequality or not 1 <= len(poly.names) <= 3:
        return
    if any(atom.head in ("sum", "^", "binomial") for atom in poly.all_atoms):
        return
    bounded = all(end.is_finite() for x in poly.names for end in problem.signs.range(variable(x)))
    if bounded and (cloud.signs(poly) > 0).all():
        yield len(poly.names) / 2 - 0.5, move(rules.branch_and_bound, 150)
        yield 1 + len(poly.names), move(rules.branch_and_bound, 2500)
    elif (cloud.signs(poly) > 0).sum() > 0.8 * cloud.size:
        yield len(poly.names), move(rules.branch_and_bound, 80)

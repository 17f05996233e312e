"""Moves that end a proof: z3 with chosen lemmas, and branch and bound."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

import numpy as np

from bounds.algebra.search.moves import Offers, facts_about, move, transcendentals
from bounds.algebra.search.samples import Cloud, cloud_of
from bounds.algebra.trusted import normal, rules
from bounds.algebra.trusted.lemmas import lemma_at, monotonicity
from bounds.algebra.trusted.polynomials import BINDING, ZERO, Poly, as_poly, variable
from bounds.algebra.trusted.problems import Problem, Unsettled
from bounds.algebra.trusted.rules import Instance
from bounds.algebra.trusted.smt import exponents_in
from bounds.terms.errors import Refused

QUICK, THOROUGH = 30_000, 300_000
ROUNDS = 6


def _exponents(problem: Problem) -> list[Poly]:
    """Each `a` for which the problem speaks of both `a` and `exp(a)`."""
    found = [e for fact in (problem.goal, *problem.facts) for e in exponents_in(fact.poly)]
    found += [atom.poly for atom in problem.atoms if atom.head == "log"]
    return list(dict.fromkeys(found))


def _ordered(problem: Problem, name: str, a: Poly, b: Poly) -> list[Instance]:
    """A lemma that needs `a >= b`, each way round that the facts allow."""
    return [(name, pair) for pair in ((a, b), (b, a)) if not problem.signs.shows(pair[0] < pair[1])]


@lru_cache(maxsize=64)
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
            found += _ordered(problem, "the trapezoid bound", a, b)
    return (*found, *_from_records(problem))


@lru_cache(maxsize=64)
def _from_records(problem: Problem) -> list[Instance]:
    """Monotonicity, and the facts that bring in no new argument, where they may apply."""
    atoms = list(filter(normal.is_recorded, problem.atoms))
    arguments = list(dict.fromkeys(atom.args[0] for atom in atoms))
    found: list[Instance] = []
    for head in dict.fromkeys(atom.head for atom in atoms):
        own = [atom.args[0] for atom in atoms if atom.head == head]
        for name, _ in monotonicity(head, ">" if problem.goal.relation in (">", "!=") else ">="):
            for a, b in combinations([*own, ZERO], 2):
                found += _ordered(problem, name, a, b)
        found += facts_about(head, arguments[:4])

    return [instance for instance in found if _is_useful(problem, instance, set(arguments))]


def _is_useful(problem: Problem, instance: Instance, arguments: set[Poly]) -> bool:
    with suppress(Refused):
        conditions, conclusion = lemma_at(*instance)
        cloud, inside = cloud_of(problem), {f.args[0] for f in transcendentals(conclusion.poly)}
        excluded = np.any([cloud.fails(condition) for condition in conditions], axis=0)
        is_integer = all(problem.signs.shows(c) for c in conditions if c.is_integrality)
        return inside <= arguments and is_integer and not (cloud.size and excluded.all())
    return False


def _is_algebraic(problem: Problem) -> bool:
    return not any(transcendentals(fact.poly) for fact in (problem.goal, *problem.facts))


def algebra(problem: Problem) -> Offers:
    needs_lemmas = any(a.names for a in _exponents(problem)) or _from_records(problem)
    if (problem.names or problem.goal.relation == "=") and not needs_lemmas:
        yield 0, move(rules.solver, (), QUICK)
        if _is_algebraic(problem):
            yield 3, move(rules.solver, (), THOROUGH)
            if any(fact.is_integrality for fact in problem.facts):
                yield 1, move(rules.solver, (), QUICK, True)


def with_lemmas(problem: Problem) -> Offers:
    identities = [i for i in _from_records(problem) if lemma_at(*i).conclusion.relation == "="]
    if identities:
        yield 0.25, move(rules.solver, tuple(identities), QUICK)
    first = 2 if len(lemmas(problem, 2)) <= 10 else 1
    for level, price in ((first, 0.25), (2, 0.75), (3, 1.5)):
        if 0 < len(instances := lemmas(problem, level)) <= 40:
            yield price, move(rules.solver, instances, QUICK)


def boxes(problem: Problem) -> Offers:
    poly, cloud = problem.goal.poly, cloud_of(problem)
    if not problem.goal.is_inequality or not 1 <= len(poly.names) <= 3:
        return
    if any(atom.head in (*BINDING, "^", "binomial", "indicator") for atom in poly.all_atoms):
        return
    bounded = all(end.is_finite() for x in poly.names for end in problem.signs.range(variable(x)))
    if bounded and (cloud.signs(poly) > 0).all():
        yield len(poly.names) / 2 - 0.5, move(rules.branch_and_bound, 150)
        yield 1 + len(poly.names), move(rules.branch_and_bound, 2500)
    elif (cloud.signs(poly) > 0).sum() > 0.8 * cloud.size:
        yield len(poly.names), move(rules.branch_and_bound, 80)


def _cuts(problem: Problem, model: Mapping[Poly, float]) -> Iterator[Instance]:
    """Lemmas that exclude a model, from each exponential that it gets wrong."""
    names = {x: np.array([model.get(variable(x), math.nan)]) for x in problem.names}
    for a in _exponents(problem):
        value = model[a] if a in model else float(Cloud(names, 1).values(a)[0])
        image = normal.exp(a)
        guess = model[image] if image in model else float(Cloud(names, 1).values(image)[0])
        if not (a.names and abs(value) < 40 and 0 < guess < 1e18):
            continue
        # For a log, it is the model's value of the argument that says where to touch.
        point = Fraction(f"{math.log(guess) if a.atoms[0].head == 'log' else value:.3g}")
        below = guess < math.exp(value)
        height = Fraction(f"{math.exp(point) * (1 - 1e-5 if below else 1 + 1e-5):.6g}")
        name = "exp is above a line" if below else "exp is below a hyperbola"
        yield name, (a, as_poly(point), as_poly(height))


def refinement(problem: Problem) -> Offers:
    """Ask z3 again and again, each time with lemmas that exclude its last model."""
    instances = lemmas(problem, 1)
    for _ in range(ROUNDS if 0 < len(instances) <= 24 else 0):
        try:
            rules.solver(problem, instances, QUICK)
        except Unsettled as failure:
            cuts = [cut for cut in _cuts(problem, failure.model) if cut not in instances]
            if not cuts:
                return
            instances += tuple(cuts)
        else:
            yield 0, move(rules.solver, instances, QUICK)
            return

"""Moves that lose nothing, and those that take a goal apart."""

from __future__ import annotations

from bounds.algebra.search.forms import homogeneous
from bounds.algebra.search.moves import (
    LOG_LIKE,
    PREFERRED,
    Move,
    Offers,
    chain,
    is_convergence,
    move,
    transcendentals,
)
from bounds.algebra.search.samples import cloud_of, looks_true
from bounds.algebra.trusted import normal, rules
from bounds.algebra.trusted.factors import factor
from bounds.algebra.trusted.normal import HALF
from bounds.algebra.trusted.polynomials import ABSURD, BINDING, ONE, Atom, Fact, powers_in, variable
from bounds.algebra.trusted.problems import Problem, bounds_on, requirements, solve, stripped
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS


def forced(problem: Problem) -> Offers:
    """The first of these is taken with no going back."""
    for find in (_test_alone, _simplified, homogeneous, _equation, _idle_name, _stripped, _ceiling):
        if step := find(problem):
            yield 0, step
            return


def _test_alone(problem: Problem) -> Move | None:
    """What the facts say of other binders has no bearing on whether one converges."""
    return without_binders(problem) if is_convergence(problem) else None


def without_binders(problem: Problem) -> Move | None:
    plain = tuple(f for f in problem.facts if all(a.head not in BINDING for a in f.poly.all_atoms))
    return None if plain == problem.facts else move(rules.keep, plain)


def _simplified(problem: Problem) -> Move | None:
    return move(rules.simplify) if rules.simplify(problem) != [problem] else None


def _equation(problem: Problem) -> Move | None:
    signs = problem.signs
    for name in sorted(problem.names, key=lambda x: (signs.is_integer(variable(x)), x)):
        for fact in problem.facts:
            pinned = fact.relation == ">=" and Fact(-fact.poly, ">=") in problem.facts
            if name in fact.poly.names and (pinned or fact.relation == "="):
                equation = Fact(fact.poly, "=")
                if bound := solve(equation, name, signs):
                    return chain(
                        move(rules.have, equation) if pinned else None,
                        move(rules.isolate, equation, name),
                        move(rules.substitute, name, bound.value),
                    )
    return None


def _idle_name(problem: Problem) -> Move | None:
    """Forget a name that the goal does not mention, if nothing is lost by it."""
    for name in sorted(problem.names - problem.goal.poly.names):
        x, bounds = variable(name), bounds_on(name, problem.signs)
        facts = [f for f in problem.facts if name in f.poly.names and f != Fact(x, "integer")]
        lower = sum(bound.side > 0 for bound in bounds)
        links = lower * (len(bounds) - lower)
        is_integer = problem.signs.is_integer
        exact = not (is_integer(x) and links) or all(is_integer(bound.value) for bound in bounds)
        if len(facts) == len(bounds) and exact and links <= len(bounds) + 2:
            return move(rules.forget, name)
    return None


def _stripped(problem: Problem) -> Move | None:
    goal = problem.goal
    plain = stripped(goal, problem.signs)
    if plain.poly.size < goal.poly.size or (not transcendentals(goal.poly) and plain != goal):
        return move(rules.strip)
    return None


def _ceiling(problem: Problem) -> Move | None:
    for atom in problem.atoms:
        if atom.head == "ceil":
            return chain(
                move(rules.lemma, "ceil rounds up", atom.args),
                move(rules.lemma, "ceil adds less than 1", atom.args),
                move(rules.abbreviate, atom, problem.fresh("m")),
            )
    return None


def _deciding_fact(atom: Atom, problem: Problem) -> Fact | None:
    """A fact on either side of which the atom has a plainer form."""
    match atom.head, atom.args:
        case "abs", (u,):
            options = [u >= 0]
        case "indicator", (u,):
            options = [u > 0]
        case "max", (u, v):
            options = [u >= v]
        case "^", (u, v):
            options = [u > 0, u >= 0, v > 0 if problem.signs.sign(u) == NULL else u > 0]
        case "binomial", (n, k):
            options = [k >= 0, k <= n]
        case _:
            options = []
    shows = problem.signs.shows
    return next((fact for fact in options if not shows(fact) and not shows(fact.negation)), None)


def cases(problem: Problem) -> Offers:
    match problem.goal.poly.atoms:
        case [atom] if atom.head == "indicator":  # It says no more than that one sign holds.
            is_met = problem.signs.shows(problem.replacing(atom, ONE).goal)
            yield PREFERRED, move(rules.have, atom.args[0] > 0 if is_met else atom.args[0] <= 0)
    bodies = (atom.args[0] for atom in problem.atoms if atom.head in BINDING)
    for atom in (*problem.atoms, *(atom for body in bodies for atom in body.all_atoms)):
        fact = _deciding_fact(atom, problem)
        if fact and fact.poly.names <= problem.names:
            is_urgent = (
                atom in problem.goal.poly.all_atoms
                or Atom("log", atom.poly) in problem.atoms
                or (atom.head == "^" and atom not in problem.atoms)
            )
            yield PREFERRED if is_urgent else 0.5, move(rules.split, fact)
            return


def hidden_signs(problem: Problem) -> Offers:
    """Prove the sign of a factor under a log, a root or a bar, so that the atom comes apart."""
    cloud = cloud_of(problem)
    for atom in problem.atoms:
        if atom.head not in ("log", "base", "abs", "^") or not atom.names:
            continue
        for part, _ in factor(atom.args[0])[1]:
            s, seen = problem.signs.sign(part), cloud.sign(part)
            if seen and s & PLUS and s & MINUS and (part != atom.args[0] or atom.head != "log"):
                is_root = (atom, HALF) in powers_in(problem.goal.poly)
                strict = atom.head != "abs" and not is_root and cloud.admits(part * seen > 0)
                yield PREFERRED, move(rules.have, Fact(part * seen, ">" if strict else ">="))
                return


def signs_of_factors(problem: Problem) -> Offers:
    poly, relation = problem.goal
    cloud = cloud_of(problem)
    if relation == "!=" and (seen := cloud.sign(poly)):
        yield 0, move(rules.have, poly * seen > 0)
    if relation == "=":
        yield 0.5, chain(move(rules.have, poly >= 0), move(rules.have, poly <= 0))
    if not problem.goal.is_inequality:
        return
    if any(e < 0 and a.head in ("sum", *LOG_LIKE) and a.names for m in poly.terms for a, e in m):
        yield PREFERRED, move(rules.strip)
    number, factors = factor(stripped(problem.goal, problem.signs).poly)
    if len(factors) < 2 and all(e == 1 for _, e in factors):
        return
    (part, e), *others = sorted(factors, key=lambda pair: (pair[1] % 2, pair[0].size))
    first = normal.power(part, e)
    rest = normal.product(others).scaled(number)
    if seen := cloud.sign(first):
        signs = Fact(first * seen, relation), Fact(rest * seen, relation)
        yield PREFERRED, chain(move(rules.strip), move(rules.decompose, *signs))
    elif cloud.size:
        yield 0, move(rules.split, part > 0)


def fewer_facts(problem: Problem) -> Offers:
    """Forget the names that the goal does not mention, at some loss."""
    for name in sorted(problem.names - problem.goal.poly.names):
        yield PREFERRED, move(rules.forget, name)
        return


def contraposition(problem: Problem) -> Offers:
    empty = cloud_of(problem).size == 0
    for fact in sorted(problem.facts, key=lambda fact: -fact.poly.size)[:3]:
        if fact.is_inequality and (empty or transcendentals(fact.poly)):
            price = 0.5 if empty else 2 if transcendentals(problem.goal.poly) else 1
            yield price, move(rules.contrapose, fact)
    if empty and not problem.goal.poly.is_number:
        yield 0, move(rules.have, ABSURD)


def plainer_facts(problem: Problem) -> Offers:
    """Drop the facts that tie names together and do not seem to be needed."""
    current = problem
    for fact in reversed(problem.facts):
        if len(fact.poly.names) > 1 and fact.poly.size > 4:
            fewer = current._replace(facts=tuple(f for f in current.facts if f != fact))
            needs = (
                fewer.showing(need.goal)
                for need in requirements(problem.goal.poly)
                if not need.facts and need.goal.poly.names <= problem.names
            )
            if looks_true(fewer) and all(map(looks_true, needs)):
                current = fewer
    if current != problem:
        yield PREFERRED, move(rules.keep, current.facts)

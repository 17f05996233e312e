"""The algebraic rules. Each returns problems that together imply the one it is given.

The last of them carries the argument on; those before it are side conditions.
"""

from bounds.algebra.trusted import boxes, differences, normal, smt
from bounds.algebra.trusted.lemmas import Implication, lemma_at
from bounds.algebra.trusted.polynomials import ABSURD, Atom, Fact, Poly, as_poly, variable
from bounds.algebra.trusted.problems import (
    Problem,
    at,
    bounds_on,
    defined,
    simplified,
    solve,
    stripped,
)
from bounds.algebra.trusted.signs import signs_under
from bounds.terms.errors import Refused

MOST_VALUES = 400
Instance = tuple[str, tuple[Poly, ...]]


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


def all_defined(problem: Problem, *polys: Poly) -> list[Problem]:
    return list(dict.fromkeys(need for poly in polys for need in defined(problem, poly)))


def evident(problem: Problem) -> list[Problem]:
    require(problem.signs.shows(problem.goal) or problem.signs.contradictory, "it is not evident")
    return []


def simplify(problem: Problem) -> list[Problem]:
    facts = simplified(problem.facts)
    return [Problem(facts, at(problem.goal, {}, signs_under(facts)))]


def strip(problem: Problem) -> list[Problem]:
    """Clear denominators and drop factors of known sign."""
    return [problem.showing(stripped(problem.goal, problem.signs))]


def keep(problem: Problem, facts: tuple[Fact, ...]) -> list[Problem]:
    require(set(facts) <= set(problem.facts), "a fact is not given")
    return [Problem(facts, problem.goal)]


def have(problem: Problem, fact: Fact) -> list[Problem]:
    return [*defined(problem, fact.poly), problem.showing(fact), problem.assuming(fact)]


def split(problem: Problem, fact: Fact) -> list[Problem]:
    return [*defined(problem, fact.poly), problem.assuming(fact), problem.assuming(fact.negation)]


def contrapose(problem: Problem, fact: Fact) -> list[Problem]:
    require(fact in problem.facts, "the fact is not given")
    others = tuple(other for other in problem.facts if other != fact)
    denied = () if problem.goal == ABSURD else (problem.goal.negation,)
    return [Problem(others + denied, fact.negation)]


def each(problem: Problem, name: str, low: int, high: int) -> list[Problem]:
    """Try each value of an integer."""
    require(high - low < MOST_VALUES, "there are too many values")
    x = variable(name)
    conditions = [problem.showing(fact) for fact in (Fact(x, "integer"), x > low - 1, x < high + 1)]
    return conditions + [problem.at({name: as_poly(value)}) for value in range(low, high + 1)]


def substitute(problem: Problem, name: str, value: Poly) -> list[Problem]:
    equation = problem.showing(Fact(variable(name) - value, "="))
    return [*defined(problem, value), equation, problem.at({name: value})]


def isolate(problem: Problem, fact: Fact, name: str) -> list[Problem]:
    """Solve a fact for a name."""
    require(fact in problem.facts, "the fact is not given")
    if (bound := solve(fact, name, problem.signs)) is None:
        raise Refused("the fact cannot be solved")
    return [problem.assuming(bound.on(variable(name)))]


def forget(problem: Problem, name: str) -> list[Problem]:
    """Drop the facts on a name, but keep that its lower bounds are below its upper bounds."""
    inequalities = [bound for bound in bounds_on(name, problem.signs) if bound.relation != "="]
    links = [
        Fact(high.value - low.value, ">" if ">" in (low.relation, high.relation) else ">=")
        for low in inequalities
        for high in inequalities
        if low.side > high.side
    ]
    kept = tuple(fact for fact in problem.facts if name not in fact.poly.names)
    return [Problem(kept, problem.goal).assuming(*links)]


def abbreviate(problem: Problem, atom: Atom, name: str) -> list[Problem]:
    """Put a new name in place of an atom, and so forget what the atom means."""
    require(name not in problem.names | atom.names, "the name is taken")
    known = (Fact(variable(name), "integer"),) if problem.signs.is_integer(atom.poly) else ()
    require(atom in problem.atoms, "the atom may be undefined")
    return [problem.replacing(atom, variable(name)).assuming(*known)]


def change(
    problem: Problem, old: str, value: Poly, new: str, meaning: Poly, known: tuple[Fact, ...]
) -> list[Problem]:
    """Let `new` stand for `meaning`, of which `known` is true, so that `old` is `value`."""
    require(new not in problem.names | meaning.names, "the name is taken")
    back = {new: meaning}
    facts = (*known, Fact(variable(old) - value, "="))
    return [
        *defined(problem, meaning),
        *(need for fact in facts for need in defined(problem, fact.poly, back)),
        *defined(problem, value, back),
        *(problem.showing(at(fact, back)) for fact in facts),
        problem.at({old: value}).assuming(*known),
    ]


def decompose(problem: Problem, first: Fact, second: Fact, strict: bool = False) -> list[Problem]:
    """The goal is the product of two nonnegative factors plus a rest, positive if `strict`."""
    require(all(f.is_inequality for f in (first, second, problem.goal)), "these are not signs")
    positive = strict or first.relation == second.relation == ">"
    require(positive or problem.goal.relation == ">=", "the goal is strict")
    rest = Fact(problem.goal.poly - first.poly * second.poly, ">" if strict else ">=")
    conditions = all_defined(problem, first.poly, second.poly)
    return conditions + [problem.showing(fact) for fact in (rest, first, second)]


def compare(problem: Problem, larger: Poly, how: str | int) -> list[Problem]:
    """With the goal as `larger >= smaller`, apply `log`, `exp` or a power to both sides."""
    require(problem.goal.relation in (">", ">=", "="), "the goal is not a comparison")
    sides, signs = (larger, larger - problem.goal.poly), problem.signs
    if how == "exp":
        conditions, images = [], [normal.exp(side, signs) for side in sides]
    elif how == "log":
        conditions, images = [side > 0 for side in sides], [normal.log(s, signs) for s in sides]
    else:
        require(isinstance(how, int) and how > 0, "the power must be positive")
        images = [normal.power(side, int(how), signs) for side in sides]
        # The larger side alone, since a negative side is below it in any case.
        conditions = [larger >= 0] if problem.goal.is_inequality else [side >= 0 for side in sides]
    goal = Fact(images[0] - images[1], problem.goal.relation)
    return defined(problem, larger) + [problem.showing(fact) for fact in (*conditions, goal)]


def lemma(problem: Problem, name: str, args: tuple[Poly, ...]) -> list[Problem]:
    conditions, conclusion = lemma_at(name, args)
    needs = all_defined(problem, *args) + [problem.showing(fact) for fact in conditions]
    return [*needs, problem.assuming(conclusion)]


def solver(
    problem: Problem, instances: tuple[Instance, ...], rlimit: int, integers: bool = False
) -> list[Problem]:
    """z3 shows the goal from the facts and these instances of lemmas."""
    lemmas, polys = [], [arg for _, args in instances for arg in args]
    for name, args in instances:
        conditions, conclusion = lemma_at(name, args)
        *guards, result = (at(fact, {}, problem.signs) for fact in (*conditions, conclusion))
        lemmas.append(Implication(tuple(guards), result))
        polys += [fact.poly for fact in (*conditions, conclusion)]
    smt.refute_negation(problem, lemmas, rlimit, integers)
    return all_defined(problem, *dict.fromkeys(polys))


def branch_and_bound(problem: Problem, most: int) -> list[Problem]:
    require(problem.goal.is_inequality, "the goal is not an inequality")
    boxes.cover(problem, most)
    return []


def nonnegative_form(
    problem: Problem, form: Poly, values: tuple[tuple[str, Poly], ...], most: int
) -> list[Problem]:
    """A polynomial is nonnegative at these values, as it is at all that have the same signs."""
    names, polys = zip(*values, strict=True)
    differences.cover(form, names, [not problem.signs.shows(poly >= 0) for poly in polys], most)
    return [*all_defined(problem, *polys), problem.assuming(at(form >= 0, dict(values)))]

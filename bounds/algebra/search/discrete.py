"""Moves for integers and factorials."""

from __future__ import annotations

from itertools import permutations

from bounds.algebra.search.estimates import using_lemma
from bounds.algebra.search.moves import PREFERRED, Offers, chain, facts_about, move
from bounds.algebra.search.samples import EXP_LIKE
from bounds.algebra.trusted import analysis, normal, rules
from bounds.algebra.trusted.polynomials import ONE, Atom, Poly, variable
from bounds.algebra.trusted.problems import Problem, bounds_on
from bounds.algebra.trusted.rules import Instance
from bounds.vocabulary.functions import FUNCTIONS


def _integers(problem: Problem) -> list[str]:
    return [x for x in sorted(problem.names) if problem.signs.is_integer(variable(x))]


def small_values(problem: Problem) -> Offers:
    """Try each of a few values, or set the first apart."""
    for name in _integers(problem):
        low, high = problem.signs.range(variable(name))
        if high - low < rules.MOST_VALUES and abs(low) < 1e15:
            price = 0 if len(problem.names) == 1 else 1 if high - low < 12 else 3
            yield price, move(rules.each, name, int(float(low)), int(float(high)))
        elif name in problem.goal.poly.names:
            for bound in bounds_on(name, problem.signs):
                if problem.signs.is_integer(bound.value):
                    yield 2, move(rules.split, bound.on(variable(name) - bound.side))


def induction(problem: Problem) -> Offers:
    atoms = problem.goal.poly.all_atoms
    for name in _integers(problem) if problem.goal.relation in (">", ">=", "=") else ():
        if any(atom.head in ("factorial", "^") and name in atom.names for atom in atoms):
            for side, value, _ in bounds_on(name, problem.signs):
                if problem.signs.is_integer(value):
                    yield 1, move(analysis.induct, name, value, side)


def gamma_at_integers(problem: Problem) -> Offers:
    """Beside a factorial, write `Gamma` of an integer as one too."""
    if any(atom.head == "factorial" for atom in problem.atoms):
        for atom in problem.atoms:
            if atom.head == "Gamma" and problem.signs.is_integer(n := atom.args[0]):
                value, name = normal.apply("factorial", [n - 1], problem.signs), problem.fresh("G")
                yield (
                    PREFERRED,
                    chain(
                        move(rules.lemma, "Gamma extends the factorial", (n,)),
                        move(rules.abbreviate, atom, name),
                        move(rules.substitute, name, value),
                    ),
                )
                return


def _logs(problem: Problem) -> dict[Atom, Poly]:
    """Each function, such as `n!`, whose log is in the goal, with that log."""
    atoms = problem.goal.poly.atoms if problem.goal.is_inequality else ()
    logs = {atom.args[0].as_atom: atom.poly for atom in atoms if atom.head == "log" and atom.names}
    return {inner: log for inner, log in logs.items() if inner.head in EXP_LIKE}


def _log_factorials(problem: Problem) -> dict[Poly, Poly]:
    return {f.args[0]: log for f, log in _logs(problem).items() if f.head == "factorial"}


def stirling(problem: Problem) -> Offers:
    """Once logs are taken, put a bound such as Stirling's in place of a function."""
    logs = _logs(problem)
    for function, target in list(logs.items())[:1]:
        [n], price = function.args, 0 if len(problem.goal.poly.names) == 1 else 0.25
        if not problem.signs.shows(n > 0):
            yield price, move(rules.split, n >= 1)
            return
        others = [other.args[0] for other in logs if other.head == function.head]
        arguments = [n] if FUNCTIONS[function.head].integer_valued else [*others, n + 1, ONE]
        instances = facts_about(function.head, arguments)
        found = dict(
            filter(None, (using_lemma(problem, instance, target) for instance in instances))
        )
        yield from ((price + rank / 4, step) for rank, step in enumerate(found.values()))
        if not found and len(n.names) == 1:
            low = float(problem.signs.range(n)[0])
            cut = 2 * int(max(low, 2)) if problem.signs.is_integer(n) or low >= 2 else int(low) + 1
            yield 0.5, move(rules.split, n >= cut)


def binomials(problem: Problem) -> Offers:
    """Once logs are taken, bound a ratio of factorials as a whole."""
    logs = _log_factorials(problem)
    for n, rest in permutations(logs, 2):
        k = n - rest
        if not problem.signs.shows(k >= 0):
            continue
        instances: list[Instance] = [
            ("a falling power is at most n^k", (n, k)),
            ("a falling power is at least (n - k + 1)^k", (n, k)),
        ]
        if k in logs:
            odds = (ONE, normal.divide(k, n), normal.divide(k, rest))
            instances += [("no term exceeds the binomial sum", (n, k, x)) for x in odds]
            instances.append(("a binomial is at least (n/k)^k", (n, k)))
        for instance in instances:
            if found := using_lemma(problem, instance, logs[n]):
                yield 0.25 if _log_factorials(problem.showing(found[0] >= 0)) else 0, found[1]

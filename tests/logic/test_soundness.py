"""Whatever a rule or an axiom gives is true in exact finite probability spaces."""

from contextlib import suppress
from fractions import Fraction

import pytest
from logic.finite import Space, T, Terms, U, W, X, Y, Z, a, b, f, i, j, m, n

from bounds.logic.matching import is_atom, parts
from bounds.logic.routine import by_prover
from bounds.logic.trusted import axioms, conditioning, equality, folds, kernel, limits, linearity
from bounds.logic.trusted.distributions import law_facts
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import Entry, sort_of, substitute
from bounds.logic.writing import Abs, E, ForAll, Greatest, Sum, equal, implies, indicator
from bounds.terms import Number, Sort, all_of, call
from bounds.terms.errors import Refused

CLASS = call("Bounded", -9, 9, b)
SPACES = [Space(seed) for seed in range(3)]


def everywhere(terms):
    """A theorem that needs its hypothesis at every outcome: `Y >= c |- E(Y) >= c`."""
    variable, least = terms.pick(Y, X(1), U(n)), terms.pick(Number(0), a, Number(-1))
    order = kernel.smt(
        (least <= variable) & (variable <= variable), [kernel.assume(variable >= least)]
    )
    facts = [axioms.sandwich(order), axioms.constant(least), kernel.assume(call("L1", variable))]
    return kernel.smt(E(variable) >= least, facts)


def constant_variable():
    """`Y = a |- Y = E(Y)`, which is false if `a` may be random."""
    same = kernel.assume(equal(Y, a))
    order = kernel.smt((a <= Y) & (Y <= a), [same])
    return kernel.smt(equal(Y, E(Y)), [same, axioms.sandwich(order), axioms.constant(a)])


def premise(terms):
    return terms.pick(
        lambda: kernel.assume(terms.formula()),
        lambda: kernel.unfold(Sum(terms.number(1), j, 1, terms.integer())),
        lambda: axioms.linear(a, terms.leaf(), f(n), terms.leaf()),
        lambda: axioms.constant(terms.pick(a, n, f(m))),
        lambda: axioms.blocks(terms.pick(X(n), W), X(m)),
        lambda: everywhere(terms),
        lambda: kernel.assume(f(n) >= f(m)),
        constant_variable,
    )


def cut(terms):
    known = premise(terms)
    weaker = kernel.smt(known.conclusion | terms.formula(), [kernel.assume(known.conclusion)])
    return kernel.cut(terms.pick(known, lambda: premise(terms)), weaker)


def discharge(terms):
    known = terms.pick(lambda: everywhere(terms), lambda: premise(terms))
    return kernel.discharge(terms.pick(terms.formula, *known.hypotheses[:1] * 3), known)


def generalize(terms):
    known = premise(terms)
    condition = terms.pick(n >= 1, m >= 1, *known.hypotheses)
    return kernel.generalize(terms.pick(m, n, j), kernel.discharge(condition, known))


def specialize(terms):
    body = terms.pick(terms.formula, equal(E(f(j)), f(j)), Sum(f(j), i, 1, 2) >= f(j) * 2)
    return kernel.specialize(ForAll(j, body), terms.pick(T, i, terms.integer))


def instantiate(terms):
    values = terms.pick(
        lambda: {terms.pick(a, Y, W): terms.number(1)},
        {a: Y},
        lambda: {terms.pick(n, m, T): terms.integer()},
        lambda: {terms.pick(f, U, X): Entry((i,), terms.number(1))},
    )
    return kernel.instantiate(premise(terms), values)


def congruence(terms):
    """Equal at one outcome is not equal at all of them, however the two are wrapped."""
    hole = terms.pick(a, Y, Y, n)
    left, right = (terms.integer() if hole is n else terms.leaf() for _ in range(2))
    inner = hole * terms.leaf()
    context = terms.pick(inner, E(inner), E(indicator(hole >= 0)), Sum(E(hole * X(j)), j, 1, 2))
    same = equal(*(substitute(context, {hole: side}) for side in (left, right)))
    return kernel.smt(implies(equal(left, right), same), [], terms.pick(*Theory))


def smt(terms):
    """Once its atoms have values, z3 can tell whether a relation holds: it must tell right."""
    relation = terms.relation(2)
    space, outcome = SPACES[0], (0, 1, 1)
    atoms = [
        part for part in parts(relation) if is_atom(part) or part in (a, b, Y, Z, W, m, n, i, j, T)
    ]
    numbers = [atom for atom in atoms if sort_of(atom) != Sort.BOOL]
    values = all_of(equal(x, Fraction(space.value(x, outcome, ()))) for x in numbers)
    return kernel.smt(implies(values, terms.pick(relation, ~relation)), [], terms.pick(*Theory))


def real(terms):
    x, y = terms.number(1), terms.leaf()
    goal = terms.pick(terms.relation, call("!=", y, 0), x * y >= 0, Abs(x) >= x, x >= y)
    known = terms.pick(terms.relation, equal(x / y, 0), x / y >= 1, x > y + 1)
    return by_prover(goal, [kernel.assume(known)], effort=0.01)


def detach(terms):
    p, q = terms.formula(), terms.formula()
    facts = [implies(p, q), terms.pick(p, q, p & q, p | q), terms.pick(implies(q, p), ~p)]
    return kernel.detach(terms.pick(p, q, p & q), [*map(kernel.assume, facts)])


def sandwich(terms):
    middle = terms.number(1)
    low, high = terms.pick(-Abs(middle), middle, terms.leaf), terms.pick(Abs(middle), terms.leaf)
    return axioms.sandwich(kernel.assume((low <= middle) & (terms.pick(middle, low) <= high)))


def image(terms):
    def function():
        return Entry((a,), terms.pick(a * a, a + b, a * Z, a - E(a), a * X(1), E(Y) * a))

    return axioms.image(function(), terms.pick(X(1), W), function(), terms.pick(X(2), X(n), Y))


def blocks(terms):
    def block():
        cell = X(terms.integer())
        folded = Sum(terms.pick(X(j), X(j + 1), cell), j, terms.integer(), terms.integer())
        return terms.pick(cell, folded, folded * W, cell - E(X(1)), terms.number)

    return axioms.blocks(block(), block())


def fold(terms, *heads):
    body = terms.pick(terms.number(1), Abs(terms.leaf()), f(j) * U(j))
    return call(terms.pick(*heads), body, j, terms.integer(), terms.integer())


def rewrite(terms):
    left = terms.pick(a, n, f(n), Y)
    equation = kernel.assume(equal(left, terms.pick(left + 0, terms.integer, left * 1)))
    return equality.rewrite(terms.formula() | (E(left * Z) >= left), [equation])


def at_each_outcome(terms):
    truth = terms.pick(
        lambda: folds.positive(Sum(f(j) * a, j, 1, n)), lambda: axioms.constant(a + f(n))
    )
    return equality.at_each_outcome(truth, terms.pick({a: Y}, {n: T}, {f: Entry((i,), U(i))}))


def information(terms):
    """From nothing to the whole outcome."""
    return terms.pick(Number(0), W, X(1), X(1) + 10 * X(2), Y, T)


def measurable(terms):
    G = information(terms)
    known = terms.pick(G * a, E(Y) + G, Sum(X(j), j, 1, terms.integer()), f(T), terms.number)
    return conditioning.measurable(known, G)


def tower(terms):
    G = information(terms)
    return conditioning.tower(terms.pick(G, G * G + a, terms.leaf), terms.number(1), G)


def scaled_mean():
    """`E(a*Y) = a*b` for any variable of a class with mean b."""
    facts = [kernel.assume(fact) for _, fact in law_facts(CLASS, Y)]
    known, scaled = [axioms.linear(a, Y, Number(0), Y), *facts], a * Y + 0 * Y
    return kernel.smt(call("L1", scaled) & equal(E(scaled), a * b), known, Theory.POLYNOMIAL)


def freezing(terms):
    G, variable = information(terms), terms.leaf()
    mean = terms.pick(call("Given", variable, G), E(variable), variable)
    values = {Y: variable, a: terms.pick(G, G + 1, terms.leaf), b: mean}
    return conditioning.freezing(scaled_mean(), Y, CLASS, values, G)


def monotone(terms):
    rising = terms.pick(Abs(Y) * indicator(j >= T), Abs(Y) * indicator(j <= T), Abs(Z))
    return limits.monotone(j, rising, terms.pick(Abs(Y), Abs(Y) / 2, Y), terms.pick(a, E(Abs(Y))))


RULES = {
    rule.__name__: rule
    for rule in (
        *(cut, discharge, generalize, specialize, instantiate, congruence, smt, real, detach),
        *(rewrite, at_each_outcome, measurable, tower, freezing, monotone),
    )
} | {
    "normalize": lambda terms: equality.normalize(terms.relation(2)),
    "linearize": lambda terms: linearity.linearize(E(terms.number()) >= terms.number(1)),
    "positive": lambda terms: folds.positive(fold(terms, "sum", "sum", "prod")),
    "split": lambda terms: folds.split(fold(terms, "sum", "prod", "least"), terms.integer()),
    "reindex": lambda terms: folds.reindex(
        fold(terms, "sum", "prod"), terms.integer(), backwards=terms.pick(True, False)
    ),
    "exchange": lambda terms: folds.exchange(
        Sum(fold(terms, "sum", "prod"), i, 1, terms.integer())
    ),
    "extreme": lambda terms: folds.extreme(fold(terms, "greatest", "least", "sum")),
    "transitive": lambda terms: conditioning.transitive(*(information(terms) for _ in range(3))),
    "null": lambda terms: limits.null(terms.pick(indicator(terms.formula(0)), terms.leaf)),
    "induct": lambda terms: kernel.induct(j, terms.integer(), terms.formula()),
    "unfold": lambda terms: kernel.unfold(
        terms.rng.choice((Sum, Greatest))(terms.number(1), j, terms.integer(), terms.integer())
    ),
    "constant": lambda terms: axioms.constant(terms.number()),
    "linear": lambda terms: axioms.linear(terms.leaf(), terms.number(), terms.leaf(), terms.leaf()),
    "sandwich": sandwich,
    "product": lambda terms: axioms.product(terms.number(1), terms.number(1)),
    "image": image,
    "blocks": blocks,
}


@pytest.mark.parametrize("name", RULES)
def test_what_a_rule_gives_holds_wherever_its_hypotheses_do(name):
    checked = 0
    for seed in range(100):
        with suppress(Refused):
            theorem = RULES[name](Terms(seed))
            for space in SPACES:
                assert space.obeys(theorem), (seed, space.seed, theorem)
                checked += all(map(space.always, theorem.hypotheses))
    assert checked >= 15  # A run that checks nothing must not pass.


def test_the_oracle_tells_the_usual_fallacies_from_theorems():
    fallacies = [
        equal(E(Y), Y),
        implies(Y >= 0, E(Y) >= 0),
        equal(E(X(1) * X(1)), E(X(1)) * E(X(1))),
        call("Indep", X(T), X(1)),
        call("Known", X(1) + X(2), X(1)),
        equal(call("Given", X(1) * X(2), X(1)), E(X(1) * X(2))),
        equal(E(X(2) * call("Given", X(2), X(1))), E(X(2) ** 2)),
        equal(E(X(T)), Sum(indicator(equal(T, j)) * E(X(j)), j, 0, 2)),
    ]
    for fallacy in fallacies:
        assert not all(Space(seed).always(fallacy) for seed in range(12)), fallacy

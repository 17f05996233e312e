"""The checker must be sound for any step, not only for those that the search proposes."""

from contextlib import suppress
from fractions import Fraction
from inspect import signature
from itertools import product
from random import Random

import pytest
from flint import ctx
from soundness.problems import (
    ROUGH,
    SMOOTH,
    SUMS,
    false_problem,
    may_fail,
    poly,
    to_formula,
    to_term,
    true_fact,
)

from bounds.algebra.prover import PRECISION
from bounds.algebra.search.engine import ProofSearch
from bounds.algebra.search.strategies import strategies
from bounds.algebra.trusted.analysis import End, extremes, induct, monotone
from bounds.algebra.trusted.checker import RULES, Inference, cases
from bounds.algebra.trusted.lemmas import LEMMAS, SERIES
from bounds.algebra.trusted.normal import to_poly
from bounds.algebra.trusted.polynomials import Fact, as_poly, variable
from bounds.algebra.trusted.problems import Problem
from bounds.language.parser import parse
from bounds.terms import substitute
from bounds.terms.errors import Refused

TRIALS = 100
ALONG_A_SEGMENT = ("monotone", "extremes")
ON_SUMS = ("telescope", "regroup", "termwise", "series")
STRAY_SUM = to_poly(parse("sum(1/k, k, n, 3)")).atoms[0]
WHOLE = range(-4, 10)
GRID = [*WHOLE, *(Fraction(k, 8) for k in range(-31, 40, 2)), Fraction(1, 2), -50, 50]


class Steps:
    """Random arguments for each rule, under its name. Many break a side condition."""

    def __init__(self, random, problem, at):
        self.random, self.problem, self.at = random, problem, at
        self.moved = None  # The name that the premises let vary.
        self.meaning = None  # What a new name stands for.
        self.reused = set()  # Names of the point that the problem lacks, and that get that meaning.

    def pick(self, *options):
        return self.random.choice(options)

    def poly(self, forms=(*SMOOTH, *ROUGH)):
        return poly(self.random, self.pick(0, 0, 1, 2), forms)

    def fact(self):
        fact = true_fact(self.random, self.at, self.pick(0, 1, 2))
        return self.pick(fact, fact.negation, Fact(self.poly(), fact.relation))

    def name(self):
        return self.pick("x", "x", "y", "n")

    def new_name(self):
        self.reused = {self.pick("u", "u", "y")}
        return min(self.reused)

    def sum(self):
        return self.pick(*(atom for atom in (*self.problem.atoms, STRAY_SUM) if atom.head == "sum"))

    def end(self, side):
        beyond = as_poly(self.at["x"] - side * self.pick(0, Fraction(1, 2), 1, 2, 3))
        return End(self.pick(None, beyond, beyond, beyond, self.poly()), side, self.pick(0, 0, 1))

    def instance(self, table=LEMMAS, skipped=0):
        name = self.pick(*table)
        return name, tuple(self.poly() for _ in list(signature(table[name]).parameters)[skipped:])

    def evident(self):
        return ()

    simplify = strip = evident

    def keep(self):
        return (tuple(self.pick(fact, fact, self.fact()) for fact in self.problem.facts[1:]),)

    def have(self):
        return (self.fact(),)

    split = have

    def contrapose(self):
        return (self.pick(*self.problem.facts, self.fact()),)

    def each(self):
        return self.pick("n", "n", "x"), self.pick(-2, 0, 1), self.pick(-1, 2, 4)

    def substitute(self):
        name = self.name()
        return name, self.pick(self.poly(), as_poly(self.at[name]))

    def isolate(self):
        return *self.contrapose(), self.name()

    def forget(self):
        return (self.name(),)

    def abbreviate(self):
        atom = self.pick(*self.problem.atoms, *self.poly().atoms)
        self.meaning = atom.poly
        return atom, self.new_name()

    def change(self):
        x, u = variable("x"), variable("u")
        self.meaning, back = self.pick((x - 1, u + 1), (x * x, u), (self.poly(), u * u))
        return "x", back, self.new_name(), self.meaning, self.pick((), (u > 0,))

    def decompose(self):
        return self.fact(), self.fact(), self.pick(False, True)

    def compare(self):
        larger = self.pick(self.poly(), *self.problem.goal.poly.parts)
        return larger, self.pick("exp", "log", 2, 3, -1)

    def lemma(self):
        return self.instance()

    def solver(self):
        return tuple(self.instance() for _ in range(self.pick(0, 1, 2))), 5000, self.pick(0, 0, 1)

    def branch_and_bound(self):
        return (30,)

    def monotone(self):
        self.moved = "x"
        return "x", self.end(self.pick(1, -1)), self.pick(False, False, True)

    def extremes(self):
        self.moved = "x"
        return "x", self.end(1), self.end(-1), self.pick(False, True)

    def induct(self):
        self.moved, side = "n", self.pick(1, -1)
        return "n", self.pick(self.poly(), as_poly(self.at["n"] - side * self.pick(1, 2, 3))), side

    def telescope(self):
        k = variable("k")
        partial = self.pick(k, k * k, k * (k + 1) / 2) * self.poly()
        return (
            self.sum(),
            self.pick("k", "k", "n"),
            partial,
            self.pick(0, 1, 2),
            self.pick(1, 0, -1),
        )

    def regroup(self):
        atom, shift = self.sum(), as_poly(self.pick(0, 1, -2, Fraction(1, 2)))
        return atom, self.pick(*atom.args[1:], self.poly()), self.pick(shift, shift, self.poly())

    def termwise(self):
        return tuple((self.sum(), self.poly()) for _ in range(self.pick(1, 2))), self.poly()

    def series(self):
        return self.sum(), *self.instance(SERIES, skipped=1), self.poly(), self.pick(False, True)

    def points(self, premise):
        """Where the failure of the problem may have gone."""
        options = {name: [x] for name, x in self.at.items()}
        for name in premise.names - self.at.keys() | self.reused:
            if self.moved:
                options[name] = [self.at[self.moved]]
            else:
                options[name] = WHOLE if self.meaning is None else [self.value(self.meaning)]
        if self.moved:
            options[self.moved] = [self.at[self.moved], *(WHOLE if self.moved == "n" else GRID)]
        return (dict(zip(options, xs, strict=True)) for xs in product(*options.values()))

    def value(self, some):
        return substitute(to_term(some), self.at)


def accepted_steps(rule, seed, trials):
    random, name = Random(seed), rule.__name__
    forms = SMOOTH if name in ALONG_A_SEGMENT else [*SMOOTH, *ROUGH, *SUMS * (name in ON_SUMS) * 9]
    for _ in range(trials):
        problem, at = false_problem(random, [*forms, *SUMS[: name not in ALONG_A_SEGMENT]])
        steps = Steps(random, problem, at)
        with suppress(Refused):
            yield steps, Inference(problem, rule, getattr(steps, name)())


def some_fails(premises, steps):
    return any(may_fail(premise, at) for premise in premises for at in steps.points(premise))


def is_sound(steps, inference):
    premises = inference.premises
    if some_fails(premises, steps):
        return True
    # A pole or a stationary point may lie off the grid, but then no proof can be found either.
    on_a_segment = inference.rule.__name__ in ALONG_A_SEGMENT
    return on_a_segment and ProofSearch(strategies, 40).prove(list(premises)) is None


def described(inference, at):
    facts, goal = inference.problem
    return f"{[to_formula(fact) for fact in facts]} |- {to_formula(goal)} fails at {at}"


# Those for other binders than finite sums have an oracle of their own, in `test_binders.py`.
PLAIN_RULES = sorted((rule for rule in RULES if hasattr(Steps, rule.__name__)), key=str)


@pytest.mark.parametrize("rule", PLAIN_RULES, ids=lambda rule: rule.__name__)
def test_a_rule_leaves_something_false_of_a_false_problem(rule):
    with ctx.workprec(PRECISION):
        for steps, inference in accepted_steps(rule, seed=0, trials=TRIALS):
            assert is_sound(steps, inference), described(inference, steps.at)


LEFT, RIGHT = End(as_poly(-1), 1), End(as_poly(1), -1)


@pytest.mark.parametrize(
    ("goal", "rule", "args"),
    [
        ("-1/x >= 0", monotone, ("x", LEFT)),
        ("1 - 1/x^2 >= 0", extremes, ("x", LEFT, RIGHT, True)),
        ("1 - 1/x^2 >= 0", extremes, ("x", LEFT, RIGHT, False)),
        ("sqrt(x^2 + y^2) >= 1", extremes, ("x", LEFT, RIGHT, False)),
        ("-1/n >= 0", induct, ("n", as_poly(-1), 1)),
    ],
)
def test_no_rule_steps_over_a_pole_or_a_corner(goal, rule, args):
    [(*facts, last)] = cases(parse(f"n in Integers and n >= -1 and -1 <= x <= 1 and {goal}"))
    steps = Steps(None, Problem(tuple(facts), last), {"x": Fraction(1, 2), "y": 0, "n": 1})
    steps.moved = args[0]
    assert may_fail(steps.problem, steps.at)
    assert some_fails(Inference(steps.problem, rule, args).premises, steps)

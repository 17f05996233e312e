"""Random false problems for the prover's checker, each with a point at which it fails."""

from fractions import Fraction
from functools import lru_cache
from math import prod

from flint import ctx

from bounds.algebra.trusted.normal import to_poly
from bounds.algebra.trusted.polynomials import Fact, variable
from bounds.algebra.trusted.problems import Problem
from bounds.language.parser import parse
from bounds.numerics.rigorous import ball, truth, value
from bounds.terms import Number, Symbol, call
from bounds.terms.errors import Refused, Undecided, Undefined

LEAVES = ["x", "x", "x", "y", "n", "n", "0", "1", "2", "-1", "1/2", "x - 1", "x + y", "n - 1"]
SMOOTH = [
    "{} + {}", "{} - {}", "{}*{}", "{}*{}", "{}/{}", "1/{}", "-{}", "{}^2", "{}^3", "{}^(-2)",
    "sqrt({})", "{}^(1/3)", "{}^(-1/2)", "{}^(3/2)", "exp({})", "log({})", "Phi({})", "tanh({})",
    "sin({})", "cos({} + pi/2)", "tan({})", "asin({})", "atan({})",
]  # fmt: skip
ROUGH = [
    "abs({})", "max({}, {})", "min({}, {})", "ceil({})", "floor({})", "{}^n", "{}^{}", "(-1)^n*{}",
    "factorial(n + 1)*{}", "factorial(n - 1)/{}", "binomial(n, 2 - n)*{}", "binomial(3, n) + {}",
    "Gamma({})", "Gamma(x + 1)*{}", "kl({}, 1/3)",
]  # fmt: skip
SUMS = ["sum({}*k, k, 1, n)", "sum({}/k, k, n, 3)", "sum({}^k, k, 0, n)", "sum(1/k^2, k, n, 2*n)"]
REALS = [Fraction(k, 2) for k in (-4, -2, -1, 0, 0, 1, 2, 2, 3, 4, 8)]
RELATIONS = [">", ">=", ">", ">=", "=", "!=", "integer", "fractional"]


@lru_cache(4096)
def to_term(some):
    """Word for word, so that it is defined just where the polynomial is."""
    result = Number(0)
    for monomial, c in some.items:
        powers = (_atom_term(atom) ** Fraction(e) for atom, e in monomial)
        result += prod(powers, start=Number(Fraction(int(c.p), int(c.q))))
    return result


def _atom_term(atom):
    args = [to_term(arg) for arg in atom.args]
    if atom.head == "sum":
        args.insert(1, Symbol(atom.label))
    if atom.head in ("name", "base"):
        return args[0] if args else Symbol(atom.label)
    return call(atom.head, *args)


def to_formula(fact):
    whole = call("integer", term := to_term(fact.poly))
    return {"integer": whole, "fractional": ~whole}.get(fact.relation, call(fact.relation, term, 0))


def text(random, depth, forms):
    if depth <= 0:
        return random.choice(LEAVES)
    parts = (f"({text(random, depth - random.randint(1, 2), forms)})" for _ in range(2))
    return random.choice(forms).format(*parts)


def poly(random, depth=1, forms=(*SMOOTH, *ROUGH)):
    while True:
        try:
            return to_poly(parse(text(random, depth, forms)))
        except Refused:
            continue


def point(random):
    return {"x": random.choice(REALS), "y": random.choice(REALS), "n": random.randint(-2, 4)}


def outcome(fact, at):
    """True, False, "undefined", or "tie" if balls cannot tell."""
    try:
        with ctx.workprec(128):
            return truth(to_formula(fact), at)
    except Undefined:
        return "undefined"
    except Undecided:
        return "tie"


def may_fail(problem, at):
    return outcome(problem.goal, at) in (False, "tie") and all(
        outcome(fact, at) in (True, "tie") for fact in problem.facts
    )


def near(random, some, at):
    """The polynomial, less a simple number that is close to its value."""
    try:
        size = float(ball(value(to_term(some), at)))
    except (Undefined, Undecided):
        return some
    return some - Fraction(round(2 * size) + random.randint(-1, 1), 2) if abs(size) < 99 else some


def true_fact(random, at, depth, forms=(*SMOOTH, *ROUGH)):
    while True:
        some = poly(random, depth, forms)
        some = near(random, some, at) if random.random() < 0.6 else some
        fact = Fact(some * random.choice((1, -1)), random.choice(RELATIONS))
        if (found := outcome(fact, at)) in (True, False):
            return fact if found else fact.negation


def false_problem(random, forms):
    at = point(random)
    facts = [
        true_fact(random, at, random.choice((0, 0, 1, 2))) for _ in range(random.randint(0, 4))
    ]
    goal = true_fact(random, at, random.randint(1, 3), forms).negation
    return Problem((Fact(variable("n"), "integer"), *facts), goal), at

"""Exact and simulated values against the plainest simulation: every draw of every sequence."""

from math import sqrt
from random import Random

import numpy as np

from bounds.language.parser import parse
from bounds.numerics.floats import array
from bounds.results import Options
from bounds.sampling.estimate import estimate
from bounds.terms import Symbol, replace
from bounds.terms.errors import Undecided

RUNS, LENGTH, TRIALS = 20_000, 4, 40
# The parameters are dyadic and so are the counts, so that floats see each tie at an atom.
LAWS = {
    "Normal(1, 2)": lambda rng, size: rng.normal(1, 2, size),
    "Uniform(-1, 2)": lambda rng, size: rng.uniform(-1, 2, size),
    "Exponential(2)": lambda rng, size: rng.exponential(1 / 2, size),
    "Laplace(1, 1/2)": lambda rng, size: rng.laplace(1, 1 / 2, size),
    "ChiSquared(3)": lambda rng, size: rng.chisquare(3, size),
    "Beta(2, 1/2)": lambda rng, size: rng.beta(2, 1 / 2, size),
    "StudentT(30)": lambda rng, size: rng.standard_t(30, size),
    "Pareto(1/2, 30)": lambda rng, size: rng.random(size) ** (-1 / 30) / 2,
    "Bernoulli(1/4)": lambda rng, size: rng.binomial(1, 1 / 4, size),
    "Bernoulli(1)": lambda rng, size: np.ones(size),
    "Rademacher()": lambda rng, size: rng.choice([-1, 1], size),
    "Binomial(3, 1/2)": lambda rng, size: rng.binomial(3, 1 / 2, size),
    "Poisson(3/2)": lambda rng, size: rng.poisson(3 / 2, size),
    "Discrete([2, -1, 1/2], [1/8, 1/2, 3/8])": lambda rng, size: rng.choice(
        [2, -1, 1 / 2], size, p=[1 / 8, 1 / 2, 3 / 8]
    ),
}
STATISTICS = {
    f"{head}({name}, {count})": (name, count, function)
    for head, function in (("mean", np.mean), ("total", np.sum), ("maximum", np.max))
    for name, count in (("X", 2), ("X", 4), ("Y", 2))
}
LEAVES = [*STATISTICS, "X", "X", "X", "Y", "Y", "1/2"]
FORMS = [
    "{} + {}", "{} - {}", "{} - 2*{}", "{}*{}", "abs({} - 1)", "max({}, {})", "min({}, 1)", "{}^2",
    "floor({})", "ceil(-{})", "exp(-abs({}))", "1/(1 + {}^2)", "sqrt(abs({}))", "-{}",
]  # fmt: skip


def expression(random, depth):
    if depth <= 0:
        return random.choice(LEAVES)
    parts = (f"({expression(random, depth - random.randint(1, 2))})" for _ in range(2))
    return random.choice(FORMS).format(*parts)


def event(random):
    relation = random.choice(["<", "<=", ">", ">=", "=", "!="])
    link = f"{expression(random, random.randint(0, 2))} {relation} {random.randint(-2, 8)}/2"
    return (
        link if random.random() < 0.7 else f"{link} {random.choice(['and', 'or'])} {event(random)}"
    )


def plainly(quantity, laws, rng):
    """The value, and its standard error."""
    draws = {name: LAWS[law](rng, (RUNS, LENGTH)) for name, law in laws.items()}
    columns = {text: f(draws[x][:, :n], axis=1) for text, (x, n, f) in STATISTICS.items()}
    body = replace(quantity.args[0], {parse(text): Symbol(text) for text in STATISTICS})
    values = 1.0 * array(body, columns | {name: x[:, 0] for name, x in draws.items()})
    if quantity.head == "Var":
        values = (values - values.mean()) ** 2
    return values.mean(), values.std() / sqrt(RUNS) + 2 / RUNS


def disagreements(seed, trials):
    random, rng = Random(seed), np.random.default_rng(seed)
    for _ in range(trials):
        head = random.choice(["P", "P", "E", "Var"])
        body = event(random) if head == "P" else expression(random, random.randint(1, 2))
        quantity, laws = parse(f"{head}({body})"), {x: random.choice([*LAWS]) for x in "XY"}
        if not quantity.names:
            continue
        truth, error = plainly(quantity, laws, rng)
        variables = {name: parse(f"X ~ {law}").args[1] for name, law in laws.items()}
        for simulate in (False, True):
            options = Options(jobs=1, samples=RUNS, confidence=1 - 1e-6, simulate=simulate)
            try:
                found = estimate(quantity, variables, options, rigorous=True, budget=300)
            except Undecided:
                continue
            if not found.low - 7 * error <= truth <= found.high + 7 * error:
                yield quantity, laws, truth, found


def test_each_interval_holds_the_plainly_simulated_value():
    assert not list(disagreements(seed=0, trials=TRIALS))

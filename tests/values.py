"""Shorthand for the tests of exact and simulated values."""

from flint import ctx

from bounds.language.parser import parse
from bounds.results import Options
from bounds.sampling.estimate import estimate
from bounds.sampling.exact.values import enclose

LAWS = {
    "Z": "Normal(0, 1)",
    "G": "Normal(1, 2)",
    "U": "Uniform(0, 1)",
    "W": "Uniform(-1, 3)",
    "T": "Exponential(2)",
    "L": "Laplace(1, 2)",
    "Chi": "ChiSquared(3)",
    "Cauchy": "StudentT(1)",
    "St": "StudentT(3)",
    "Pa": "Pareto(2, 2.5)",
    "Be": "Beta(1/2, 2)",
    "B": "Bernoulli(0.3)",
    "R": "Rademacher()",
    "S": "Binomial(100, 1/2)",
    "N": "Poisson(4.5)",
    "D": "Discrete([2.5, -1, 0], [0.3, 0.2, 0.5])",
    "I": "Discrete([-sqrt(2), 1/sqrt(2)], [1/3, 2/3])",
    "J": "Discrete([0, 1, sqrt(2)], [0.2, 0.5, 0.3])",
}


def declared(laws):
    return {name: parse(f"{name} ~ {law}").args[1] for name, law in laws.items()}


VARIABLES = declared(LAWS)


def exact(quantity, **laws):
    with ctx.workprec(96):
        return enclose(parse(quantity), VARIABLES | declared(laws), budget=60_000)


def estimated(expression, laws={}, rigorous=False, **options):  # noqa: B006
    variables = VARIABLES | declared(laws)
    return estimate(
        parse(expression), variables, Options(**{"jobs": 1, **options}), rigorous=rigorous
    )


def simulated(expression, laws={}, **options):  # noqa: B006
    return estimated(expression, laws, simulate=True, **options)

"""The classes of laws. A law is a member if it has each fact of the record."""

from bounds.terms import Apply, Operand, Phrase, call
from bounds.vocabulary.laws.record import Law


def finite_law(*outcomes: tuple[Operand, Operand]) -> Apply:
    values, probabilities = zip(*((x, p) for x, p in outcomes if p != 0), strict=True)
    return call("Discrete", call("list", *values), call("list", *probabilities))


CLASSES = {
    "NonNegative": Law(
        ("mu",),
        lambda mu: mu >= 0,
        is_class=True,
        low=lambda mu: 0,
        mean=lambda mu: mu,
        members=lambda mu: [call("Exponential", 1 / mu), finite_law((mu, 1))],
        words=lambda mu: Phrase("non-negative with mean {}", [mu]),
    ),
    "FiniteVariance": Law(
        ("mu", "sigma"),
        lambda mu, sigma: sigma > 0,
        is_class=True,
        mean=lambda mu, sigma: mu,
        variance=lambda mu, sigma: sigma**2,
        members=lambda mu, sigma: [call("Normal", mu, sigma)],
        words=lambda mu, sigma: Phrase("of mean {} and variance {}", [mu, sigma**2]),
    ),
    "Bounded": Law(
        ("a", "b", "mu"),
        lambda a, b, mu: (a <= mu) & (mu <= b),
        is_class=True,
        low=lambda a, b, mu: a,
        high=lambda a, b, mu: b,
        mean=lambda a, b, mu: mu,
        members=lambda a, b, mu: [
            finite_law((a, (b - mu) / (b - a)), (b, (mu - a) / (b - a))),
            finite_law((mu, 1)),
        ],
        words=lambda a, b, mu: Phrase("in {} with mean {}", [call("list", a, b), mu]),
    ),
    "Bounded/4": Law(
        ("a", "b", "mu", "sigma"),
        lambda a, b, mu, sigma: (a <= mu) & (mu <= b) & (sigma >= 0),
        is_class=True,
        low=lambda a, b, mu, sigma: a,
        high=lambda a, b, mu, sigma: b,
        mean=lambda a, b, mu, sigma: mu,
        variance_bound=lambda a, b, mu, sigma: sigma**2,
        members=lambda a, b, mu, sigma: [finite_law((mu, 1))],
        words=lambda a, b, mu, sigma: Phrase(
            "in {} with mean {} and variance at most {}", [call("list", a, b), mu, sigma**2]
        ),
    ),
    "SubExponential": Law(
        ("mu", "nu", "b"),
        lambda mu, nu, b: (nu > 0) & (b > 0),
        is_class=True,
        mean=lambda mu, nu, b: mu,
        subexponential=lambda mu, nu, b: (nu**2, b),
        members=lambda mu, nu, b: [call("Normal", mu, nu), finite_law((mu, 1))],
        words=lambda mu, nu, b: Phrase("({}, {})-subexponential about its mean {}", [nu, b, mu]),
    ),
    "SubGaussian": Law(
        ("mu", "sigma"),
        lambda mu, sigma: sigma > 0,
        is_class=True,
        mean=lambda mu, sigma: mu,
        variance_proxy=lambda mu, sigma: sigma**2,
        members=lambda mu, sigma: [call("Normal", mu, sigma), finite_law((mu, 1))],
        words=lambda mu, sigma: Phrase("{}-subgaussian about its mean {}", [sigma, mu]),
    ),
}

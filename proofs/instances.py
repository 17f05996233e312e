"""Special cases of the bandit theorems that the claim language can say."""

from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.readers.claims import read_claim


class ExampleArms(NamedTuple):
    laws: str
    given: tuple[str, ...]


TWO_ARMS = ExampleArms("[SubGaussian(Delta, 1), SubGaussian(0, 1)]", ("Delta > 0",))
THREE_ARMS = ExampleArms(
    "[SubGaussian(0, 1), SubGaussian(-Delta_2, 1), SubGaussian(-Delta_3, 1)]",
    ("Delta_2 > 0", "Delta_3 > 0"),
)
TWO_COINS = ExampleArms("[Bernoulli(p), Bernoulli(q)]", ("0 <= q < p <= 1",))


def example(show: str, *given: str, arms: ExampleArms) -> Claim:
    """A claim about n rounds, in which the word `arms` stands for this list."""
    rounds = ("n in Integers", "n >= 1")
    return read_claim(show.replace("arms", arms.laws), [*arms.given, *rounds, *given])

"""Property tests of a claim with Hypothesis, inside a check or under pytest."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import hypothesis
import numpy as np
from hypothesis import strategies as st

from bounds.algebra.refutation.space import DIGITS, LEVEL, ON_EDGE, Genes
from bounds.language.claims import Claim
from bounds.sampling.adversary.search import Adversary
from bounds.sampling.adversary.settings import SearchSpace, Setting

Test: TypeAlias = Callable[..., None]

# Choices are made of booleans. For a number, Hypothesis would search the user's modules for
# constants, which is slow, writes to the working folder and changes what a seed draws.
SIZE_BITS, STYLE_BITS = 4, 4
STEP, LAST_STEP = 1 / 3, 13  # Larger sizes stand for the edges of the givens.
_GOLDEN = np.array([0.8191725134, 0.6710436067, 0.5497004779])  # Spread a style over three genes.


def settings(claim: Claim) -> st.SearchStrategy[Setting]:
    """Parameters that meet the givens of a claim, with a law for each of its classes."""
    space = SearchSpace(claim)
    return _genes(space).map(lambda genes: _setting(space, genes)).filter(bool)  # type: ignore[return-value]


def assert_holds(setting: Setting) -> None:
    """Fail at a confirmed counterexample, and steer Hypothesis to where the bound is tightest."""
    adversary = Adversary(setting.space, seed=0)
    observation = adversary.visit(setting)
    if adversary.finding:
        found = adversary.finding.counterexample
        where = ", ".join(f"{name} = {x}" for name, x in found.values.items())
        why = adversary.finding.reason or f"{found.link} has sides {found.left} and {found.right}"
        raise AssertionError(f"{adversary.finding.verdict} at {where}: {why}")
    if observation is None:
        hypothesis.reject()
    hypothesis.target(observation.score, label="tightness")


def quietly(seed: int, examples: int) -> Callable[[Test], Test]:
    """Makes a test repeatable, and keeps it from the disk, the terminal and the user's profile."""
    chosen = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    return lambda test: hypothesis.seed(seed)(chosen(test))


def run_properties(adversary: Adversary, examples: int) -> None:
    """Let Hypothesis choose that many settings for the search."""

    @quietly(adversary.seed, examples)
    @hypothesis.given(_genes(adversary.space))
    def holds(genes: Genes) -> None:
        if not adversary.is_over and (
            observation := adversary.visit(_setting(adversary.space, genes), genes)
        ):
            hypothesis.target(observation.score)

    holds()


def _setting(space: SearchSpace, genes: Genes) -> Setting | None:
    return next(space.settings(genes[:, :, None]))


def _genes(space: SearchSpace) -> st.SearchStrategy[Genes]:
    axes, names = space.parameters.axes, len(space.parameters.axes) + len(space.classes)

    bits = SIZE_BITS + 1 + STYLE_BITS

    def expanded(choices: tuple[bool, ...]) -> Genes:
        # Hypothesis climbs from the last choice backwards, so the first parameter comes last.
        rows = np.array(choices[::-1], int).reshape(names, bits)
        sizes = rows[:, :SIZE_BITS] @ 2 ** np.arange(SIZE_BITS)
        signs = 1 - 2 * rows[:, SIZE_BITS]
        styles = rows[:, -STYLE_BITS:] @ 2 ** np.arange(STYLE_BITS)
        genes = np.vstack([signs * sizes * STEP, _GOLDEN[:, None] * styles % 1])
        for index, axis in enumerate(axes):
            if sizes[index] > LAST_STEP:
                genes[LEVEL, index] = signs[index] * ON_EDGE
            elif axis.integer:
                genes[LEVEL, index] = sizes[index] * 2 * STEP
            genes[DIGITS, index] = 2 + styles[index] % 2
        return genes

    return st.tuples(*[st.booleans()] * (names * bits)).map(expanded)

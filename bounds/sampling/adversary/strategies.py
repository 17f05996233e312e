"""Property tests of a claim with Hypothesis, inside a check or under pytest."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from bounds.algebra.space import ON_EDGE, Genes
from bounds.language.claims import Claim
from bounds.sampling.adversary.search import Search
from bounds.sampling.adversary.settings import Arena, Setting

STEPS, STEP = 20, 0.25  # Levels on each side of 0. The last two stand for the edges of the givens.
LEVELS = st.integers(-STEPS, STEPS)
STYLES = st.integers(0, 127)
_GOLDEN = np.array([0.8191725134, 0.6710436067, 0.5497004779])  # Spread a style over three genes.


def settings(claim: Claim) -> st.SearchStrategy[Setting]:
    """Parameters that meet the givens of a claim, with a law for each of its classes."""
    arena = Arena(claim)
    return _genes(arena).map(lambda genes: _setting(arena, genes)).filter(bool)  # type: ignore[return-value]


def assert_holds(setting: Setting) -> None:
    """Fail at a confirmed counterexample, and steer Hypothesis to where the bound is tightest."""
    search = Search(setting.arena, seed=0)
    look = search.visit(setting)
    if search.finding:
        found = search.finding.counterexample
        where = ", ".join(f"{name} = {x}" for name, x in found.values.items())
        why = search.finding.reason or f"{found.link} has sides {found.left} and {found.right}"
        raise AssertionError(f"{search.finding.verdict} at {where}: {why}")
    if look is None:
        hypothesis.reject()
    hypothesis.target(look.score, label="tightness")


def run_properties(search: Search, examples: int) -> None:
    """Let Hypothesis choose that many settings for the search."""

    @hypothesis.seed(search.seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(_genes(search.arena))
    def holds(genes: Genes) -> None:
        if not search.is_over and (look := search.visit(_setting(search.arena, genes), genes)):
            hypothesis.target(look.score)

    with _without_local_constants():
        holds()


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis would mine local modules for constants, and cache them in the user's folder."""
    with patch.object(providers, "_get_local_constants", Constants):
        yield


def _setting(arena: Arena, genes: Genes) -> Setting | None:
    return next(arena.settings(genes[:, :, None]))


def _genes(arena: Arena) -> st.SearchStrategy[Genes]:
    axes, names = arena.space.axes, len(arena.space.axes) + len(arena.classes)

    def expanded(choices: tuple[int, ...]) -> Genes:
        # Hypothesis climbs from the last choice backwards, so the first parameter comes last.
        steps, styles = np.array(choices[::-1], float).reshape(2, names)
        genes = np.vstack([steps * STEP, _GOLDEN[:, None] * styles % 1])
        for index, axis in enumerate(axes):
            if abs(steps[index]) > STEPS - 2:
                genes[0, index] = np.copysign(ON_EDGE, steps[index])
            elif axis.integer:
                genes[0, index] = abs(steps[index]) * 2 * STEP
            genes[3, index] = 2 + styles[index] % 2
        return genes

    return st.tuples(*[STYLES] * names, *[LEVELS] * names).map(expanded)

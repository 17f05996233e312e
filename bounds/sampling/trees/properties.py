"""Property tests of a claim over adapted sequences: Hypothesis chooses the trees."""

from __future__ import annotations

from itertools import islice

import hypothesis
from hypothesis import strategies as st

from bounds.language.claims import Claim
from bounds.results import Options, Result
from bounds.sampling.adversary.strategies import quietly
from bounds.sampling.trees.findings import result_of
from bounds.sampling.trees.search import TreeSearch

TREES, SHAPE_BITS, SEED_BITS = 8, 3, 8
EFFORT = 0.01  # On each tree. That is some hundreds of settings of its unknowns.


def property_test(claim: Claim, options: Options) -> Result:
    search = TreeSearch(claim, claim.assumptions, claim.goal, options.seed)
    shapes = list(islice(search.shapes, 2**SHAPE_BITS))

    @quietly(options.seed, TREES)
    @hypothesis.given(_numbers(SHAPE_BITS), _numbers(SEED_BITS))
    def holds(choice: int, seed: int) -> None:
        if shapes and not search.found:
            search.attempt(shapes[choice % len(shapes)], EFFORT, seed)

    holds()
    return result_of(search)


def _numbers(bits: int) -> st.SearchStrategy[int]:
    """Made of booleans, for the reason that `adversary.strategies` gives."""
    return st.tuples(*[st.booleans()] * bits).map(lambda xs: sum(x << k for k, x in enumerate(xs)))

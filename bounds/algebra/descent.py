"""Local descent over genes, on many chains at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bounds.algebra.space import ALL_DIGITS, DIGITS, LEVEL, ON_EDGE, Genes, Space

Score = Callable[[Genes], Any]


def descend(
    space: Space,
    genes: Genes,
    score: Score,
    width: int,
    rng: np.random.Generator,
    step: float = 0.5,
) -> Iterator[tuple[Genes, Any]]:
    """Each row of `genes` starts a chain. Yields every chain's best genes and score, for ever.

    `score` gets `width` proposals a chain, chain by chain. Steps span several scales and now and
    then repeat the recent drift, so that a chain can climb a sawtooth or follow a narrow valley.
    """
    _, names, chains = genes.shape
    shape, first = (names, chains, width), np.arange(chains) * width
    steps, drift = np.full((chains, 1), step), np.zeros((names, chains))
    while True:
        length = steps * np.exp(rng.normal(0, 1.5, (chains, width)))
        move = rng.normal(size=shape) * length * (rng.random(shape) < 0.65)
        coasting = rng.random((chains, width)) < 0.4
        move += coasting * (drift[..., None] * rng.normal(1, 2, (chains, width)) - 0.9 * move)
        move[..., 0] = 0
        proposals = np.repeat(genes, width, axis=2)
        moved = (move != 0).reshape(names, -1)
        start = proposals[LEVEL]
        leaving_edge = moved & (abs(start) >= ON_EDGE) & (rng.random(moved.shape) < 0.3)
        start = np.where(leaving_edge, np.sign(start) * rng.exponential(6, moved.shape), start)
        proposals[LEVEL] = np.where(abs(start) >= ON_EDGE, start, start + move.reshape(names, -1))
        proposals[DIGITS][moved] = ALL_DIGITS
        jumping = moved & (rng.random(moved.shape) < 0.03)
        proposals[:, jumping] = space.draw(chains * width, rng)[:, jumping]
        scores = score(proposals)
        choice = scores.reshape(chains, width).argmin(axis=1)
        taken = move[:, np.arange(chains), choice]
        drift = 0.8 * drift + taken
        used = np.sqrt(steps[:, 0] * abs(taken).max(axis=0, initial=0))
        steps[:, 0] = np.where(used > 0, np.minimum(1.3 * used, 8), steps[:, 0] * 0.3)
        steps[steps < 1e-14] = step
        genes = proposals[:, :, first + choice]
        yield genes, scores[first + choice]


def simplify(space: Space, genes: Genes, cost: Score, rng: np.random.Generator) -> Genes:
    """Genes of low `cost`, cheapest first, found by rounding and redrawing parts of `genes`."""
    for _ in range(8):
        proposals = genes[:, :, rng.integers(genes.shape[2], size=256)]
        shape = proposals.shape[1:]
        action = rng.random(shape)
        level = proposals[LEVEL]
        shrunk = level * rng.random(shape[1]) ** 0.5 + rng.normal(size=shape) * 0.02
        proposals[LEVEL] = np.where((action < 0.3) & (abs(level) < ON_EDGE), shrunk, level)
        fewer = np.ceil(proposals[DIGITS] * rng.random(shape) ** 2)
        proposals[DIGITS] = np.where((action > 0.1) & (action < 0.6), fewer, proposals[DIGITS])
        proposals[:, action > 0.85] = space.draw(shape[1], rng, wild=0)[:, action > 0.85]
        pool = np.concatenate([genes, proposals], axis=2)
        costs, rows = np.unique(cost(pool), return_index=True)
        genes = pool[:, :, rows[: max(1, np.isfinite(costs).sum())][:6]]
    return genes

"""Local descent over genes, on many chains at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from bounds.algebra.refutation.space import ALL_DIGITS, DIGITS, LEVEL, ON_EDGE, Genes, Space
from bounds.numerics.floats import Array

Score = Callable[[Genes], Array]


def descend(
    space: Space,
    genes: Genes,
    score: Score,
    width: int,
    rng: np.random.Generator,
    step: float = 0.5,
) -> Iterator[tuple[Genes, Array]]:
    """Each row of `genes` starts a chain. Yields every chain's best genes and score, for ever.

    `score` gets `width` proposals a chain, chain by chain. Each chain learns the shape of its good
    steps, so it can follow a narrow valley, and tries many lengths, so it can climb a sawtooth.
    """
    _, names, chains = genes.shape
    every, identity = np.arange(chains), np.eye(names)
    covariance = np.tile(identity * step**2, (chains, 1, 1))
    drift = np.zeros((chains, 1, names))
    while True:
        move = _moves(covariance, drift, width, rng)
        proposals = _moved(space, np.repeat(genes, width, axis=2), move.reshape(-1, names).T, rng)
        scores = score(proposals).reshape(chains, width)
        ranked = np.argsort(scores, axis=1, kind="stable")
        best = ranked[:, 0]
        drift = 0.7 * drift + move[every, best][:, None]
        good = move[every[:, None], ranked[:, : max(width // 4, 2)]]
        learnt = good.swapaxes(1, 2) @ good / good.shape[1] + drift.swapaxes(1, 2) @ drift / 4
        covariance = 0.4 * covariance + 0.6 * learnt
        size = np.trace(covariance, axis1=1, axis2=2)
        covariance[(size < 1e-29) | (size > 1e4)] = identity * step**2
        genes = proposals[:, :, every * width + best]
        yield genes, scores[every, best]


def _moves(covariance: Array, drift: Array, width: int, rng: np.random.Generator) -> Array:
    """Steps by chain, proposal and name. The first stays put, so that no chain gets worse."""
    chains, names, _ = covariance.shape
    size = np.trace(covariance, axis1=1, axis2=2)[:, None, None]
    root = np.linalg.cholesky(covariance + 1e-13 * size * np.eye(names))
    noise, kind = rng.normal(size=(chains, width, names)), rng.random((chains, width, 1))
    sparse = noise * np.sqrt(size / names) * (rng.random(noise.shape) < 0.6)
    move = np.where(kind < 0.25, sparse, noise @ root.swapaxes(1, 2))
    move = move * np.exp(rng.normal(0, 1.1, kind.shape)) + (kind > 0.8) * drift
    move[:, 0] = 0
    return move


def _moved(space: Space, genes: Genes, move: Array, rng: np.random.Generator) -> Genes:
    """Now and then a name leaves its edge, or is drawn afresh."""
    level, moving, luck = genes[LEVEL], move != 0, rng.random(move.shape)
    on_edge = abs(level) >= ON_EDGE
    leaving = np.where(
        moving & (luck > 0.9), np.sign(level) * rng.exponential(6, move.shape), level
    )
    genes[LEVEL] = np.where(on_edge, leaving, level + move)
    genes[DIGITS][moving] = ALL_DIGITS
    afresh = moving & (luck < 0.03)
    genes[:, afresh] = space.draw(genes.shape[2], rng)[:, afresh]
    return genes


def shrunk_genes(space: Space, genes: Genes, cost: Score, rng: np.random.Generator) -> Genes:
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

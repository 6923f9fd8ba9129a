"""Fits the velocities of a flat surface in perspective to measured ones, some of which are people's or wrong."""

from functools import lru_cache

import numpy as np

from seamwatch.arrays import Grid, Ints
from seamwatch.view_sample import block_centres
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import quantile

ROUNDS = (0.6, 0.4, 0.3, 0.25)
"""How far off a velocity may be in each round, as a share of the fitted one."""
STIFFNESS = np.diag([1e-3] * 2 + [0.3] * 4 + [1.0] * 2)
"""Keeps a field that is measured in one corner from running wild in the others."""


def fit_field(size: tuple[int, int], blocks: Ints, velocities: Grid) -> Grid | None:
    """Take velocities as x + iy, with the number of each one's block. Return one for every block, if enough agree."""
    terms, sizes = _terms(size), np.abs(velocities)
    # It starts from the commonest direction, since perspective spreads the speeds far more.
    directions = velocities / sizes
    some = directions[:: max(1, len(velocities) // 32), None]
    is_alike = (directions * some.conj()).real > limit.ALIGNED
    agreeing = is_alike[(is_alike @ np.sqrt(sizes)).argmax()]
    fitted = np.full(len(velocities), directions[agreeing].mean() * quantile(sizes[agreeing], 0.5))
    rows = terms[blocks]
    for reach in ROUNDS:
        off = np.abs(velocities - fitted) / (reach * np.abs(fitted) + 1e-6)
        weights = np.maximum(1 - off * off, 0)
        if np.count_nonzero(weights) < max(
            limit.MIN_FIELD_VECTORS, limit.MIN_FIELD_SHARE * len(weights) * (reach < 0.3)
        ):
            return None
        weights *= (sizes[weights > 0].mean() / (np.abs(fitted) + 1e-6)) ** 2
        weighted = rows.conj().T * weights
        field = terms @ np.linalg.solve((weighted @ rows).real + STIFFNESS, (weighted @ velocities).real)
        fitted = field[blocks]
    return field.reshape(block_centres(size).shape[:2]).astype("c8")


@lru_cache(maxsize=64)
def _terms(size: tuple[int, int]) -> Grid:
    x, y = ((block_centres(size).reshape(-1, 2) - np.array(size) / 2) / (max(size) / 2)).T
    one = np.ones_like(x)
    return np.stack([one, 1j * one, x, y, 1j * x, 1j * y, x * (x + 1j * y), y * (x + 1j * y)], axis=1)

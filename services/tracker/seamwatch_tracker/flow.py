"""The motion that the belt has shown at each place, which tells where a new lump will be next."""

import numpy as np

from seamwatch.arrays import Floats, Ints

CELLS = 8
"""Along each side of the picture."""
LEARNING_RATE = 0.1


class Flow:
    def __init__(self, saved: Floats | None = None) -> None:
        self.velocities: Floats = np.zeros((CELLS * CELLS, 2)) if saved is None else saved.reshape(-1, 2)
        """x and y in picture heights a second, for each cell, row by row."""

    def learn(self, centres: Floats, velocities: Floats, aspect: float) -> None:
        cells = _cells(centres, aspect)
        known = self.velocities[cells]
        self.velocities[cells] = np.where(known.any(axis=1)[:, None], known + LEARNING_RATE * (velocities - known), velocities)

    def at(self, centres: Floats, aspect: float) -> Floats:
        return self.velocities[_cells(centres, aspect)]


def _cells(centres: Floats, aspect: float) -> Ints:
    place = np.minimum(np.maximum(centres * (CELLS / aspect, CELLS), 0), CELLS - 1).astype(int)
    return place[:, 1] * CELLS + place[:, 0]

"""The motion that the belt has shown at each place, which tells where a new lump will be next."""

import numpy as np

from seamwatch.arrays import Floats, Ints
from seamwatch.v1.tracks_pb2 import ViewSample
from seamwatch.view_sample import block_centres, block_velocities
from seamwatch_tracker.table import Table

CELLS = 8
"""Along each side of the picture."""
LEARNING_RATE = 0.15
MIN_BLOCKS = 4
_PLACES = np.indices((CELLS, CELLS)).reshape(2, -1).T
_CELL_DISTANCES = ((_PLACES[:, None] - _PLACES) ** 2).sum(axis=2)


class Flow:
    def __init__(self, saved: Floats | None = None) -> None:
        self.velocities: Floats = np.zeros((2, CELLS * CELLS)) if saved is None else saved.reshape(2, -1)
        """x and y in picture heights a second, for each cell. Zero where nothing has moved yet."""

    def learn(self, centres: Floats, velocities: Floats, aspect: float) -> None:
        cells = _cells(centres, aspect)
        known = self.velocities.take(cells, axis=1)
        self.velocities[:, cells] = velocities + (1 - LEARNING_RATE) * (known - velocities) * (known != 0)

    def learn_from_picture(self, sample: ViewSample, aspect: float, min_speed: float) -> None:
        """The picture's own motion shows the way before any lump has been followed."""
        size = (sample.width, sample.height)
        units = np.array([aspect / sample.width, 1 / sample.height])
        velocities = block_velocities(sample, size).astype(float).reshape(-1, 2) * units
        fast = velocities[np.hypot(*velocities.T) > min_speed]
        if len(fast) >= MIN_BLOCKS:
            main = np.sort(fast, axis=0)[len(fast) // 2]
            # People and wrong matches go their own ways.
            agreeing = np.hypot(*(velocities - main).T) < np.hypot(*main) / 2
            if np.count_nonzero(agreeing) >= max(MIN_BLOCKS, len(fast) / 2):
                self.learn((block_centres(size).reshape(-1, 2) * units)[agreeing].T, velocities[agreeing].T, aspect)

    def drift(self, tracks: Table, aspect: float) -> Floats:
        """Return how far the belt has carried each track since it was seen, going by the nearest cell that is known."""
        distances = _CELL_DISTANCES[_cells(tracks.last_box[:2], aspect)]
        nearest = np.where(self.velocities.any(axis=0), distances, np.inf).argmin(axis=1)
        return self.velocities.take(nearest, axis=1) * tracks.unseen_seconds


def _cells(centres: Floats, aspect: float) -> Ints:
    columns, rows = (centres[0] * (CELLS / aspect)).astype(int), (centres[1] * CELLS).astype(int)
    return np.asarray(np.ravel_multi_index((rows, columns), (CELLS, CELLS), mode="clip"))

"""A camera's tracks as one array, a column a track, so that each step is a few operations on contiguous rows.

Lengths are in picture heights and times in seconds. A box is four rows: centre x, centre y, width and height.
Checkpoints hold this layout: a change to it needs a new `STATE_FORMAT` and a migration.
"""

import numpy as np

from seamwatch.arrays import Flags, Floats, Ints

ROWS = 34


class Table:
    def __init__(self, values: Floats) -> None:
        self.values = values
        self.box, self.centre, self.size = values[0:4], values[0:2], values[2:4]
        self.velocity = values[4:8]
        self.box_variance, self.covariance, self.velocity_variance = values[8:12], values[12:16], values[16:20]
        self.last_box, self.first_box = values[20:24], values[24:28]
        self.id: Floats = values[28]
        """0 until the track is confirmed."""
        self.hits: Floats = values[29]
        self.unseen_seconds: Floats = values[30]
        self.unseen_frames: Floats = values[31]
        self.label: Floats = values[32]
        self.label_lead: Floats = values[33]
        """By how many votes its label leads."""

    def __len__(self) -> int:
        return len(self.id)

    def where(self, chosen: Flags) -> "Table":
        return Table(self.values.compress(chosen, axis=1))

    def at(self, indexes: Ints) -> "Table":
        return Table(self.values.take(indexes, axis=1))

    def plus(self, other: "Table") -> "Table":
        return Table(np.concatenate([self.values, other.values], axis=1))


_TO_CORNERS = np.array([[1, 0, -0.5, 0], [0, 1, 0, -0.5], [1, 0, 0.5, 0], [0, 1, 0, 0.5]])


def corners(boxes: Floats) -> Floats:
    """Return rows of left, top, right and bottom. Each is one exact halving and one sum, on any CPU."""
    return _TO_CORNERS @ boxes


def overlaps(first: Floats, second: Floats) -> Floats:
    """Return intersection over union for each pair of boxes."""
    one, other = corners(first)[:, :, None], corners(second)[:, None]
    width, height = np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0)
    shared = width * height
    ratio: Floats = shared / ((first[2] * first[3])[:, None] + second[2] * second[3] - shared)
    return ratio


def squared_sizes(boxes: Floats) -> Floats:
    """Return the scale of each of a box's four values: width, height, width, height, squared."""
    squared = boxes[2:] * boxes[2:]
    return np.concatenate([squared, squared])

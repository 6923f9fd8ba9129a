"""Finds one piece of texture in another."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid


class Match(NamedTuple):
    x: float
    y: float
    score: float
    """A correlation."""

    @property
    def distance(self) -> float:
        return math.hypot(self.x, self.y)


def cut(texture: Grid, left: float, top: float, width: int, height: int) -> Grid:
    """Return a part of the texture, at any fraction of a pixel. Past the picture's edge it repeats the edge."""
    return cv2.getRectSubPix(texture, (width, height), (left + (width - 1) / 2, top + (height - 1) / 2))


def correlations(texture: Grid, template: Grid, mask: Flags, floor: float) -> Grid:
    """Score each place of a template that is zero outside its mask. A far fainter likeness counts for less.

    `floor` is an energy that both are taken to share, by which one blank is like another.
    """
    energy = float(np.vdot(template, template)) + 1e-6
    found = cv2.matchTemplate(texture * texture, mask.astype("f4"), cv2.TM_CCORR)
    shared = cv2.matchTemplate(texture, template, cv2.TM_CCORR)
    return (shared + floor) / np.sqrt((energy + floor) * (np.maximum(found, 0.1 * energy) + floor))


def correlation(first: Grid, second: Grid) -> float:
    return float(np.vdot(first, second)) / math.sqrt(
        float(np.vdot(first, first)) * float(np.vdot(second, second)) + 1e-6
    )


def best_match(scores: Grid) -> Match:
    """Return the peak's offset from the middle, between pixels. Along a rail, where all fit alike, it is the middle."""
    rows, columns = scores.shape
    scores = scores * _nearness(rows, columns)
    _, score, _, (x, y) = cv2.minMaxLoc(scores)
    return Match(x - columns // 2 + _vertex(scores[y], x), y - rows // 2 + _vertex(scores[:, x], y), score)


@lru_cache
def _nearness(rows: int, columns: int) -> Grid:
    return (1 - 0.01 * np.hypot(np.arange(columns) - columns // 2, np.arange(rows)[:, None] - rows // 2)).astype("f4")


def _vertex(scores: Grid, peak: int) -> float:
    if not 0 < peak < len(scores) - 1:
        return 0.0
    before, at, after = scores[peak - 1 : peak + 2].tolist()
    return (after - before) / (2 * (2 * at - before - after) + 1e-9)

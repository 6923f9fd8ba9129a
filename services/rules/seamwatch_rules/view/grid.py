"""Between a sample's pixels and its cells."""

from functools import lru_cache

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid, Picture
from seamwatch.geometry import inside
from seamwatch.settings import Point
from seamwatch.view_sample import BLOCK

CELL = 4
Shape = tuple[int, ...]


def cell_means(values: Grid) -> Grid:
    """Return the mean around each cell, over twice its side, so that a cell holds enough texture to judge."""
    return cv2.blur(values, (2 * CELL, 2 * CELL))[CELL // 2 :: CELL, CELL // 2 :: CELL]


def local_means(values: Grid) -> Grid:
    return cv2.blur(values, (5, 5))


def to_pixels(cells: Flags, shape: Shape) -> Flags:
    return cv2.resize(cells.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)


def to_blocks(cells: Flags, shape: Shape) -> Flags:
    return cells[:: BLOCK // CELL, :: BLOCK // CELL][: shape[0], : shape[1]]


def from_blocks(blocks: Flags, shape: Shape) -> Flags:
    cells = np.zeros(shape, bool)
    cells[: 2 * blocks.shape[0], : 2 * blocks.shape[1]] = blocks.repeat(2, axis=0).repeat(2, axis=1)
    return cells


def to_cells(pixels: Picture) -> Picture:
    return pixels[CELL // 2 :: CELL, CELL // 2 :: CELL]


def grown(flags: Flags, by: int = 1) -> Flags:
    return cv2.dilate(np.ascontiguousarray(flags).view(np.uint8), _square(by)).view(bool)


def closed(flags: Flags, by: int = 1) -> Flags:
    return cv2.morphologyEx(flags.view(np.uint8), cv2.MORPH_CLOSE, _square(by)).view(bool)


def opened(flags: Flags) -> Flags:
    return cv2.morphologyEx(flags.view(np.uint8), cv2.MORPH_OPEN, _square(2)).view(bool)


def share(flags: Flags, among: Flags) -> float:
    return int(np.count_nonzero(flags & among)) / max(1, int(np.count_nonzero(among)))


def quantile(values: Grid, rank: float) -> float:
    """NumPy's own takes ten times as long on arrays this small."""
    return float(np.sort(values, axis=None)[int(rank * values.size)]) if values.size else 0.0


@lru_cache(maxsize=4096)
def cells_in(zone: tuple[Point, ...] | None, shape: Shape) -> Flags:
    if zone is None:
        return np.ones(shape, bool)
    centres = (np.indices(shape).reshape(2, -1).T[:, ::-1] + 0.5) / shape[::-1]
    cells = inside(centres, np.array(zone))
    cells[np.linalg.norm(centres - np.mean(zone, axis=0), axis=1).argmin()] = True  # A zone may be very small.
    return cells.reshape(shape)


@lru_cache
def _square(reach: int) -> Grid:
    return np.ones((2 * reach + 1,) * 2, np.uint8)

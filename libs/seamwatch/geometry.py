"""Boxes, lines and polygons. A box is a row of left, top, right, bottom; y points down."""

import numpy as np

from seamwatch.arrays import Flags, Floats


def centres(boxes: Floats) -> Floats:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def sizes(boxes: Floats) -> Floats:
    return boxes[:, 2:] - boxes[:, :2]


def areas(boxes: Floats) -> Floats:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def corners(centre: Floats, size: Floats) -> Floats:
    """Build boxes from their centres and sizes."""
    half = size / 2
    return np.concatenate([centre - half, centre + half], axis=1)


def intersections(first: Floats, second: Floats) -> Floats:
    """Return the area that each box of `first` shares with each box of `second`."""
    width = np.minimum(first[:, 2, None], second[:, 2]) - np.maximum(first[:, 0, None], second[:, 0])
    height = np.minimum(first[:, 3, None], second[:, 3]) - np.maximum(first[:, 1, None], second[:, 1])
    shared: Floats = np.maximum(width, 0) * np.maximum(height, 0)
    return shared


def iou(first: Floats, second: Floats) -> Floats:
    """Return intersection over union for each pair of boxes."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared + 1e-12)


def inside(points: Floats, polygon: Floats) -> Flags:
    """Tell which points lie in a polygon, convex or not, by the even-odd rule."""
    start, end = polygon, np.roll(polygon, -1, axis=0)
    x, y = points[:, :1], points[:, 1:]
    spans = (start[:, 1] > y) != (end[:, 1] > y)
    side = (end[:, 0] - start[:, 0]) * (y - start[:, 1]) - (x - start[:, 0]) * (end[:, 1] - start[:, 1])
    crossings = spans & ((side > 0) == (end[:, 1] > start[:, 1]))
    odd: Flags = crossings.sum(axis=1) % 2 == 1
    return odd

"""Cheap appearance vectors: each box's pattern of light and colour, with no second network."""

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture

GRID = 4
LENGTH = 127
FLAT_CONTRAST = 8.0
"""Keeps the noise in a featureless box from being blown up into a pattern."""


def describe(picture: Picture, boxes: Floats) -> bytes:
    """Return GRID x GRID x 3 signed bytes for each box, which is given in the picture's pixels."""
    if not len(boxes):
        return b""
    limit = np.array(picture.shape[1::-1])
    near = np.minimum(np.maximum(boxes[:, :2], 0), limit - 1).astype(int)
    far = np.maximum(boxes[:, 2:].astype(int), near + 1)
    patches = [
        cv2.resize(picture[top:bottom, left:right], (GRID, GRID), interpolation=cv2.INTER_AREA)
        for (left, top), (right, bottom) in zip(near.tolist(), far.tolist())
    ]
    looks = np.array(patches, np.float32).reshape(len(boxes), -1)
    looks -= looks.mean(axis=1, keepdims=True)
    looks *= LENGTH / np.sqrt((looks**2).sum(axis=1, keepdims=True) + FLAT_CONTRAST**2)
    return looks.round().astype(np.int8).tobytes()

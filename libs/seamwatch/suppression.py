"""Turns a network's many overlapping guesses into one box an object."""

import cv2
import numpy as np

from seamwatch.arrays import Floats, Ints
from seamwatch.geometry import corners, iou

SAME_OBJECT_IOU = 0.5
MAX_CANDIDATES = 3000


def best_boxes(output: Floats, min_score: float, limit: int) -> tuple[Floats, Floats, Ints]:
    """Return boxes, scores and classes, best first, from rows of centre x, centre y, width, height, class scores.

    This is weighted NMS: a box is the mean of the guesses that it suppresses, which jitters less than the best guess.
    Classes suppress each other, or one object would be tracked and counted once for each.
    """
    (candidates,) = ((scores := output[4:].max(axis=0)) >= min_score).nonzero()
    if not len(candidates):
        return np.empty((0, 4)), np.empty(0), candidates
    candidates = candidates[np.isfinite(output[:4, candidates]).all(axis=0)]
    candidates = candidates[np.argsort(-scores[candidates], kind="stable")[:MAX_CANDIDATES]]
    guesses, scores = output[:, candidates].T, scores[candidates]
    boxes = corners(guesses[:, :2], guesses[:, 2:4])
    placed = np.concatenate([boxes[:, :2], guesses[:, 2:4]], axis=1, dtype=float)
    leaders = np.asarray(cv2.dnn.NMSBoxes(placed, scores, 0, SAME_OBJECT_IOU), np.intp)[:limit]  # type: ignore[arg-type]
    overlaps = iou(boxes[leaders], boxes)  # leaders x candidates
    overlaps[np.arange(len(leaders)), leaders] = 1
    near = overlaps > SAME_OBJECT_IOU
    weights = (near & (near.cumsum(axis=0) == 1)) * ((scores * overlaps) ** 2 + 1e-12)  # A guess joins its best leader.
    return weights @ boxes / weights.sum(axis=1, keepdims=True), scores[leaders], guesses[leaders, 4:].argmax(axis=1)

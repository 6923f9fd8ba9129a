"""Turns a network's many overlapping guesses into one box an object."""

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
    scores = output[4:].max(axis=0)
    (candidates,) = np.nonzero(scores >= min_score)
    candidates = candidates[np.argsort(-scores[candidates], kind="stable")[:MAX_CANDIDATES]]
    guesses, scores = output[:, candidates].T, scores[candidates]
    boxes = corners(guesses[:, :2], guesses[:, 2:4])
    unclaimed = np.isfinite(boxes).all(axis=1)
    boxes[~unclaimed] = 0
    leaders: list[int] = []
    merged: list[Floats] = []
    while len(leaders) < limit and unclaimed.any():
        leader = int(unclaimed.argmax())
        overlap = iou(boxes[leader : leader + 1], boxes)[0]
        overlap[leader] = 1
        group = unclaimed & (overlap > SAME_OBJECT_IOU)
        weights = group * (scores * overlap) ** 2 + 1e-12 * group
        leaders.append(leader)
        merged.append(weights @ boxes / weights.sum())
        unclaimed &= ~group
    return np.array(merged).reshape(-1, 4), scores[leaders], guesses[leaders, 4:].argmax(axis=1)

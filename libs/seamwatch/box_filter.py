"""Applies `min_score` and `min_size` to a frame's detections. The log keeps every box, for a replay with others."""

import numpy as np

from seamwatch.settings import CameraSettings
from seamwatch.v1.frames_pb2 import Detections

WEAK_SHARE = 0.4
"""Boxes down to this share of their threshold are kept for the tracker's second pass."""


def sure_boxes(detections: Detections, settings: CameraSettings) -> list[bool]:
    """Say which boxes may start a track and count as evidence."""
    if settings.filters_boxes:
        return _passing(detections, settings, 1)
    threshold = detections.threshold
    return [score >= threshold for score in detections.scores[:]]


def usable_boxes(detections: Detections, settings: CameraSettings) -> list[bool]:
    """Say which boxes may at least continue a track."""
    # Recorded detections can score less than any model reports, and only a `min_score` drops those.
    return _passing(detections, settings, WEAK_SHARE if settings.min_scores else 0)


def _passing(detections: Detections, settings: CameraSettings, score_share: float) -> list[bool]:
    aspect, sides, passing = detections.width / detections.height, detections.boxes[:], []
    for index, (label, score) in enumerate(zip(detections.classes[:], detections.scores[:])):
        min_score, min_size = settings.limits_of(detections.labels[label])
        left, top, right, bottom = sides[4 * index : 4 * index + 4]
        # Scores are 32-bit, in which 0.7 is a little less than 0.7.
        threshold = float(np.float32(score_share * (min_score or detections.threshold)))
        passing.append(
            (not score_share or score >= threshold) and max((right - left) * aspect, bottom - top) >= min_size
        )
    return passing

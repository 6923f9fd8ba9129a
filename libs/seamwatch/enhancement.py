"""Clears dust and raises contrast before a network sees a picture, the same way in training and in the detector."""

from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture

Step = Literal["dehaze", "enhance", "letterbox"]

DEHAZE_STRENGTH = 0.85
LEAST_TRANSMISSION = 0.07
AIRLIGHT_SHARE = 0.001
PATCH_SHARE = 1 / 30
"""Of the picture's shorter side, so that a patch covers the same scene at any input size."""
EDGE_VARIANCE = 1e-3


def enhanced(picture: Picture, steps: Iterable[Step]) -> Picture:
    if "dehaze" in steps:
        picture = dehaze(picture)
    return fuzzy_contrast(picture) if "enhance" in steps else picture


def dehaze(picture: Picture) -> Picture:
    """The dark channel prior (He, Sun and Tang, 2009): in clear air, most patches have a near-black channel."""
    side = 2 * max(1, round(min(picture.shape[:2]) * PATCH_SHARE / 2)) + 1
    dark = _dark_channel(picture, side).ravel()
    haziest = dark >= np.partition(dark, rank := -max(1, int(AIRLIGHT_SHARE * dark.size)))[rank]
    airlight = np.maximum(picture.reshape(-1, 3)[haziest].mean(axis=0), 1).astype(np.float32)
    relative = cv2.transform(picture, np.diag(255 / airlight))
    transmission = 1 - _dark_channel(relative, side) * np.float32(DEHAZE_STRENGTH / 255)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) * np.float32(1 / 255)
    gain = 1 / np.maximum(_follow_edges(transmission, grey, 4 * side + 1), LEAST_TRANSMISSION)
    channels = [(channel - light) * gain + light for channel, light in zip(cv2.split(picture), airlight)]
    return np.clip(cv2.merge(channels), 0, 255).round().astype(np.uint8)


def fuzzy_contrast(picture: Picture) -> Picture:
    """Pal and King's method: levels become memberships of "bright", are pushed away from one half, and return."""
    # A mine is dark, so the crossover is the picture's own mean. At mid-grey it would crush nearly everything.
    crossover = float(np.clip(np.mean(cv2.mean(picture)[:3]), 8, 247))
    levels, halves = (0, crossover, 255), (0, 0.5, 1)
    membership = np.interp(np.arange(256), levels, halves)
    intensified = np.where(membership <= 0.5, 2 * membership**2, 1 - 2 * (1 - membership) ** 2)
    return cv2.LUT(picture, np.interp(intensified, halves, levels).round().astype(np.uint8))


def _dark_channel(picture: Picture, side: int) -> Picture:
    red, green, blue = cv2.split(picture)
    return cv2.erode(np.minimum(np.minimum(red, green), blue), np.ones((side, side), np.uint8))


def _follow_edges(values: Floats, guide: Picture, side: int) -> Floats:
    """The guided filter, without which dehazing draws halos. OpenCV has it only in its contrib build."""

    def mean(plane: Picture) -> Picture:
        return cv2.blur(plane, (side, side))

    guide_mean, values_mean = mean(guide), mean(values)
    slope = (mean(guide * values) - guide_mean * values_mean) / (mean(guide * guide) - guide_mean**2 + EDGE_VARIANCE)
    return mean(slope) * guide + mean(values_mean - slope * guide_mean)

"""Fits a picture into a network's input, the same way in training and in the detector."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture

PADDING_GREY = 114
SIDE_STEP = 32

Size = tuple[int, int]
"""Width and height, in pixels."""


@lru_cache(maxsize=256)
def input_size_for(picture: Size, trained: Size) -> Size:
    """Choose an input of the picture's own shape, with about as many pixels as the network was trained on."""
    scale = math.sqrt(trained[0] * trained[1] / (picture[0] * picture[1]))
    longest = 2 * max(trained)
    width, height = (min(longest, max(1, round(side * scale / SIDE_STEP)) * SIDE_STEP) for side in picture)
    return width, height


@dataclass(frozen=True)
class Letterbox:
    """A picture scaled to `fitted` and centred in `padded`."""

    picture: Size
    fitted: Size
    padded: Size

    @classmethod
    def of(cls, picture: Size, padded: Size) -> "Letterbox":
        scale = min(padded[0] / picture[0], padded[1] / picture[1])
        return cls(picture, (max(1, round(picture[0] * scale)), max(1, round(picture[1] * scale))), padded)

    @property
    def margin(self) -> Size:
        return (self.padded[0] - self.fitted[0]) // 2, (self.padded[1] - self.fitted[1]) // 2

    def pad(self, fitted: Picture) -> Picture:
        left, top = self.margin
        right, bottom = self.padded[0] - self.fitted[0] - left, self.padded[1] - self.fitted[1] - top
        return cv2.copyMakeBorder(fitted, top, bottom, left, right, cv2.BORDER_CONSTANT, value=(PADDING_GREY,) * 3)

    def to_fractions(self, boxes: Floats) -> Floats:
        """Map boxes from input pixels to fractions of the picture. Rounding gives each axis its own scale."""
        return np.clip((boxes - np.array(self.margin * 2)) / np.array(self.fitted * 2), 0, 1)


def at_most(picture: Size, side: int) -> Size:
    """Return the picture's size once its longer side is no more than `side`."""
    return min(picture, Letterbox.of(picture, (side, side)).fitted)


def shrink(picture: Picture, size: Size) -> Picture:
    """Resize without aliasing."""
    picture = halved(picture, size)
    return picture if picture.shape[1::-1] == size else cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


def halved(picture: Picture, least: Size) -> Picture:
    """Halve as often as `least` allows. OpenCV does that many times faster than it averages by any other factor."""
    while can_halve(picture, least):
        picture = half_of(picture)
    return picture


def can_halve(picture: Picture, least: Size) -> bool:
    return picture.shape[1] >= 2 * least[0] and picture.shape[0] >= 2 * least[1]


def half_of(picture: Picture) -> Picture:
    half = ((picture.shape[1] + 1) // 2, (picture.shape[0] + 1) // 2)
    return cv2.resize(picture, half, interpolation=cv2.INTER_LINEAR)

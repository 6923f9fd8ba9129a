"""The layout of a `ViewSample`, which the detector writes and the tracker and the rules read."""

import math
from functools import lru_cache

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.letterbox import Size
from seamwatch.settings import RuleSettings
from seamwatch.times import SECOND
from seamwatch.v1.tracks_pb2 import ViewSample

PIXELS = 160 * 90
BLOCK = 8
"""The side of a block whose motion is measured, in pixels."""
LOOK_BACK = 3 * SECOND
"""A sample depends on no frame further back, so a detector that starts this much early measures the same."""
MAX_SHIFT = 48
NOT_FOLLOWED = -128
MAX_BAND = 0.015


def needs_flow(rules: RuleSettings) -> bool:
    """Without a rule on material, the view is sampled seldom and only for the camera's health."""
    return bool(rules.watches_belt or rules.count or rules.size)


@lru_cache(maxsize=256)
def sample_size(picture: Size) -> Size:
    scale = math.sqrt(PIXELS / (picture[0] * picture[1]))
    width, height = (min(48 * BLOCK, max(5 * BLOCK, round(side * scale))) for side in picture)
    return width, height


@lru_cache(maxsize=256)
def block_centres(size: Size) -> Floats:
    """Return rows x columns x 2 places, in pixels from the picture's corner."""
    return ((np.indices((size[1] // BLOCK, size[0] // BLOCK))[::-1].transpose(1, 2, 0) + 0.5) * BLOCK).astype("f4", "C")


def pack_shifts(shifts: Floats) -> bytes:
    """Take shifts in pixels, NaN where unknown. Square roots keep small ones as exact, in proportion, as large ones."""
    roots = np.sign(shifts) * np.sqrt(np.minimum(np.abs(shifts) / MAX_SHIFT, 1)) * 127
    return np.where(np.isnan(roots), NOT_FOLLOWED, roots.round()).astype(np.int8).tobytes()


_SHIFT_OF_BYTE = np.arange(256).astype(np.int8) / 127
_SHIFT_OF_BYTE = (_SHIFT_OF_BYTE * np.abs(_SHIFT_OF_BYTE) * MAX_SHIFT).astype("f4")
_SHIFT_OF_BYTE[NOT_FOLLOWED] = np.nan


def block_velocities(sample: ViewSample, size: Size) -> Floats:
    """Return each block's velocity in pixels a second: NaN where it was not followed, or the size is another."""
    shape = block_centres(size).shape
    if not sample.shifts or size != (sample.width, sample.height):
        return np.full(shape, np.nan, "f4")
    return _SHIFT_OF_BYTE[np.frombuffer(sample.shifts, np.uint8)].reshape(shape) * (SECOND / sample.interval_us)


def texture_of(grey: Picture) -> Floats:
    """Keep detail of 3 to 10 pixels. Lamps, haze and flicker bands are coarser, and sensor noise is finer."""
    levels = grey.astype("f4")
    light = cv2.GaussianBlur(levels, (7, 7), 1.6)
    texture = cv2.GaussianBlur(levels, (3, 3), 0.6) - light
    # What is left of flicker bands is the same share of the light all along a row.
    shares = np.sort(texture[:, ::5] / (light[:, ::5] + 1))
    return texture - light * np.clip(shares[:, shares.shape[1] // 2, None], -MAX_BAND, MAX_BAND)

"""Measures how far each block of a small grey picture has moved."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid, Picture
from seamwatch.view_sample import BLOCK, block_centres, texture_of

MIN_CORRELATION = 0.65
"""Between a block and the place that it is said to have come from."""
SURELY_STILL = 0.985
NOISE_ENERGY = 0.04
NEAR = 3
"""Pixels. Lucas and Kanade's method finds a shift this short without a first guess."""


@dataclass(eq=False)
class Frame:
    time_us: int
    grey: Picture

    @cached_property
    def texture(self) -> Grid:
        """Of its whole blocks."""
        rows, columns = (side - side % BLOCK for side in self.grey.shape)
        return texture_of(self.grey[:rows, :columns])

    @cached_property
    def energies(self) -> Grid:
        return _energies(self.texture)

    @cached_property
    def evenly_lit(self) -> Picture:
        return cv2.addWeighted(self.grey, 2, cv2.blur(self.grey, (21, 21)), -2, 128)


def block_shifts(now: Frame, before: Frame, earlier: Frame | None = None) -> Grid:
    """Return each block's shift since `before`, in pixels, or NaN where it cannot be followed.

    With the frame before that one too, fine material is followed however far it goes in a frame.
    """
    still_fit = _block_means(now.texture * before.texture) / np.sqrt(now.energies * before.energies)
    changed = (still_fit < SURELY_STILL) & (now.energies > 2 * NOISE_ENERGY)
    shifts, fit = _follow(now, before, changed, guess=(0, 0))
    if earlier and np.hypot(*(guess := _main_shift(now, before, earlier))) > NEAR:
        far_shifts, far_fit = _follow(now, before, changed & (fit < 0.95), guess)
        # A rail fits any shift along itself, so the longer shift must fit plainly better.
        shifts = np.where((far_fit > fit + 0.05)[..., None], far_shifts, shifts)
        fit = np.maximum(fit, far_fit)
    shifts[still_fit >= fit - 0.02 * np.hypot(shifts[..., 0], shifts[..., 1])] = 0
    shifts[np.maximum(fit, still_fit) < MIN_CORRELATION] = np.nan
    return shifts


def block_changes(now: Frame, before: Frame) -> Grid:
    """Return how much of each block's texture is new, in squared grey levels."""
    return _energies(now.texture - before.texture)


def _follow(now: Frame, before: Frame, blocks: Flags, guess: tuple[float, float]) -> tuple[Grid, Grid]:
    """Return the shifts of the blocks that are asked for, and how well each fits."""
    centres = block_centres(now.grey.shape[1::-1])
    shifts, points = np.zeros_like(centres), centres[blocks] - 0.5
    if len(points):
        origins, _, _ = cv2.calcOpticalFlowPyrLK(
            now.evenly_lit,
            before.evenly_lit,
            points,
            points - np.array(guess, "f4"),
            winSize=(BLOCK, BLOCK),
            maxLevel=1 if any(guess) else 2,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            minEigThreshold=0,
        )
        shifts[blocks] = points - origins
    origins = cv2.resize(-shifts, now.texture.shape[::-1], interpolation=cv2.INTER_NEAREST)
    moved: Grid = cv2.remap(before.texture, origins, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)
    return shifts, _block_means(now.texture * moved) / np.sqrt(now.energies * _energies(moved))


def _main_shift(now: Frame, before: Frame, earlier: Frame) -> tuple[float, float]:
    """Correlate two differences of frames, in which all that stands still has cancelled."""
    changes = now.texture - before.texture, before.texture - earlier.texture
    latest, previous = (cv2.dft(change.clip(-12, 12)) for change in changes)
    x, y = cv2.minMaxLoc(cv2.idft(cv2.mulSpectrums(latest, previous, 0, conjB=True)))[3]
    height, width = now.texture.shape
    return (x + width // 2) % width - width // 2, (y + height // 2) % height - height // 2


def _energies(texture: Grid) -> Grid:
    return _block_means(texture * texture) + NOISE_ENERGY


def _block_means(values: Grid) -> Grid:
    return cv2.resize(values, None, fx=1 / BLOCK, fy=1 / BLOCK, interpolation=cv2.INTER_AREA)

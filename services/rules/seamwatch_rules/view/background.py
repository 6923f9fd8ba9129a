"""The view's long-term texture, in which all that flows has averaged away, and its landmarks."""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid
from seamwatch_rules.saved_array import SavedArray, no_array
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import cell_means, grown, local_means, to_pixels
from seamwatch_rules.view.matching import Match
from seamwatch_rules.view.samples import NEAR, Activity, Sample

STEPS = 1024
"""A grey level of the saved texture."""


class Familiar(NamedTuple):
    pixels: Flags
    cells: Flags


@dataclass
class Landmarks:
    """Fixed texture, by which a picture is steadied and a knock is noticed."""

    texture: SavedArray
    mask: SavedArray

    def find_in(self, sample: Sample) -> Match:
        reference = (self.texture * self.mask).astype("f4") / STEPS
        match = sample.find(reference, self.mask)
        is_plain = match.score > limit.CLOSE_LIKENESS and max(abs(match.x), abs(match.y)) < NEAR
        return match if is_plain else sample.find(reference, self.mask, limit.MAX_KNOCK)

    @staticmethod
    def are_in_place(match: Match) -> bool:
        return match.score >= limit.MIN_IN_PLACE and match.distance <= limit.KNOCK


@dataclass
class Background:
    samples: int = 0
    saved_texture: SavedArray = field(default_factory=no_array)
    fixedness: SavedArray = field(default_factory=no_array)
    """How often each cell shows the background."""
    judged: int = 0
    turn: int = 0
    proven: int = 0
    """The samples in which the landmarks stayed while something else moved."""
    moving_for: SavedArray = field(default_factory=no_array)
    """Seconds, for each cell."""
    fixed: SavedArray = field(default_factory=no_array)
    text: SavedArray = field(default_factory=no_array)
    has_landmarks: bool = False
    was_mistaken: bool = False
    """Whether a standing belt has been taken for landmarks."""

    @property
    def texture(self) -> Grid:
        return self.saved_texture.astype("f4") / STEPS

    @property
    def landmark_cells(self) -> Flags | None:
        return self.fixed & ~self.text if self.has_landmarks else None

    def landmarks(self) -> Landmarks | None:
        """Too few to notice a knock by may still steady the picture."""
        cells = self.fixed & ~self.text if self.judged else self.fixed
        if np.count_nonzero(cells) <= limit.MIN_STEADYING_SHARE * cells.size:
            return None
        return Landmarks(self.saved_texture, to_pixels(cells, self.saved_texture.shape))

    def familiar(self, activity: Activity) -> Familiar:
        """Tell for each pixel, and each cell, whether the texture that it keeps is the background's, in any light."""
        texture = self.texture
        shared, known = activity.mean * texture, texture * texture
        return Familiar(
            _is_alike(local_means(shared), activity.kept, local_means(known)),
            _is_alike(cell_means(shared), activity.cell_kept, cell_means(known)),
        )

    def learn(self, sample: Sample, hidden: Flags | None) -> None:
        self.samples = min(self.samples + 1, limit.BACKGROUND_SAMPLES)
        texture = self.texture if self.samples > 1 else np.zeros_like(sample.texture)
        cv2.accumulateWeighted(
            sample.texture, texture, 1 / self.samples, None if hidden is None else (~hidden).view("u1")
        )
        self.saved_texture = np.rint(texture * STEPS).astype("i2")

    def absorb(self, texture: Grid, mask: Flags) -> None:
        self.saved_texture[mask] = np.rint(texture[mask] * STEPS)

    def find_landmarks(
        self, activity: Activity, familiar: Flags, flow: Flags | None, step: float, *, in_place: bool
    ) -> None:
        """While the view is not in place, only long motion tells anything: a belt that was taken for a wall."""
        if not self.judged:
            self.fixedness, self.moving_for = np.zeros((2, *activity.moving.shape), "f4")
        self.moving_for = (self.moving_for + np.float32(step)) * activity.moving
        restless = self.moving_for > limit.RESTLESS_SECONDS
        self.was_mistaken |= bool((restless & (self.fixedness > limit.FIXED / 2)).mean() > limit.MISTAKEN_SHARE)
        self.fixedness[restless] = 0
        if in_place:
            self.judged = min(self.judged + 1, limit.BACKGROUND_SAMPLES)
            self.proven += bool(np.count_nonzero(activity.moving) >= limit.MIN_FLOW_CELLS)
            same = activity.steady & familiar
            self.fixedness += (same - self.fixedness) / self.judged
        self.turn = (self.turn + 1) % limit.REFIT_EVERY
        if self.judged and (self.judged < limit.YOUNG_SAMPLES or not self.turn):
            fixed = self.fixedness > limit.FIXED
            self.text = _printed_text(fixed)
            self.fixed = fixed if flow is None else fixed & ~grown(flow)
            self.has_landmarks = bool(np.count_nonzero(self.fixed & ~self.text) > limit.MIN_LANDMARK_SHARE * fixed.size)


def _is_alike(shared: Grid, kept: Grid, known: Grid) -> Flags:
    """A background far fainter than the texture is what is left of the flow, and is alike only by chance."""
    return shared * np.abs(shared) > limit.FAMILIAR**2 * kept * (known + 0.02 * kept)


def _printed_text(fixed: Flags) -> Flags:
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(fixed.view(np.uint8), connectivity=4)
    strips = (boxes[:, 3] <= limit.MAX_TEXT_ROWS) & (boxes[:, 2] <= limit.MAX_TEXT_WIDTH * fixed.shape[1])
    return fixed & strips[labels]

"""Whether the boxes can be trusted to stand for what passes: enough frames to follow it, and a model that finds it."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from seamwatch.view_sample import BLOCK
from seamwatch_rules.scene import Box, Scene
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import CELL, quantile, to_cells
from seamwatch_rules.view.reading import Reading
from seamwatch_rules.view.view import View


@dataclass
class Tally:
    """A share of recent trials, which are forgotten as time passes."""

    trials: float = 0
    hits: float = 0

    def add(self, trials: float, hits: float, forgetting: float) -> None:
        kept = math.exp(-forgetting)
        self.trials, self.hits = kept * self.trials + trials, kept * self.hits + hits

    def is_under(self, share: float, min_trials: float) -> bool:
        return self.trials >= min_trials and self.hits < share * self.trials


@dataclass
class Coverage:
    tracked: Tally = field(default_factory=Tally)
    """Of sure boxes, those that belong to a track."""
    boxed: Tally = field(default_factory=Tally)
    """Of objects that stand out in the flow, those that have a box."""
    step: float = 0
    """The usual time between frames."""
    turn: bool = False
    too_few_frames: bool = False
    model_sees_nothing: bool = False

    @property
    def can_count(self) -> bool:
        """At the lowest rates a track may go from one lump to the next, so the tracks must first prove themselves."""
        is_proven = self.step < limit.SPARSE_STEP or self.tracked.hits >= self._needed * self.tracked.trials
        return is_proven and not self.too_few_frames

    @property
    def _needed(self) -> float:
        return float(np.interp(self.step, limit.TRACKED_STEPS, limit.MIN_TRACKED_SHARES))

    def follow_tracks(self, scene: Scene, view: View | None) -> None:
        self.step += (scene.step - self.step) * (0.2 if self.step else 1)
        speed = view.flow.recent_speed / view.size[1] if view and view.size else 0
        stride = self.step * speed
        if self.step < limit.AMPLE_STEP and stride < limit.MAX_STRIDE / 2:
            self.tracked, self.too_few_frames = Tally(), False
            return
        followed = sum(seen.strong and seen.in_zone for seen in scene.lumps)
        self.tracked.add(len(scene.detected()), followed, scene.step / limit.TRACKED_SECONDS)
        margin = limit.RECOVERY if self.too_few_frames else 1
        loses_them = self.tracked.is_under(margin * self._needed, limit.MIN_TRACKED_TRIALS / margin**4)
        self.too_few_frames = loses_them or stride * margin > limit.MAX_STRIDE

    def look_for_objects(self, reading: Reading, view: View, scene: Scene) -> None:
        self.turn = not self.turn  # An object is in view for more than two samples.
        if self.turn:
            return
        place = _outstanding_object(reading, view, scene)
        is_boxed = place is not None and any(box.cover(place) > 0 for _, box in scene.detected())
        self.boxed.add(2 * (place is not None), 2 * is_boxed, 2 * reading.step / limit.BOXED_SECONDS)
        margin = limit.RECOVERY if self.model_sees_nothing else 1
        self.model_sees_nothing = self.boxed.is_under(
            margin * limit.MIN_BOXED_SHARE, limit.MIN_BOXED_TRIALS / margin**4
        )


def _outstanding_object(reading: Reading, view: View, scene: Scene) -> Box | None:
    """Return the middle of what stands out most among the things that the belt carries, if it is a lump's size."""
    history, carrying = reading.history, view.belt.carrying
    if view.belt.state != "running" or not carrying.any():
        return None
    now, *earlier = (to_cells(sample.grey).astype("f4") for sample in history[::-3])
    usual = np.sort(earlier, axis=0)[len(earlier) // 2]
    change = now - usual
    contrast = np.abs(cv2.blur(change, (3, 3)) - cv2.blur(change, (9, 9)))
    _, peak, _, (x, y) = cv2.minMaxLoc(contrast, carrying.view(np.uint8))
    ordinary = quantile(contrast[view.flow.cells], 0.5)
    if peak < max(limit.OBJECT_CONTRAST * usual[y, x], limit.OBJECT_PROMINENCE * ordinary):
        return None
    height = history[-1].height
    return Box((x + 0.5) * CELL / history[-1].width * scene.aspect, (y + 0.5) * CELL / height, *(BLOCK / height,) * 2)

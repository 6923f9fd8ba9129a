"""All that is known of the view at one sample."""

from dataclasses import dataclass
from functools import cached_property

import cv2

from seamwatch.arrays import Flags, Grid
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.background import Background
from seamwatch_rules.view.flow import Flow, Motion
from seamwatch_rules.view.samples import Activity, Sample


@dataclass(frozen=True)
class Reading:
    history: list[Sample]
    activity: Activity
    motion: Motion
    flow: Flow
    background: Background
    new: Flags
    """The pixels whose texture persists, and is not the background's."""
    new_cells: Flags
    """The cells whose texture is not the background's."""
    began_at: float
    max_speed: float
    """Of something that is still, in pixels a second."""

    @property
    def clock(self) -> float:
        return self.history[-1].clock

    @property
    def step(self) -> float:
        return self.clock - self.history[-2].clock

    @cached_property
    def visible(self) -> Grid:
        """1 where the belt can be seen, and 0 where something fixed may be in front of it."""
        texture = self.background.texture
        return (cv2.blur(texture * texture, (3, 3)) < limit.OBSTACLE_ENERGY).astype("f4")

    def before(self, clock: float) -> list[Sample]:
        """Return the samples from before then, the latest first."""
        return [sample for sample in reversed(self.history) if sample.clock < clock]

    def max_speed_at(self, pixel: complex) -> float:
        """Far off, the belt itself may seem to go no faster."""
        if velocity := self.flow.velocity_at(pixel):
            return min(self.max_speed, limit.STILL_SHARE * abs(velocity * (self.motion.pace or 1)))
        return self.max_speed

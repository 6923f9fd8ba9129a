"""People who walk beside the belt or across in front of it, and sometimes stand a while."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from seamwatch.arrays import Floats
from seamwatch_cli.simulator.layout import HEIGHT, SIZE, Layout, direction, in_view, overlap
from seamwatch_cli.simulator.plot import Span, time_lost
from seamwatch_cli.simulator.sprite import Planes, luma_and_chroma

JACKETS = ((235, 110, 25), (200, 220, 50), (45, 60, 110), (85, 85, 80))
HELMETS = ((230, 230, 225), (230, 200, 40), (190, 45, 40))
SUBPIXEL_BITS = 4
BODY = np.array([[-0.2, -0.52], [0.2, -0.52], [0.2, 0.52], [-0.2, 0.52]])

Colour = tuple[float, tuple[float, float]]


@dataclass(frozen=True)
class Person:
    passes: float
    """The time at which they reach `place`."""
    place: Floats
    velocity: Floats
    height: float
    pause: Span | None
    jacket: Colour
    trousers: Colour
    helmet: Colour

    @classmethod
    def random(cls, rng: np.random.Generator, layout: Layout, passes: float, keep_clear: Sequence[Floats]) -> "Person":
        """They never pause in front of a polygon in `keep_clear`."""
        height, pause = rng.uniform(0.35, 0.65) * layout.zoom * HEIGHT, None
        beside, pauses = rng.random() < 0.5, rng.random() < 0.6
        for _ in range(40):
            across = rng.choice([-1, 1]) * (layout.width / 2 + rng.uniform(0.2, 0.4) * height / HEIGHT)
            along = rng.uniform(*layout.span(across))
            place, ahead = layout.project([along, along + 0.01], across)[0]
            heading = np.arctan2(*(ahead - place)[::-1])
            if not (beside and in_view(place)):
                place, heading = rng.uniform(0.15, 0.85, 2) * SIZE, rng.uniform(-0.4, 0.4)
            if not any(overlap(polygon, place + height * BODY) for polygon in keep_clear):
                pause = (passes, passes + rng.uniform(2, 6)) if pauses else None
                break
        velocity = rng.choice([-1, 1]) * direction(heading) * height * rng.uniform(0.5, 0.85)
        jacket, trousers, helmet = (
            luma_and_chroma(np.array(colours[rng.integers(len(colours))]) * rng.uniform(0.55, 1))
            for colours in (JACKETS, JACKETS[2:], HELMETS)
        )
        return cls(passes, place, velocity, height, pause, jacket, trousers, helmet)

    def paint(self, planes: Planes, time: float) -> None:
        moments = np.array([time, time + 0.01])
        walked = moments - self.passes + (0.2 - time_lost(moments, self.pause, 0.4, 0.4) if self.pause else 0)
        pace = (walked[1] - walked[0]) / 0.01
        hips = self.place + self.velocity * walked[0]
        if not in_view(hips, -self.height):
            return
        stride = pace * np.sin(5.5 * walked[0])
        sway = (1 - pace) * (0.009 * np.sin(1.9 * time + self.passes) + 0.004 * np.sin(4.3 * time))
        neck = np.array([sway, -0.3 + 0.01 * abs(stride)])
        facing, waist = np.sign(self.velocity[0]), neck * 0.1

        def stroke(points: list[Floats], width: float, colour: Colour) -> None:
            for plane, value, scale in ((planes.luma, (colour[0],), 1), (planes.chroma, colour[1], 0.5)):
                pixels = ((hips + np.array(points) * self.height) * scale * 2**SUBPIXEL_BITS).astype(np.int32)
                thickness = max(1, round(width * self.height * scale))
                cv2.polylines(plane, [pixels], False, value, thickness, cv2.LINE_AA, SUBPIXEL_BITS)

        def limb(root: Floats, swing: float, bend: float, length: float) -> list[Floats]:
            joint = root + length * direction(np.pi / 2 - swing)
            return [root, joint, joint + length * direction(np.pi / 2 - swing + facing * bend)]

        sleeve = (0.8 * self.jacket[0], self.jacket[1])
        for side in (-1, 1):
            leg = limb(waist + np.array([0.04 * side, 0]), 0.42 * side * stride, 0.25 * pace, 0.23)
            stroke(leg, 0.08, (self.trousers[0] * (1 + 0.12 * side), self.trousers[1]))
        stroke([neck * 0.85, waist], 0.19, self.jacket)
        for level in (0.35, 0.65):
            stroke([neck * level + (0.08 * side, 0) for side in (-1, 1)], 0.02, (205, (128, 128)))
        for side in (-1, 1):
            arm = limb(neck + np.array([0.1 * side, 0.02]), side * (0.1 - 0.4 * stride) + 4 * sway, -0.3, 0.16)
            stroke(arm, 0.055, sleeve)
        stroke([neck * 1.3, neck * 1.35], 0.095, (120, (112, 148)))
        stroke([neck * 1.48 + (0.015 * side, 0) for side in (-1, 1)], 0.085, self.helmet)

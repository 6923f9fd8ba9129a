"""What a random scene is made of. A subclass can supply real pixels in place of these drawings."""

from collections.abc import Set

import cv2
import numpy as np

from seamwatch.arrays import Floats
from seamwatch.letterbox import Size
from seamwatch_cli.simulator.layout import HEIGHT, SIZE, Layout, direction
from seamwatch_cli.simulator.lump import Lump
from seamwatch_cli.simulator.shapes import DRAW, foreign_shape
from seamwatch_cli.simulator.sprite import NEUTRAL, Sprite, luma_and_chroma
from seamwatch_cli.simulator.textures import clouds, surroundings, tint

LUMPS = ("lump", "dull_lump")
LUMP_LENGTHS = (0.11, 0.19)
"""In picture heights at a zoom of 1."""
LARGEST_STONE = 0.3 * LUMP_LENGTHS[0]
"""The bed's stones are too small for anyone to count."""


class Materials:
    shapes: tuple[str, ...] = (*LUMPS, *DRAW)
    countable = True
    """Whether the bed is sure to hold nothing that could be taken for a lump."""

    def __init__(self, rng: np.random.Generator, layout: Layout, troubles: Set[str]) -> None:
        self.layout, self.troubles = layout, troubles
        self.grey = rng.uniform(45, 110)
        self.light = rng.uniform(0, 2 * np.pi)
        self.belt_chroma = luma_and_chroma(self.grey * tint(rng, 0.04))[1]

    def thing(self, rng: np.random.Generator, shape: str) -> Sprite:
        if shape not in LUMPS:
            return foreign_shape(rng, shape, self.light, self.grey)
        contrast = rng.uniform(0.85, 1.15) if shape == "dull_lump" else rng.uniform(1.25, 2.3)
        lump = Lump.random(rng, self.light, 1)
        shade = lump.colour.mean(axis=2)
        body = np.asarray(cv2.GaussianBlur((shade > 0.15).astype(np.float32), (0, 0), 0.8), np.float32)
        luma = shade * (self.grey * contrast / shade[body > 0.9].mean())
        return Sprite.cut(luma, body, NEUTRAL, self.light, rng.uniform(3, 9))

    def backdrop(self, rng: np.random.Generator) -> Floats:
        """Return an RGB picture of what is behind the conveyor."""
        return surroundings(rng, SIZE)

    def surroundings(self, rng: np.random.Generator) -> Floats:
        """Return the backdrop with the conveyor's idlers and rails."""
        picture, layout = self.backdrop(rng), self.layout
        along, across, _ = layout.locate(np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in SIZE))))
        beyond = (np.abs(across) - layout.width / 2) / layout.zoom
        phase = along / layout.zoom % rng.uniform(0.3, 0.6) / rng.uniform(0.04, 0.08)
        idlers = (beyond < rng.uniform(0.05, 0.12)) & (phase < 1)
        picture[idlers] = rng.uniform(60, 190) * tint(rng, 0.12) * (0.5 + 0.6 * np.sin(np.pi * phase[idlers, None]))
        picture[beyond < rng.uniform(0.01, 0.04)] = self.grey * rng.uniform(0.5, 1.7) * tint(rng, 0.1)
        return picture

    def surface(self, rng: np.random.Generator, size: Size) -> Floats:
        """Return the luma of the belt and its bed, running left to right at the scale of mid-picture."""
        rubber = 1 + rng.uniform(0.04, 0.1) * clouds(rng, (1, size[1]), (1, rng.uniform(3, 8)))
        smooth = "smooth" in self.troubles
        rubber = rubber + (rng.uniform(0.002, 0.012) if smooth else 0.04) * clouds(rng, size, (120, 25))
        if smooth and "fine" not in self.troubles:
            return self.grey * rubber
        edge = np.abs(np.linspace(-1, 1, size[1], dtype=np.float32))[:, None] + 0.05 * clouds(
            rng, (size[0], 1), (70, 1)
        )
        depth = np.clip(((2 if "fills_view" in self.troubles else rng.uniform(0.55, 0.9)) - edge) * 8, 0, 1)
        if smooth:  # Fines come in separate heaps.
            depth = depth * np.clip(3 * clouds(rng, size, (220, 160)) - 2, 0, 1)
        bed = self._fines(rng, size) if "fine" in self.troubles else self._rubble(rng, size)
        return self.grey * (rubber + depth * (bed - rubber))

    def _fines(self, rng: np.random.Generator, size: Size) -> Floats:
        swell = rng.uniform(0.75, 1.25) + rng.uniform(0.02, 0.06) * clouds(rng, size, (45, 25))
        if rng.random() < 0.5:
            grain = rng.uniform(2, 4)
            return swell + rng.uniform(0.06, 0.16) * clouds(rng, size, (grain, grain))
        radius = max(2, round(rng.uniform(2, 4.5) * self.layout.zoom))
        centres = (rng.random(size[::-1], np.float32) > 0.45 / radius**2).astype(np.uint8)
        dome = np.sqrt(np.clip(1 - (cv2.distanceTransform(centres, cv2.DIST_L2, 3) / (radius + 0.5)) ** 2, 0, 1))
        return swell * (1 + rng.uniform(0.3, 0.7) * (dome - 0.6))

    def _rubble(self, rng: np.random.Generator, size: Size) -> Floats:
        load, zoom = rng.uniform(0.35, 1), self.layout.zoom
        bed = 1 + load * (0.12 * clouds(rng, size, (3, 3)) + 0.1 * clouds(rng, size, (9 * zoom, 8 * zoom)))
        count = int(load**2 * size[0] * size[1] / 400)
        radii = LARGEST_STONE * zoom * HEIGHT / 2 * (0.3 + 0.7 * rng.random((count, 1, 1)) ** 2)
        angles = np.arange(5) * 2 * np.pi / 5 + rng.uniform(0, 1.2, (count, 5))
        stones = rng.uniform(0, size, (count, 1, 2)) + radii * np.moveaxis(direction(angles), 0, 2)
        shadows = stones - 0.4 * radii * direction(self.light - np.radians(self.layout.heading))
        for stone, shadow, shade in zip(
            stones.astype(np.int32), shadows.astype(np.int32), rng.lognormal(0.1, 0.3, count)
        ):
            cv2.fillConvexPoly(bed, shadow, (0.55,))
            cv2.fillConvexPoly(bed, stone, (shade,))
        return bed

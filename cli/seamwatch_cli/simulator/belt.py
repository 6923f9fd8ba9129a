"""A conveyor as one camera sees it.

Places on the belt are in belt widths: `along` grows the way it runs, and both it and `across` are 0 mid-picture.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.letterbox import Size
from seamwatch_cli.simulator.layout import homography
from seamwatch_cli.simulator.lump import Lump
from seamwatch_cli.simulator.textures import belt_surface, clouds, surroundings, tint

TEXELS = 256
"""Across the belt's texture."""
LOOP = 5
"""Belt widths after which the texture repeats."""


@dataclass(frozen=True)
class View:
    size: Size = (640, 360)
    heading: float = 0.0
    """Degrees clockwise from left-to-right."""
    belt_width: float = 0.7
    """Of the picture's shorter side."""
    recession: float = 0.08
    """How fast the belt shrinks into the distance; negative if it comes closer."""


@dataclass(frozen=True)
class Placed:
    lump: Lump
    along: float
    across: float
    radius: float


class Belt:
    def __init__(self, view: View, rng: np.random.Generator) -> None:
        self.view = view
        self._rng = rng
        self._grey = rng.uniform(40, 105)
        self._light_angle = rng.uniform(0, 2 * np.pi)
        self._pixels_a_width = view.belt_width * min(view.size)
        middle = (view.size[0] / 2, view.size[1] / 2)
        self._to_picture = homography(middle, view.heading, self._pixels_a_width, (view.recession, 0))
        self._surface = belt_surface(rng, (LOOP * TEXELS, TEXELS), self._grey).astype(np.float32)
        self._on_belt, self._still = self._draw_structure()
        self._lighting = np.exp(rng.uniform(0.05, 0.22) * clouds(rng, view.size, (max(view.size),) * 2))[..., None]

    def new_lump(self, contrast: float) -> Lump:
        """Make a lump that is `contrast` times as bright as the belt."""
        return Lump.random(self._rng, self._light_angle, self._grey * contrast)

    def project(self, along: float, across: float) -> tuple[Floats, float]:
        """Return a place's pixel, and how many pixels wide the belt is there."""
        x, y, depth = self._to_picture @ (along, across, 1)
        return np.array([x, y]) / depth, self._pixels_a_width / depth

    def draw(self, travelled: float, lumps: Sequence[Placed]) -> tuple[Picture, Floats]:
        """Return the picture once the belt has run `travelled` widths, and each lump's box in pixels."""
        from_texels = np.array([[1 / TEXELS, 0, travelled % LOOP], [0, 1 / TEXELS, -0.5], [0, 0, 1]])
        moving = cv2.warpPerspective(
            self._surface, self._to_picture @ from_texels, self.view.size, borderMode=cv2.BORDER_WRAP
        )
        picture = np.asarray(moving * self._on_belt + self._still, np.float32)
        boxes = []
        for placed in lumps:
            centre, scale = self.project(placed.along, placed.across)
            boxes.append(placed.lump.draw(picture, centre, placed.radius * scale))
        noise = 1.5 * self._rng.standard_normal((*picture.shape[:2], 1), dtype=np.float32)
        lit = cv2.GaussianBlur(picture * self._lighting, (3, 3), 0.7) + noise
        return np.clip(lit, 0, 255).astype(np.uint8), np.array(boxes).reshape(-1, 4)

    def _draw_structure(self) -> tuple[Floats, Floats]:
        """Return how much of each pixel is belt, and everything that stands still: rails, idlers, walls."""
        rng, (width, height) = self._rng, self.view.size
        pixels = np.stack([*np.meshgrid(np.arange(width), np.arange(height)), np.ones((height, width))], axis=2)
        along, across, nearness = np.moveaxis(pixels @ np.linalg.inv(self._to_picture).T, 2, 0)
        below_horizon = nearness > 0.05
        along, off_centre = along / nearness, np.where(below_horizon, np.abs(across / nearness), np.inf)
        still = surroundings(rng, self.view.size)
        idlers = (off_centre < rng.uniform(0.6, 0.72)) & (along % rng.uniform(0.5, 1) < rng.uniform(0.06, 0.14))
        still[idlers] = rng.uniform(60, 190) * tint(rng, 0.12)
        still[off_centre < rng.uniform(0.52, 0.58)] = self._grey * rng.uniform(0.5, 1.7) * tint(rng, 0.1)
        on_belt = np.clip((0.5 - off_centre) * 150, 0, 1)[..., None].astype(np.float32)
        return on_belt, (still * (1 - on_belt)).astype(np.float32)

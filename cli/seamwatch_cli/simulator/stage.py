"""Paints the parts of a random scene that are no objects: the belt, its surroundings and what is in front."""

import cv2
import numpy as np

from seamwatch.arrays import Picture
from seamwatch_cli.simulator.layout import HEIGHT, SIZE, WIDTH, Layout
from seamwatch_cli.simulator.materials import Materials
from seamwatch_cli.simulator.sprite import Planes, as_bytes
from seamwatch_cli.simulator.textures import clouds

MOST_ROWS = 720
"""A wider belt's texture is mirrored across."""
SEAM = 64


class Stage:
    def __init__(self, rng: np.random.Generator, layout: Layout, materials: Materials, smooth: bool) -> None:
        pixels = np.dstack(np.meshgrid(np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32)))
        along, across, nearness = layout.locate(pixels)
        self._loop, rows = int(rng.integers(2400, 3600)), min(MOST_ROWS, int(layout.width * HEIGHT) + 4)
        surface = materials.surface(rng.spawn(1)[0], (self._loop + SEAM, rows))
        fade = np.linspace(0, 1, SEAM, dtype=np.float32)
        surface[:, :SEAM] = surface[:, :SEAM] * fade + surface[:, -SEAM:] * (1 - fade)
        self._surface, self._atlases = as_bytes(surface[:, :-SEAM]), dict[int, Picture]()

        # Far parts read from blurred copies stacked under the texture, or they would sparkle as they move.
        level = np.digitize(-nearness, [-0.75, -0.55, -0.4])
        self._levels = int(level.max()) + 1
        row = np.abs((across * HEIGHT + rows / 2 + rows - 1) % (2 * rows - 2) - (rows - 1))
        self._rows = (row + level * rows).astype(np.float32)
        self._columns = (along * HEIGHT % self._loop).astype(np.float32)

        on_belt = np.clip((layout.width / 2 - np.abs(across)) * HEIGHT * nearness, 0, 1)
        shading = 1 - rng.uniform(0, 0.3) * np.minimum(2 * across / layout.width, 1) ** 2
        sheen = np.exp(-np.minimum(((across - rng.uniform(-0.2, 0.2)) / rng.uniform(0.04, 0.15)) ** 2, 30))
        sheen *= np.clip(0.7 + 0.4 * clouds(rng, SIZE, (90, 90)), 0, None) * rng.uniform(
            *(15, 60) if smooth else (0, 8)
        )
        behind = Planes.of(materials.surroundings(rng.spawn(1)[0]))
        self._belt_share = as_bytes(255 * on_belt * shading)
        self._still = as_bytes(behind.luma * (1 - on_belt) + sheen * on_belt)
        self._chroma = behind.chroma
        self._chroma[on_belt[::2, ::2] > 0.5] = materials.belt_chroma

        cover, front = np.zeros((2, HEIGHT, WIDTH), np.float32)
        for corners in layout.bars:
            side = corners[0] - corners[1]
            off_centre = (pixels - corners.mean(axis=0)) @ side / (side @ side) * 2
            share = np.clip((1 - np.abs(off_centre)) * np.linalg.norm(side) / 2, 0, 1)
            metal = rng.uniform(40, 180) * (1 - 0.45 * np.clip(off_centre - 0.3, -1.3, 1) ** 2)
            front += share * (metal * (1 + 0.08 * clouds(rng, SIZE, (9, 9))) - front)
            cover += share * (1 - cover)
        self._front = (as_bytes(255 * (1 - cover)), as_bytes(front)) if layout.bars else None
        self._covered = np.nonzero(cover[::2, ::2] > 0.5)

    def behind(self, travelled: float, smear: float) -> Planes:
        """Paint the belt, which moves by `smear` picture heights while the shutter is open."""
        columns = self._columns + np.float32(-travelled * HEIGHT % self._loop)
        moving = cv2.remap(self._atlas(round(smear * HEIGHT / 2) * 2 + 1), columns, self._rows, cv2.INTER_LINEAR)
        luma = cv2.add(cv2.multiply(moving, self._belt_share, scale=1 / 255), self._still)
        return Planes(as_bytes(luma), self._chroma.copy())

    def paint_front(self, planes: Planes) -> None:
        if self._front:
            planes.luma[:] = cv2.add(cv2.multiply(planes.luma, self._front[0], scale=1 / 255), self._front[1])
            planes.chroma[self._covered] = 128

    def _atlas(self, smear: int) -> Picture:
        """Two laps long, so that no pixel's column has to wrap."""
        if smear not in self._atlases:
            levels = [cv2.blur(self._surface, (smear, 1))]
            for sigma in (0.9, 2, 4)[: self._levels - 1]:
                levels.append(cv2.GaussianBlur(levels[0], (0, 0), sigma, sigmaY=sigma**0.5 * 0.6))
            lap = np.vstack(levels)
            self._atlases[smear] = as_bytes(np.hstack([lap, lap, lap[:, :2]]))
        return self._atlases[smear]

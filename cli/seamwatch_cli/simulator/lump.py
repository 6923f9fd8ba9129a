"""One lump: a faceted stone, lit from one side."""

from dataclasses import dataclass

import cv2
import numpy as np

from seamwatch.arrays import Floats
from seamwatch_cli.simulator.textures import clouds, tint

SPRITE = 128
RADIUS = 44


@dataclass(frozen=True)
class Lump:
    colour: Floats
    """Its picture, already multiplied by its opacity."""
    opacity: Floats
    """Includes the shadow."""
    box: Floats
    """Its outline's box, in radii from its centre."""

    @classmethod
    def random(cls, rng: np.random.Generator, light_angle: float, grey: float) -> "Lump":
        size = (SPRITE, SPRITE)
        outline = _outline(rng)
        body = np.zeros(size, np.float32)
        cv2.fillPoly(body, [np.round(outline * RADIUS + SPRITE / 2).astype(np.int32)], (1.0,))
        light = np.array([np.cos(light_angle), np.sin(light_angle)])
        shade = cv2.GaussianBlur(_facets(rng, light), (0, 0), rng.uniform(0.6, 2.5))
        grain = 1 + rng.uniform(0.04, 0.16) * (clouds(rng, size, (4, 4)) + clouds(rng, size, (15, 15)))
        away = np.c_[np.eye(2), -light * rng.uniform(3, 9)]
        shadow = cv2.GaussianBlur(cv2.warpAffine(body, away, size), (0, 0), 4) * rng.uniform(0.5, 0.9)
        edge = cv2.GaussianBlur(body, (0, 0), 1)
        colour = (grey * shade * grain * edge)[..., None] * tint(rng, 0.03)
        opacity = (edge + shadow * (1 - edge)).astype(np.float32)
        return cls(colour.astype(np.float32), opacity, np.r_[outline.min(axis=0), outline.max(axis=0)])

    def draw(self, picture: Floats, centre: Floats, radius: float) -> Floats:
        """Paint the lump into the picture and return its box, which may pass the edge."""
        scale = radius / RADIUS
        reach = SPRITE / 2 * scale
        left, top = np.maximum(centre - reach, 0).astype(int)
        right, bottom = np.minimum(centre + reach, picture.shape[1::-1]).astype(int)
        if right > left and bottom > top:
            placing = np.c_[scale * np.eye(2), centre - reach - (left, top)]
            patch = picture[top:bottom, left:right]
            patch *= 1 - cv2.warpAffine(self.opacity, placing, patch.shape[1::-1])[..., None]
            patch += cv2.warpAffine(self.colour, placing, patch.shape[1::-1])
        return np.tile(centre, 2) + self.box * radius


def _outline(rng: np.random.Generator) -> Floats:
    count = rng.integers(6, 12)
    angles = (np.arange(count) + rng.uniform(-0.35, 0.35, count)) * 2 * np.pi / count
    points = rng.uniform(0.78, 1.05, count) * (np.cos(angles) + 1j * rng.uniform(0.6, 1) * np.sin(angles))
    points *= np.exp(1j * rng.uniform(0, np.pi))
    return np.stack([points.real, points.imag], axis=1)


def _facets(rng: np.random.Generator, light: Floats) -> Floats:
    """Shade a convex solid, whose top at each pixel is the lowest of a few random planes."""
    slopes = rng.normal(0, 0.8, (rng.integers(5, 14), 2))
    heights = 0.35 * (slopes**2).sum(axis=1) + rng.uniform(0, 0.12, len(slopes))
    pixels = (np.mgrid[:SPRITE, :SPRITE][::-1].transpose(1, 2, 0) - SPRITE / 2) / RADIUS
    facing = (slopes @ light * 0.75 + 0.8) / np.sqrt(1 + (slopes**2).sum(axis=1))
    brightness = np.clip(0.35 + 0.85 * facing, 0.25, None) * rng.lognormal(0, 0.1, len(slopes))
    shade: Floats = brightness[(heights - pixels @ slopes.T).argmin(axis=2)].astype(np.float32)
    return shade

"""Outlines and shading of the foreign objects that can stick on a belt."""

from collections.abc import Callable

import cv2
import numpy as np

from seamwatch.arrays import Floats
from seamwatch_cli.simulator.layout import direction
from seamwatch_cli.simulator.sprite import Sprite, luma_and_chroma
from seamwatch_cli.simulator.textures import clouds, tint

SIDE = 176
CANVAS = (SIDE, SIDE)
REACH = 76

Drawn = tuple[Floats, Floats, tuple[int, int, int]]
"""Lying left to right: its opacity, its markings around 1, and its colour."""


def foreign_shape(rng: np.random.Generator, shape: str, light: float, belt_grey: float) -> Sprite:
    body, markings, colour = DRAW[shape](rng)
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), rng.uniform(0, 360), 1)
    body = np.asarray(cv2.GaussianBlur(cv2.warpAffine(body, turn, CANVAS), (0, 0), 0.8), np.float32)
    markings = np.asarray(cv2.warpAffine(markings, turn, CANVAS, borderMode=cv2.BORDER_REFLECT), np.float32)
    rounding = 9 if shape == "sack" else 2.5
    down, right = np.gradient(cv2.GaussianBlur(body, (0, 0), rounding))
    relief = 1 - 1.2 * rounding * (right * np.cos(light) + down * np.sin(light))
    luma, chroma = luma_and_chroma(np.array(colour) * rng.uniform(0.6, 1.15) * tint(rng, 0.04))
    if shape == "bent_bar" and 0.6 < luma / belt_grey < 1.5:  # Anything this thin shows only by its tone.
        luma = belt_grey * (1.5 if luma > belt_grey else 0.6)
    return Sprite.cut(luma * markings * relief, body, chroma, light, rng.uniform(3, 7))


def _filled(points: Floats) -> Floats:
    body = np.zeros(CANVAS, np.float32)
    cv2.fillPoly(body, [np.rint(points * REACH + SIDE / 2).astype(np.int32)], (1.0,))
    return body


def _oblong(rng: np.random.Generator, long: float, wide: float, ragged: float) -> Floats:
    corners = np.array([[-1, -1], [1, -1], [1, 0], [1, 1], [-1, 1], [-1, 0]]) * (long, wide)
    return _filled(corners + rng.uniform(-ragged, ragged, (6, 2)) * (1, wide))


def _timber(rng: np.random.Generator) -> Drawn:
    grain = 1 + 0.13 * clouds(rng, CANVAS, (60, 2.5)) + 0.07 * clouds(rng, CANVAS, (25, 14))
    return _oblong(rng, 1, rng.uniform(0.09, 0.22), 0.07), grain, (178, 146, 104)


def _slab(rng: np.random.Generator) -> Drawn:
    face = 1 + rng.uniform(0.01, 0.07) * clouds(rng, CANVAS, (5, 5)) + 0.06 * clouds(rng, CANVAS, (45, 45))
    return _oblong(rng, 0.8, rng.uniform(0.35, 0.6), 0.12), face, (140, 140, 136)


def _bent_bar(rng: np.random.Generator) -> Drawn:
    bend = rng.uniform(0.2, 0.7)
    points = np.array([[-0.95, bend / 2], [rng.uniform(-0.4, 0.4), -bend / 2], [0.95, rng.uniform(0, bend / 2)]])
    body = np.zeros(CANVAS, np.float32)
    cv2.polylines(body, [(points * REACH + SIDE / 2).astype(np.int32)], False, (1.0,), int(rng.integers(10, 15)))
    ribs = 1 + 0.12 * clouds(rng, CANVAS, (3, 30))
    return body, ribs, (150, 104, 80) if rng.random() < 0.5 else (160, 164, 170)


def _sack(rng: np.random.Generator) -> Drawn:
    around = direction(np.linspace(0, 2 * np.pi, 22, endpoint=False)).T
    pillow = np.sign(around) * np.abs(around) ** 0.5 * (0.85, rng.uniform(0.45, 0.62)) + rng.normal(0, 0.025, (22, 2))
    creases = 1.08 - 0.14 * np.abs(clouds(rng, CANVAS, (16, 45)))
    return _filled(pillow), creases, ((205, 202, 190), (172, 150, 112), (84, 116, 170))[rng.integers(3)]


def _scrap(rng: np.random.Generator) -> Drawn:
    count = int(rng.integers(8, 15))
    angles = (np.arange(count) + rng.uniform(-0.4, 0.4, count)) * 2 * np.pi / count
    points = (direction(angles) * rng.uniform(0.3, 1.05, count)).T * (1, rng.uniform(0.5, 0.9))
    dents = 1 + 0.16 * np.sign(clouds(rng, CANVAS, (35, 22))) + 0.08 * clouds(rng, CANVAS, (6, 6))
    return _filled(points), dents, (134, 96, 74) if rng.random() < 0.5 else (130, 136, 142)


DRAW: dict[str, Callable[[np.random.Generator], Drawn]] = {
    "timber": _timber,
    "slab": _slab,
    "bent_bar": _bent_bar,
    "sack": _sack,
    "scrap": _scrap,
}

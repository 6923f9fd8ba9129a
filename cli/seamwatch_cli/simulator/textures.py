"""Random surfaces: clouds of noise, fine coal and the machinery beside a belt."""

import cv2
import numpy as np

from seamwatch.arrays import Floats
from seamwatch.letterbox import Size


def clouds(rng: np.random.Generator, size: Size, grain: tuple[float, float]) -> Floats:
    """Return smooth noise of about unit strength, with features `grain` pixels wide and high."""
    cells = (int(size[1] / grain[1]) + 2, int(size[0] / grain[0]) + 2)
    coarse = rng.standard_normal(cells, dtype=np.float32)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.float32)


def tint(rng: np.random.Generator, strength: float) -> Floats:
    return (1 + rng.normal(0, strength, 3)).astype(np.float32)


def belt_surface(rng: np.random.Generator, size: Size, grey: float) -> Floats:
    """Draw worn rubber that runs left to right, under a bed of fines too small to be lumps."""
    width, height = size
    surface = grey * (1 + 0.08 * clouds(rng, size, (width, 5)) + 0.04 * clouds(rng, size, (90, 40)))
    bed = np.exp(-((np.linspace(-1, 1, height, dtype=np.float32)[:, None] / rng.uniform(0.5, 0.8)) ** 4))
    load = rng.uniform(0, 1)
    surface += grey * load * bed * (0.12 * clouds(rng, size, (3, 3)) + 0.1 * clouds(rng, size, (9, 8)))
    for _ in range(int(load * 900)):
        x, y = int(rng.integers(width)), int(height * rng.normal(0.5, 0.14))
        axes = (1 + int(min(6, rng.exponential(1.6))), 1 + int(min(5, rng.exponential(1.2))))
        turn = rng.uniform(0, 180)
        cv2.ellipse(surface, (x + 1, y + 2), axes, turn, 0, 360, (grey * 0.55,), -1)
        cv2.ellipse(surface, (x, y), axes, turn, 0, 360, (grey * rng.lognormal(0.15, 0.35),), -1)
    return surface[..., None] * tint(rng, 0.04)


def surroundings(rng: np.random.Generator, size: Size) -> Floats:
    """Draw a wall behind girders, pipes, boxes and lamps: things that stand still and are no lumps."""
    grey = rng.uniform(20, 130)
    wall = grey * (1 + 0.2 * clouds(rng, size, (120, 120)) + 0.07 * clouds(rng, size, (7, 7)))
    picture: Floats = wall[..., None] * tint(rng, 0.08)
    unit = max(size) / 640
    for _ in range(rng.integers(15, 50)):
        colour = (grey * rng.lognormal(0, 0.55) * tint(rng, 0.14)).tolist()
        start = rng.uniform(0, size).astype(int)
        reach = rng.normal(0, 1, 2) * unit
        match rng.integers(8):
            case 0 | 1:
                cv2.rectangle(picture, start.tolist(), (start + 45 * reach).astype(int).tolist(), colour, -1)
            case 2:
                cv2.circle(picture, start.tolist(), int(rng.uniform(4, 28) * unit), colour, -1)
            case _:
                thickness = 1 + int(rng.exponential(5) * unit)
                cv2.line(picture, start.tolist(), (start + 220 * reach).astype(int).tolist(), colour, thickness)
    return picture * (1 + 0.08 * clouds(rng, size, (12, 12)))[..., None]

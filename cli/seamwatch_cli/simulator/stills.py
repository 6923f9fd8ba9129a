"""Labelled pictures of random belts, which teach a network angles and light that its real data lacks."""

from pathlib import Path

import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.geometry import areas, centres, corners, sizes
from seamwatch.images import jpeg
from seamwatch_cli.simulator.belt import Belt, Placed, View

STILLS_A_BELT = 2
LABEL_MARGIN = 1.12
"""People draw a box a little outside a lump, and take in its shadow."""
TRAINING_SEEDS_FROM = 1_000_000
"""The demo and the tests use lower seeds, so they see belts that no model was trained on."""


def write_stills(folder: Path, count: int) -> None:
    """Write `count` pictures as the train split of a YOLO data set."""
    for kind in ("images", "labels"):
        (folder / kind / "train").mkdir(parents=True)
    (folder / "data.yaml").write_text("train: images/train\nnames: [lump]\n")
    for first in range(0, count, STILLS_A_BELT):
        rng = np.random.default_rng(TRAINING_SEEDS_FROM + first)
        view = View(heading=rng.uniform(0, 360), belt_width=rng.uniform(0.4, 1.3), recession=rng.uniform(-0.3, 0.3))
        belt = Belt(view, rng)
        for index in range(first, min(first + STILLS_A_BELT, count)):
            picture, boxes = _still(belt, rng)
            (folder / f"images/train/{index}.jpg").write_bytes(jpeg(picture, quality=95))
            rows = np.c_[np.zeros(len(boxes)), centres(boxes), sizes(boxes)]
            np.savetxt(folder / f"labels/train/{index}.txt", rows, fmt=["%d"] + ["%.5f"] * 4)


def _still(belt: Belt, rng: np.random.Generator) -> tuple[Picture, Floats]:
    lumps = _large_lumps(belt, rng)
    rubble = _rubble(belt, rng, least_large=min([lump.radius for lump in lumps], default=0.12))
    picture, boxes = belt.draw(rng.uniform(0, 5), rubble + lumps)
    boxes = boxes[len(rubble) :]
    boxes = corners(centres(boxes), sizes(boxes) * LABEL_MARGIN) / np.array(belt.view.size * 2)
    visible = np.clip(boxes, 0, 1)
    return picture, visible[areas(visible) > 0.25 * areas(boxes)]


def _large_lumps(belt: Belt, rng: np.random.Generator) -> list[Placed]:
    """From dull coal, darker than the belt, to rock that the lamp burns out."""
    lumps: list[Placed] = []
    for _ in range(rng.choice([0, 1, 2, 3, 5, 9])):
        along, across, radius = rng.uniform(-1.3, 1.3), rng.uniform(-0.3, 0.3), 0.085 * 4.5 ** rng.random() ** 1.6
        if all(np.hypot(along - o.along, across - o.across) > 0.75 * (radius + o.radius) for o in lumps):
            lumps.append(Placed(belt.new_lump(0.7 * 5.5 ** rng.random()), along, across, radius))
    return lumps


def _rubble(belt: Belt, rng: np.random.Generator, least_large: float) -> list[Placed]:
    """Stones that look like the lumps and are too small to count."""
    if rng.random() < 0.35:
        return []
    stones = [belt.new_lump(rng.lognormal(0.15, 0.35)) for _ in range(8)]
    largest = min(0.065, 0.5 * least_large) * rng.uniform(0.5, 1)
    radii = np.sort(largest * (0.25 + 0.75 * rng.random(rng.integers(40, 700)) ** 3))
    return [Placed(stones[rng.integers(8)], rng.uniform(-1.6, 1.6), rng.normal(0, 0.15), radius) for radius in radii]

"""A random scene's belt, surroundings and objects, cut from the train splits of `foreign` and `lumps`."""

from collections.abc import Set
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np

from seamwatch.arrays import Floats
from seamwatch.letterbox import Size
from seamwatch_cli.simulator.layout import HEIGHT, WIDTH, Layout, direction
from seamwatch_cli.simulator.materials import Materials
from seamwatch_cli.simulator.sprite import NEUTRAL, Sprite

BELT_CORNERS = {
    "ore": [[40, 0], [600, 0], [600, 383], [40, 383]],
    "a": [[90, 355], [280, 120], [440, 120], [400, 355]],
    "b": [[40, 70], [380, 115], [380, 245], [40, 285]],
}
"""In pixels, for each source: a stretch of its belt, with the first side along it."""
BESIDE = {"a": [(470, 40, 640, 260), (0, 40, 150, 250)], "b": [(450, 0, 640, 310)]}
"""Boxes that hold no belt."""
FOREIGN_CLASSES = {"rebar": 0, "timber": 1}
SEAM, CANVAS, LENGTH = 24, 176, 140


class Footage:
    def __init__(self, data: Path) -> None:
        self.pictures = {"ore": sorted(data.glob("foreign/images/train/*"))}
        self.pictures |= {view: sorted(data.glob(f"lumps/images/train/{view}-*")) for view in BESIDE}

    def draw(self, rng: np.random.Generator, source: str) -> Path:
        return self.pictures[source][rng.integers(len(self.pictures[source]))]

    def labelled(self, rng: np.random.Generator, source: str, label: int, slender: bool) -> tuple[Floats, float]:
        """Return the luma in a box that the picture's edge does not cut, and that of its whole belt."""
        for _ in range(20_000):
            file = self.draw(rng, source)
            labels = (file.parents[2] / "labels/train" / f"{file.stem}.txt").read_text().split()
            for kind, x, y, wide, high in np.array(labels, float).reshape(-1, 5):
                short, long = sorted((wide * WIDTH, high * HEIGHT))
                box = np.array([x - wide / 2, y - high / 2, x + wide / 2, y + high / 2])
                fits = 2.5 < long / short < 7 if slender else long / short < 1.6
                if kind == label and fits and 50 < long < 220 and box.min() > 0.01 and box.max() < 0.99:
                    luma = _luma(file)
                    left, top, right, bottom = (box * (luma.shape[::-1] * 2)).astype(int)
                    return luma[top:bottom, left:right], float(np.median(_belt(luma, source, 32)))
        raise ValueError(f"the {source} pictures have no usable box of class {label}")


class RealMaterials(Materials):
    shapes = ("lump", "lump", "rock", "rock", "timber", "timber", "rebar")
    countable = False

    def __init__(self, footage: Footage, rng: np.random.Generator, layout: Layout, troubles: Set[str]) -> None:
        super().__init__(rng, layout, troubles)
        self._footage, self._source = footage, str(rng.choice(list(BELT_CORNERS), p=[0.5, 0.25, 0.25]))
        self.grey, self.belt_chroma = rng.uniform(85, 125) if self._source == "ore" else rng.uniform(55, 95), NEUTRAL

    def thing(self, rng: np.random.Generator, shape: str) -> Sprite:
        if shape in FOREIGN_CLASSES:
            luma, belt = self._footage.labelled(rng, "ore", FOREIGN_CLASSES[shape], slender=True)
            luma = luma if luma.shape[1] > luma.shape[0] else luma.T
            body = _brightest_band(luma, 0.5 * len(luma) if shape == "timber" else max(8, 0.075 * luma.shape[1]))
        elif shape == "rock" or (self._source == "ore" and rng.random() < 0.6):
            luma, belt = self._rock(rng)
            body = _ragged(rng, luma.shape)
        else:
            luma, belt = self._footage.labelled(rng, str(rng.choice(list(BESIDE))), 0, slender=False)
            body = _ragged(rng, luma.shape)
        middle = np.array(luma.shape[::-1]) / 2
        placing = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(0, 360), LENGTH / max(luma.shape))
        placing[:, 2] += CANVAS / 2 - middle
        luma = cv2.warpAffine(luma, placing, (CANVAS, CANVAS), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        body = cv2.GaussianBlur(cv2.warpAffine(body, placing, (CANVAS, CANVAS)), (0, 0), rng.uniform(1, 2.5))
        return Sprite.cut(luma * (self.grey / belt), body, NEUTRAL, self.light, rng.uniform(4, 10))

    def backdrop(self, rng: np.random.Generator) -> Floats:
        view = self._source if self._source in BESIDE else str(rng.choice(list(BESIDE)))
        picture, panels = cv2.imread(str(self._footage.draw(rng, view)), cv2.IMREAD_COLOR_RGB), []
        for _ in range(5):
            left, top, right, bottom = BESIDE[view][rng.integers(len(BESIDE[view]))]
            panel = picture[top + rng.integers(50) : bottom, left:right][:: rng.choice([-1, 1]), :: rng.choice([-1, 1])]
            panels.append(cv2.resize(panel, (panel.shape[1] * HEIGHT // len(panel), HEIGHT)).astype(np.float32))
        return np.ascontiguousarray(_joined(panels)[:, :WIDTH])

    def surface(self, rng: np.random.Generator, size: Size) -> Floats:
        length, rows = size
        if "smooth" in self.troubles:  # Averaging along a belt leaves its streaks.
            strip = self._strip(rng, length, rows)
            streaks = strip.mean(axis=1, keepdims=True)
            return self.grey * (streaks + (0.15 if "fine" in self.troubles else 0.03) * (strip - streaks))
        if "fine" in self.troubles or "fills_view" in self.troubles:
            # Only the load, in rows side by side. Shrunk, it is fines.
            high = 70 if "fine" in self.troubles else 360
            load = self._strip(rng, length, high * 5 // 3)[high // 3 :][:high]
            lanes = [np.roll(load, rng.integers(length), axis=1).T for _ in range(rows // (high - SEAM) + 1)]
            return self.grey * np.ascontiguousarray(_joined(lanes).T[:rows])
        return self.grey * self._strip(rng, length, rows)

    def _strip(self, rng: np.random.Generator, length: int, rows: int) -> Floats:
        """Join stretches of belt from pictures taken near each other, with the lamp's pool divided out."""
        files, stretches = self._footage.pictures[self._source], list[Floats]()
        near = rng.integers(len(files))
        while sum(stretch.shape[1] - SEAM for stretch in stretches) < length:
            stretch = _belt(_luma(files[(near + rng.integers(80)) % len(files)]), self._source, rows)
            stretch /= 1 + cv2.GaussianBlur(stretch.mean(axis=0, keepdims=True), (0, 0), rows / 4, sigmaY=0.1)
            stretches.append(stretch)
        return _joined(stretches)[:, :length]

    def _rock(self, rng: np.random.Generator) -> tuple[Floats, float]:
        """Rocks have no labels, so take a bright place in the load with few edges inside it."""
        luma = _luma(self._footage.draw(rng, "ore"))
        reach = int(rng.integers(24, 42))
        edges = np.abs(cv2.Laplacian(cv2.GaussianBlur(luma, (0, 0), 1.5), cv2.CV_32F))
        inner, outer = (cv2.blur(luma - 8 * edges, (side, side)) for side in (reach * 3 // 2, reach * 3))
        y, x = np.array(np.unravel_index((likeness := (inner - outer)[100:-100, 60:-60]).argmax(), likeness.shape))
        return luma[100 + y - reach : 100 + y + reach, 60 + x - reach : 60 + x + reach], float(np.median(luma))


def _luma(file: Path) -> Floats:
    return cv2.imread(str(file), cv2.IMREAD_GRAYSCALE).astype(np.float32)


def _belt(luma: Floats, source: str, rows: int) -> Floats:
    """Return the picture's belt as if from above, running left to right."""
    corners = np.array([[0, 0], [560, 0], [560, 384], [0, 384]], np.float32)
    flat = cv2.warpPerspective(
        luma, cv2.getPerspectiveTransform(np.array(BELT_CORNERS[source], np.float32), corners), (560, 384)
    )
    return cv2.resize(flat, (rows * 560 // 384, rows), interpolation=cv2.INTER_AREA if rows < 384 else cv2.INTER_CUBIC)


def _joined(pieces: list[Floats]) -> Floats:
    """Put pieces side by side, each fading into the next."""
    fade = np.linspace(0, 1, SEAM, dtype=np.float32).reshape(-1, *[1] * (pieces[0].ndim - 2))
    parts = []
    for before, piece in pairwise(pieces):
        parts += [before[:, SEAM if parts else 0 : -SEAM], before[:, -SEAM:] * (1 - fade) + piece[:, :SEAM] * fade]
    return np.hstack([*parts, pieces[-1][:, SEAM if parts else 0 :]])


def _ragged(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    count = int(rng.integers(7, 13))
    angles = (np.arange(count) + rng.uniform(-0.35, 0.35, count)) * 2 * np.pi / count
    outline = (1 + (direction(angles) * rng.uniform(0.7, 0.97, count)).T) * shape[::-1] / 2
    return cv2.fillPoly(np.zeros(shape, np.float32), [outline.astype(np.int32)], (1.0,))


def _brightest_band(luma: Floats, thickness: float) -> Floats:
    """A box gives no outline, but what is long and straight is the brightest band from one end to the other."""
    rows, columns = np.indices(luma.shape)
    ends = np.linspace(thickness / 2, len(luma) - thickness / 2, 9)
    bands = (
        np.abs(rows - left - (right - left) * columns / luma.shape[1]) < thickness / 2
        for left, right in product(ends, ends)
    )
    return max(bands, key=lambda band: luma[band].mean()).astype(np.float32)

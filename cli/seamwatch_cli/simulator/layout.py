"""Where things are in a random scene: the belt's plane, the count line and what is fixed in front.

Places on the belt are in picture heights as seen at mid-picture. `along` grows the way it runs, and is 0 at the
count line. `across` is 0 on the belt's centre line.
"""

from collections.abc import Set
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import ArrayLike

from seamwatch.arrays import Flags, Floats

SIZE = WIDTH, HEIGHT = 640, 360
CORNERS = np.array([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]], float)


def homography(origin: tuple[float, float], heading: float, unit: float, recession: tuple[float, float]) -> Floats:
    """Map (along, across) to pixels. Depth grows by `recession` for each unit of either."""
    cos, sin = unit * np.array([np.cos(turn := np.radians(heading)), np.sin(turn)])
    placing = np.array([[cos, -sin, origin[0]], [sin, cos, origin[1]], [0, 0, 1]])
    return placing @ np.array([[1, 0, 0], [0, 1, 0], [*recession, 1]])


def direction(radians: float | Floats) -> Floats:
    return np.array([np.cos(radians), np.sin(radians)])


def in_view(pixels: Floats, margin: ArrayLike = 0) -> Flags:
    return np.minimum(pixels, SIZE - pixels).min(axis=-1) >= np.asarray(margin)


def overlap(first: Floats, second: Floats) -> float:
    """Return the share of the first convex polygon that the second covers."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    return cv2.intersectConvexConvex(first, second)[0] / cv2.contourArea(first)


@dataclass
class Layout:
    heading: float
    """Degrees clockwise from left-to-right."""
    to_picture: Floats
    width: float
    zoom: float
    """The size of things, where 1 is usual."""
    bars: list[Floats] = field(default_factory=list)
    """The corners, in pixels, of each crossbar or pipe in front of the belt."""

    @classmethod
    def random(cls, rng: np.random.Generator, troubles: Set[str]) -> "Layout":
        heading = rng.uniform(0, 360)
        origin = (WIDTH / 2 + rng.uniform(-40, 40), HEIGHT / 2 + rng.uniform(-20, 20))
        away, farthest_scale = rng.uniform(0, 2 * np.pi), rng.uniform(0.8, 1)
        if "perspective" in troubles:
            farthest_scale = rng.uniform(0.25, 0.5)
            if rng.random() < 0.8:  # Most cameras look up or down the belt.
                away = rng.choice([0, np.pi]) + rng.uniform(-0.4, 0.4)
        reach = ((CORNERS - origin) @ direction(np.radians(heading) + away)).max() / HEIGHT
        along, across = direction(away) * (1 - farthest_scale) / reach
        zoom = rng.uniform(0.4, 0.55) if "slow_far" in troubles else rng.uniform(0.8, 1.25)
        width = rng.uniform(0.5, 0.72) * zoom**0.6
        layout = cls(heading, homography(origin, heading, HEIGHT, (along, across)), width, zoom)
        if "fills_view" in troubles:
            layout.width = 2.2 * np.abs(layout.locate(CORNERS)[1]).max()
        if rng.random() < 0.22:
            offset = rng.choice([-1, 1]) * rng.uniform(0.6, 0.9) * np.abs(layout.span(0)).min()
            layout._add_bar(offset, 90 + rng.uniform(-10, 10), rng.uniform(0.03, 0.07))
        if rng.random() < 0.15:
            layout._add_bar(
                rng.uniform(-0.25, 0.25), rng.choice([-1, 1]) * rng.uniform(25, 60), rng.uniform(0.015, 0.035)
            )
        return layout

    def project(self, along: ArrayLike, across: ArrayLike) -> tuple[Floats, Floats]:
        """Return each place's pixel, and the pixels that a unit of size takes there."""
        places = np.stack(np.broadcast_arrays(along, across, 1.0), axis=-1) @ self.to_picture.T
        depth = places[..., 2]
        behind = depth < 0.2
        depth = np.where(behind, 1, depth)
        return np.where(behind[..., None], -1e5, places[..., :2] / depth[..., None]), HEIGHT / depth

    def locate(self, pixels: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each pixel's `along` and `across`, and its scale against mid-picture."""
        inverse = np.linalg.inv(self.to_picture).astype(pixels.dtype)
        along, across, nearness = (row[0] * pixels[..., 0] + row[1] * pixels[..., 1] + row[2] for row in inverse)
        return along / nearness, across / nearness, nearness

    def span(self, across: float) -> tuple[float, float]:
        """Return where a lane comes into view and where it leaves."""
        along = np.linspace(-5, 5, 501)
        seen = along[in_view(self.project(along, across)[0])]
        return (float(seen[0]), float(seen[-1])) if len(seen) else (0, 0)

    def count_line(self) -> Floats:
        """Return its ends in fractions, in the order that makes the belt's direction `forward`."""
        pixels = self.project(0, np.linspace(-1, 1, 801) * (self.width / 2 + 0.02))[0]
        return pixels[in_view(pixels)][[0, -1]] / SIZE

    def _add_bar(self, along: float, degrees: float, thickness: float) -> None:
        centre, turn = self.project(along, 0)[0], np.radians(self.heading + degrees)
        long, wide = direction(turn) * WIDTH * 1.5, direction(turn + np.pi / 2) * thickness * self.zoom * HEIGHT / 2
        self.bars.append(centre + np.array([long + wide, long - wide, -long - wide, -long + wide]))

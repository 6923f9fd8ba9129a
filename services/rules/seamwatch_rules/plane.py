"""Lengths on the belt, from a four-point calibration."""

from functools import lru_cache

import numpy as np

from seamwatch.arrays import Floats
from seamwatch.settings import Calibration


class Plane:
    def __init__(self, calibration: Calibration) -> None:
        width, length = calibration.width_mm, calibration.length_mm
        on_belt = np.array([(0, 0), (width, 0), (width, length), (0, length)])
        self._homography = _from_basis(on_belt) @ np.linalg.inv(_from_basis(np.array(calibration.points)))

    def millimetres(self, points: Floats) -> Floats:
        """Map fractions of the picture onto the belt. Beyond the belt's horizon that gives NaN."""
        mapped = points @ self._homography[:, :2].T + self._homography[:, 2]
        return mapped[:, :2] / np.where(mapped[:, 2:] > 1e-6, mapped[:, 2:], np.nan)

    def scale(self, x: float, y: float, aspect: float) -> float:
        """Return millimetres a picture height, in the direction that perspective shortens least.

        A lump stands up from the belt, so it is not shortened as the belt's own surface is.
        """
        step = 1e-4
        here, *moved = self.millimetres(np.array([(x, y), (x + step, y), (x, y + step)]) / (aspect, 1))
        stretch = (np.array(moved) - here) / step
        return float(np.linalg.norm(stretch, -2)) if np.isfinite(stretch).all() else np.nan


plane_of = lru_cache(maxsize=4096)(Plane)


def _from_basis(corners: Floats) -> Floats:
    points = np.c_[corners, np.ones(4)].T
    return points[:, :3] * np.linalg.solve(points[:, :3], points[:, 3])

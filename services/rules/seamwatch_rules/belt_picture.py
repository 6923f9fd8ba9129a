"""Reads the belt's state from its own picture. Where the belt lies is learnt from where the picture moves."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from seamwatch.arrays import Flags, Floats
from seamwatch.geometry import inside
from seamwatch.settings import BeltSettings, Point
from seamwatch.sight import CELL_CENTRES
from seamwatch.times import SECOND
from seamwatch.v1.tracks_pb2 import Motion
from seamwatch_rules.plane import plane_of
from seamwatch_rules.saved_array import SavedArray
from seamwatch_rules.scene import Scene
from seamwatch_rules.usual import Usual

FLAT = 0.5
"""A cell with less detail cannot show motion."""
SURE_SHIFT = 0.005
"""In picture heights. Between far-apart frames a moving cell is easily followed wrongly, but never to its own place."""
LEARNT_SAMPLES = 8
RUNNING_SHARE = 0.25
"""Of the belt's usual motion. Stuck lumps and people hide some of the rest."""
LEAST_CELLS, LEAST_CELL_SHARE = 3, 0.08
BARE_SHARE = 0.45
"""Of a loaded belt's detail."""


@dataclass
class BeltPicture:
    state: Literal["running", "still", "unclear"] = "unclear"
    bare: bool = False
    speed: float | None = None
    """In picture heights a second."""
    metres_a_second: float | None = None
    moves: SavedArray = field(default_factory=lambda: np.zeros(len(CELL_CENTRES)))
    """How often each cell moves while the belt runs."""
    usual_load: Usual = field(default_factory=Usual)
    usual_surroundings: Usual = field(default_factory=Usual)
    bare_running_samples: int = 0

    def observe(self, motion: Motion, scene: Scene, settings: BeltSettings) -> None:
        shifts = np.frombuffer(motion.shifts, "<f2").reshape(-1, 2).astype(float)
        details, seconds = np.frombuffer(motion.details, "<f2").astype(float), motion.interval_us / SECOND
        distances = np.hypot(shifts[:, 0] * scene.aspect, shifts[:, 1])
        moving = ~(distances < min(SURE_SHIFT, settings.least_speed * seconds)) & (details > FLAT)
        watched = _cells_in(scene.settings.zone)
        learnt = self.usual_load.samples >= LEARNT_SAMPLES
        belt = (self.moves * watched if learnt else watched) + 1e-9
        load, surroundings = (float(np.average(details + 1e-9, weights=w)) for w in (belt, (self.moves < 0.1) + 1e-9))
        # Dust and dimming take detail from the surroundings too.
        fading = min(1, surroundings / self.usual_surroundings.value) if self.usual_surroundings.samples else 1
        faint = load < max(FLAT, BARE_SHARE * self.usual_load.value * learnt) * fading
        self.bare = bool(faint and not any(seen.in_zone for seen in scene.lumps))
        running = _runs(moving & watched, belt, learnt=learnt)
        self.bare_running_samples = (self.bare_running_samples + running) * self.bare
        # A bare belt may run without showing it, unless this one has been seen to.
        telling = self.bare_running_samples >= LEARNT_SAMPLES or (
            not self.bare and (details > FLAT) @ belt > belt.sum() / 2
        )
        self.state = "running" if running else "still" if telling else "unclear"
        self._measure_speed(shifts / seconds, moving & (belt > belt.max() / 2) & np.isfinite(distances), scene)
        if running and not self.bare:
            self.usual_load.learn(float(details[moving & watched].mean() if not learnt else load))
            self.moves = self.moves + (moving - self.moves) / self.usual_load.samples
            if learnt:
                self.usual_surroundings.learn(surroundings)

    def _measure_speed(self, velocities: Floats, followed: Flags, scene: Scene) -> None:
        calibration = scene.settings.calibration
        self.speed = 0 if self.state == "still" else None
        self.metres_a_second = self.speed if calibration else None
        if self.state != "running" or followed.sum() < LEAST_CELLS:
            return
        # Cells that the belt only partly fills read slow, so the measure leans to the fast side.
        self.speed = _quantile(np.hypot(*(velocities[followed] * (scene.aspect, 1)).T), 0.7)
        if calibration:
            plane, places, moment = plane_of(calibration), CELL_CENTRES[followed], 0.01
            steps = plane.millimetres(places) - plane.millimetres(places - moment * velocities[followed])
            speeds = np.hypot(*steps[np.isfinite(steps[:, 0])].T) / (1000 * moment)
            self.metres_a_second = round(_quantile(speeds, 0.6), 2) if len(speeds) else None


def _runs(moving: Flags, belt: Floats, *, learnt: bool) -> bool:
    if not learnt:
        return bool(moving.sum() >= max(min(LEAST_CELLS, belt.sum() / 2), LEAST_CELL_SHARE * belt.sum()))
    # Far more motion than usual, elsewhere, shows that a passer-by was learnt in the belt's place.
    return bool(moving @ belt >= RUNNING_SHARE * (belt @ belt) or moving.sum() > LEAST_CELLS + 1.5 * belt.sum())


def _quantile(values: Floats, share: float) -> float:
    return float(np.sort(values)[int(share * len(values))])


@lru_cache(maxsize=4096)
def _cells_in(zone: tuple[Point, ...] | None) -> Flags:
    if zone is None:
        return np.ones(len(CELL_CENTRES), bool)
    cells = inside(CELL_CENTRES, np.array(zone))
    cells[np.linalg.norm(CELL_CENTRES - np.mean(zone, axis=0), axis=1).argmin()] = True  # A zone may be very small.
    return cells

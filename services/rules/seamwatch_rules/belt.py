"""Belt: stopped, slow or empty, from the view and from what SCADA says of its drive."""

from dataclasses import dataclass, field

import numpy as np

from seamwatch.settings import BeltSettings, Calibration
from seamwatch.v1.events_pb2 import Details
from seamwatch.v1.frames_pb2 import DRIVE_RUNNING, DRIVE_STOPPED
from seamwatch.view_sample import block_centres
from seamwatch_rules import blockage
from seamwatch_rules.baseline import Baseline
from seamwatch_rules.journal import Journal
from seamwatch_rules.plane import plane_of
from seamwatch_rules.scene import Scene
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.flow import Motion
from seamwatch_rules.view.grid import quantile
from seamwatch_rules.view.view import View

STOPPED, SLOW, EMPTY = KINDS = "belt_stopped", "belt_slow", "belt_empty"
DEFAULTS = BeltSettings()
"""What a stop goes by where the site does not name `belt`."""


@dataclass
class Belt:
    since: dict[str, float] = field(default_factory=dict)
    """When each condition that holds now began."""
    planned_at: float | None = None
    """The last time that SCADA reported the drive stopped."""
    usual_speed: Baseline = field(default_factory=Baseline)
    metres_a_second: float | None = None

    def update(
        self, view: View, motion: Motion | None, still_lumps: int, drive: int, scene: Scene, journal: Journal
    ) -> None:
        clock, named = scene.clock, scene.settings.rules.belt
        settings, planned = named or DEFAULTS, drive == DRIVE_STOPPED
        self._note_conditions(view, motion, still_lumps, drive, scene)
        if planned:
            self.planned_at = clock
            for kind in KINDS:
                journal.clear("planned_stop", kind)
        for kind, condition, reason in [
            (STOPPED, "running", "belt_running"),
            (SLOW, "up_to_speed", "speed_restored"),
            (EMPTY, "loaded", "belt_loaded"),
        ]:
            if self.has_lasted(condition, limit.RESUMED_SECONDS, clock):
                journal.clear(reason, kind)
        starting = (
            drive == DRIVE_RUNNING and self.planned_at is not None and clock - self.planned_at < settings.start_seconds
        )
        # A blockage that grows until nothing moves stays a blockage.
        if planned or starting or journal.is_open(STOPPED) or journal.is_open(blockage.KIND):
            return
        if self.has_lasted("still", settings.seconds, clock):
            journal.clear(STOPPED, SLOW)
            journal.raise_alarm(STOPPED, "", Details(reason="drive_running" if drive == DRIVE_RUNNING else ""))
        elif named and self.has_lasted("slow", settings.slow_seconds, clock):
            journal.raise_alarm(SLOW, "", Details(metres_a_second=self.metres_a_second))
        elif named and self.has_lasted("bare", settings.empty_seconds, clock):
            journal.raise_alarm(EMPTY, "", Details())

    def has_lasted(self, condition: str, seconds: float, clock: float) -> bool:
        return condition in self.since and clock - self.since[condition] >= seconds

    def _note_conditions(self, view: View, motion: Motion | None, still_lumps: int, drive: int, scene: Scene) -> None:
        seen, settings = view.belt, scene.settings.rules.belt or DEFAULTS
        still, running, slow = seen.state == "still", seen.state == "running", None
        self.metres_a_second = 0 if still and scene.settings.calibration else None
        if running and motion and motion.pace and np.count_nonzero(motion.carried) >= view.flow.carried_blocks / 2:
            assert view.size
            self.metres_a_second = _metres_a_second(motion, view.size, scene.settings.calibration)
            slow = None if seen.bare else self._is_slow(view.flow.speed, settings)
            if slow and view.flow.speed / view.size[1] < settings.least_speed:
                still, running = True, False
        # A belt that has never been seen to run is known only by the lumps that stand on it.
        enough_lumps = 1 if drive == DRIVE_RUNNING else limit.LUMPS_OF_A_LOAD
        never_ran = not view.flow.is_learnt and scene.clock - view.began_at > limit.FIRST_MOTION_SECONDS
        bare = seen.bare and not any(lump.in_zone for lump in scene.lumps)
        conditions = {"running": running, "bare": bare, "loaded": not bare, "slow": slow, "up_to_speed": slow is False}
        conditions["still"] = still or (never_ran and (still_lumps >= enough_lumps or "still" in self.since))
        self.since = {name: self.since.get(name, scene.clock) for name, holds in conditions.items() if holds}
        if seen.state == "still":
            self.since["still"] = min(self.since["still"], seen.still_since)

    def _is_slow(self, speed: float, settings: BeltSettings) -> bool | None:
        if settings.metres_a_second:
            return (
                self.metres_a_second < settings.slow_share * settings.metres_a_second if self.metres_a_second else None
            )
        if (
            self.usual_speed.samples >= limit.MIN_BASELINE_SAMPLES
            and speed < settings.slow_share * self.usual_speed.best
        ):
            return True
        self.usual_speed.learn(speed)
        return False


def _metres_a_second(motion: Motion, size: tuple[int, int], calibration: Calibration | None) -> float | None:
    if not calibration:
        return None
    plane, places = plane_of(calibration), block_centres(size)[motion.carried].astype(float)
    origins = places - motion.velocities[motion.carried].view("f4").reshape(-1, 2) * motion.seconds
    steps = plane.millimetres(places / size) - plane.millimetres(origins / size)
    speeds = np.hypot(*steps[np.isfinite(steps[:, 0])].T) / (1000 * motion.seconds)
    # Blocks that the belt only partly fills read slow, so the measure leans to the fast side.
    return round(quantile(speeds, 0.6), 2) if len(speeds) else None

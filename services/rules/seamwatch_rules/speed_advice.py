"""Speed advice: `stop`, `low` or `high` from how many lumps are in view, or `unknown`."""

from dataclasses import dataclass, field

from seamwatch.settings import SpeedAdviceSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.levels import step_of
from seamwatch_rules.scene import Scene
from seamwatch_rules.window import Window

KIND = "speed_advice"


@dataclass
class SpeedAdvice:
    advice: str = "unknown"
    lumps: Window = field(default_factory=Window)
    bare_seconds: float = 0

    def update(
        self, scene: Scene, retained: int, belt_is_bare: bool, settings: SpeedAdviceSettings, journal: Journal
    ) -> None:
        in_view = sum(seen.in_zone for seen in scene.lumps)
        # Stuck lumps are no load, and a jam is no reason to run faster.
        self.lumps.add(scene.step, (max(0, in_view - retained),), settings.seconds)
        self.bare_seconds = self.bare_seconds + scene.step if belt_is_bare and not in_view else 0
        if self.bare_seconds >= settings.empty_seconds:
            self._advise("stop", journal)
        elif self.lumps.is_full(settings.seconds):
            # A tenth of a lump allows for the frames in which the detector misses one.
            is_high = step_of(self.lumps.means()[0] + 0.1, [settings.high_from], self.advice == "high")
            self._advise("high" if is_high else "low", journal)

    def lose_sight(self, journal: Journal) -> None:
        self.lumps, self.bare_seconds = Window(), 0
        self._advise("unknown", journal)

    def _advise(self, advice: str, journal: Journal) -> None:
        if advice != self.advice:
            self.advice = advice
            journal.note(KIND, "", Details(value=advice))

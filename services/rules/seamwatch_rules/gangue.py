"""Gangue: rock's share of the area of all that is detected. It needs no tracks, so falling material counts too."""

from dataclasses import dataclass, field

from seamwatch.settings import GangueSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.levels import step_of
from seamwatch_rules.scene import Scene
from seamwatch_rules.window import Window

KIND, STATE_KIND = "gangue", "gangue_state"
STATES = ("coal", "mixed", "gangue")
LEAST_SEEN_SHARE = 0.2
"""Of the window. A stray box on an empty belt says nothing of the mix."""


@dataclass
class Gangue:
    areas: Window = field(default_factory=Window)
    share: float | None = None
    step: int | None = None

    @property
    def state(self) -> str:
        return "unknown" if self.step is None else STATES[self.step]

    def update(self, scene: Scene, settings: GangueSettings, journal: Journal) -> None:
        found = [(box.width * box.height, label in settings.labels) for label, box in scene.detected()]
        rock, total = sum(area for area, is_rock in found if is_rock), sum(area for area, _ in found)
        self.areas.add(scene.step, (rock, total, bool(found)), settings.seconds)
        if not self.areas.is_full(settings.seconds):
            return
        rock, total, seen = self.areas.means()
        before = self.state
        if seen < LEAST_SEEN_SHARE * (1 if self.share is None else 0.25):
            self.share = self.step = None
            journal.clear("no_material", KIND)
        else:
            self.share = round(rock / total, 4)
            self.step = step_of(self.share, (settings.mixed_from, settings.gangue_from), self.step)
            if step_of(self.share, [settings.limit], journal.is_open(KIND)):
                journal.raise_alarm(KIND, "", Details(share=self.share))
            else:
                journal.clear("below_limit", KIND)
        if self.state != before:
            journal.note(STATE_KIND, "", Details(value=self.state, share=self.share))

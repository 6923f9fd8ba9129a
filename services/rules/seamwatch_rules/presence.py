"""Presence: an object of a named class in the zone. One alarm a class."""

from dataclasses import dataclass, field

from seamwatch.settings import PresenceSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.scene import Scene

KIND = "presence"


@dataclass
class Visit:
    seen_at: float
    seconds: float = 0


@dataclass
class Presence:
    visits: dict[int, Visit] = field(default_factory=dict)
    """By track, so that stray boxes here and there do not add up to an alarm."""
    seen_at: dict[str, float] = field(default_factory=dict)

    def update(self, scene: Scene, settings: PresenceSettings, journal: Journal) -> None:
        for seen in scene.objects:
            if seen.in_zone and seen.label in settings.labels:
                visit = self.visits.setdefault(seen.track, Visit(scene.clock))
                visit.seen_at = self.seen_at[seen.label] = scene.clock
                visit.seconds += scene.step * seen.strong
                if seen.strong and visit.seconds >= settings.seconds:
                    details = Details(label=seen.label, track=seen.track, box=seen.box.fractions(scene.aspect))
                    journal.raise_alarm(KIND, seen.label, details)
        gone_by = scene.clock - settings.unseen_seconds
        self.visits = {track: visit for track, visit in self.visits.items() if visit.seen_at > gone_by}
        for label in [label for label, seen_at in self.seen_at.items() if seen_at <= gone_by]:
            del self.seen_at[label]
            journal.clear("unseen", KIND, label)

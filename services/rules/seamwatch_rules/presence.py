"""Presence: an object of a named class in the zone. One alarm a class, and one class an object."""

from dataclasses import dataclass, field

from seamwatch.settings import PresenceSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.scene import Scene, Seen

KIND = "presence"
OVERTURN_SHARE, OVERTURN_SECONDS = 0.8, 3.0
"""With this much evidence another class takes over an alarmed track, or a person misread as a bolt would stay one."""


@dataclass
class Visit:
    seen_at: float
    seconds: float = 0
    """For which it has been sure, in the zone, and of a watched class."""
    evidence: dict[str, float] = field(default_factory=dict)
    """By class: the seconds for which the track was detected as that."""
    alarmed_as: str = ""
    outside_seconds: float = 0

    def label(self, seen: Seen) -> str:
        leader = max(self.evidence, key=lambda label: (self.evidence[label], label == seen.label))
        needed = max(OVERTURN_SECONDS, OVERTURN_SHARE * sum(self.evidence.values()))
        return self.alarmed_as if self.alarmed_as and self.evidence[leader] < needed else leader


@dataclass
class Presence:
    visits: dict[int, Visit] = field(default_factory=dict)
    """By track, so that stray boxes here and there do not add up to an alarm."""
    seen_at: dict[str, float] = field(default_factory=dict)

    def update(self, scene: Scene, settings: PresenceSettings, journal: Journal) -> None:
        for seen in scene.objects:
            self._weigh(seen, scene, settings, journal)
        gone_by = scene.clock - settings.unseen_seconds
        self.visits = {track: visit for track, visit in self.visits.items() if visit.seen_at > gone_by}
        for label in [label for label, seen_at in self.seen_at.items() if seen_at <= gone_by]:
            del self.seen_at[label]
            journal.clear("unseen", KIND, label)

    def _weigh(self, seen: Seen, scene: Scene, settings: PresenceSettings, journal: Journal) -> None:
        if (visit := self.visits.get(seen.track)) is None:
            # The tracker's own vote stands for the frames before it confirmed the track.
            visit = self.visits[seen.track] = Visit(scene.clock, evidence={seen.label: scene.step})
        visit.seen_at = scene.clock
        visit.evidence[seen.detected_as] = visit.evidence.get(seen.detected_as, 0) + scene.step
        if visit.alarmed_as not in settings.labels:
            visit.alarmed_as = ""
        visit.outside_seconds = 0 if seen.in_zone else visit.outside_seconds + scene.step
        if visit.outside_seconds >= settings.unseen_seconds:
            visit.seconds = 0
        if not seen.in_zone:
            return
        label = visit.label(seen)
        visit.seconds += scene.step * (seen.strong and seen.detected_as in settings.labels)
        if label not in settings.labels:
            visit.alarmed_as = ""
            return
        self.seen_at[label] = scene.clock
        if seen.strong and seen.detected_as == label and visit.seconds >= settings.seconds:
            visit.alarmed_as = label
            details = Details(label=label, track=seen.track, box=seen.box.fractions(scene.aspect))
            journal.raise_alarm(KIND, label, details)

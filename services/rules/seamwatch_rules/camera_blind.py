"""Camera blind: dust, darkness or a cover has taken the picture's detail, or the picture is frozen."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from seamwatch.settings import BlindSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.view import thresholds as limit

KIND = "camera_blind"


@dataclass
class Freeze:
    """A still scene also repeats between keyframes, but a sensor's noise never gives the same keyframe twice."""

    checksums: list[int] = field(default_factory=list)
    since: float = 0
    seconds: float = 0

    def compare(self, checksums: Sequence[int], clock: float) -> None:
        if sum(map(int.__eq__, checksums, self.checksums)) < limit.SAME_BANDS * len(checksums):
            self.since = clock
        self.checksums, self.seconds = list(checksums), clock - self.since


@dataclass
class CameraBlind:
    freeze: Freeze = field(default_factory=Freeze)
    obscured: str = ""
    """Why the latest picture is of no use. The other rules wait at once, before there is an alarm."""
    changed_at: float = 0

    def update(self, unclear: str, clock: float, settings: BlindSettings, journal: Journal) -> None:
        obscured = unclear or ("frozen" if self.freeze.seconds >= settings.frozen_seconds else "")
        if bool(obscured) != bool(self.obscured):
            self.changed_at = clock
        self.obscured, lasting = obscured, clock - self.changed_at >= settings.seconds
        if obscured and (lasting or obscured == "frozen"):
            journal.raise_alarm(KIND, "", Details(reason=obscured))
        elif lasting:
            journal.clear("picture_returned", KIND)

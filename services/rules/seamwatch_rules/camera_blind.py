"""Camera blind: dust, darkness or a cover has taken the picture's detail, or the picture is frozen."""

from dataclasses import dataclass, field

import numpy as np

from seamwatch.settings import BlindSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch.v1.tracks_pb2 import Observation, Sight
from seamwatch_rules.journal import Journal
from seamwatch_rules.usual import Usual

KIND = "camera_blind"
USUAL_SHARE = 0.2
"""On the validation pictures under simulated dust, the detector starts to lose lumps at this share of their detail."""
USUAL_HIGH_SHARE = 0.5
"""A belt that empties takes much detail too, but leaves its sharp surroundings."""
AMPLE_DETAIL = 2.5
"""A picture with this much is of use, however much more it once had."""
LEAST_DETAIL = 0.7
RECOVERY = 1.3
DARK = 25
SAME_BANDS = 0.75
"""A camera's printed clock goes on in a frozen picture."""
CHANGED_LEVELS, CHANGED_SHARE = 3, 0.015


@dataclass
class Freeze:
    """A still scene also repeats between keyframes, but a sensor's noise never gives the same keyframe twice."""

    checksums: list[int] = field(default_factory=list)
    thumbnail: str = ""
    since: float = 0
    seconds: float = 0

    def observe(self, sight: Sight, clock: float) -> None:
        if sight.thumbnail:
            both = bytes.fromhex(self.thumbnail or sight.thumbnail.hex()) + sight.thumbnail
            self.thumbnail = sight.thumbnail.hex()
            if (np.ptp(np.frombuffer(both, np.uint8).reshape(2, -1), axis=0) > CHANGED_LEVELS).mean() > CHANGED_SHARE:
                self.checksums, self.seconds = [], 0
        if checksums := sight.keyframe_checksums[:]:
            if sum(map(int.__eq__, checksums, self.checksums)) < SAME_BANDS * len(checksums):
                self.since = clock
            self.checksums, self.seconds = checksums, clock - self.since


@dataclass
class CameraBlind:
    usual_detail: Usual = field(default_factory=Usual)
    usual_high_detail: Usual = field(default_factory=Usual)
    freeze: Freeze = field(default_factory=Freeze)
    obscured: str = ""
    """Why the latest picture is of no use. The other rules wait at once, before there is an alarm."""
    changed_at: float = 0

    def update(self, observation: Observation, clock: float, settings: BlindSettings, journal: Journal) -> None:
        sight = observation.sight
        self.freeze.observe(sight, clock)
        if self._lacks_detail(observation):
            obscured = "dark" if sight.brightness < DARK else "dust_or_cover"
        else:
            obscured = "frozen" if self.freeze.seconds >= settings.frozen_seconds else ""
        if bool(obscured) != bool(self.obscured):
            self.changed_at = clock
        self.obscured, lasting = obscured, clock - self.changed_at >= settings.seconds
        if not obscured:
            self.usual_detail.learn(sight.detail)
            self.usual_high_detail.learn(sight.high_detail)
            if lasting:
                journal.clear("picture_returned", KIND)
        elif lasting or obscured == "frozen":
            journal.raise_alarm(KIND, "", Details(reason=obscured))

    def _lacks_detail(self, observation: Observation) -> bool:
        sight, found, margin = observation.sight, observation.detections, RECOVERY if self.obscured else 1
        # A sharp object before a plain wall.
        if sight.peak_detail > AMPLE_DETAIL and max(found.scores, default=0) >= found.threshold:
            return False
        faded = sight.detail < margin * min(AMPLE_DETAIL, USUAL_SHARE * self.usual_detail.value)
        faded = faded and sight.high_detail < margin * USUAL_HIGH_SHARE * self.usual_high_detail.value
        return faded or sight.high_detail < margin * LEAST_DETAIL

"""Camera moved: the parts of the picture that stand still no longer match those that were learnt."""

from dataclasses import dataclass, field

import numpy as np

from seamwatch.arrays import Flags, Floats, Picture
from seamwatch.settings import CameraSettings
from seamwatch.sight import THUMBNAIL
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.saved_array import SavedArray

KIND = "camera_moved"
RECENT = 3
"""Thumbnails, a second apart, over which a part must stand still."""
SAME_VIEW, OTHER_VIEW = 0.6, 0.3
"""Correlations."""
MATCHES_TO_TRUST = 3
LEAST_SHARE, LEAST_EDGE = 0.15, 0.015
"""With less that stands still, or fainter, there is no verdict."""
LEARNING = 0.02
UNREST = 0.25
"""Three restless seconds rule a part out, and a knock lasts two."""
MOST_UNDECIDED = 8
"""Seconds. A belt that fills the picture has no landmarks, and stops somewhere else each time."""
ACCEPT_SECONDS = 600


@dataclass
class CameraMoved:
    recent: list[str] = field(default_factory=list)
    edges: SavedArray | None = None
    restless: SavedArray | None = None
    """How often each part moves while anything does, so that a stopped belt's load never becomes a landmark."""
    matches: int = 0
    matched_at: float = 0
    undecided: int = 0

    def update(self, thumbnail: bytes, clock: float, settings: CameraSettings, journal: Journal) -> None:
        self.recent = [*self.recent, thumbnail.hex()][-RECENT:]
        if len(self.recent) < RECENT:
            return
        recent = _edges(np.frombuffer(bytes.fromhex("".join(self.recent)), np.uint8))
        edges = recent.mean(axis=0)
        steady = np.ptp(recent, axis=0) < 0.02 + 0.3 * np.abs(edges)
        if self.edges is None or self.restless is None:
            self.edges, self.restless, self.matches = edges, 1.0 - steady, 0
            return
        likeness = _correlation(edges, self.edges, steady & (self.restless < 0.5))
        self.undecided = self.undecided + 1 if likeness is None and not journal.is_open(KIND) else 0
        if likeness is not None and likeness > SAME_VIEW:
            self.matches, self.matched_at = self.matches + 1, clock
            self.edges = self.edges + LEARNING * steady * (edges - self.edges)
            if steady.mean() < 0.9:
                self.restless = self.restless + np.where(steady, LEARNING, UNREST) * (~steady - self.restless)
            journal.clear("view_restored", KIND)
        elif self.matches < MATCHES_TO_TRUST or self.undecided > MOST_UNDECIDED:
            self.edges = None
        elif likeness is None or likeness > OTHER_VIEW:
            self.matched_at = self.matched_at if journal.is_open(KIND) else clock
        elif clock - self.matched_at >= ACCEPT_SECONDS and not any(settings.geometry):
            self.edges = None
            journal.clear("view_accepted", KIND)
        elif clock - self.matched_at >= settings.rules.camera_moved.seconds:
            journal.raise_alarm(KIND, "", Details())


def _edges(thumbnails: Picture) -> Floats:
    """In logarithms, so that they stay the same when the light changes."""
    light = np.log(thumbnails.reshape(-1, *THUMBNAIL[::-1]) + 8.0)
    around = light[:, :-2, 1:-1] + light[:, 2:, 1:-1] + light[:, 1:-1, :-2] + light[:, 1:-1, 2:]
    return (light[:, 1:-1, 1:-1] - around / 4).reshape(len(light), -1)


def _correlation(first: Floats, second: Floats, usable: Flags) -> float | None:
    if usable.mean() < LEAST_SHARE:
        return None
    # Capped, or a lamp or the camera's printed name would outweigh the whole scene.
    first, second = (np.clip(edges[usable], -0.1, 0.1) for edges in (first, second))
    strengths = np.sqrt([(first**2).mean(), (second**2).mean()])
    return float((first * second).mean() / strengths.prod()) if strengths.min() > LEAST_EDGE else None

"""Count: one event each time an object goes from one side of a band around the line to the other."""

import math
from dataclasses import dataclass, field

from seamwatch.settings import CountSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import GAP, Journal
from seamwatch_rules.scene import Box, Scene, Seen, cut_side

KIND = "count"
GAP_EVERY = 10.0
MEMORY_SECONDS = 5.0
"""Longer than the tracker waits, so that a lump that sticks on the line and gets a new track is still counted."""
SAME_PLACE_SIZES = 0.5
JUMP_SIZES = 2.0
JUMP_SECONDS = 1.0


@dataclass
class Journey:
    origin: Box
    """Its last box outside the band, or its first box."""
    box: Box
    seen_at: float
    width: float
    height: float
    """Its whole size, as far as that has been seen."""
    counted: bool = False


@dataclass(frozen=True)
class _Line:
    x: float
    y: float
    along_x: float
    along_y: float
    length: float

    @classmethod
    def of(cls, settings: CountSettings, aspect: float) -> "_Line":
        (x, y), (end_x, end_y) = settings.line
        run, rise = (end_x - x) * aspect, end_y - y
        length = math.hypot(run, rise)
        return cls(x * aspect, y, run / length, rise / length, length)

    def locate(self, x: float, y: float) -> tuple[float, float]:
        """Return how far a point is along the line, and how far to the left hand of someone who walks it."""
        x, y = x - self.x, y - self.y
        return x * self.along_x + y * self.along_y, x * self.along_y - y * self.along_x


@dataclass
class Count:
    journeys: dict[int, Journey] = field(default_factory=dict)
    untrusted_seconds: float | None = None
    """Since the last gap that was recorded for too few frames, while there are too few."""

    def update(self, scene: Scene, settings: CountSettings, journal: Journal, *, trusted: bool) -> None:
        self._record_gaps(scene.step, journal, trusted=trusted)
        self.journeys = {t: j for t, j in self.journeys.items() if scene.clock - j.seen_at < MEMORY_SECONDS}
        line = _Line.of(settings, scene.aspect)
        for seen in scene.lumps:
            journey = self.journeys.get(seen.track) or self._begin(seen, scene, line, settings.band)
            _follow(journey, seen.box, scene)
            direction = _crossing(journey, line, settings.band, scene.aspect)
            if direction and seen.in_zone and trusted:
                box = seen.box.fractions(scene.aspect)
                journal.note(
                    KIND,
                    f"track-{seen.track}",
                    Details(direction=direction, label=seen.label, track=seen.track, box=box),
                )

    def break_off(self, present: set[int]) -> None:
        """After a gap, a new track at the line is another lump than the one that was lost there."""
        self.journeys = {track: journey for track, journey in self.journeys.items() if track in present}

    def _record_gaps(self, step: float, journal: Journal, *, trusted: bool) -> None:
        if trusted and self.untrusted_seconds is None:
            return
        seconds = step + (self.untrusted_seconds or 0)
        if trusted or self.untrusted_seconds is None or seconds >= GAP_EVERY:
            journal.note(GAP, KIND, Details(reason="too_few_frames", seconds=round(seconds, 3)))
            seconds = 0
        self.untrusted_seconds = None if trusted else seconds

    def _begin(self, seen: Seen, scene: Scene, line: _Line, band: float) -> Journey:
        """Start from where the track was first detected, or go on from one that broke off at the line."""
        first, present = seen.first_box, {other.track for other in scene.lumps}
        journey = Journey(first, first, scene.clock, first.width, first.height)
        for track, ended in self.journeys.items():
            if track not in present and _continues(seen, ended, scene.clock, line, band):
                journey = self.journeys.pop(track)
                break
        self.journeys[seen.track] = journey
        return journey


def _continues(seen: Seen, ended: Journey, clock: float, line: _Line, band: float) -> bool:
    last, first, now = (line.locate(box.x, box.y)[1] for box in (ended.box, seen.first_box, seen.box))
    apart = ended.box.distance(seen.first_box) / seen.first_box.size
    found_again_on_the_line = apart < SAME_PLACE_SIZES and min(abs(last), abs(first)) <= band
    # A lump that comes free jumps ahead of its track. The new track is past the line, and moving away from the old.
    jumped_it = apart < JUMP_SIZES and clock - ended.seen_at < JUMP_SECONDS and (now - first) * (first - last) > band**2
    return found_again_on_the_line or (jumped_it and (last * first < 0 or min(abs(last), abs(first)) <= band))


def _follow(journey: Journey, box: Box, scene: Scene) -> None:
    journey.box, journey.seen_at = box, scene.clock
    journey.width = max(journey.width, box.width) if cut_side(box.x, box.width, scene.aspect) else box.width
    journey.height = max(journey.height, box.height) if cut_side(box.y, box.height, 1) else box.height


def _crossing(journey: Journey, line: _Line, band: float, aspect: float) -> str:
    """Return the direction in which the object has just left the band on its far side, if it has."""
    along, offset = line.locate(*_true_centre(journey.box, journey, aspect))
    origin_along, origin_offset = line.locate(*_true_centre(journey.origin, journey, aspect))
    if abs(offset) <= band:
        return ""
    if offset * origin_offset > 0 or abs(origin_offset) <= band:
        # While it is still coming into the picture, its size and so the side that it came from are not settled.
        if journey.counted or not journey.origin.is_cut(aspect) or not journey.box.is_cut(aspect):
            journey.origin = journey.box
        return ""
    journey.origin, journey.counted = journey.box, True
    met_at = origin_along + (along - origin_along) * origin_offset / (origin_offset - offset)
    return ("forward" if offset > 0 else "backward") if 0 <= met_at <= line.length else ""


def _true_centre(box: Box, journey: Journey, aspect: float) -> tuple[float, float]:
    """The centre of a box that the picture's edge cuts off lags the object's, and may never cross a line there."""
    x = box.x + cut_side(box.x, box.width, aspect) * max(0, journey.width - box.width) / 2
    y = box.y + cut_side(box.y, box.height, 1) * max(0, journey.height - box.height) / 2
    return x, y

"""Judges from an object's recent boxes whether it stands still. Jitter delays the verdict, and never decides it."""

import math
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

from seamwatch.settings import RetentionSettings
from seamwatch_rules.scene import Box, Scene, Seen

WINDOWS = (1, 1.5, 2, 3)
"""Multiples of the rule's time. A noisy or sparsely seen box needs a longer one to show the same low speed."""
PARTS = 4
SAMPLES_A_WINDOW = 64
"""At most. This bounds the work and the memory at any frame rate and threshold."""
STRONG_SHARE = 0.6
"""Of the frames in the shortest window, and less of a longer one. A box that only flickers at a place is more likely
a trick of the light on passing material than a lump."""
END_DEVIATIONS = 3
VELOCITY_SECONDS, MOVING_SIZES = 0.15, 0.25
MAX_RESIZE = 1.4
REST_SECONDS = 0.4
REST_DRIFT = 0.15
"""In object sizes."""


class Sample(NamedTuple):
    clock: float
    x: float
    y: float
    strong_seconds: float
    """For how long its trail had had a strong box by then."""


@dataclass
class Trail:
    box: Box
    seen_at: float
    strong_seconds: float = 0
    samples: list[Sample] = field(default_factory=list)
    start: Box | None = None
    in_zone: bool = True
    ride: tuple[float, float, float] | None = None
    """When it was last plainly under way, and its velocity then. None once its box has jumped to something else."""

    @property
    def has_travelled(self) -> bool:
        return self.start is not None and self.start.distance(self.box) > self.box.size / 2

    def add(self, seen: Seen, scene: Scene, settings: RetentionSettings) -> None:
        clock, samples = scene.clock, self.samples
        if max(sizes := (seen.box.size, self.box.size)) > MAX_RESIZE * min(sizes) and not self.box.is_cut(scene.aspect):
            self.ride = None
        self.box, self.seen_at, self.in_zone = seen.box, clock, seen.in_zone
        self.strong_seconds += scene.step * seen.strong
        if not samples or clock - samples[-1].clock >= settings.seconds / SAMPLES_A_WINDOW:
            samples.append(Sample(clock, seen.box.x, seen.box.y, self.strong_seconds))
        while len(samples) > 2 * PARTS and samples[1].clock < clock - WINDOWS[-1] * settings.seconds:
            del samples[0]

    def velocity(self) -> complex | None:
        """Return it as x + iy, if the object is plainly under way."""
        recent = self._since(self.seen_at - VELOCITY_SECONDS, least=2)
        if not recent or (seconds := self.seen_at - recent[0].clock) > 3 * VELOCITY_SECONDS:
            return None
        step = complex(self.box.x - recent[0].x, self.box.y - recent[0].y)
        last_step = complex(self.box.x - recent[-2].x, self.box.y - recent[-2].y)
        is_steady = abs(last_step) * seconds > 0.6 * abs(step) * (self.seen_at - recent[-2].clock)
        return step / seconds if is_steady and abs(step) > MOVING_SIZES * self.box.size else None

    def is_resting(self, settings: RetentionSettings) -> bool:
        """A quick and loose test: has it been about here for a moment, or is it only passing?"""
        reach = max(2 * settings.distance, REST_DRIFT * self.box.size)
        recent = self._since(self.seen_at - min(REST_SECONDS, settings.seconds), least=2)
        return bool(recent) and math.hypot(recent[0].x - self.box.x, recent[0].y - self.box.y) <= reach

    def still_place(self, settings: RetentionSettings) -> Box | None:
        """Return where it stands, if it has surely moved less than the rule's distance in the rule's time."""
        if not self.is_resting(settings):
            return None
        for multiple in WINDOWS:
            window = self._since(self.seen_at - multiple * settings.seconds, least=PARTS)
            if window and _is_solid(window, multiple) and _is_still(window, settings):
                return self.box._replace(x=median(s.x for s in window), y=median(s.y for s in window))
        return None

    def _since(self, clock: float, least: int) -> list[Sample]:
        """Return the samples that span the time since `clock`, or none if the trail is shorter."""
        for first in reversed(range(len(self.samples) - least + 1)):
            if self.samples[first].clock <= clock + 1e-6:
                return self.samples[first:]
        return []


def _is_solid(window: list[Sample], multiple: float) -> bool:
    first, last = window[0], window[-1]
    return last.strong_seconds - first.strong_seconds >= STRONG_SHARE / math.sqrt(multiple) * (last.clock - first.clock)


def _is_still(window: list[Sample], settings: RetentionSettings) -> bool:
    bounds = [round(part * len(window) / PARTS) for part in range(PARTS + 1)]
    parts = [window[first:end] for first, end in pairwise(bounds)]
    places = [(median(s.x for s in part), median(s.y for s in part)) for part in parts]
    spread = max(math.dist(*pair) for pair in combinations(places, 2))
    allowed = (
        settings.distance / settings.seconds * (median(s.clock for s in parts[-1]) - median(s.clock for s in parts[0]))
    )
    if spread > allowed:
        return False
    jitter = _jitter(window)
    median_error = 1.25 * jitter / math.sqrt(len(window) / PARTS)
    # Medians are blind to a few frames of travel at either end, which would make a short pause look long enough.
    ends = max(math.dist(window[0][1:3], places[0]), math.dist(window[-1][1:3], places[-1]))
    return spread + median_error <= allowed and ends <= settings.distance + END_DEVIATIONS * jitter


def _jitter(window: list[Sample]) -> float:
    """Estimate the standard deviation of a box's centre. A median step of Gaussian noise is 1.665 of it."""
    return median(math.hypot(b.x - a.x, b.y - a.y) for a, b in pairwise(window)) / 1.665

"""What happens in a random scene: the belt runs or stops, and things ride it, stick or fall off."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from seamwatch.arrays import Floats
from seamwatch_cli.simulator.layout import HEIGHT, Layout, in_view
from seamwatch_cli.simulator.sprite import Sprite

Span = tuple[float, float]
LEAST_FRAMES_IN_VIEW = 6
EARLIEST, LEAST_JAM, LEAST_STOP, LEAST_AFTER = 5.0, 6.0, 5.0, 3.5
LEAST_SECONDS = 16.0
"""A jam or a stop needs a scene this long."""


def time_lost(times: Floats, span: Span, braking: float, starting: float) -> Floats:
    """Return the seconds of travel lost by something that is at rest throughout `span`, and changes speed evenly."""

    def ramp(start: float, length: float) -> Floats:
        since = np.maximum(times - start, 0)
        return np.where(since < length, since**2 / (2 * max(length, 1e-9)), since - length / 2)

    return ramp(span[0] - braking, braking) - ramp(span[1], starting)


@dataclass(frozen=True)
class Drive:
    times: Floats
    """Of each distinct picture."""
    speed: float
    """In picture heights a second at mid-picture."""
    travelled: Floats
    stop: Span | None

    @classmethod
    def random(
        cls, rng: np.random.Generator, layout: Layout, troubles: Set[str], times: Floats, stops: bool
    ) -> "Drive":
        enters, leaves = layout.span(0)
        fastest = min(1.5, (leaves - enters) / (times[1] * (LEAST_FRAMES_IN_VIEW + 1.5)))
        speed = rng.uniform(0.04, 0.12) if "slow_far" in troubles else 0.15 * (fastest / 0.15) ** rng.random() ** 0.8
        if not stops:
            return cls(times, speed, speed * times, None)
        braking, latest = rng.choice([0, rng.uniform(0.2, 1)]), times[-1] - LEAST_AFTER
        begins = rng.uniform(EARLIEST + braking, latest - LEAST_STOP - 1)
        stop = (begins, rng.uniform(begins + LEAST_STOP, min(latest, begins + 10)))
        return cls(times, speed, speed * (times - time_lost(times, stop, braking, rng.uniform(0, 1))), stop)

    def at(self, time: float) -> float:
        return float(np.interp(time, self.times, self.travelled))


@dataclass(eq=False)
class Thing:
    """An object, and its place in each distinct picture."""

    layout: Layout = field(repr=False)
    shape: str
    sprite: Sprite
    length: float
    along: Floats
    across: Floats
    stuck: Span | None = None
    spilt: bool = False
    layer: int = 0
    """Higher ones are painted later. What sticks is at 1."""

    def __post_init__(self) -> None:
        self.centres, scales = self.layout.project(self.along, self.across)
        self.lengths = self.length * scales
        self.seen = in_view(self.centres, -0.8 * self.lengths - 0.02 * HEIGHT)

    @cached_property
    def seen_between(self) -> tuple[int, int]:
        frames = np.flatnonzero(self.seen)
        return (int(frames[0]), int(frames[-1]) + 1) if len(frames) else (0, 0)

    def outline(self, frame: int) -> Floats:
        return self.centres[frame] + self.sprite.outline * self.lengths[frame]

    def box(self, frame: int) -> Floats:
        outline = self.outline(frame)
        return np.r_[outline.min(axis=0), outline.max(axis=0)]

    def frames_near(self, other: "Thing") -> Iterator[int]:
        """Give the pictures in which the two might overlap."""
        (first, last), (other_first, other_last) = self.seen_between, other.seen_between
        both = slice(max(first, other_first), min(last, other_last))
        if both.start < both.stop:
            apart = np.linalg.norm(self.centres[both] - other.centres[both], axis=1)
            yield from (both.start + np.flatnonzero(apart < 0.6 * (self.lengths[both] + other.lengths[both]))).tolist()

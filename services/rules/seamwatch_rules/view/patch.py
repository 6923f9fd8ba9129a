"""A patch: texture that is new to its place and persists there, followed for as long as it stays."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid
from seamwatch_rules.saved_array import SavedArray
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import grown
from seamwatch_rules.view.journeys import Origin, Probe
from seamwatch_rules.view.matching import Match, best_match, correlation, correlations, cut
from seamwatch_rules.view.samples import Sample

TRAIL_SECONDS = 2.0
PART_LENGTH = 15
RENEWAL = 0.04
"""How much of its template each sighting replaces, as dust settles on the object."""


@dataclass
class Patch:
    id: int
    left: int
    top: int
    saved_template: SavedArray
    mask: SavedArray
    floor: float = 0
    """Of a hole: the energy beside which its own texture counts as blank."""
    since: float = 0
    """When it came to stand."""
    seen_at: float = 0
    origin: Origin | None = None
    """It is looked for once the whole object has shown."""
    traced_pixels: int = 0
    trail: list[tuple[float, float, float]] = field(default_factory=list)
    """When it was seen, and how far from its place."""
    strayed: float = 0
    """How far it has been followed from where it last stood."""
    is_still: bool = False
    solidity: float = 0
    ran_seconds: float = 0
    """For how long the belt has run around it."""
    opaque_seconds: float = 0
    """For how long it has stood in the way of a flow that goes on all around it."""
    is_separate: bool = False
    """It came its own way, though it touches another."""
    is_stall: bool = False
    is_gone: bool = False
    """It was seen to move off."""

    @property
    def template(self) -> Grid:
        return self.saved_template.astype("f4")

    @property
    def region(self) -> tuple[slice, slice]:
        height, width = self.mask.shape
        return np.s_[self.top : self.top + height, self.left : self.left + width]

    @property
    def corners(self) -> tuple[int, int, int, int]:
        height, width = self.mask.shape
        return self.left, self.top, self.left + width, self.top + height

    @property
    def centre(self) -> complex:
        height, width = self.mask.shape
        return complex(self.left + width / 2, self.top + height / 2)

    @property
    def pixels(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def is_blank(self) -> bool:
        return float(np.vdot(self.template, self.template)) < self.floor

    def probe(self) -> Probe:
        return Probe.of(self.left, self.top, self.template, self.mask, self.floor / self.pixels if self.is_blank else 0)

    def length(self, velocity: complex) -> float:
        """Along the flow."""
        rows, columns = self.mask.nonzero()
        return float(np.ptp(columns * velocity.real + rows * velocity.imag)) / abs(velocity)

    def parts(self, velocity: complex) -> Iterator[Probe]:
        """Give its ends. Objects that touch came at their own times, and a long one hardly changes as it goes."""
        places = np.indices(self.mask.shape).transpose(1, 2, 0) / abs(velocity)
        along: Grid = places.dot([velocity.imag, velocity.real])
        across: Grid = places.dot([velocity.real, -velocity.imag])
        for way in (along, across, -across):
            if np.ptp(way[self.mask]) > 1.5 * PART_LENGTH:
                mask = self.mask & (way < way[self.mask].min() + PART_LENGTH)
                left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
                part = np.s_[top : top + height, left : left + width]
                yield Probe.of(self.left + left, self.top + top, (self.template * mask)[part], mask[part])

    def painted(self, shape: tuple[int, ...]) -> Flags:
        whole = np.zeros(shape, bool)
        whole[self.region] = self.mask
        return whole

    def is_near(self, other: "Patch", gap: int = limit.MAX_PART_GAP) -> bool:
        """An object's edges can be apart, with a smooth face or a crossbar between them."""
        shape = (max(self.region[0].stop, other.region[0].stop), max(self.region[1].stop, other.region[1].stop))
        return bool((grown(self.painted(shape), gap) & other.painted(shape)).any())

    def join(self, part: "Patch") -> None:
        shape = (max(self.region[0].stop, part.region[0].stop), max(self.region[1].stop, part.region[1].stop))
        template, mask = np.zeros(shape, "f2"), self.painted(shape) | part.painted(shape)
        for each in (part, self):
            np.copyto(template[each.region], each.saved_template, where=each.mask)
        self.floor = max(self.floor, part.floor)
        self.left, self.top = min(self.left, part.left), min(self.top, part.top)
        self.saved_template, self.mask = template[self.top :, self.left :].copy(), mask[self.top :, self.left :].copy()
        if (
            self.pixels > 1.5 * self.traced_pixels
            and not self.is_stall
            and part.seen_at - self.since < limit.RETRACE_SECONDS
        ):
            self.origin = None

    def find(self, sample: Sample) -> Match:
        (height, width), reach = self.mask.shape, limit.PATCH_REACH
        around = cut(sample.texture, self.left - reach, self.top - reach, width + 2 * reach, height + 2 * reach)
        match = best_match(correlations(around, self.template, self.mask, self.floor))
        return Match(0, 0, match.score) if self.is_blank else match  # A blank fits as well a little aside.

    def is_found(self, match: Match) -> bool:
        """A small patch is easily matched by what passes, the more so away from where it last was."""
        _, x, y = self.trail[-1] if self.trail else (0, 0, 0)
        if math.hypot(match.x - x, match.y - y) > limit.MAX_JITTER:
            return match.score > limit.CLOSE_LIKENESS
        return match.score > limit.SAME_PATCH + limit.CHANCE / math.sqrt(self.pixels)

    def note(self, sample: Sample, match: Match, max_speed: float) -> None:
        """Take in a sighting. It is still if it goes under `max_speed` pixels a second, as far as can be told."""
        self.trail = [
            *(each for each in self.trail if each[0] > sample.clock - TRAIL_SECONDS),
            (sample.clock, *match[:2]),
        ]
        self.seen_at = sample.clock
        speed, error = _speed([each for each in self.trail if each[0] >= self.since])
        self.is_still = speed < max_speed + error
        if not self.is_still:
            self.since, self.ran_seconds = max(self.since, sample.clock - limit.WINDOW_SECONDS), 0

    def renew(self, sample: Sample, match: Match, velocity: complex | None) -> None:
        """Keep up with slow changes of its looks and place."""
        height, width = self.mask.shape
        template, found = self.template, cut(sample.texture, self.left + match.x, self.top + match.y, width, height)
        if not self.is_stall and self.origin != "elsewhere":
            self.solidity += 0.5 * (_solidity(template, found, self.mask, velocity) - self.solidity)
        if match.score > 0.75:
            self.saved_template = ((template + RENEWAL * (found - template)) * self.mask).astype("f2")
        x = min(max(int(match.x), -self.left), sample.width - width - self.left)
        y = min(max(int(match.y), -self.top), sample.height - height - self.top)
        if (x or y) and match.score > limit.CLOSE_LIKENESS:
            self.left, self.top = self.left + x, self.top + y
            self.trail = [(clock, across - x, down - y) for clock, across, down in self.trail]
            self.strayed += math.hypot(x, y)
        if self.is_still:
            self.strayed = 0


def _speed(trail: list[tuple[float, float, float]]) -> tuple[float, float]:
    """Fit a straight line, and return its speed and that speed's standard error."""
    if len(trail) < 3:
        return 0, 0
    clock, x, y = (sum(values) / len(trail) for values in zip(*trail))
    centred = [(at - clock, complex(across - x, down - y)) for at, across, down in trail]
    spread = sum(time * time for time, _ in centred) + 1e-9
    velocity = sum(time * place for time, place in centred) / spread
    scatter = sum(abs(place - time * velocity) ** 2 for time, place in centred) / (len(trail) - 2)
    return abs(velocity), min(math.sqrt(scatter / spread), limit.MAX_SPEED_ERROR)


def _solidity(template: Grid, found: Grid, mask: Flags, velocity: complex | None) -> float:
    """Correlate the two along the flow; or, where that is not known, the way that the template changes least."""
    inner = cv2.erode(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), borderValue=(0,))
    (across, down), (found_across, found_down) = (
        [cv2.Sobel(texture, -1, *axis, ksize=1) * inner for axis in ((1, 0), (0, 1))] for texture in (template, found)
    )
    grain = 0.5 * math.atan2(2 * np.vdot(across, down), np.vdot(across, across) - np.vdot(down, down)) + math.pi / 2
    cos, sin = (
        (velocity.real / abs(velocity), velocity.imag / abs(velocity))
        if velocity
        else (math.cos(grain), math.sin(grain))
    )
    along = cos * across + sin * down
    if np.vdot(along, along) < limit.MIN_CROSS_GRAIN:
        return 0
    return correlation(along, cos * found_across + sin * found_down)

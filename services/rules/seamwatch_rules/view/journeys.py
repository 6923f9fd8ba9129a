"""Looks for a patch's texture elsewhere in other samples: where it came from, and whether it has left."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.flow import Flow
from seamwatch_rules.view.samples import Sample

Origin = Literal["flow", "elsewhere", "unknown", "doubtful"]
"""Unknown, as when it drops from a chute. Doubtful, when the light changed or a person came by just then."""

PROBE_SIDE = 36
"""Perspective bends a larger piece too much on its way."""
MAX_LOOKS = 4
WALKING_SPEED = 45
"""Pixels a second."""


@dataclass(frozen=True)
class Probe:
    """The most telling part of a patch."""

    centre: complex
    template: Grid
    mask: Grid
    floor: float = 0

    @classmethod
    def of(cls, left: int, top: int, template: Grid, mask: Flags, floor: float = 0) -> "Probe":
        height, width = (min(side, PROBE_SIDE) for side in template.shape)
        strengths = cv2.matchTemplate(np.abs(template), np.ones((height, width), "f4"), cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(strengths)[3]
        part = np.s_[y : y + height, x : x + width]
        return cls(
            complex(left + x + width / 2, top + y + height / 2),
            template[part].copy(),
            mask[part].astype("f4"),
            floor * np.count_nonzero(mask[part]),
        )

    def scaled(self, scale: float) -> "Probe":
        size = [max(3, round(side * scale)) for side in self.template.shape[::-1]]
        return Probe(self.centre, cv2.resize(self.template, size), cv2.resize(self.mask, size), self.floor)

    def scores(self, texture: Grid, visible: Grid) -> Grid:
        """Return a correlation for each pixel that its centre could be at. A far fainter likeness counts for less."""
        shown, squares = texture * visible, self.template * self.template
        shared, found, own = (
            cv2.filter2D(picture, -1, kernel, borderType=cv2.BORDER_CONSTANT)
            for picture, kernel in ((shown, self.template), (shown * shown, self.mask), (visible, squares))
        )
        whole = float(squares.sum())
        own, found = np.maximum(own, 2 * limit.MIN_VISIBLE * whole - own), np.maximum(found, 0.3 * own)
        return (shared + self.floor) / np.sqrt((own + self.floor) * (found + self.floor) + 1e-3)

    def offsets(self, shape: tuple[int, ...]) -> Grid:
        """Return how far each of the scores' places is from its own, as x + iy."""
        height, width = self.template.shape
        x = np.arange(shape[1], dtype="f4") + width % 2 / 2 - self.centre.real
        return x + 1j * (np.arange(shape[0], dtype="f4")[:, None] + height % 2 / 2 - self.centre.imag)


class Look(NamedTuple):
    """How well a probe fits one earlier sample."""

    upstream: float
    elsewhere: float
    nearby: float | None
    """About where it is now, if the flow would have taken it well away from there."""
    pace: float
    """How fast it went since the look before, as a share of the flow's speed."""


def look_back(
    probe: Probe, now: Grid, before: list[Sample], stopped_at: float, flow: Flow, visible: Grid
) -> list[Look]:
    """Follow it upstream through the samples from before it stopped, the latest first."""
    here = flow.velocity_at(probe.centre)
    is_slow = here is not None and abs(here) < limit.SLOW_FLOW
    still_there, looks = probe.scores(now, visible), []
    place, clock = 0j, stopped_at
    for sample in before[is_slow :: 1 + is_slow][:MAX_LOOKS]:
        seconds, velocity, seen = clock - sample.clock, here, probe
        if here:
            velocity = flow.velocity_at(probe.centre + place - here * seconds / 2) or here
            there = flow.velocity_at(probe.centre + place - velocity * (seconds - 0.1 * (place == 0))) or here
            # In perspective, speed goes with the square of size.
            if abs((scale := math.sqrt(abs(there / here))) - 1) > 0.05:
                seen = probe.scaled(min(max(scale, 0.6), 1.6))
        scores, offsets = seen.scores(sample.texture, visible), seen.offsets(now.shape)
        distances, age = np.abs(offsets), stopped_at - sample.clock
        is_far = here is None or abs(here) * age > 2 * limit.NEARBY
        nearby = float(scores.max(where=distances < limit.NEARBY, initial=0)) if is_far else None
        scores *= scores > still_there + limit.LEFT_BY
        # Each step goes on from the last, so that likenesses here and there in the load do not add up to a journey.
        upstream = _path(place - offsets, velocity, seconds, at_full_speed=place != 0)
        _, score, _, (x, y) = cv2.minMaxLoc(scores * upstream)
        pace = abs(offsets[y, x] - place) / abs(velocity * seconds) if velocity else 1
        if score > limit.ARRIVED:
            place, clock = complex(offsets[y, x]), sample.clock
            if not is_slow and distances[y, x] < limit.NEARBY / 2:  # It had all but stopped, which tells nothing.
                continue
        looks.append(
            Look(score, float(scores.max(where=(distances < WALKING_SPEED * age) & ~upstream, initial=0)), nearby, pace)
        )
    return looks


def origin_of(looks: list[Look], *, suspect: bool) -> Origin:
    """A suspect is of a shape, or came at a time, that is easily found again by chance."""
    if not looks:
        return "unknown"
    along, across = _strength([look.upstream for look in looks]), _strength([look.elsewhere for look in looks])
    # An edge that the camera's drift has shifted, or the belt's wander, was all but here already.
    nearby = [look.nearby for look in looks if look.nearby is not None][-2:]
    if min(nearby, default=0) > max(limit.WAS_HERE, along - 0.15):
        return "elsewhere"
    in_view = [look for look in looks if look.upstream > 0.1] or looks
    doubt = limit.ARRIVAL_DOUBT * (2 if all(look.upstream > limit.CLOSE_LIKENESS for look in looks) else 1)
    is_close = along > limit.SURELY_ARRIVED and along > across - doubt
    lead = sum(look.upstream - look.elsewhere for look in in_view) / len(in_view)
    stands_out = max(look.upstream for look in looks) > limit.ARRIVED and lead > limit.ARRIVAL_LEAD
    first = looks[0]
    stands_out |= first.upstream > max(limit.SURELY_ARRIVED, first.elsewhere + 1.5 * limit.ARRIVAL_LEAD)
    rode = any(look.upstream > limit.CLOSE_LIKENESS and look.pace > limit.FULL_PACE for look in looks)
    is_plain = rode and first.upstream > limit.ARRIVED and along > max(across - 0.02, limit.BEYOND_SUSPICION)
    # A person walks slower than a fast belt runs.
    steps = [look.pace for look in looks[1:] if look.upstream > limit.MIN_FIRST_LOOK]
    if (
        (is_close or stands_out)
        and max(steps, default=1) > limit.MIN_RIDING_PACE
        and (
            is_plain
            or (not suspect and (first.upstream > limit.MIN_FIRST_LOOK or along > across + limit.ARRIVAL_DOUBT))
        )
    ):
        return "flow"
    return "elsewhere" if across > max(limit.SURELY_ARRIVED, along + limit.ARRIVAL_DOUBT) else "unknown"


def came_apart(first: Probe, second: Probe, before: Sample, seconds: float, flow: Flow, visible: Grid) -> bool:
    """Tell whether two parts that touch now had other ways to go, in a sample from `seconds` before both stood."""
    ways = []
    for probe in (first, second):
        if not (velocity := flow.velocity_at(probe.centre)):
            return False
        scores = probe.scores(before.texture, visible)
        offsets = probe.offsets(scores.shape)
        _, score, _, (x, y) = cv2.minMaxLoc(scores * _path(-offsets, velocity, seconds))
        if score < limit.CLOSE_LIKENESS:
            return False
        ways.append((complex(offsets[y, x]), velocity, scores, offsets))
    for (way, velocity, _, _), (_, own_velocity, scores, offsets) in (ways, ways[::-1]):
        # In perspective, the parts of one body go the same time and not the same distance.
        reach = 1.5 + 0.08 * abs(way)
        together = (np.abs(offsets - way) < reach) | (np.abs(offsets - way * own_velocity / velocity) < reach)
        if scores.max(where=together, initial=0) > limit.ARRIVED:
            return False
    return True


def has_left(probe: Probe, sample: Sample, last_seen: Sample, flow: Flow, visible: Grid) -> bool:
    """Tell whether it is downstream now, where it was not in the sample that last showed it in place."""
    scores, seconds = probe.scores(sample.texture, visible), sample.clock - last_seen.clock
    found = _path(probe.offsets(scores.shape), flow.velocity_at(probe.centre), seconds)
    found &= scores > probe.scores(last_seen.texture, visible) + limit.LEFT_BY
    return bool(scores.max(where=found, initial=0) > limit.DEPARTED)


def _path(offsets: Grid, velocity: complex | None, seconds: float, *, at_full_speed: bool = False) -> Flags:
    """Tell which offsets the flow could carry something by. It widens, since a flow is learnt only roughly."""
    if velocity is None:
        return np.abs(offsets) > limit.NEARBY
    turned, reach = offsets * (velocity.conjugate() / abs(velocity)), abs(velocity) * seconds
    along = (turned.real > max(0.7, 0.3 * reach * at_full_speed)) & (turned.real < 1.5 + 1.5 * reach)
    return along & (np.abs(turned.imag) < 0.9 + 0.18 * turned.real)


def _strength(scores: list[float]) -> float:
    """One good fit may be chance, and two hardly are."""
    best, second, *_ = sorted([*scores, 0, 0], reverse=True)
    return max((best + second) / 2, best - 0.15)

"""Finds, follows and forgets the patches of a view."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from seamwatch.arrays import Flags
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import closed, grown, opened, share, to_blocks, to_cells, to_pixels
from seamwatch_rules.view.holes import expected_change, hides_the_load, quiet_pixels
from seamwatch_rules.view.journeys import has_left
from seamwatch_rules.view.patch import Patch
from seamwatch_rules.view.reading import Reading
from seamwatch_rules.view.tracing import belong_together, date, find_origin


@dataclass
class Patches:
    found: list[Patch] = field(default_factory=list)
    count: int = 0

    @property
    def has_stalls(self) -> bool:
        return any(patch.is_stall for patch in self.found)

    def painted(self, shape: tuple[int, ...], *, only_stalls: bool = False) -> Flags:
        whole = np.zeros(shape, bool)
        for patch in self.found:
            if patch.is_stall or not only_stalls:
                whole[patch.region] |= patch.mask
        return whole

    def follow(self, reading: Reading) -> None:
        for patch in self.found:
            if not _is_seen_again(patch, reading) and patch.is_stall:
                _look_for(patch, reading)
        self.found = [
            patch
            for patch in self.found
            if patch.is_stall or (reading.clock - patch.seen_at < limit.LOST_SECONDS and not patch.is_gone)
        ]

    def discover(self, reading: Reading) -> None:
        for piece in self._new_pieces(reading):
            if date(piece, reading):
                self._add(piece, reading)
        for patch in self.found:
            if patch.origin is None and patch.is_still and patch.seen_at - patch.since >= limit.TRACE_SECONDS:
                patch.origin, patch.traced_pixels = find_origin(patch, reading), patch.pixels
                if patch.origin == "flow" and reading.flow.recent_speed > limit.SLOW_FLOW:
                    self._credit_those_before(patch)

    def age(self, reading: Reading, *, runs: bool, stands: bool, patience: float) -> None:
        """What has stood for `patience` seconds on a running belt, and is no stall, joins the background."""
        for patch in self.found:
            if stands:
                patch.ran_seconds = 0
            elif runs and patch.seen_at == reading.clock:
                patch.ran_seconds += reading.step
        is_full = len(self.found) >= limit.MAX_PATCHES and not stands
        for patch in [each for each in self.found if not each.is_stall]:
            if patch.ran_seconds > patience or (is_full and patch.origin in ("elsewhere", "doubtful")):
                reading.background.absorb(reading.activity.mean, grown(patch.painted(reading.new.shape)))
                self.found = [each for each in self.found if each is not patch]

    def _add(self, piece: Patch, reading: Reading) -> None:
        """An object shows bit by bit, as what passed over each part of it leaves the window."""
        wholes = [each for each in self.found if not each.is_gone and belong_together(each, piece, reading)]
        if not wholes:
            self.found.append(piece)
            return
        whole, *parts = sorted(wholes, key=lambda each: (not each.is_stall, -each.pixels))
        for part in [*parts, piece]:
            if not part.is_stall:
                whole.join(part)
                self.found = [each for each in self.found if each is not part]

    def _credit_those_before(self, arrival: Patch) -> None:
        """It was carried here after they had stopped, so the belt ran around them."""
        for patch in self.found:
            if patch.is_still and arrival.since - patch.since > limit.STOP_SPREAD_SECONDS:
                patch.ran_seconds = max(patch.ran_seconds, limit.RAN_SECONDS)

    def _new_pieces(self, reading: Reading) -> Iterator[Patch]:
        activity, shape = reading.activity, reading.new.shape
        unclaimed = ~grown(self.painted(shape))
        if (expected := expected_change(activity, reading.flow)) is not None:
            quiet = quiet_pixels(activity, expected) & unclaimed & (reading.new | ~activity.persistent)
            for hole in self._pieces(opened(quiet), limit.MIN_HOLE_PIXELS, reading):
                own, velocity = hole.painted(shape), reading.flow.velocity_at(hole.centre)
                if velocity and hole.pixels < limit.MAX_HOLE_PIXELS and hides_the_load(own, activity, velocity):
                    hole.floor = limit.HOLE_FLOOR * float(expected[own].sum())
                    unclaimed &= ~own
                    yield hole
        near_flow = to_pixels(grown(reading.flow.cells, 3), shape)
        for piece in self._pieces(closed(reading.new & unclaimed), limit.MIN_PATCH_PIXELS, reading):
            region, mask = piece.region, piece.mask
            is_plain = near_flow[region][mask].any() and activity.kept[region][mask].mean() > limit.MIN_PATCH_ENERGY
            if is_plain and reading.visible[region][mask].mean() > limit.MIN_VISIBLE:
                yield piece

    def _pieces(self, pixels: Flags, min_pixels: int, reading: Reading) -> Iterator[Patch]:
        if np.count_nonzero(pixels) < min_pixels:
            return
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(pixels.view(np.uint8))
        for label in sorted(np.flatnonzero(boxes[1:, 4] >= min_pixels) + 1, key=lambda label: -boxes[label, 4]):
            if len(self.found) < limit.MAX_PATCHES:
                left, top, width, height, _ = boxes[label].tolist()
                region = np.s_[top : top + height, left : left + width]
                mask = labels[region] == label
                self.count += 1
                yield Patch(self.count, left, top, (reading.activity.mean[region] * mask).astype("f2"), mask)


def _is_seen_again(patch: Patch, reading: Reading) -> bool:
    sample, velocity = reading.history[-1], reading.flow.velocity_at(patch.centre)
    match = patch.find(sample)
    # A stall that seemed to have gone may only have been hidden while its like went by.
    is_back = patch.is_stall and not patch.strayed and match.score > limit.CLOSE_LIKENESS
    if not patch.is_found(match) or (patch.is_gone and not is_back):
        return False
    patch.note(sample, match, reading.max_speed_at(patch.centre))
    patch.renew(sample, match, velocity)
    patch.is_gone = patch.strayed > limit.MAX_STRAY
    needs_proof = (patch.origin in (None, "unknown") or patch.floor) and patch.is_still and not patch.is_stall
    if needs_proof and velocity and reading.flow.is_dense:
        patch.opaque_seconds += reading.step * hides_the_load(
            patch.painted(sample.grey.shape), reading.activity, velocity
        )
    return True


def _look_for(patch: Patch, reading: Reading) -> None:
    """A stall that is not in its place has moved off, or something stands over it, or it is lost."""
    if patch.is_gone:
        return
    sample, activity = reading.history[-1], reading.activity
    last = next((each for each in reading.history if each.clock == patch.seen_at), None)
    unseen_for, cells = reading.clock - patch.seen_at, to_cells(patch.painted(reading.new.shape))
    if last and not patch.is_blank and unseen_for <= limit.DEPARTURE_SECONDS:
        patch.is_gone = has_left(patch.probe(), sample, last, reading.flow, reading.visible)
    elif unseen_for > limit.DEPARTURE_SECONDS + limit.LONGEST_HIDER / max(reading.flow.recent_speed, 1):
        is_crossed = (to_blocks(cells, sample.crossing.shape) & sample.crossing).any()
        patch.is_gone = share(activity.moving, cells) > limit.MOSTLY_MOVING and not is_crossed
    cover = activity.mean[patch.region] * patch.mask
    is_covered = activity.window[0].clock > patch.seen_at and share(reading.new[patch.region], patch.mask) > 0.5
    is_covered = is_covered and share(activity.steady & activity.two_way, cells) > limit.MIN_COVER
    if (
        is_covered
        and not patch.is_gone
        and np.vdot(cover, cover) > limit.MIN_COVER * np.vdot(patch.template, patch.template)
    ):
        patch.saved_template, patch.seen_at, patch.trail = cover.astype("f2"), reading.clock, []

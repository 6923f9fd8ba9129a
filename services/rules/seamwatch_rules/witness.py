"""What the picture says of a stall: which patches are stuck objects, and whether it bears a still box out."""

import numpy as np

from seamwatch.arrays import Flags
from seamwatch_rules.scene import Box, Scene
from seamwatch_rules.stillness import WINDOWS
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import grown, share, to_pixels
from seamwatch_rules.view.patch import Patch
from seamwatch_rules.view.view import View


class Witness:
    """The view at its latest sample, in the rules' units."""

    def __init__(self, view: View, scene: Scene) -> None:
        assert view.size
        self.view, self._scene = view, scene
        self._shape = view.size[::-1]
        self._scale = view.size[0] / scene.aspect, view.size[1]

    def stuck_patches(self, seconds: float) -> list[Patch]:
        """Return those that are no stall yet, and have stood in a running flow for `seconds`, the largest first."""
        stuck = [patch for patch in self.view.patches.found if not patch.is_stall and self._is_stuck(patch, seconds)]
        return sorted(stuck, key=lambda patch: -patch.pixels)

    def is_in_place(self, patch: Patch) -> bool:
        return patch.seen_at == self.view.history[-1].clock and not patch.is_gone

    def box_of(self, patches: list[Patch]) -> Box:
        corners = np.array([patch.corners for patch in patches])
        sides = np.r_[corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)] / (self._shape[::-1] * 2)
        return Box.from_fractions(sides.tolist(), self._scene.aspect)

    def share_within(self, patch: Patch, box: Box) -> float:
        return share(self._painted(box, margin=2)[patch.region], patch.mask)

    def is_on(self, box: Box, patches: list[Patch]) -> bool:
        """Tell whether a box is of the object that the patches are of, and not of one that touches it."""
        own = self._painted(box)
        return (
            sum(np.count_nonzero(own[each.region] & each.mask) for each in patches) > limit.MIN_BOX_ON_PATCH * own.sum()
        )

    def is_sliver(self, patch: Patch) -> bool:
        """Tell whether it lies within a far larger patch, which is then the one to judge."""
        larger = (each for each in self.view.patches.found if each.pixels > 4 * patch.pixels and self.is_in_place(each))
        return any(share(grown(each.painted(self._shape), 3)[patch.region], patch.mask) > 0.7 for each in larger)

    def share_beside_stalls(self, patch: Patch) -> float:
        return share(grown(self.view.patches.painted(self._shape, only_stalls=True), 3)[patch.region], patch.mask)

    def bears_out(self, box: Box, seconds: float, ride: tuple[float, float, float] | None) -> bool:
        """Tell whether a box that has been still for `seconds` is a stuck object, and not an idler or spillage."""
        view, own = self.view, self._painted(box)
        if not view.flow.is_learnt or not view.known.size or not self._has_run_around(seconds):
            return False
        has_ridden = ride is not None and self._is_the_flows(box, ride, seconds)
        on_it = [
            p
            for p in view.patches.found
            if np.count_nonzero(own[p.region] & p.mask) > limit.MIN_PATCH_IN_BOX * own.sum()
        ]
        if on_it:
            patch = max(on_it, key=lambda patch: np.count_nonzero(own[patch.region] & patch.mask))
            is_possible = patch.origin == "unknown" or (patch.origin != "elsewhere" and has_ridden)
            vouched = patch.origin == "flow" or (is_possible and self.share_within(patch, box) > 0.5)
            return vouched and patch.is_still and self._is_in_flow(own) and self._has_stood(patch)
        if share(view.known, own) > limit.MIN_KNOWN:
            return view.flow.samples < limit.ISLAND_SAMPLES and self._is_island(box)
        # Nothing persists there, as when a lump rolls in one place.
        return has_ridden and self._is_in_flow(own) and self._shore(own) > limit.MIN_IN_FLOW

    def sees_flow_through(self, box: Box) -> bool:
        belt = self.view.belt
        return belt.state == "running" and share(to_pixels(belt.carrying, self._shape), self._painted(box)) > 0.5

    def _is_stuck(self, patch: Patch, seconds: float) -> bool:
        if patch.origin not in ("flow", "unknown") or not (self.is_in_place(patch) and patch.is_still):
            return False
        is_solid = patch.solidity > limit.MIN_SOLIDITY or (patch.floor and patch.origin == "unknown")
        if not (is_solid and self._has_waited(patch, seconds) and self._has_stood(patch)):
            return False
        box = self.box_of([patch])
        hardly_shows = box.is_cut(self._scene.aspect) and patch.pixels < limit.SMALL_PATCH_PIXELS
        is_the_view = (
            not self.view.background.has_landmarks and patch.mask.size > limit.MAX_STALL_SHARE * self.view.known.size
        )
        is_in_flow = self._is_in_flow(patch.painted(self._shape), margin=2 if patch.origin == "flow" else 1)
        return is_in_flow and not hardly_shows and not is_the_view and self._scene.is_watched(box)

    def _has_waited(self, patch: Patch, seconds: float) -> bool:
        age, velocity = patch.seen_at - patch.since, self.view.flow.velocity_at(patch.centre)
        if velocity:  # On a slow belt, what rides along takes a while to show it.
            seconds = max(seconds, min(limit.MIN_PASSING / abs(velocity), 2 * limit.TRACE_SECONDS))
        if patch.origin == "flow":
            return age >= seconds
        if not velocity or patch.opaque_seconds < max(limit.MIN_OPAQUE_SECONDS, limit.MIN_OPAQUE_SHARE * age):
            return False
        gap_passes_in = (patch.length(velocity) + 2 * limit.SHORE) / abs(velocity) if patch.floor else 0
        return age >= max(limit.UNPROVEN_FACTOR * seconds, gap_passes_in)

    def _has_stood(self, patch: Patch) -> bool:
        """After a stop, what is last to get going is not stuck."""
        halted_at, clock = self.view.belt.halted_at, self._scene.clock
        return patch.ran_seconds >= limit.RAN_SECONDS and (
            halted_at is None or clock - halted_at > limit.RESTART_SECONDS
        )

    def _has_run_around(self, seconds: float) -> bool:
        belt, clock = self.view.belt, self._scene.clock
        has_run = belt.ran_at is not None and belt.ran_at > clock - max(0.3, seconds - limit.WINDOW_SECONDS - 0.3)
        restarted = belt.halted_at is not None and clock - belt.halted_at < max(seconds, limit.RESTART_SECONDS)
        return has_run and not restarted and self.view.out_of_place_since is None

    def _is_in_flow(self, own: Flags, margin: int = 1) -> bool:
        return share(to_pixels(grown(self.view.flow.cells, margin), self._shape), own) > limit.MIN_IN_FLOW

    def _is_island(self, box: Box) -> bool:
        """What was stuck before the camera started has flow all round it, and none through it as a glare has."""
        flow, own = self.view.flow, self._painted(box)
        middle = self._painted(box._replace(width=box.width / 2, height=box.height / 2))
        ring = grown(own, 8) & ~grown(own, 3)
        busyness = flow.busyness_of_pixels(self._shape)
        is_quiet = busyness[middle].mean() < limit.MAX_ISLAND_FLOW * busyness[ring].mean()
        # The flow's cells are too coarse to go round a small one, but its pixels stay.
        return self._shore(own) > limit.MIN_ISLAND_SHORE and (is_quiet or share(self.view.known, middle) > limit.MOST)

    def _shore(self, own: Flags) -> float:
        """Return how much of what lies around it is flow."""
        return share(to_pixels(self.view.flow.cells, self._shape), grown(own, 8) & ~grown(own, 3))

    def _is_the_flows(self, box: Box, ride: tuple[float, float, float], seconds: float) -> bool:
        """Tell whether a box's last ride was with the flow, and just before it stood."""
        at, across, down = ride
        velocity = self.view.flow.velocity_at(complex(box.x * self._scale[0], box.y * self._scale[1]))
        ratio = complex(across * self._scale[0], down * self._scale[1]) / velocity if velocity else 0
        return abs(ratio - 1) < 2 * limit.SAME_PACE and self._scene.clock - at < WINDOWS[-1] * seconds

    def _painted(self, box: Box, margin: int = 0) -> Flags:
        (across, down), whole = self._scale, np.zeros(self._shape, bool)
        left, top = int((box.x - box.width / 2) * across) - margin, int((box.y - box.height / 2) * down) - margin
        right, bottom = int((box.x + box.width / 2) * across) + margin, int((box.y + box.height / 2) * down) + margin
        whole[max(0, top) : bottom + 1, max(0, left) : right + 1] = True
        return whole

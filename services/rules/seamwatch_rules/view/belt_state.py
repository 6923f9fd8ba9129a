"""Whether the belt runs, stands or is bare, from what moves and what stands in the flow."""

from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from seamwatch.arrays import Flags
from seamwatch_rules.baseline import Baseline
from seamwatch_rules.saved_array import SavedArray, no_array
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.clarity import Clarity
from seamwatch_rules.view.grid import from_blocks, grown, share, to_blocks, to_cells, to_pixels
from seamwatch_rules.view.patch import Patch
from seamwatch_rules.view.patches import Patches
from seamwatch_rules.view.reading import Reading


@dataclass
class BeltState:
    state: Literal["running", "still", "unclear"] = "unclear"
    """A smooth belt with nothing on it is unclear."""
    still_since: float = 0
    halted_at: float | None = None
    """The last time that it was still."""
    ran_at: float | None = None
    moving_since: float | None = None
    """Since when something has moved on a belt that is still."""
    standing_pixels: int = 0
    """The most that has stood in the flow in this stop."""
    carrying: SavedArray = field(default_factory=no_array)
    """The cells in which something moves with the flow."""
    at_full_speed: bool = False
    """Whether it is seen to carry something, and not as it brakes."""
    bare: bool = False
    trouble: str = ""
    """Why a stop or a stall could pass unseen."""
    load: Baseline = field(default_factory=Baseline)
    """The energy in the flow that is not the background's."""

    def update(self, reading: Reading, patches: Patches, watched: Flags) -> None:
        clock, shape, self.trouble = reading.clock, reading.new.shape, ""
        free = watched & ~grown(to_cells(patches.painted(shape, only_stalls=True)))
        moving, carries = share(reading.activity.moving, free), self._carries(reading, patches, watched)
        # The lumps of a growing jam may cover most of the flow, but the load still moves in the gaps between them.
        passes_a_jam = patches.has_stalls and (
            self.at_full_speed
            or _share_of_gaps(reading.activity.moving, reading, patches, watched) > limit.STANDING_SHARE
        )
        is_halted = not passes_a_jam and self._load_stands(reading, free, moving)
        for patch in patches.found if is_halted else ():
            patch.ran_seconds = 0
        moves_all_over = moving > (limit.MOSTLY_MOVING if reading.flow.can_be_followed else 0.5)
        runs = not is_halted and (carries or moves_all_over)
        arrivals = _arrivals(patches, to_pixels(grown(watched), shape), clock)
        pixels = sum(patch.pixels for patch in arrivals)
        if self.state == "still" and not self._has_resumed(pixels, clock, runs=runs):
            self.halted_at, self.standing_pixels = clock, max(self.standing_pixels, pixels)
            return
        self.state, self.moving_since = "unclear", None
        if not (reading.background.has_landmarks or reading.flow.is_steady):
            self.trouble = "unsteady_view"
        elif runs:
            self.state, self.ran_at = "running", clock
        elif (since := self._stopped_at(reading, arrivals, moving, is_halted=is_halted)) is not None:
            self.state, self.still_since, self.halted_at, self.standing_pixels = "still", since, clock, pixels
        elif patches.has_stalls and not is_halted:
            self._grow_the_jam(patches, clock)

    def weigh_load(self, reading: Reading, watched: Flags, clarity: Clarity) -> None:
        activity, flow = reading.activity, reading.flow
        if not watched.any():
            self.trouble = "no_motion"
            return
        load = float((activity.cell_change + activity.cell_kept * reading.new_cells)[watched].mean())
        # Thin dust leaves a load faint and pale, but still there to be followed.
        is_followed = np.count_nonzero(reading.motion.carried) > flow.carried_blocks / 2
        is_hazy = is_followed and clarity.brightening > limit.HAZE_BRIGHTNESS
        is_slight = load < limit.BARE_SHARE * self.load.mean * clarity.fade**2
        self.bare = is_slight and not is_hazy and self.state != "still"
        if self.state == "running" and not self.bare:
            self.load.learn(load)
        is_faint = self.load.samples >= limit.MIN_BASELINE_SAMPLES and self.load.mean < limit.MIN_LOAD_ENERGY
        is_lost = self.state == "unclear" and flow.is_dense and not self.bare
        is_lost = is_lost and reading.clock - (self.ran_at or 0) > limit.LOST_BELT_SECONDS
        if not self.trouble and (is_lost or (is_faint and not flow.can_be_followed)):
            self.trouble = "no_texture"

    def _carries(self, reading: Reading, patches: Patches, watched: Flags) -> bool:
        """Tell whether anything moves with the flow."""
        flow, motion, inside = reading.flow, reading.motion, watched & ~_passers_by(reading)
        moving, carried = reading.activity.moving & inside, motion.carried & to_blocks(inside, motion.carried.shape)
        if flow.can_be_followed:
            # A few blocks may be a person's, unless they go at the belt's own pace.
            is_in_step = motion.is_at(1) or flow.goes_on(motion)
            many = flow.carried_blocks / 3
            enough = limit.MIN_CARRIED_BLOCKS if is_in_step else max(limit.MIN_CARRIED_BLOCKS, many)
            carries = np.count_nonzero(carried & to_blocks(moving, carried.shape)) >= enough
            carries = carries or np.count_nonzero(carried) >= max(limit.MIN_FAINT_BLOCKS, many)
            self.carrying = grown(from_blocks(carried, moving.shape)) & inside
        else:
            self.carrying, carries = moving, np.count_nonzero(moving) >= limit.MIN_MOVING_CELLS
        self.at_full_speed = bool(carries and abs(motion.pace or 1) > limit.FULL_PACE)
        if not self.at_full_speed:  # Between stuck lumps, a fast load may be too little to follow.
            self.at_full_speed = _share_of_gaps(reading.activity.renewed, reading, patches, watched) > 0.5
        return bool(carries) or self.at_full_speed

    def _load_stands(self, reading: Reading, free: Flags, moving: float) -> bool:
        if moving >= 0.5 or not self.load.samples:
            return False
        # A faint load is as faint when it stands, and an empty belt is fainter.
        activity, least = reading.activity, min(max(self.load.mean / 2, limit.MIN_NOISE), limit.MIN_ENERGY)
        stays = activity.cell_kept > limit.PERSISTENCE * activity.cell_change + least
        standing = share(stays & activity.two_way & reading.new_cells, free)
        return standing > limit.STANDING_SHARE and moving < limit.MOVING_BESIDE_STANDING * standing

    def _has_resumed(self, pixels: int, clock: float, *, runs: bool) -> bool:
        """Motion while the load stays where it stopped is a passer-by's, unless it goes on and on."""
        if not runs:
            self.moving_since = None
            return False
        self.moving_since = clock if self.moving_since is None else self.moving_since
        return pixels <= self.standing_pixels / 2 or clock - self.moving_since > limit.LONE_OBJECT_SECONDS

    def _stopped_at(self, reading: Reading, arrivals: list[Patch], moving: float, *, is_halted: bool) -> float | None:
        clock, flow = reading.clock, reading.flow
        if is_halted and self.load.samples >= limit.MIN_FLOW_SAMPLES:
            return None if _may_be_the_camera(reading) else max(clock - limit.WINDOW_SECONDS, self.halted_at or 0)
        # What the belt has run around is stuck, and says nothing of the belt.
        riding = [patch for patch in arrivals if patch.ran_seconds < limit.RAN_SECONDS]
        if not riding or not (self.ran_at or flow.recent_speed):
            return None
        since, corners = min(patch.since for patch in riding), np.array([patch.corners for patch in riding])
        extent = np.hypot(*(corners[:, 2:].max(axis=0) - corners[:, :2].min(axis=0)))
        is_a_load = moving < limit.QUIET_BELT and extent > limit.LONE_OBJECT_EXTENT
        return since if is_a_load or clock - since >= limit.LONE_OBJECT_SECONDS else None

    def _grow_the_jam(self, patches: Patches, clock: float) -> None:
        """Behind a jam, one more object that stops is more of the jam, though nothing be left to pass it."""
        for patch in patches.found:
            is_waiting = (
                patch.origin in ("flow", "unknown") and patch.is_still and patch.ran_seconds < limit.RAN_SECONDS
            )
            if is_waiting and not patch.is_stall and clock - patch.since > limit.JOINING_SECONDS:
                patch.ran_seconds, self.ran_at = limit.RAN_SECONDS, clock


def _share_of_gaps(cells: Flags, reading: Reading, patches: Patches, watched: Flags) -> float:
    """Return the cells' share of the flow that no patch covers, if there is enough of that to judge by."""
    gaps = watched & ~grown(to_cells(patches.painted(reading.new.shape)))
    return share(cells, gaps) if np.count_nonzero(gaps) > 2 * limit.MIN_MOVING_CELLS else 0


def _may_be_the_camera(reading: Reading) -> bool:
    """Early on, a whole picture that comes to rest while something in it goes on may be a camera that has."""
    flow = reading.flow
    is_young = flow.may_be_the_camera and flow.samples < limit.TRUSTED_SAMPLES and not reading.background.has_landmarks
    return is_young and bool(np.count_nonzero(reading.motion.followed) > limit.MIN_CARRIED_BLOCKS)


def _arrivals(patches: Patches, in_flow: Flags, clock: float) -> list[Patch]:
    standing = (each for each in patches.found if each.seen_at == clock and each.is_still and not each.is_stall)
    return [
        each
        for each in standing
        if each.origin == "flow" and share(in_flow[each.region], each.mask) > limit.MIN_IN_FLOW
    ]


def _passers_by(reading: Reading) -> Flags:
    """Return the cells of whatever moves and reaches far out of the flow."""
    moving = reading.activity.moving
    count, labels = cv2.connectedComponents(moving.view(np.uint8))
    within = np.bincount(labels[grown(reading.flow.cells)], minlength=count)
    return moving & (2 * within <= np.bincount(labels.ravel(), minlength=count))[labels.astype(int)]

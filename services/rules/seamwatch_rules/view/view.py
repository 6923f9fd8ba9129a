"""One camera's view. Each sample is steadied and compared with what has been learnt, and then learnt from."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from seamwatch.arrays import Grid
from seamwatch.settings import Point, RetentionSettings
from seamwatch.v1.tracks_pb2 import ViewSample
from seamwatch.view_sample import BLOCK
from seamwatch_rules.saved_array import SavedArray, no_array
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.background import Background, Familiar
from seamwatch_rules.view.belt_state import BeltState
from seamwatch_rules.view.clarity import Clarity
from seamwatch_rules.view.flow import Flow, Motion
from seamwatch_rules.view.grid import cells_in, grown, share, to_cells
from seamwatch_rules.view.patches import Patches
from seamwatch_rules.view.reading import Reading
from seamwatch_rules.view.samples import Activity, Sample
from seamwatch_rules.view.steadying import seconds_of, steady, steady_velocities


class Watch(NamedTuple):
    """What the rules ask of the view, and tell it."""

    has_flow: bool
    zone: tuple[Point, ...] | None
    stillness: RetentionSettings
    tracks: list[tuple[complex, complex]]
    """Where each tracked lump is and its velocity, in fractions of the picture. They are surer than the pixels."""
    is_blocked: bool
    """A pile that stays must not become background."""


@dataclass
class View:
    history: list[Sample] = field(default_factory=list)
    background: Background = field(default_factory=Background)
    flow: Flow = field(default_factory=Flow)
    patches: Patches = field(default_factory=Patches)
    belt: BeltState = field(default_factory=BeltState)
    clarity: Clarity = field(default_factory=Clarity)
    size: tuple[int, int] | None = None
    began_at: float = 0
    out_of_place_since: float | None = None
    displaced_seconds: float = 0
    """For how long the landmarks had been out of place when the picture was last steady."""
    changing_seconds: float = 0
    """The part of that time in which the whole picture was changing."""
    known: SavedArray = field(default_factory=no_array)
    """The pixels whose texture persists and is the background's."""

    @property
    def was_knocked(self) -> bool:
        """Landmarks that nothing has been seen to pass may be a standing belt, which moves for longer than a knock."""
        are_proven = self.background.proven >= limit.PROVEN_SAMPLES or self.flow.is_learnt
        return are_proven or (self.changing_seconds < limit.KNOCK_SECONDS and not self.background.was_mistaken)

    def see(self, given: ViewSample, clock: float, *, has_objects: bool) -> Sample:
        """Judge whether the sample is clear, and learn nothing else from it."""
        if self.size is None:
            self.size, self.began_at = (given.width, given.height), clock
        sample = Sample(clock, given.jpeg, *self.size)
        flow = self.flow.cells if self.flow.is_learnt else None
        self.clarity.update(sample, self.background, flow, has_objects=has_objects)
        return sample

    def learn(self, sample: Sample, given: ViewSample, watch: Watch) -> Reading | None:
        """Return what the sample shows of the flow, once there is one."""
        history, background = self.history, self.background
        velocities = steady_velocities(given, (sample.width, sample.height), background, self.flow)
        in_place = steady(sample, history[-1] if history else None, velocities, background, self.flow)
        history.append(sample)
        while len(history) > 2 * limit.MIN_WINDOW and history[0].clock < sample.clock - limit.HISTORY_SECONDS:
            del history[0]
        if len(history) < limit.MIN_WINDOW:
            return None
        recent = sum(each.clock > sample.clock - limit.WINDOW_SECONDS - 0.1 for each in history)
        activity, reading = Activity(history[-max(recent, limit.MIN_WINDOW) :]), None
        self._note_place(activity, in_place=in_place)
        if not background.samples:
            background.learn(history[0], None)
        familiar = background.familiar(activity)
        if watch.has_flow and in_place:
            motion = self.flow.compare(_with_tracks(velocities, watch, sample), seconds_of(given), activity.moving)
            sample.crossing = motion.crossing
            reading = self._read(activity, motion, familiar, watch) if self.flow.is_learnt else None
            self._learn_flow(activity, motion, watch)
        if self.belt.state != "still":
            self._learn_background(activity, familiar, watch, in_place=in_place)
        return reading

    def _note_place(self, activity: Activity, *, in_place: bool) -> None:
        (before, latest), landmarks = self.history[-2:], self.background.landmark_cells
        if in_place or landmarks is None:
            self.out_of_place_since, self.displaced_seconds, self.changing_seconds = None, 0, 0
            return
        if self.out_of_place_since is None:
            self.out_of_place_since = latest.clock
        if latest.find(before.shaken, None).score < limit.MIN_ALIGNMENT:
            self.changing_seconds += latest.clock - before.clock
        # The belt may have come to lie where the landmarks were.
        rest_is_steady = share(activity.steady, ~activity.moving) > 0.5 > activity.moving.mean()
        if share(activity.moving, landmarks) < 0.5 or rest_is_steady:
            self.displaced_seconds = latest.clock - self.out_of_place_since

    def _read(self, activity: Activity, motion: Motion, familiar: Familiar, watch: Watch) -> Reading:
        sample, belt, stillness = self.history[-1], self.belt, watch.stillness
        self.known = activity.persistent & familiar.pixels
        reading = Reading(
            self.history,
            activity,
            motion,
            self.flow,
            self.background,
            new=activity.persistent & ~familiar.pixels,
            new_cells=~familiar.cells,
            began_at=self.began_at,
            max_speed=stillness.distance / stillness.seconds * sample.height,
        )
        self.patches.follow(reading)
        self.patches.discover(reading)
        watched = self.flow.cells & cells_in(watch.zone, self.flow.cells.shape)
        belt.update(reading, self.patches, watched)
        belt.weigh_load(reading, watched, self.clarity)
        sample.carries = belt.at_full_speed
        runs, patience = belt.state == "running" and sample.carries, limit.ABSORB_SECONDS + 2 * stillness.seconds
        self.patches.age(reading, runs=runs, stands=belt.state == "still", patience=patience)
        return reading

    def _learn_flow(self, activity: Activity, motion: Motion, watch: Watch) -> None:
        is_followed = np.count_nonzero(motion.followed) > limit.MIN_CARRIED_BLOCKS
        if self.belt.state != "still" and (is_followed or np.count_nonzero(activity.moving) >= limit.MIN_FLOW_CELLS):
            stalls = grown(to_cells(self.patches.painted(activity.mean.shape, only_stalls=True)))
            restless = (
                self.background.moving_for > limit.CEASELESS_SECONDS if self.background.judged else stalls & False
            )
            self.flow.learn(motion, activity, restless, cells_in(watch.zone, stalls.shape), stalls)

    def _learn_background(self, activity: Activity, familiar: Familiar, watch: Watch, *, in_place: bool) -> None:
        history, flow = self.history, self.flow.cells if self.flow.is_learnt else None
        if in_place and not watch.is_blocked:
            # It lags, so that what has just come to stand is a patch before it is learnt.
            hidden = grown(self.patches.painted(activity.mean.shape)) if self.patches.found else None
            self.background.learn(history[-limit.BACKGROUND_LAG :][0], hidden)
        # Until something flows, a belt that stands cannot be told from a wall.
        if flow is not None or not watch.has_flow:
            step, is_clear = history[-1].clock - history[-2].clock, in_place and not self.clarity.is_dimmed
            self.background.find_landmarks(activity, familiar.cells, flow, step, in_place=is_clear)


def _with_tracks(velocities: Grid, watch: Watch, sample: Sample) -> Grid:
    for place, velocity in watch.tracks:
        left, top = (max(0, round(at / BLOCK) - 1) for at in (place.real * sample.width, place.imag * sample.height))
        velocities[top : top + 2, left : left + 2] = velocity.real * sample.width + 1j * velocity.imag * sample.height
    return velocities

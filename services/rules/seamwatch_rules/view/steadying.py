"""Takes the mount's shake out of a sample and out of its motion."""

import numpy as np

from seamwatch.arrays import Grid
from seamwatch.times import SECOND
from seamwatch.v1.tracks_pb2 import ViewSample
from seamwatch.view_sample import block_velocities
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.background import Background
from seamwatch_rules.view.flow import Flow
from seamwatch_rules.view.grid import quantile, to_blocks
from seamwatch_rules.view.samples import NEAR, Sample


def seconds_of(given: ViewSample) -> float:
    return (given.interval_us or SECOND) / SECOND


def steady_velocities(given: ViewSample, size: tuple[int, int], background: Background, flow: Flow) -> Grid:
    """Return the blocks' velocities, less the landmarks'."""
    velocities = block_velocities(given, size).view("c8")[..., 0]
    if (landmarks := background.landmark_cells) is None:
        return _without_sway(velocities, seconds_of(given), flow)
    fixed = velocities[to_blocks(landmarks, velocities.shape) & ~np.isnan(velocities)]
    return velocities - complex(quantile(fixed.real, 0.5), quantile(fixed.imag, 0.5))


def steady(sample: Sample, before: Sample | None, velocities: Grid, background: Background, flow: Flow) -> bool:
    """Set the sample's shake, and tell whether the view is still the same."""
    if before:
        sample.x, sample.y = before.x, before.y
    if landmarks := background.landmarks():
        match = landmarks.find_in(sample)
        if not landmarks.are_in_place(match):
            return not background.has_landmarks
        sample.x, sample.y = match.x, match.y
    elif before and background.samples:
        reference, reach = (before.texture, 2 * NEAR) if _may_stand(velocities, flow) else (background.texture, NEAR)
        match = sample.find(reference, None, reach)
        if match.score > limit.MIN_ALIGNMENT and max(abs(match.x), abs(match.y)) < reach:
            sample.x, sample.y = (min(max(shift, -limit.MAX_SHAKE), limit.MAX_SHAKE) for shift in match[:2])
    return True


def _may_stand(velocities: Grid, flow: Flow) -> bool:
    """A belt that fills the view can steady the picture while it stands. Running, a slow one would drag it along."""
    if not (flow.is_dense and flow.is_steady):
        return False
    if flow.recent_speed * limit.SAMPLE_SECONDS > 3 * NEAR:
        return True
    motion = flow.compare(velocities, 1, np.ones_like(flow.cells))
    return not flow.goes_on(motion) or bool(np.count_nonzero(motion.carried) <= flow.carried_blocks / 2)


def _without_sway(velocities: Grid, seconds: float, flow: Flow) -> Grid:
    """With no landmarks to show the shake, take off what all blocks share across the flow."""
    if flow.velocities.size:
        known = (flow.velocities != 0) & (np.abs(velocities) > limit.MIN_FAINT_SHIFT / seconds)
        ways = flow.velocities[known] / np.abs(flow.velocities[known])
        sway = quantile((velocities[known] / ways).imag, 0.5)
        if len(ways) >= limit.WHOLE_PICTURE_BLOCKS and abs(sway) < limit.MAX_SHAKE / seconds:
            velocities[known] -= 1j * sway * ways
    return velocities

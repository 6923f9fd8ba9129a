"""A constant-velocity Kalman filter over all tracks at once, with real time steps.

The noises are independent between a box's four values, so each value's covariance is 2x2 and needs no matrix inverse.
"""

import numpy as np

from seamwatch.arrays import Flags, Floats
from seamwatch_tracker.table import Table, squared_sizes
from seamwatch_tracker.tuning import Tuning

_FIRST_SPEED_SHARE = np.array([[1], [1], [0.02], [0.02]])
_SPEED_CHANGE_SHARE = np.array([[1], [1], [0.25], [0.25]])
"""A box grows and shrinks more slowly than it moves."""


def start(tracks: Table, boxes: Floats, tuning: Tuning) -> None:
    tracks.box[:] = boxes
    tracks.box_variance[:] = tuning.box_noise**2 * squared_sizes(boxes)
    tracks.velocity_variance[:] = tuning.first_speed**2 * squared_sizes(boxes) * _FIRST_SPEED_SHARE


def predict(tracks: Table, seconds: float, tuning: Tuning) -> None:
    velocity, scale = tracks.velocity, squared_sizes(tracks.box)
    squared_speed = velocity[0] * velocity[0] + velocity[1] * velocity[1]
    jolt = (
        tuning.acceleration**2 * seconds * scale
        + tuning.speed_change**2 * seconds * squared_speed * _SPEED_CHANGE_SHARE
    )
    covariance = tracks.covariance + seconds * (tracks.velocity_variance + 0.5 * jolt)
    tracks.box_variance += seconds * (tracks.covariance + covariance + tuning.box_wander**2 * scale)
    tracks.covariance[:] = covariance
    tracks.velocity_variance += jolt
    tracks.box += seconds * velocity
    # A shrinking box that goes unseen must not shrink to nothing.
    np.maximum(tracks.size, 0.5 * tracks.last_box[2:], out=tracks.size)


def box_noise(tracks: Table, tuning: Tuning) -> Floats:
    return tuning.box_noise**2 * squared_sizes(tracks.box)


def correct(tracks: Table, seen: Flags, boxes: Floats, tuning: Tuning) -> None:
    """Take in a box for each track. Those of tracks that were not seen are ignored."""
    error, noise = (boxes - tracks.box) * seen, box_noise(tracks, tuning)
    weight = seen / (tracks.box_variance + noise)
    off = error * error * weight
    if (surprised := off[0] + off[1] > tuning.surprise).any():
        _allow_for_a_jump(tracks, error[:2] * surprised)
        weight = seen / (tracks.box_variance + noise)
    box_gain, velocity_gain = tracks.box_variance * weight, tracks.covariance * weight
    tracks.box += box_gain * error
    tracks.velocity += velocity_gain * error
    tracks.velocity_variance -= velocity_gain * tracks.covariance
    tracks.covariance -= box_gain * tracks.covariance
    tracks.box_variance -= box_gain * tracks.box_variance


def _allow_for_a_jump(tracks: Table, error: Floats) -> None:
    """Widen the covariance as if the velocity had changed by enough to explain the error."""
    change = error / tracks.unseen_seconds
    tracks.box_variance[:2] += error * error
    tracks.covariance[:2] += 0.5 * error * change
    tracks.velocity_variance[:2] += 0.5 * change * change

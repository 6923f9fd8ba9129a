"""A constant-velocity Kalman filter over all tracks at once, with real time steps.

The noises are independent between a box's four values, so each value's covariance is 2x2 and needs no matrix inverse.
"""

import numpy as np

from seamwatch.arrays import Floats
from seamwatch_tracker import table
from seamwatch_tracker.tuning import Tuning

_SIZE_OF_EACH = np.array([2, 3, 2, 3])


def start(rows: Floats, boxes: Floats, tuning: Tuning) -> None:
    squared_size = boxes[:, _SIZE_OF_EACH] ** 2
    rows[:, table.BOX] = boxes
    rows[:, table.BOX_VARIANCE] = tuning.box_noise**2 * squared_size
    rows[:, table.VELOCITY_VARIANCE] = tuning.first_speed**2 * squared_size * (1, 1, 0.02, 0.02)


def predict(rows: Floats, seconds: float, tuning: Tuning) -> None:
    velocity, velocity_variance = rows[:, table.VELOCITY], rows[:, table.VELOCITY_VARIANCE]
    squared_size = rows[:, _SIZE_OF_EACH] ** 2
    squared_speed = (velocity[:, :2] ** 2).sum(axis=1, keepdims=True)
    jolt = (tuning.acceleration**2 * seconds) * squared_size
    jolt += squared_speed * (tuning.speed_change**2 * seconds * np.array([1, 1, 0.25, 0.25]))
    spread = rows[:, table.COVARIANCE] + seconds * (velocity_variance + jolt / 2)
    rows[:, table.BOX_VARIANCE] += seconds * (rows[:, table.COVARIANCE] + spread + tuning.box_wander**2 * squared_size)
    rows[:, table.COVARIANCE] = spread
    velocity_variance += jolt
    rows[:, table.BOX] += seconds * velocity
    # A shrinking box that goes unseen must not shrink to nothing.
    np.maximum(rows[:, table.SIZE], 0.5 * rows[:, table.LAST_BOX][:, 2:], out=rows[:, table.SIZE])


def expected_variance(rows: Floats, tuning: Tuning) -> Floats:
    """Return the variance of each track's next box."""
    return rows[:, table.BOX_VARIANCE] + (tuning.box_noise * rows[:, _SIZE_OF_EACH]) ** 2


def correct(rows: Floats, boxes: Floats, seconds: float, tuning: Tuning) -> None:
    error = boxes - rows[:, table.BOX]
    variance = expected_variance(rows, tuning)
    surprised = (error[:, :2] ** 2 / variance[:, :2]).sum(axis=1) > tuning.surprise
    if surprised.any():
        _allow_for_a_jump(rows, error * surprised[:, None] * (1, 1, 0, 0), seconds)
        variance = expected_variance(rows, tuning)
    box_gain, velocity_gain = rows[:, table.BOX_VARIANCE] / variance, rows[:, table.COVARIANCE] / variance
    rows[:, table.BOX] += box_gain * error
    rows[:, table.VELOCITY] += velocity_gain * error
    rows[:, table.VELOCITY_VARIANCE] -= velocity_gain * rows[:, table.COVARIANCE]
    rows[:, table.COVARIANCE] *= 1 - box_gain
    rows[:, table.BOX_VARIANCE] *= 1 - box_gain


def _allow_for_a_jump(rows: Floats, error: Floats, seconds: float) -> None:
    """Widen the covariance as if the velocity had changed by enough to explain the error."""
    since_seen = np.maximum(rows[:, table.UNSEEN_SECONDS, None], seconds)
    rows[:, table.BOX_VARIANCE] += error**2
    rows[:, table.COVARIANCE] += 0.5 * error**2 / since_seen
    rows[:, table.VELOCITY_VARIANCE] += 0.5 * (error / since_seen) ** 2

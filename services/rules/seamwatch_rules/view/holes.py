"""Holes in the flow. A smooth rock of the load's own shade has no texture to persist, but it hides the load's."""

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.flow import Flow
from seamwatch_rules.view.grid import grown, local_means, quantile
from seamwatch_rules.view.samples import Activity


def expected_change(activity: Activity, flow: Flow) -> Grid | None:
    """Return how much each pixel should be changing, if the load is busy enough for a hole to show."""
    usual = flow.change[flow.cells]
    if not flow.is_dense or flow.recent_speed < limit.MAX_DRIFT or flow.roughness < limit.MIN_BUSY_ENERGY:
        return None
    # Dust and dimming quieten all of it alike.
    fade = min(1, quantile(activity.cell_change[flow.cells] / (usual + 1e-3), 0.6))
    # At the load's edge and by a crossbar, a lull is nothing new.
    is_busy = flow.cells & (flow.busyness > limit.BUSY) & (flow.change > quantile(usual, 0.5) / 2)
    return cv2.resize(flow.change * is_busy * np.float32(fade), activity.mean.shape[::-1])


def quiet_pixels(activity: Activity, expected: Grid) -> Flags:
    """A glare or a deep shadow hides the load too."""
    grey = activity.window[-1].grey
    is_lit = (grey > limit.DARK) & (grey < limit.GLARE)
    return (activity.fine_change < limit.QUIET_SHARE * expected) & (expected > limit.MIN_BUSY_ENERGY / 2) & is_lit


def hides_the_load(own: Flags, activity: Activity, velocity: complex) -> bool:
    """Tell whether load that should be here by now is not to be seen, though it is plain right up to the edge.

    A gap in the load had a gap before it, a shadow lets the load through, and a cloud of dust has no such edge.
    """
    *earlier, now = activity.window
    far_enough = [each for each in earlier if abs(velocity) * (now.clock - each.clock) > 3 * limit.SHORE]
    then, outside = far_enough[-1] if far_enough else earlier[0], ~grown(own, 2)
    source = _shifted(own, -velocity * (now.clock - then.clock)) & outside
    shore = _shifted(own, -velocity / abs(velocity) * limit.SHORE) & outside
    if np.count_nonzero(source) < 0.4 * np.count_nonzero(own) or np.count_nonzero(shore) < limit.MIN_PATCH_PIXELS / 2:
        return False
    due = quantile(local_means(then.texture * then.texture)[source], 0.4)
    within = quantile(activity.fine_change[own], 0.5)
    return min(due, quantile(activity.fine_change[shore], 0.5)) > max(
        within / limit.MAX_SEE_THROUGH, limit.MIN_BUSY_ENERGY
    )


def _shifted(pixels: Flags, by: complex) -> Flags:
    placing = np.array([[1, 0, round(by.real)], [0, 1, round(by.imag)]], float)
    return cv2.warpAffine(pixels.view(np.uint8), placing, pixels.shape[::-1], flags=cv2.INTER_NEAREST).view(bool)

"""Decides which box continues which track."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from seamwatch.arrays import Flags, Floats, Ints
from seamwatch.geometry import corners, iou
from seamwatch_tracker import kalman, table
from seamwatch_tracker.tuning import Tuning

UNMATCHED = -1


class Matching:
    """Pairs tracks with boxes in passes. Each pass sees only what the passes before it left."""

    def __init__(self, tracks: int, boxes: int) -> None:
        self.box_of_track: Ints = np.full(tracks, UNMATCHED)
        self.free_boxes: Flags = np.ones(boxes, bool)

    def left(self, tracks: Flags, boxes: Flags) -> tuple[Ints, Ints]:
        return (tracks & (self.box_of_track == UNMATCHED)).nonzero()[0], (boxes & self.free_boxes).nonzero()[0]

    def pair(self, tracks: Ints, boxes: Ints, gain: Floats) -> None:
        """Make the pairs that gain most in all. A pair that gains nothing is not made."""
        rows, columns = linear_sum_assignment(np.maximum(gain, 0), maximize=True)
        made = gain[rows, columns] > 0
        paired = boxes[columns[made]]
        self.box_of_track[tracks[rows[made]]] = paired
        self.free_boxes[paired] = False


def match(
    rows: Floats, boxes: Floats, strong: Flags, unlike: Floats, drift: Floats, tuning: Tuning
) -> Matching:
    """Match on motion and appearance, then weak boxes, sudden stops and starts, and last the newest tracks.

    `unlike` is each pair's appearance distance, and `drift` each track's move if it went with the belt.
    """
    matching = Matching(len(rows), len(boxes))
    outlines = corners(boxes[:, :2], boxes[:, 2:])
    overlap = iou(corners(rows[:, table.CENTRE], rows[:, table.SIZE]), outlines)
    variance = kalman.expected_variance(rows, tuning)
    distance = ((boxes - rows[:, None, table.BOX]) ** 2 / variance[:, None]).sum(axis=2)
    # A vague prediction pays for its vagueness. That does the matching cascade's work in one assignment.
    vagueness = np.log(variance[:, 0] * variance[:, 1] / (tuning.box_noise**2 * rows[:, 2] * rows[:, 3]) ** 2)
    cost = 0.5 * (np.minimum(distance, tuning.gate) + vagueness[:, None]) + tuning.appearance_weight * unlike
    gain = (tuning.prize + tuning.iou_weight * overlap - cost) * ((distance < tuning.gate) | (overlap > tuning.least_iou))
    confirmed, new = rows[:, table.ID] > 0, rows[:, table.HITS] == 1

    for which_tracks, which_boxes in [(confirmed, strong), (~confirmed & ~new, strong), (~new, ~strong)]:
        tracks, free = matching.left(which_tracks, which_boxes)
        if len(tracks) and len(free):
            pairs = tracks[:, None], free
            matching.pair(tracks, free, gain[pairs] * (strong[free] | (overlap[pairs] > tuning.weak_iou)))

    tracks, free = matching.left(confirmed, strong)
    if len(tracks) and len(free):
        matching.pair(tracks, free, _stopped_or_started(rows[tracks], drift[tracks], outlines[free], tuning))

    tracks, free = matching.left(new, matching.free_boxes)
    if len(tracks) and len(free):
        first_gain = _first_step(rows[tracks], drift[tracks], boxes[free], tuning) - unlike[tracks[:, None], free]
        matching.pair(tracks, free, first_gain - tuning.weak_penalty * ~strong[free])
    return matching


def _stopped_or_started(rows: Floats, drift: Floats, outlines: Floats, tuning: Tuning) -> Floats:
    """Look for a track where it was last seen, and where the belt would have taken it from there."""
    last = rows[:, table.LAST_BOX]
    stayed, carried = (iou(corners(last[:, :2] + move, last[:, 2:]), outlines) for move in (0, drift))
    recent = rows[:, table.UNSEEN_SECONDS, None] < tuning.recovery_seconds
    gain: Floats = np.maximum(stayed, carried) * (recent | (rows[:, table.UNSEEN_FRAMES, None] <= 1)) - tuning.recovery_iou
    return gain


def _first_step(rows: Floats, drift: Floats, boxes: Floats, tuning: Tuning) -> Floats:
    """A track with one box has no velocity yet: take a box of like size, nearest to standing still or to the flow."""
    last = rows[:, table.LAST_BOX]
    size = np.sqrt(last[:, 2] * last[:, 3])[:, None]
    step = boxes[:, :2] - last[:, None, :2]
    reach = np.minimum(size / 2 + tuning.top_speed * rows[:, table.UNSEEN_SECONDS, None], tuning.longest_first_step * size)
    off_still, off_flow = np.linalg.norm(step, axis=2), np.linalg.norm(step - drift[:, None], axis=2)
    # On a moving belt, the box that now stands where this one stood is more likely the next lump.
    moving = np.minimum(np.linalg.norm(drift, axis=1, keepdims=True), size)
    off = np.minimum(off_still + moving / 2, off_flow) / reach
    resized = np.abs(np.log(boxes[:, 2:] / last[:, None, 2:])).sum(axis=2)
    gain: Floats = (off < 1) * (3 - off - off**2 / 2 - 1.5 * resized)
    return gain

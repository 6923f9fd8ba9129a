"""Decides which box continues which track."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from seamwatch.arrays import Flags, Floats, Ints
from seamwatch_tracker import kalman
from seamwatch_tracker.boxes import Boxes
from seamwatch_tracker.flow import Flow
from seamwatch_tracker.gallery import appearance_distances
from seamwatch_tracker.table import Table, overlaps, squared_sizes
from seamwatch_tracker.tuning import Tuning

UNMATCHED = -1
DRIFT_SHARES = np.array([0, 0.5, 1, 1.5])


class Matching:
    """Pairs tracks with boxes in passes. Each pass sees only what the passes before it left."""

    def __init__(self, tracks: int, boxes: int) -> None:
        self.box_of_track: Ints = np.full(tracks, UNMATCHED)
        self.seen: Flags = np.zeros(tracks, bool)
        self.taken: Flags = np.zeros(boxes, bool)

    def left(self, tracks: Flags, boxes: Flags) -> tuple[Ints, Ints] | None:
        """Return which of these tracks and boxes are still free, if some of each are."""
        (free_boxes,) = (boxes > self.taken).nonzero()
        if not len(free_boxes):
            return None
        (free_tracks,) = (tracks > self.seen).nonzero()
        return (free_tracks, free_boxes) if len(free_tracks) else None

    def pair(self, tracks: Ints, boxes: Ints, gain: Floats) -> None:
        """Make the pairs that gain most in all. A pair that gains nothing is not made."""
        rows, columns = linear_sum_assignment(np.maximum(gain, 0), maximize=True)
        made = gain[rows, columns] > 0
        tracks, boxes = tracks[rows[made]], boxes[columns[made]]
        self.box_of_track[tracks] = boxes
        self.seen[tracks] = self.taken[boxes] = True


def match(tracks: Table, galleries: list[bytes], boxes: Boxes, flow: Flow, tuning: Tuning) -> Matching:
    """Match strong boxes, then weak ones, then sudden stops and starts, and last the tracks that have one box."""
    matching = Matching(len(tracks), len(boxes))
    if not len(tracks) or not len(boxes):
        return matching
    unlike = None if boxes.looks is None else appearance_distances(galleries, boxes.looks)
    gain = _expected(tracks, boxes, unlike, tuning)
    confirmed, has_velocity = tracks.id > 0, tracks.hits > 1
    for which_tracks, which_boxes in [
        (confirmed, boxes.strong),
        (has_velocity, boxes.strong),
        (has_velocity, ~boxes.strong),
    ]:
        if left := matching.left(which_tracks, which_boxes):
            matching.pair(*left, _part(gain, *left))
    if matching.taken.all():
        return matching
    just_lost = confirmed & ((tracks.unseen_seconds < tuning.recovery_seconds) | (tracks.unseen_frames == 1))
    if left := matching.left(just_lost, boxes.strong):
        lost, places = tracks.at(left[0]), boxes.places.take(left[1], axis=1)
        matching.pair(*left, _stopped_or_started(lost, flow.drift(lost, boxes.aspect), places) - tuning.recovery_iou)
    if left := matching.left(~has_velocity, ~matching.taken):
        new, places = tracks.at(left[0]), boxes.places.take(left[1], axis=1)
        gain = (
            _first_step(new, flow.drift(new, boxes.aspect), places, tuning)
            - tuning.weak_penalty * ~boxes.strong[left[1]]
        )
        matching.pair(*left, gain if unlike is None else gain - _part(unlike, *left))
    return matching


def _part(pairs: Floats, tracks: Ints, boxes: Ints) -> Floats:
    return pairs.take(tracks, axis=0).take(boxes, axis=1)


def _expected(tracks: Table, boxes: Boxes, unlike: Floats | None, tuning: Tuning) -> Floats:
    """Return how well each box fits each track's prediction and looks, or zero outside the gate."""
    noise = kalman.box_noise(tracks, tuning)
    variance = tracks.box_variance + noise
    error = boxes.places[:, None] - tracks.box[:, :, None]
    error *= error
    error /= np.minimum(variance, _widest(tracks, tuning))[:, :, None]
    distance, overlap = np.add.reduce(error), overlaps(tracks.box, boxes.places)
    # A vague prediction pays for its vagueness. That does the matching cascade's work in one assignment.
    prize = tuning.prize - 0.5 * np.log(variance[0] * variance[1] / (noise[0] * noise[1]))
    gain = prize[:, None] + tuning.iou_weight * overlap - 0.5 * np.minimum(distance, tuning.gate)
    if unlike is not None:
        gain -= tuning.appearance_weight * unlike
    allowed = (distance < tuning.gate) | (overlap > tuning.least_iou)
    gated: Floats = gain * (allowed & (boxes.strong | (overlap > tuning.weak_iou)))
    return gated


def _widest(tracks: Table, tuning: Tuning) -> Floats:
    """Bound the gate of a long-lost track, which would grow until it took in a new lump at the belt's other end."""
    x, y = tracks.centre - tracks.last_box[:2]
    widest = tuning.widest_sizes**2 * squared_sizes(tracks.last_box)
    widest[:2] += tuning.widest_travel**2 * (x * x + y * y)
    return widest


def _stopped_or_started(tracks: Table, drift: Floats, places: Floats) -> Floats:
    """Look for a track where it was last seen, and along the way that the belt would have taken it from there."""
    carried = np.tile(tracks.last_box, len(DRIFT_SHARES))
    carried[:2] += np.kron(DRIFT_SHARES, drift)
    best: Floats = overlaps(carried, places).reshape(len(DRIFT_SHARES), len(tracks), -1).max(axis=0)
    return best


def _first_step(tracks: Table, drift: Floats, places: Floats, tuning: Tuning) -> Floats:
    """A track with one box has no velocity yet: take a box of like size, nearest to standing still or to the flow."""
    last = tracks.last_box[:, :, None]
    size, step = np.sqrt(last[2] * last[3]), places[:2, None] - last[:2]
    reach = np.minimum(size / 2 + tuning.top_speed * tracks.unseen_seconds[:, None], tuning.longest_first_step * size)
    # On a moving belt, the box that now stands where this one stood is more likely the next lump.
    off_still = np.hypot(*step) + np.minimum(np.hypot(*drift)[:, None], size) / 2
    off = np.minimum(off_still, np.hypot(*(step - drift[:, :, None]))) / reach
    resized = np.add.reduce(np.abs(np.log(places[2:, None] / last[2:])))
    gain: Floats = (off < 1) * (tuning.first_prize - off - off**2 / 2 - tuning.resize_weight * resized)
    return gain

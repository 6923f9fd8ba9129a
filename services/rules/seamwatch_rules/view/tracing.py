"""Works out a new patch's past: when it came to stand, which others are the same object, and where it came from."""

import numpy as np

from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import grown, share, to_blocks, to_cells, to_pixels
from seamwatch_rules.view.journeys import Look, Origin, Probe, came_apart, look_back, origin_of
from seamwatch_rules.view.patch import Patch
from seamwatch_rules.view.reading import Reading
from seamwatch_rules.view.samples import Sample


def date(patch: Patch, reading: Reading) -> bool:
    """Find when the patch came to stand, and tell whether it stands at all."""
    sightings, misses = [], 0
    for sample in reversed(reading.history):
        match = patch.find(sample)
        # From before something hid it, only a close likeness counts.
        if patch.is_found(match) and match.distance < 1 and (not misses or match.score > limit.CLOSE_LIKENESS):
            sightings.append((sample, match))
        elif (misses := misses + 1) > limit.MIN_WINDOW or len(sightings) < 3:
            break
    if len(sightings) < 3:
        return False
    patch.since = sightings[-1][0].clock
    since_then = (sample for sample in reading.history if sample.clock > patch.since + limit.BRAKING_SECONDS)
    patch.ran_seconds = reading.step * sum(sample.carries for sample in since_then)
    patch.trail = [(sample.clock, match.x, match.y) for sample, match in reversed(sightings[1:])]
    patch.note(*sightings[0], reading.max_speed_at(patch.centre))
    return True


def belong_together(whole: Patch, piece: Patch, reading: Reading) -> bool:
    if whole.floor or piece.floor:  # A hole is hard to date, and its edges come and go with the load behind them.
        hole, edge = (whole, piece) if whole.floor > piece.floor else (piece, whole)
        rim = grown(hole.painted(reading.new.shape), limit.MAX_PART_GAP)
        if share(rim[edge.region], edge.mask) > limit.MOST and edge.pixels < 3 * hole.pixels:
            return True
    if abs(whole.since - piece.since) >= limit.TOGETHER_SECONDS or not whole.is_near(piece):
        return False
    if _came_apart(whole, piece, reading):
        piece.is_separate = whole.is_separate = True
        return False
    return True


def find_origin(patch: Patch, reading: Reading) -> Origin:
    flow, before = reading.flow, reading.before(patch.since)
    if not reading.background.has_landmarks and not flow.has_long_been_steady:
        return "elsewhere"  # It may have come to rest only because the camera did.
    if len(before) < 2 or patch.since - reading.began_at <= limit.TRACE_SECONDS:
        return "doubtful"

    def looks_for(probe: Probe) -> list[Look]:
        return look_back(probe, reading.activity.mean, before, patch.since, flow, reading.visible)

    velocity, relit = flow.velocity_at(patch.centre), _light_change(patch, reading.activity.window, before[:5])
    # A person standing, a new shadow's edge and a shifted wall are all easily found again by chance.
    height, width = patch.mask.shape
    is_suspect = height > max(limit.UPRIGHT_RATIO * width, limit.UPRIGHT_HEIGHT) or _view_has_shifted(reading)
    origin: Origin = "unknown"
    if not patch.floor or (not patch.is_blank and patch.solidity >= limit.MIN_SOLIDITY):
        origin = origin_of(looks_for(patch.probe()), suspect=is_suspect or not velocity or relit > 2 * limit.RELIT)
    parts = patch.parts(velocity) if velocity and origin != "flow" and patch.solidity > 0 and not patch.floor else ()
    if any(origin_of(looks_for(part), suspect=True) == "flow" for part in parts):
        return "flow"
    is_doubtful = is_suspect or _was_crossed(patch, before[:3]) or (relit > limit.RELIT and not patch.floor)
    return "doubtful" if origin == "unknown" and is_doubtful else origin


def _came_apart(whole: Patch, piece: Patch, reading: Reading) -> bool:
    before = reading.before(min(whole.since, piece.since))
    if min(whole.pixels, piece.pixels) < 2 * limit.MIN_PATCH_PIXELS or len(before) < 2:
        return False
    sample = before[:3][-1] if abs(reading.flow.velocity_at(piece.centre) or 0) < limit.SLOW_FLOW else before[0]
    seconds = max(whole.since, piece.since) - sample.clock
    return came_apart(whole.probe(), piece.probe(), sample, seconds, reading.flow, reading.visible)


def _view_has_shifted(reading: Reading) -> bool:
    """With no landmarks to say so, it shows in how much is new outside the flow."""
    outside = ~to_pixels(grown(reading.flow.cells), reading.new.shape)
    return not reading.background.has_landmarks and share(reading.new, outside) > limit.SHIFTED_SHARE


def _light_change(patch: Patch, after: list[Sample], before: list[Sample]) -> float:
    """Return the share by which the light around it has changed, beyond what the load changes it by."""
    own = to_cells(patch.painted(before[0].grey.shape))
    around = grown(own, 5) & ~grown(own, 2)
    later, earlier = (np.log([to_cells(each.grey)[around].sum() + 1.0 for each in part]) for part in (after, before))
    return float(abs(np.median(later) - np.median(earlier)) - 2 * min(later.std(), earlier.std()))


def _was_crossed(patch: Patch, before: list[Sample]) -> bool:
    """Tell whether something went across the flow there, just before it appeared."""
    near = grown(to_cells(patch.painted(before[0].grey.shape)), 2)
    shares = [share(each.crossing, to_blocks(near, each.crossing.shape)) for each in before if each.crossing.size]
    return sum(each > limit.MAX_CROSSING_SHARE for each in shares) > 1

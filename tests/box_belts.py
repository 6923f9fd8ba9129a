"""Belts as a detector would report them: boxes with jitter, misses and false alarms, and a known truth."""

import math
from dataclasses import dataclass, field

import numpy as np

from seamwatch.settings import CameraSettings
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import Detections, Recording, Stamp
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker

WIDTH, HEIGHT = 1280, 720
START = 1_700_000_000 * SECOND
LABELS = ["lump", "mask", "no_mask", "mask_incorrect", "coal", "gangue", "bolt", "person"]
UPRIGHT_LINE = [[0.5, 0], [0.5, 1]]
ALL_RULES = {"retention": {}, "blockage": {}, "count": {"line": UPRIGHT_LINE}}


@dataclass
class Lump:
    """Moves in straight lines between `path`'s (time, x, y), and exists only between the first and the last."""

    path: list
    size: tuple = (100, 80)
    hidden: list = field(default_factory=list)
    score: float = 0.85
    label: object = "lump"
    """A name, or a function of the time that gives one."""

    def box(self, time):
        times, xs, ys = zip(*self.path)
        if not times[0] <= time <= times[-1] or any(begin <= time < end for begin, end in self.hidden):
            return None
        centre, half = np.array([np.interp(time, times, xs), np.interp(time, times, ys)]), np.array(self.size) / 2
        return np.r_[centre - half, centre + half]


def passing(at, y=360, speed=300, **more):
    """A lump that crosses the middle of the picture, left to right, at the time `at`."""
    return Lump([(at - 900 / speed, -260, y), (at + 900 / speed, 1540, y)], **more)


def sticking(at, until, x=400, y=360, speed=300, **more):
    path = [(at - (x + 200) / speed, -200, y), (at, x, y), (until, x, y), (until + (1500 - x) / speed, 1500, y)]
    return Lump(path, **more)


@dataclass
class InPerspective:
    """A lump on a belt that is turned to `heading` and recedes from the camera."""

    lump: Lump
    heading: float
    recession: float
    last_seen_at: float = math.inf
    """How far along the belt the detector loses it, as it does a lump that has grown too small."""
    score: float = 0.85
    label: str = "lump"

    def box(self, time):
        if (flat := self.lump.box(time)) is None:
            return None
        along, across = (flat[:2] + flat[2:]) / 2 - (WIDTH / 2, HEIGHT / 2)
        if (depth := 1 + self.recession * along / HEIGHT) < 0.35 or along > self.last_seen_at:
            return None
        place = complex(along, across) / depth * complex(math.cos(self.heading), math.sin(self.heading))
        centre, half = np.array([place.real + WIDTH / 2, place.imag + HEIGHT / 2]), (flat[2:] - flat[:2]) / 2 / depth
        return np.r_[centre - half, centre + half]


def line_across(heading):
    """The line through the picture's middle that a belt of this heading crosses forwards."""
    x, y = math.sin(heading) / WIDTH, -math.cos(heading) / HEIGHT
    reach = 0.499 / max(abs(x), abs(y))
    return [[0.5 + reach * x, 0.5 + reach * y], [0.5 - reach * x, 0.5 - reach * y]]


def stamp_for(rules=ALL_RULES, fps=30, live=False, **settings):
    return Stamp(
        settings_json=CameraSettings(rules=rules, **settings).settings_json(),
        recording=None if live else Recording(fingerprint="belt", start_us=START),
        frame_interval_us=round(SECOND / fps),
    )


def observe(lumps, seconds, fps=30, jitter=1.0, misses=0.0, false_boxes=0.0, seed=0, **settings):
    rng, stamp, limits = np.random.default_rng(seed), stamp_for(fps=fps, **settings), np.array([WIDTH, HEIGHT] * 2)
    for frame in range(round(seconds * fps)):
        found = []
        for lump in lumps:
            if (whole := lump.box(frame / fps)) is not None and rng.random() >= misses:
                box = np.clip(whole + rng.normal(0, jitter, 4), 0, limits)
                if np.prod(box[2:] - box[:2]) > 0.3 * np.prod(whole[2:] - whole[:2]):
                    found.append((box, lump.score, lump.label(frame / fps) if callable(lump.label) else lump.label))
        for _ in range(rng.poisson(false_boxes)):
            corner = rng.uniform(0, (WIDTH - 120, HEIGHT - 120))
            found.append((np.r_[corner, corner + rng.uniform(40, 120, 2)], rng.uniform(0.2, 0.8), "lump"))
        found = [found[index] for index in rng.permutation(len(found))]
        detections = Detections(
            width=WIDTH,
            height=HEIGHT,
            boxes=[side for box, *_ in found for side in box / limits],
            scores=[score for _, score, _ in found],
            classes=[LABELS.index(label) for *_, label in found],
            labels=LABELS,
            threshold=0.5,
        )
        yield Observation(time_us=START + round(frame * SECOND / fps), stamp=stamp, detections=detections)


def judge(observations):
    tracker, rules = Tracker(), Rules("belt")
    return [event for observation in observations for event in rules.update(tracker.update(observation))]


def times(events, kind, state=Event.STATE_RAISED):
    return [(event.time_us - START) / SECOND for event in events if event.kind == kind and event.state == state]


def counts(events):
    return tuple(sum(event.details.direction == way for event in events) for way in ("forward", "backward"))


def random_belt(seed, stalls=0):
    """Return a belt's observations, how many lumps cross it, and when each stall begins and ends."""
    rng = np.random.default_rng(seed)
    fps = int(rng.choice([8, 10, 15, 25, 30]))
    size = rng.uniform(50, 150)
    speed = min(rng.uniform(150, 900), 0.9 * size * fps)
    heading, recession = rng.uniform(0, 2 * math.pi), rng.choice([0, rng.uniform(-0.7, 0.7)])
    first, headway = 900 / speed, max(0.3, 1.6 * size / speed)
    crossings = first + np.cumsum(headway * (1 + rng.exponential(1, 12)))
    lanes = (440, 480) if stalls else (260, 460)
    lumps = [passing(at, rng.uniform(*lanes), speed, size=size * rng.uniform(0.8, 1.2, 2)) for at in crossings]
    spans = [(first + 1.5 * index + rng.uniform(0, 0.5), first + 7 + rng.uniform(0, 0.2)) for index in range(stalls)]
    for index, (at, until) in enumerate(spans):
        x = WIDTH / 2 + (1 - index) * 1.15 * size + rng.uniform(-8, 8)
        lumps.append(sticking(at, until, x, 280, speed, size=size * rng.uniform(0.8, 1.1, 2)))
    observations = observe(
        [InPerspective(lump, heading, recession, rng.uniform(2.5, 8) * size) for lump in lumps],
        seconds=max(crossings[-1], first + 9 * bool(stalls)) + first + 1,
        fps=fps,
        jitter=rng.uniform(0.5, 2.5),
        misses=rng.uniform(0, 0.1),
        false_boxes=rng.uniform(0, 0.2),
        seed=seed,
        rules={**ALL_RULES, "count": {"line": line_across(heading)}},
    )
    return observations, len(lumps), spans

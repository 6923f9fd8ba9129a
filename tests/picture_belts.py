"""Belts as pictures, measured as the detector measures them, with true boxes in place of a model's."""

import cv2
import numpy as np
from box_belts import START, stamp_for

from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import Detections
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_cli.simulator.belt import TEXELS, Belt, Placed, View
from seamwatch_cli.simulator.textures import clouds
from seamwatch_detector.view_sampler import ViewSampler
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker

SIZE, FPS, SPEED = (256, 144), 10, 0.6
"""The speed is in belt widths a second."""


def during(*spans, value=True, otherwise=False):
    return lambda time: value if any(begin <= time < end for begin, end in spans) else otherwise


def never(_):
    return False


class Rig:
    """A belt of fine coal. Each argument is a function of the time."""

    def __init__(
        self,
        seed=0,
        pace=lambda _: 1,
        bare=never,
        spoil=lambda time, picture: picture,
        drive=never,
        size=SIZE,
        radius=0.11,
    ):
        self._rng = rng = np.random.default_rng(seed)
        view = View(size, rng.uniform(0, 360), rng.uniform(0.55, 0.85), rng.uniform(-0.15, 0.15))
        self.belt, self._pace, self._bare, self._spoil, self._drive = Belt(view, rng), pace, bare, spoil, drive
        shape = self.belt._surface.shape[1::-1]
        self._rubber = (70 * (1 + 0.03 * clouds(rng, shape, (shape[0], 12))))[..., None].repeat(3, axis=2)
        self._coal = self._rubber * (1 + 0.16 * clouds(rng, shape, (TEXELS / 20,) * 2))[..., None]
        self._lump, self._radius = self.belt.new_lump(1.6), radius

    @property
    def on_belt(self):
        return self.belt._on_belt > 0.5

    def calibration(self, width_mm=1000):
        corners = [
            self.belt.project(*place)[0] / self.belt.view.size
            for place in [(-0.25, -0.25), (-0.25, 0.25), (0.25, 0.25), (0.25, -0.25)]
        ]
        return {"points": np.round(corners, 4).tolist(), "width_mm": width_mm / 2, "length_mm": width_mm / 2}

    def frames(self, seconds, lumps=lambda time, travelled: (), fps=FPS):
        travelled = 0
        for time in np.arange(0, seconds, 1 / fps):
            travelled += SPEED * self._pace(time) / fps
            self.belt._surface = self._rubber if self._bare(time) else self._coal
            placed = [
                Placed(self._lump, along, across, self._radius)
                for along, across in lumps(time, travelled)
                if abs(along) < 2
            ]
            picture, boxes = self.belt.draw(travelled, placed)
            yield time, np.clip(self._spoil(time, picture), 0, 255).astype(np.uint8), boxes

    def observe(self, seconds, lumps=lambda time, travelled: (), hidden=never, fps=FPS, **settings):
        stamp, sampler = stamp_for(fps=fps, **settings), ViewSampler()
        for number, (time, picture, boxes) in enumerate(self.frames(seconds, lumps, fps)):
            boxes = np.clip(boxes / (self.belt.view.size * 2), 0, 1)
            boxes = boxes[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 0.03][: 0 if hidden(time) else None]
            found = Detections(width=1280, height=720, boxes=boxes.ravel(), labels=["lump"], threshold=0.5)
            found.MergeFrom(Detections(scores=[0.9] * len(boxes), classes=[0] * len(boxes)))
            time_us = START + number * SECOND // fps
            observation = Observation(time_us=time_us, stamp=stamp, detections=found, drive=int(self._drive(time)))
            grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (160, 90), interpolation=cv2.INTER_AREA)
            sampler.add(observation, grey, keyframe=number % fps == 0)
            yield observation


def watch(observations):
    """Return the events, and for each frame why each rule was not working."""
    tracker, rules, events, states = Tracker(), Rules("belt"), [], []
    for observation in observations:
        events += rules.update(tracker.update(observation))
        states.append({each.rule: each.reason for each in rules.status().rules})
    return events, states


def story(events):
    return [" ".join(filter(None, [e.kind, e.details.reason or e.details.value])) for e in events]


def riding(spacing=0.7):
    """Lumps that the belt carries."""
    return lambda _, travelled: [(travelled - spacing * number, 0.2 * (number % 3 - 1)) for number in range(-3, 120)]


def with_clock(time, picture):
    """Cameras print the time on the picture, and go on doing so when it is blind or frozen."""
    picture = np.ascontiguousarray(np.clip(picture, 0, 255), np.uint8)
    return cv2.putText(picture, f"06:00:{int(time):02d}", (4, 12), cv2.FONT_HERSHEY_PLAIN, 0.8, (255, 255, 255))

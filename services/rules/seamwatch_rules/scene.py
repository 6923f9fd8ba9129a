"""One analysed frame as the rules see it: the tracked objects in the zone, in picture heights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seamwatch.geometry import inside
from seamwatch.settings import Point
from seamwatch.v1.tracks_pb2 import TrackRecord


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def from_fractions(cls, sides: Sequence[float], aspect: float) -> "Box":
        left, top, right, bottom = sides
        return cls((left + right) / 2 * aspect, (top + bottom) / 2, (right - left) * aspect, bottom - top)

    def fractions(self, aspect: float) -> list[float]:
        across, down = self.width / 2, self.height / 2
        sides = [(self.x - across) / aspect, self.y - down, (self.x + across) / aspect, self.y + down]
        return [round(side, 4) for side in sides]

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    def distance(self, other: "Box") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)

    def cover(self, other: "Box") -> float:
        """Return how much of the smaller box lies within the other, from 0 to 1."""
        width, height = min(self.width, other.width), min(self.height, other.height)
        across = min(width, (self.width + other.width) / 2 - abs(self.x - other.x))
        down = min(height, (self.height + other.height) / 2 - abs(self.y - other.y))
        smaller = min(self.width * self.height, other.width * other.height)
        return across * down / smaller if across > 0 and down > 0 else 0.0


class Seen(NamedTuple):
    """A tracked object that was detected in this frame."""

    track: int
    label: str
    box: Box
    """As detected: a filtered box overshoots when a lump stops."""
    first_box: Box
    """Where it was first detected, in the frame that confirms its track. Later, the same as `box`."""
    strong: bool
    in_zone: bool = True


@dataclass(frozen=True, slots=True)
class Scene:
    clock: float
    """Seconds of analysed video. It stands still in a gap, so no timer counts one."""
    step: float
    """How far the clock moved with this frame."""
    aspect: float
    objects: list[Seen]


def scene_of(record: TrackRecord, zone: tuple[Point, ...] | None, clock: float, step: float) -> Scene:
    detections, tracks = record.observation.detections, record.tracks
    aspect, labels = detections.width / detections.height, detections.labels
    first_boxes = {track.id: Box.from_fractions(track.first_box[:], aspect) for track in tracks.confirmed}
    objects = []
    for track, index, label in zip(tracks.ids[:], tracks.detections[:], tracks.classes[:]):
        if index >= 0:
            box = Box.from_fractions(detections.boxes[4 * index : 4 * index + 4], aspect)
            strong = detections.scores[index] >= detections.threshold
            name = labels[label if label < len(labels) else detections.classes[index]]  # The model may have changed.
            objects.append(Seen(track, name, box, first_boxes.get(track, box), strong))
    if zone and objects:
        within = inside(np.array([(seen.box.x / aspect, seen.box.y) for seen in objects]), np.array(zone))
        objects = [seen._replace(in_zone=in_zone) for seen, in_zone in zip(objects, within.tolist())]
    return Scene(clock, step, aspect, objects)

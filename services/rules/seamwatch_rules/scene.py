"""One analysed frame as the rules see it: the tracked objects in the zone, in picture heights."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from seamwatch.box_filter import sure_boxes
from seamwatch.class_names import names_people
from seamwatch.geometry import inside
from seamwatch.settings import CameraSettings, Point
from seamwatch.v1.frames_pb2 import Detections
from seamwatch.v1.tracks_pb2 import TrackRecord

EDGE = 0.005
"""A box this near the picture's edge is cut off by it."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def from_fractions(cls, sides: Sequence[float], aspect: float) -> "Box":
        left, top, right, bottom = sides
        return cls((left + right) / 2 * aspect, (top + bottom) / 2, (right - left) * aspect, bottom - top)

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*(box.fractions(1) for box in boxes))
        return cls.from_fractions((min(lefts), min(tops), max(rights), max(bottoms)), 1)

    def fractions(self, aspect: float) -> list[float]:
        across, down = self.width / 2, self.height / 2
        sides = [(self.x - across) / aspect, self.y - down, (self.x + across) / aspect, self.y + down]
        return [round(side, 4) for side in sides]

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    def is_cut(self, aspect: float) -> bool:
        return bool(cut_side(self.x, self.width, aspect) or cut_side(self.y, self.height, 1))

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
    """The class that the track was most often given."""
    detected_as: str
    box: Box
    """As detected: a filtered box overshoots when a lump stops."""
    first_box: Box
    """Where it was first detected, in the frame that confirms its track. Later, the same as `box`."""
    strong: bool
    in_zone: bool = True


@dataclass(frozen=True, slots=True)
class Scene:
    clock: float
    """Seconds of useful video."""
    step: float
    """How far the clock moved with this frame."""
    aspect: float
    objects: list[Seen]
    lumps: list[Seen]
    """The objects that count as material."""
    detections: Detections
    settings: CameraSettings

    @property
    def pixels(self) -> int:
        """The picture's height."""
        return self.detections.height

    @property
    def has_material_class(self) -> bool:
        return any(map(self.settings.is_material, self.detections.labels))

    def is_watched(self, box: Box) -> bool:
        """Tell whether a place is in the zone, and no person stands there."""
        people = (seen.box for seen in self.objects if names_people(seen.label) and seen not in self.lumps)
        return _in_zone([box], self.settings.zone, self.aspect)[0] and all(box.cover(each) < 0.5 for each in people)

    def detected(self) -> list[tuple[str, Box]]:
        """Return the material in the zone that the detector is sure of, tracked or not."""
        found, settings = self.detections, self.settings
        sure = [
            (found.labels[label], Box.from_fractions(found.boxes[4 * index : 4 * index + 4], self.aspect))
            for index, (label, is_sure) in enumerate(zip(found.classes, sure_boxes(found, settings)))
            if is_sure and settings.is_material(found.labels[label])
        ]
        return list(compress(sure, _in_zone([box for _, box in sure], self.settings.zone, self.aspect)))


def scene_of(record: TrackRecord, settings: CameraSettings, clock: float, step: float, aspect: float) -> Scene:
    detections, tracks = record.observation.detections, record.tracks
    labels = detections.labels
    first_boxes = {track.id: Box.from_fractions(track.first_box[:], aspect) for track in tracks.confirmed}
    objects, sure = [], sure_boxes(detections, settings)
    for track, index, label in zip(tracks.ids[:], tracks.detections[:], tracks.classes[:]):
        if index >= 0:
            box = Box.from_fractions(detections.boxes[4 * index : 4 * index + 4], aspect)
            strong, latest = sure[index], labels[detections.classes[index]]
            usual = labels[label] if label < len(labels) else latest  # The model may have changed.
            objects.append(Seen(track, usual, latest, box, first_boxes.get(track, box), strong))
    if settings.zone:
        within = _in_zone([seen.box for seen in objects], settings.zone, aspect)
        objects = [seen._replace(in_zone=in_zone) for seen, in_zone in zip(objects, within)]
    lumps = [seen for seen in objects if settings.is_material(seen.label)]
    return Scene(clock, step, aspect, objects, lumps, detections, settings)


def _in_zone(boxes: list[Box], zone: tuple[Point, ...] | None, aspect: float) -> list[bool]:
    if not zone or not boxes:
        return [True] * len(boxes)
    return inside(np.array([(box.x / aspect, box.y) for box in boxes]), np.array(zone)).tolist()


def cut_side(centre: float, extent: float, limit: float) -> int:
    """Return -1 or 1 if the picture's near or far edge cuts a box off, and 0 if neither or both do."""
    return (centre + extent / 2 > limit - EDGE) - (centre - extent / 2 < EDGE)

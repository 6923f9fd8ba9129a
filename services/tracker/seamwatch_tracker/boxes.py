"""One frame's detections in the tracker's units."""

from dataclasses import dataclass

import numpy as np

from seamwatch.arrays import Flags, Floats, Ints
from seamwatch.box_filter import sure_boxes, usable_boxes
from seamwatch.settings import CameraSettings
from seamwatch.v1.frames_pb2 import Detections

LEAST_SIDE = 1e-4
_FROM_CORNERS = np.array([[0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5], [-1, 0, 1, 0], [0, -1, 0, 1]])


@dataclass(slots=True)
class Boxes:
    places: Floats
    """Laid out as the table's boxes are."""
    strong: Flags
    labels: Ints
    looks: Ints | None
    aspect: float
    indexes: Ints | None = None
    """Each box's place among the detections, where some were left out."""

    @classmethod
    def of(cls, detections: Detections, aspect: float) -> "Boxes":
        places = _FROM_CORNERS @ np.array(detections.boxes[:]).reshape(-1, 4).T
        places[::2] *= aspect
        np.maximum(places[2:], LEAST_SIDE, out=places[2:])
        strong, appearance = np.array(detections.scores[:]) >= detections.threshold, detections.appearance
        looks = np.frombuffer(appearance, np.int8).reshape(len(strong), -1) if appearance else None
        return cls(places, strong, np.array(detections.classes[:], int), looks, aspect)

    @classmethod
    def filtered(cls, detections: Detections, aspect: float, settings: CameraSettings) -> "Boxes":
        every = cls.of(detections, aspect)
        if not settings.filters_boxes or not len(every):
            return every
        kept, strong = np.flatnonzero(usable_boxes(detections, settings)), np.array(sure_boxes(detections, settings))
        looks = None if every.looks is None else every.looks[kept]
        return cls(every.places.take(kept, axis=1), strong[kept], every.labels[kept], looks, every.aspect, kept)

    def in_detections(self, boxes: Ints) -> Ints:
        """Return these boxes' indexes among the detections. -1, for no box, stays -1."""
        return boxes if self.indexes is None else np.append(self.indexes, -1)[boxes]

    def __len__(self) -> int:
        return len(self.strong)

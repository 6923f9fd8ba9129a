"""One frame's detections in the tracker's units."""

from dataclasses import dataclass

import numpy as np

from seamwatch.arrays import Flags, Floats, Ints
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

    @classmethod
    def of(cls, detections: Detections) -> "Boxes":
        aspect = detections.width / detections.height
        places = _FROM_CORNERS @ np.array(detections.boxes[:]).reshape(-1, 4).T
        places[::2] *= aspect
        np.maximum(places[2:], LEAST_SIDE, out=places[2:])
        strong, appearance = np.array(detections.scores[:]) >= detections.threshold, detections.appearance
        looks = np.frombuffer(appearance, np.int8).reshape(len(strong), -1) if appearance else None
        return cls(places, strong, np.array(detections.classes[:], int), looks, aspect)

    def __len__(self) -> int:
        return len(self.strong)

"""Scores detections against labels, with COCO's own scorer."""

import contextlib
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from seamwatch.arrays import Flags, Floats
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_training.datasets import Sample

LOWEST_SCORE = 0.001
"""Detections down to this score count towards AP."""
THRESHOLDS = np.arange(0.15, 0.81, 0.01)


@dataclass(frozen=True)
class Score:
    """Of one class or of all. A detection is right if it overlaps an object of its class by IoU 0.5."""

    objects: int
    ap50: float
    ap50_95: float
    scores: Floats
    right: Flags
    """For each detection."""

    def curves(self, thresholds: Floats) -> tuple[Floats, Floats, Floats]:
        """Return precision, recall and F1 at each threshold."""
        found, hits = (
            len(scores) - np.searchsorted(np.sort(scores), thresholds)
            for scores in (self.scores, self.scores[self.right])
        )
        return np.where(found, hits / np.maximum(found, 1), 1), hits / self.objects, 2 * hits / (found + self.objects)

    def figures(self, threshold: float) -> dict[str, float]:
        """In percent."""
        precision, recall, f1 = (float(curve[0]) for curve in self.curves(np.array([threshold])))
        shares = {
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "miss_rate": 1 - recall,
            "false_detection_rate": 1 - precision,
            "ap50": self.ap50,
            "ap50_95": self.ap50_95,
        }
        return {name: round(100 * share, 1) for name, share in shares.items()}

    def best_threshold(self) -> float:
        f1 = self.curves(THRESHOLDS)[2]
        # F1 is flat near its peak, so the middle of the plateau is steadier than the peak itself.
        return round(float(np.median(THRESHOLDS[f1 >= f1.max() - 0.01])), 2)


def score(samples: list[Sample], found: list[Detections], labels: tuple[str, ...]) -> tuple[Score, dict[str, Score]]:
    """Return the score over all classes, and that of each class with objects."""
    truths = [
        _entry(image, box, label) for image, s in enumerate(samples) for box, label in zip(s.boxes, s.classes.tolist())
    ]
    guesses = [
        {**_entry(image, box, label), "score": sureness}
        for image, d in enumerate(found)
        for box, label, sureness in zip(np.reshape(d.boxes, (-1, 4)), d.classes, d.scores)
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        result = COCOeval(
            _indexed(truths, len(samples), len(labels)), _indexed(guesses, len(samples), len(labels)), "bbox"
        )
        result.params.areaRng, result.params.areaRngLbl = result.params.areaRng[:1], ["all"]
        result.evaluate()
        result.accumulate()

    def score_of(classes: list[int]) -> Score:
        rows = [row for row in result.evalImgs if row and row["category_id"] in classes]
        precision = result.eval["precision"][:, :, classes, 0, -1]  # IoU x recall x classes; -1 without objects
        return Score(
            sum(len(row["gtIds"]) for row in rows),
            float(precision[0][precision[0] >= 0].mean()),
            float(precision[precision >= 0].mean()),
            np.concatenate([row["dtScores"] for row in rows]),
            np.concatenate([row["dtMatches"][0] > 0 for row in rows]),
        )

    present = sorted({truth["category_id"] for truth in truths})
    return score_of(list(range(len(labels)))), {labels[label]: score_of([label]) for label in present}


def _entry(image: int, box: Floats, label: int) -> dict[str, Any]:
    width, height = box[2:] - box[:2]
    return {"image_id": image, "category_id": label, "bbox": [*box[:2], width, height], "area": width * height}


def _indexed(entries: list[dict[str, Any]], images: int, classes: int) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [{"id": index} for index in range(images)],
        "categories": [{"id": index} for index in range(classes)],
        "annotations": [{**entry, "id": number, "iscrowd": 0} for number, entry in enumerate(entries, 1)],
    }
    coco.createIndex()
    return coco

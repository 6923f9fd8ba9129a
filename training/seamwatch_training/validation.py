"""Scores a network on the val split, and chooses its threshold there."""

import contextlib
import io
from dataclasses import dataclass

import numpy as np
import torch
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from seamwatch.arrays import Floats
from seamwatch.images import read_image
from seamwatch.letterbox import Letterbox, Size, input_size_for
from seamwatch.suppression import best_boxes
from seamwatch_training.datasets import Sample
from seamwatch_training.export import Deployed
from seamwatch_training.networks.detector import Detector

LOWEST_SCORE = 0.01
THRESHOLDS = np.arange(0.15, 0.81, 0.01)


@dataclass(frozen=True)
class Validation:
    ap50: float
    ap50_95: float
    threshold: float
    """The score with the best F1."""


def validate(network: Detector, samples: list[Sample], input_size: Size) -> Validation:
    deployed, device = Deployed(network).eval(), next(network.parameters()).device
    truths: list[dict[str, object]] = []
    found: list[dict[str, object]] = []
    for index, sample in enumerate(samples):
        picture = read_image(sample.image)
        size = (picture.shape[1], picture.shape[0])
        letterbox = Letterbox.of(size, input_size_for(size, input_size))
        with torch.inference_mode():
            output = deployed(torch.from_numpy(letterbox.apply(picture))[None].to(device))[0].cpu().numpy()
        boxes, scores, classes = best_boxes(output, LOWEST_SCORE, limit=100)
        for box, label in zip(sample.boxes, sample.classes):
            truths.append({**_annotation(index, box, label), "id": len(truths) + 1, "iscrowd": 0})
        for box, label, score in zip(letterbox.to_fractions(boxes), classes, scores):
            found.append({**_annotation(index, box, label), "score": float(score)})
    return _score(truths, found, len(samples)) if found else Validation(0, 0, float(THRESHOLDS[0]))


def _annotation(image: int, box: Floats, label: int) -> dict[str, object]:
    width, height = box[2:] - box[:2]
    return {"image_id": image, "category_id": int(label), "bbox": [*box[:2], width, height], "area": width * height}


def _score(truths: list[dict[str, object]], found: list[dict[str, object]], images: int) -> Validation:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = {
            "info": {},
            "images": [{"id": index} for index in range(images)],
            "annotations": truths,
            "categories": [{"id": label} for label in {row["category_id"] for row in truths + found}],
        }
        truth.createIndex()
        result = COCOeval(truth, truth.loadRes(found), "bbox")
        result.evaluate()
        result.accumulate()
        result.summarize()
    matched = [row for row in result.evalImgs if row and row["aRng"] == result.params.areaRng[0]]
    above = np.concatenate([row["dtScores"] for row in matched]) >= THRESHOLDS[:, None]
    right = np.concatenate([row["dtMatches"][0] > 0 for row in matched])
    f1 = 2 * (above & right).sum(axis=1) / (above.sum(axis=1) + len(truths))
    # F1 is flat near its peak, so the middle of the plateau is steadier than the peak itself.
    threshold = np.median(THRESHOLDS[f1 >= f1.max() - 0.01])
    return Validation(100 * float(result.stats[1]), 100 * float(result.stats[0]), round(float(threshold), 2))

"""`seamwatch detect`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from seamwatch.hardware import Device
from seamwatch.images import gather_images
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_cli.output_file import replacing
from seamwatch_cli.stills import detect_in
from seamwatch_cli.terminal import complain, say
from seamwatch_detector.model_store import ModelStore


def detect(paths: list[Path], out: Path, model_name: str, min_score: float | None, device: Device) -> int:
    """Name each picture that cannot be read, go on with the rest, and return the exit status."""
    images = gather_images(paths)
    model = ModelStore(Path(), device).get(model_name)
    pictures = boxes = 0
    with replacing(out) as lines:
        for image, found in detect_in(images, model, model.threshold if min_score is None else min_score, complain):
            lines.write(json.dumps(_line(image.name if len(paths) == 1 else str(image), found)) + "\n")
            pictures, boxes = pictures + 1, boxes + len(found.scores)
        if not pictures:
            raise SystemExit(1)
    say(f"{boxes} boxes in {pictures} pictures, written to {out}")
    return int(pictures < len(images))


def _line(image: str, detections: Detections) -> dict[str, Any]:
    pixels = np.array(detections.boxes).reshape(-1, 4) * ((detections.width, detections.height) * 2)
    boxes = [
        {"xyxy": box, "score": round(score, 5), "label": detections.labels[label]}
        for box, score, label in zip(pixels.round(2).tolist(), detections.scores, detections.classes)
    ]
    return {"image": image, "width": detections.width, "height": detections.height, "boxes": boxes}

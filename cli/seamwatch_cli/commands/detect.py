"""`seamwatch detect`."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from seamwatch.errors import SeamwatchError
from seamwatch.hardware import Device
from seamwatch.images import gather_images, read_image
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_cli.output_file import replacing
from seamwatch_cli.terminal import complain, progress_bars, say
from seamwatch_detector import detector
from seamwatch_detector.model_store import ModelStore

BATCH_SIZE = 8


def detect(paths: list[Path], out: Path, model_name: str, min_score: float | None, device: Device) -> int:
    """Name each picture that cannot be read, go on with the rest, and return the exit status."""
    images = gather_images(paths)
    model = ModelStore(Path(), device).get(model_name)

    def fit(image: Path) -> detector.Fitted | None:
        try:
            return detector.Fitted.still(read_image(image), model)
        except (SeamwatchError, OSError) as fault:
            complain(fault)
            return None

    pictures = boxes = 0
    with replacing(out) as lines, ThreadPoolExecutor(2) as readers, progress_bars() as bars:
        task = bars.add_task("detecting", total=len(images))
        for first in range(0, len(images), BATCH_SIZE):
            batch = images[first : first + BATCH_SIZE]
            read = [(image, fitted) for image, fitted in zip(batch, readers.map(fit, batch)) if fitted]
            found = detector.detect([fitted for _, fitted in read], model.threshold if min_score is None else min_score)
            for (image, _), detections in zip(read, found):
                lines.write(json.dumps(_line(image.name if len(paths) == 1 else str(image), detections)) + "\n")
                pictures, boxes = pictures + 1, boxes + len(detections.scores)
            bars.advance(task, len(batch))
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

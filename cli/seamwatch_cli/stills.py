"""Runs a model on picture files."""

from collections.abc import Iterator
from pathlib import Path

from seamwatch.images import read_image
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_cli.terminal import progress_bars
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model import Model

BATCH_SIZE = 8


def detect_in(images: list[Path], model: Model, min_score: float) -> Iterator[Detections]:
    with progress_bars() as bars:
        for first in bars.track(range(0, len(images), BATCH_SIZE), description="detecting"):
            yield from detect(
                [Fitted.still(read_image(image), model) for image in images[first:][:BATCH_SIZE]], min_score
            )

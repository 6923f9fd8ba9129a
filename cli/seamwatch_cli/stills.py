"""Runs a model on picture files."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seamwatch.errors import SeamwatchError
from seamwatch.images import read_image
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_cli.terminal import progress_bars
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model import Model

BATCH_SIZE = 8
READERS = 2


def detect_in(
    images: list[Path], model: Model, min_score: float, on_unreadable: Callable[[Exception], None] | None = None
) -> Iterator[tuple[Path, Detections]]:
    """With `on_unreadable`, such a picture is passed over; without, it is an error."""

    def fit(image: Path) -> Fitted | None:
        try:
            return Fitted.still(read_image(image), model)
        except (SeamwatchError, OSError) as fault:
            if not on_unreadable:
                raise
            on_unreadable(fault)
            return None

    with ThreadPoolExecutor(READERS) as readers, progress_bars() as bars:
        for first in bars.track(range(0, len(images), BATCH_SIZE), description="detecting"):
            batch = images[first : first + BATCH_SIZE]
            read = [(image, fitted) for image, fitted in zip(batch, readers.map(fit, batch)) if fitted]
            yield from zip((image for image, _ in read), detect([fitted for _, fitted in read], min_score))

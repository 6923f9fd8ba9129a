"""The detector stage: fits frames to their models, and finds the boxes of many cameras' frames in one batch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.box_filter import WEAK_SHARE
from seamwatch.enhancement import enhanced
from seamwatch.geometry import sizes
from seamwatch.letterbox import Letterbox, Size, at_most, shrink
from seamwatch.limits import MAX_BOXES
from seamwatch.settings import CameraSettings
from seamwatch.suppression import best_boxes
from seamwatch.v1.frames_pb2 import Detections
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_detector.appearance import describe
from seamwatch_detector.decoder import Decoded
from seamwatch_detector.model import Model

Key = TypeVar("Key")


@dataclass(frozen=True)
class Fitted:
    """A picture that is ready for its model."""

    model: Model
    letterbox: Letterbox
    picture: Picture
    min_scores: Sequence[float] = ()
    """The camera's own. The model's weak boxes are kept even where these are higher, for a replay with others."""

    @classmethod
    def still(cls, picture: Picture, model: Model) -> "Fitted":
        letterbox = model.letterbox((picture.shape[1], picture.shape[0]))
        return cls.of(shrink(picture, letterbox.fitted), model, letterbox)

    @classmethod
    def of(cls, scaled: Picture, model: Model, letterbox: Letterbox, min_scores: Sequence[float] = ()) -> "Fitted":
        return cls(model, letterbox, letterbox.pad(enhanced(scaled, model.preprocessing)), min_scores)


@dataclass(frozen=True)
class Job:
    observation: Observation
    fitted: Fitted | None
    """None where the observation needs no inference."""
    preview: Picture | None = None
    """A picture for people, where one was asked for."""
    is_watched: bool = False


def prepare(
    decoded: Decoded, model_for: Callable[[str], Model], preview_side: int = 0, *, is_watched: bool = False
) -> Job:
    if (pixels := decoded.pixels) is None:
        return Job(decoded.observation, None)
    model = model_for(decoded.observation.stamp.settings_json)
    letterbox = model.letterbox(pixels.size)
    picture = pixels.rgb(letterbox.fitted)
    preview = pixels.rgb(at_most(letterbox.picture, preview_side)) if preview_side else None
    min_scores = CameraSettings.from_stamp(decoded.observation.stamp.settings_json).min_scores
    return Job(decoded.observation, Fitted.of(picture, model, letterbox, min_scores), preview, is_watched)


def complete(jobs: Iterable[Job]) -> None:
    """Give each job's observation its detections."""
    waiting = [(job.observation, job.fitted) for job in jobs if job.fitted]
    for (observation, _), detections in zip(waiting, detect([fitted for _, fitted in waiting])):
        observation.detections.CopyFrom(detections)


def complete_each(batch: list[tuple[Key, Job]]) -> dict[Key, Exception]:
    """Complete a batch. If it fails, find whose frames are at fault, so that the others go on."""
    faults: dict[Key, Exception] = {}
    try:
        complete(job for _, job in batch)
    except Exception:
        for key, job in batch:
            try:
                complete([job])
            except Exception as error:
                faults[key] = error
    return faults


def detect(pictures: list[Fitted], min_score: float | None = None) -> list[Detections]:
    """Run one batch for each model and input size."""
    batches: dict[tuple[Model, Size], list[int]] = defaultdict(list)
    for index, fitted in enumerate(pictures):
        batches[fitted.model, fitted.letterbox.padded].append(index)
    found: dict[int, Detections] = {}
    for (model, _), indexes in batches.items():
        outputs = model.infer(np.array([pictures[index].picture for index in indexes]))
        for index, output in zip(indexes, outputs):
            weakest = WEAK_SHARE * min([model.threshold, *pictures[index].min_scores])
            found[index] = _read(output, pictures[index], weakest if min_score is None else min_score)
    return [found[index] for index in range(len(pictures))]


def _read(output: Floats, fitted: Fitted, min_score: float) -> Detections:
    model, (width, height) = fitted.model, fitted.letterbox.picture
    detections = Detections(
        width=width, height=height, labels=model.labels, threshold=model.threshold, model_version=model.version
    )
    boxes, scores, classes = best_boxes(output, min_score, MAX_BOXES)
    if len(boxes):
        fractions = fitted.letterbox.to_fractions(boxes)
        in_picture = (sizes(fractions) > 0).all(axis=1)
        detections.boxes.extend(fractions[in_picture].ravel().tolist())
        detections.scores.extend(scores[in_picture].tolist())
        detections.classes.extend(classes[in_picture].tolist())
        detections.appearance = describe(fitted.picture, boxes[in_picture])
    return detections

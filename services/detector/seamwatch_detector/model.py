"""A detection model: one of Seamwatch's, or an Ultralytics export as it is."""

import ast
import hashlib
from abc import ABC, abstractmethod

import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.enhancement import Step
from seamwatch.letterbox import Letterbox, Size, input_size_for
from seamwatch.model_info import METADATA_KEY, ModelInfo
from seamwatch_detector.engines import Engine

ULTRALYTICS_THRESHOLD = 0.25


class Model(ABC):
    labels: tuple[str, ...]
    threshold: float
    preprocessing: tuple[Step, ...] = ()

    def __init__(self, engine: Engine, graph: bytes) -> None:
        self.version = hashlib.sha256(graph).hexdigest()[:12]
        self.device, self._run, self._input = engine.device, engine.run, engine.input
        self._metadata = engine.session.get_modelmeta().custom_metadata_map

    @abstractmethod
    def letterbox(self, picture: Size) -> Letterbox:
        """Say how a picture of this size is to be fitted."""

    @abstractmethod
    def infer(self, pictures: Picture) -> Floats:
        """Take N fitted pictures and give, for each, the rows that `best_boxes` reads."""


class SeamwatchModel(Model):
    def __init__(self, engine: Engine, graph: bytes) -> None:
        super().__init__(engine, graph)
        self._info = ModelInfo.model_validate_json(self._metadata[METADATA_KEY])
        self.labels, self.threshold = self._info.labels, self._info.threshold
        self.preprocessing = self._info.preprocessing

    def letterbox(self, picture: Size) -> Letterbox:
        return Letterbox.of(picture, input_size_for(picture, self._info.input_size))

    def infer(self, pictures: Picture) -> Floats:
        return self._run(pictures)


class UltralyticsModel(Model):
    def __init__(self, engine: Engine, graph: bytes) -> None:
        super().__init__(engine, graph)
        names = ast.literal_eval(self._metadata["names"])
        self.labels, self.threshold = tuple(str(names[index]) for index in range(len(names))), ULTRALYTICS_THRESHOLD
        height, width = ast.literal_eval(self._metadata["imgsz"])
        self._size = (int(width), int(height))
        self._fixed_batch = self._input.shape[0] if isinstance(self._input.shape[0], int) else None
        self._precision = np.float16 if "float16" in self._input.type else np.float32
        options = ast.literal_eval(self._metadata.get("args", "{}"))
        self._suppressed = self._metadata.get("end2end") == "True" or bool(options.get("nms"))

    def letterbox(self, picture: Size) -> Letterbox:
        return Letterbox.of(picture, self._size)

    def infer(self, pictures: Picture) -> Floats:
        planes = np.divide(pictures.transpose(0, 3, 1, 2), 255, dtype=self._precision, order="C")
        step = self._fixed_batch or len(planes)
        if shortfall := -len(planes) % step:
            planes = np.concatenate([planes, np.zeros_like(planes, shape=(shortfall, *planes.shape[1:]))])
        parts = [self._run(planes[first : first + step]) for first in range(0, len(planes), step)]
        output = np.concatenate(parts, dtype=np.float32)[: len(pictures)]
        # A segmentation model's further rows describe masks.
        return self._from_finished_boxes(output) if self._suppressed else output[:, : 4 + len(self.labels)]

    def _from_finished_boxes(self, output: Floats) -> Floats:
        """Convert rows of left, top, right, bottom, score and class."""
        near, far = output[..., :2], output[..., 2:4]
        scores = output[..., 4:5] * (output[..., 5:6] == np.arange(len(self.labels)))
        return np.concatenate([(near + far) / 2, far - near, scores], axis=2).transpose(0, 2, 1)

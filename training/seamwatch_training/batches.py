"""Makes each training step's batch from the step's number alone, so that a resumed run goes on unchanged."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from seamwatch.images import read_image
from seamwatch.letterbox import Letterbox, Size, shrink
from seamwatch_training.augment_geometry import Labelled, mosaic, reframe, transplant
from seamwatch_training.augment_light import relight
from seamwatch_training.datasets import Sample

OVERSAMPLING = 2
"""Pictures are warped at this multiple of the input's size and then shrunk, as a camera's are."""
CALM_FROM = 0.85
"""The last part of training sees mostly natural pictures."""


@dataclass(frozen=True)
class Batch:
    pictures: Tensor
    """N x H x W x 3, uint8."""
    boxes: Tensor
    """N x objects x 4, in pixels, padded with empty boxes."""
    classes: Tensor


class Batches(torch.utils.data.Dataset[Batch]):
    def __init__(self, samples: list[Sample], input_size: Size, batch_size: int, epochs: int, seed: int) -> None:
        self._samples, self._input_size, self._seed = samples, input_size, seed
        self._batch_size = min(batch_size, len(samples))
        self._canvas = (OVERSAMPLING * input_size[0], OVERSAMPLING * input_size[1])
        self.steps_an_epoch = len(samples) // self._batch_size
        self._steps = epochs * self.steps_an_epoch

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, step: int) -> Batch:
        epoch, place = divmod(step, self.steps_an_epoch)
        order = np.random.default_rng([self._seed, 0, epoch]).permutation(len(self._samples))
        rng = np.random.default_rng([self._seed, 1, step])
        bold_share = 0.6 if step < CALM_FROM * self._steps else 0.3
        chosen = order[place * self._batch_size :][: self._batch_size]
        scenes = [self._scene(index, rng, boldly=rng.random() < bold_share) for index in chosen]
        most = max(1, *(len(scene.boxes) for scene in scenes))
        return Batch(
            torch.from_numpy(np.stack([scene.picture for scene in scenes])),
            torch.from_numpy(np.stack([np.pad(s.boxes, [(0, most - len(s.boxes)), (0, 0)]) for s in scenes])).float(),
            torch.from_numpy(np.stack([np.pad(s.classes, (0, most - len(s.classes))) for s in scenes])).long(),
        )

    def _scene(self, index: int, rng: np.random.Generator, *, boldly: bool) -> Labelled:
        def any_other() -> Labelled:
            return self._load(int(rng.integers(len(self._samples))))

        scene = self._load(index)
        while rng.random() < 0.2:
            scene = transplant(any_other(), scene, rng)
        scene = reframe(scene, self._canvas, rng, boldly=boldly)
        if boldly and rng.random() < 0.4:
            scene = mosaic([scene, *(reframe(any_other(), self._canvas, rng, boldly=True) for _ in range(3))], rng)
        picture = relight(shrink(scene.picture, self._input_size), rng, 1 if boldly else 0.35)
        return Labelled(picture, scene.boxes / OVERSAMPLING, scene.classes)

    def _load(self, index: int) -> Labelled:
        sample = self._samples[index]
        picture = read_image(sample.image)
        size = Letterbox.of((picture.shape[1], picture.shape[0]), self._canvas).fitted
        return Labelled(shrink(picture, size), sample.boxes * np.array(size * 2), sample.classes)

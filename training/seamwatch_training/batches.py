"""Makes each training step's batch from the step's number alone, so that a resumed run goes on unchanged."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from seamwatch.enhancement import enhanced
from seamwatch.images import read_image
from seamwatch.letterbox import Letterbox, Size, input_size_for, shrink
from seamwatch_training.augment_geometry import Labelled, mosaic, reframe
from seamwatch_training.augment_light import relight
from seamwatch_training.augment_scene import caption, clutter, reshade, transplant
from seamwatch_training.datasets import Dataset, Sample
from seamwatch_training.plan import Plan

OVERSAMPLING = 2
"""Pictures are warped at this multiple of the input's size and then shrunk, as a camera's are."""
WINDOW = 320
"""A larger input is first learnt from windows of this side, which hold more objects for the work."""
CALM_FROM = 0.88
"""The last part of training sees whole, mostly natural pictures."""
BOLD_SHARE = 0.6
RESHADED_SHARE, CAPTIONED_SHARE = 0.5, 0.3
BACKGROUND_SHARE, CLUTTERED_SHARE = 0.03, 0.4
"""Of the scenes: those that are a background alone, and those that are partly one."""
FULLY_BOLD_EPOCHS, FULLY_BOLD_STEPS = 40, 900
"""A run that is shorter than both has no time to overfit, and learns more from natural pictures."""


@dataclass(frozen=True)
class Batch:
    pictures: Tensor
    """N x H x W x 3, uint8."""
    boxes: Tensor
    """N x objects x 4, in pixels, padded with empty boxes."""
    classes: Tensor


class Batches(torch.utils.data.Dataset[Batch]):
    def __init__(self, dataset: Dataset, plan: Plan) -> None:
        samples = self._samples = dataset.train
        self._backgrounds, self._plan = dataset.backgrounds, plan
        self._batch_size = max(2, min(plan.batch_size, len(samples)))
        self.steps_an_epoch = max(1, len(samples) // self._batch_size)
        self._steps = max(1, round(plan.epochs * self.steps_an_epoch))
        counts = self.class_counts = np.bincount(np.hstack([s.classes for s in samples]), minlength=len(dataset.labels))
        worth = np.sqrt([max(1, np.sqrt(counts.max() / counts[sample.classes]).sum()) for sample in samples])
        self._chances = worth / worth.sum()
        """Of showing part of a picture. They favour crowds and the rare classes."""

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, step: int) -> Batch:
        epoch, place = divmod(step, self.steps_an_epoch)
        order = np.random.default_rng([self._plan.seed, 0, epoch]).permutation(len(self._samples))
        rng = np.random.default_rng([self._plan.seed, 1, step])
        length = max(self._plan.epochs / FULLY_BOLD_EPOCHS, self._steps / FULLY_BOLD_STEPS)
        size, bold_share = self._plan.input_size, BOLD_SHARE * min(1, length)
        chosen = order[place * self._batch_size :][: self._batch_size]
        if step >= CALM_FROM * self._steps:
            bold_share /= 2
        elif max(size) > WINDOW:
            size = (min(size[0], WINDOW), min(size[1], WINDOW))
            chosen = rng.choice(len(self._samples), self._batch_size, p=self._chances)
        scenes = [self._scene(self._samples[i], size, rng, boldly=rng.random() < bold_share) for i in chosen]
        most = max(1, *(len(scene.boxes) for scene in scenes))
        return Batch(
            torch.from_numpy(np.stack([scene.picture for scene in scenes])),
            torch.from_numpy(np.stack([np.pad(s.boxes, [(0, most - len(s.boxes)), (0, 0)]) for s in scenes])).float(),
            torch.from_numpy(np.stack([np.pad(s.classes, (0, most - len(s.classes))) for s in scenes])).long(),
        )

    def _scene(self, sample: Sample, size: Size, rng: np.random.Generator, *, boldly: bool) -> Labelled:
        def any_other() -> Labelled:
            return self._load(self._samples[rng.choice(len(self._samples), p=self._chances)])

        def any_background() -> Labelled:
            return self._load(self._backgrounds[rng.integers(len(self._backgrounds))])

        def framed(source: Labelled) -> Labelled:
            picture = (source.picture.shape[1], source.picture.shape[0])
            scale = OVERSAMPLING * self._fitted(picture)[0] / picture[0]
            canvas = (OVERSAMPLING * size[0], OVERSAMPLING * size[1])
            return reframe(source, canvas, scale, rng, boldly=boldly, upright=self._plan.upright)

        scene = any_background() if self._backgrounds and rng.random() < BACKGROUND_SHARE else self._load(sample)
        while rng.random() < 0.2:
            scene = transplant(any_other(), scene, rng)
        if boldly and len(self.class_counts) == 1 and rng.random() < RESHADED_SHARE:  # Shade may tell classes apart.
            scene = reshade(scene, rng)
        scene = framed(scene)
        if self._backgrounds and rng.random() < CLUTTERED_SHARE:
            scene = clutter(scene, any_background().picture, rng)
        if boldly and rng.random() < 0.4:
            scene = mosaic([scene, *(framed(any_other()) for _ in range(3))], rng)
        picture = caption(scene.picture, rng) if rng.random() < CAPTIONED_SHARE else scene.picture
        picture = relight(shrink(picture, size), rng, 1 if boldly else 0.35)
        return Labelled(enhanced(picture, self._plan.preprocessing), scene.boxes / OVERSAMPLING, scene.classes)

    def _load(self, sample: Sample) -> Labelled:
        picture = read_image(sample.image)
        width, height = self._fitted((picture.shape[1], picture.shape[0]))
        if picture.shape[1] > OVERSAMPLING * width:
            picture = shrink(picture, (OVERSAMPLING * width, OVERSAMPLING * height))
        return Labelled(picture, sample.boxes * np.array(picture.shape[1::-1] * 2), sample.classes)

    def _fitted(self, picture: Size) -> Size:
        """The size at which the detector would show this picture to the network."""
        return Letterbox.of(picture, input_size_for(picture, self._plan.input_size)).fitted

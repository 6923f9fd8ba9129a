"""The training loop, with a checkpoint every minute."""

import copy
import hashlib
import math
import pickle
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from seamwatch.errors import SeamwatchError
from seamwatch.geometry import sizes
from seamwatch.hardware import usable_cores
from seamwatch_training.batches import Batch, Batches
from seamwatch_training.datasets import Dataset
from seamwatch_training.networks import recipe_for
from seamwatch_training.plan import Plan
from seamwatch_training.pruning import prune
from seamwatch_training.weights import load_matching

WEIGHT_DECAY = 0.05
WARM_UP_SHARE = 0.03
LEAST_WARM_UP_STEPS = 20
MOST_LOADERS = 8
PRUNING_BATCHES = 30
CHECKPOINT_SECONDS = 60


class Trainer:
    """Trains `network`. The result is `average`, a running mean of its weights, which generalises better."""

    def __init__(self, dataset: Dataset, plan: Plan, checkpoint: Path, start: dict[str, Tensor] | None = None) -> None:
        torch.manual_seed(plan.seed)
        self._recipe, self._seed = recipe_for(plan.arch), plan.seed
        self._peak_rate = plan.rate or self._recipe.peak_rate
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._checkpoint = checkpoint
        self._run = {**asdict(plan), "labels": dataset.labels, "data": _fingerprint(dataset)}
        self.batches = Batches(dataset, plan)
        self.network = self._recipe.build(len(dataset.labels), plan.pretrained and not start)
        load_matching(self.network, start or {})
        if plan.pruned_share:
            prune(self.network, plan.pruned_share, (self.batches[step].pictures for step in range(PRUNING_BATCHES)))
        box_sizes = np.vstack([sizes(sample.boxes) for sample in dataset.train]) * plan.input_size
        self.network.head.prepare(torch.from_numpy(box_sizes).float(), torch.from_numpy(self.batches.class_counts))
        self.network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(self.network).eval()
        self._optimiser = self._make_optimiser()
        self._scaler = torch.GradScaler(self._device.type, enabled=self._device.type == "cuda")
        self.losses: list[dict[str, float]] = []
        """Of each step so far."""
        if checkpoint.exists():
            self._resume()

    def steps(self) -> Iterator[int]:
        """Train to the end of the plan, giving the number of steps done."""
        remaining = range(len(self.losses), len(self.batches))
        loaders = min(MOST_LOADERS, usable_cores() // 2)
        saved_at = time.monotonic()
        for batch in torch.utils.data.DataLoader(self.batches, batch_size=None, sampler=remaining, num_workers=loaders):
            self.losses.append(self._learn(batch))
            self._update_average()
            if time.monotonic() > saved_at + CHECKPOINT_SECONDS or len(self.losses) == len(self.batches):
                self.save()
                saved_at = time.monotonic()
            yield len(self.losses)

    def _learn(self, batch: Batch) -> dict[str, float]:
        step, steps = len(self.losses) + 1, len(self.batches)
        torch.manual_seed(self._seed + step)  # Faster R-CNN samples its regions at random.
        warmth = min(1, step / max(LEAST_WARM_UP_STEPS, WARM_UP_SHARE * steps))
        rate = self._peak_rate * warmth * (0.02 + 0.98 * math.cos(step / steps * math.pi / 2) ** 2)
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["share"]
        with torch.autocast(self._device.type, torch.float16, enabled=self._scaler.is_enabled()):
            levels = self.network.levels(batch.pictures.to(self._device))
        # The head stays in full precision: half cannot hold a box's area in pixels.
        levels = [level.float() for level in levels]
        losses = self.network.head.losses(levels, batch.boxes.to(self._device), batch.classes.to(self._device))
        self._optimiser.zero_grad()
        self._scaler.scale(torch.stack(list(losses.values())).sum()).backward()  # type: ignore[no-untyped-call]
        self._scaler.unscale_(self._optimiser)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 10, foreach=True)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        return {name: loss.item() for name, loss in losses.items()}

    def _make_optimiser(self) -> torch.optim.Optimizer:
        network = self.network
        groups = [
            {
                "params": [weights for weights in part.parameters() if (weights.ndim > 1) == decays],
                "weight_decay": WEIGHT_DECAY * decays,
                "share": share,
            }
            for part, share in [(network.backbone, self._recipe.backbone_share), (network.neck, 1), (network.head, 1)]
            for decays in (True, False)
        ]
        return torch.optim.AdamW(groups, fused=True)

    @torch.no_grad()
    def _update_average(self) -> None:
        weight = max(0.001, 10 / (len(self.losses) + 9))
        for mean, latest in zip(self.average.state_dict().values(), self.network.state_dict().values()):
            mean.lerp_(latest, weight) if mean.is_floating_point() else mean.copy_(latest)

    def _parts(self) -> dict[str, torch.nn.Module | torch.optim.Optimizer | torch.GradScaler]:
        return {"network": self.network, "average": self.average, "optimiser": self._optimiser, "scaler": self._scaler}

    def save(self) -> None:
        unfinished = self._checkpoint.with_name(self._checkpoint.name + ".part")
        states = {name: part.state_dict() for name, part in self._parts().items()}
        torch.save({"run": self._run, "losses": self.losses, **states}, unfinished)
        unfinished.replace(self._checkpoint)

    def _resume(self) -> None:
        try:
            saved = torch.load(self._checkpoint, map_location=self._device)
        except (RuntimeError, EOFError, pickle.UnpicklingError):
            raise SeamwatchError(f"{self._checkpoint} is damaged: delete it to start anew") from None
        if saved["run"] != self._run:
            raise SeamwatchError(
                f"{self._checkpoint} is from a run with other settings or data: delete it to start anew"
            )
        for name, part in self._parts().items():
            if saved[name]:  # A run begun on a CPU has no scaler.
                part.load_state_dict(saved[name])
        self.losses = saved["losses"]


def _fingerprint(dataset: Dataset) -> str:
    labels = [
        (sample.image.name, sample.boxes.tolist(), sample.classes.tolist())
        for sample in dataset.train + dataset.backgrounds
    ]
    return hashlib.sha256(ascii(labels).encode()).hexdigest()

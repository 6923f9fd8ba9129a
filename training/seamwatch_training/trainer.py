"""The training loop, with a checkpoint after every epoch."""

import copy
import math
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from seamwatch.errors import SeamwatchError
from seamwatch.letterbox import Size
from seamwatch_training.batches import Batch, Batches
from seamwatch_training.datasets import Dataset
from seamwatch_training.loss import detection_loss
from seamwatch_training.networks import RECIPES

BATCH_SIZE = 16
PEAK_RATE = 2e-3
BACKBONE_RATE_SHARE = 0.5
WEIGHT_DECAY = 0.05
WARM_UP_SHARE = 0.03


@dataclass(frozen=True)
class Plan:
    arch: str
    epochs: int
    input_size: Size
    pretrained: bool = True
    seed: int = 0


class Trainer:
    """Trains `network`. The result is `average`, a running mean of its weights, which generalises better."""

    def __init__(self, dataset: Dataset, plan: Plan, checkpoint: Path) -> None:
        if plan.arch not in RECIPES:
            raise SeamwatchError(f"no network is called {plan.arch!r}; choose from {', '.join(RECIPES)}")
        torch.manual_seed(plan.seed)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._checkpoint = checkpoint
        self._run = {**asdict(plan), "labels": dataset.labels, "pictures": len(dataset.train)}
        self.batches = Batches(dataset.train, plan.input_size, BATCH_SIZE, plan.epochs, plan.seed)
        self.network = RECIPES[plan.arch](len(dataset.labels), plan.pretrained and not checkpoint.exists())
        self.network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(self.network).eval()
        self._optimiser = self._make_optimiser()
        self.step = 0
        if checkpoint.exists():
            self._resume()

    def steps(self) -> Iterator[float]:
        """Train to the end of the plan, giving each step's loss."""
        remaining = range(self.step, len(self.batches))
        workers = 1 + (os.cpu_count() or 1) // 4
        for batch in torch.utils.data.DataLoader(self.batches, batch_size=None, sampler=remaining, num_workers=workers):
            loss = self._learn(batch)
            self.step += 1
            self._update_average()
            if self.step % self.batches.steps_an_epoch == 0:
                self._save()
            yield loss

    def _learn(self, batch: Batch) -> float:
        progress = (self.step + 1) / len(self.batches)
        rate = PEAK_RATE * min(1, progress / WARM_UP_SHARE) * (0.02 + 0.98 * math.cos(progress * math.pi / 2) ** 2)
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["share"]
        guesses = self.network(batch.pictures.to(self._device))
        loss = detection_loss(guesses, batch.boxes.to(self._device), batch.classes.to(self._device))
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 10, foreach=True)
        self._optimiser.step()
        return loss.item()

    def _make_optimiser(self) -> torch.optim.Optimizer:
        network = self.network
        groups = [
            {
                "params": [weights for weights in part.parameters() if (weights.ndim > 1) == decays],
                "weight_decay": WEIGHT_DECAY * decays,
                "share": share,
            }
            for part, share in [(network.backbone, BACKBONE_RATE_SHARE), (network.neck, 1), (network.head, 1)]
            for decays in (True, False)
        ]
        return torch.optim.AdamW(groups, fused=True)

    @torch.no_grad()
    def _update_average(self) -> None:
        weight = max(0.001, 10 / (self.step + 9))
        for mean, latest in zip(self.average.state_dict().values(), self.network.state_dict().values()):
            mean.copy_(mean.lerp(latest, weight) if mean.is_floating_point() else latest)

    def _parts(self) -> dict[str, torch.nn.Module | torch.optim.Optimizer]:
        return {"network": self.network, "average": self.average, "optimiser": self._optimiser}

    def _save(self) -> None:
        unfinished = self._checkpoint.with_name(self._checkpoint.name + ".part")
        states = {name: part.state_dict() for name, part in self._parts().items()}
        torch.save({"run": self._run, "step": self.step, **states}, unfinished)
        unfinished.replace(self._checkpoint)

    def _resume(self) -> None:
        saved = torch.load(self._checkpoint, map_location=self._device)
        if saved["run"] != self._run:
            raise SeamwatchError(
                f"{self._checkpoint} is from a run with other settings or data: delete it to start anew"
            )
        for name, part in self._parts().items():
            part.load_state_dict(saved[name])
        self.step = saved["step"]

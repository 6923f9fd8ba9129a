"""What the benchmarks that train models share. A model that is already in `out/models` is measured, not retrained."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.common import SEAMWATCH, children_cpu_seconds, output_of
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model_store import ModelStore
from seamwatch_training.datasets import read_dataset
from seamwatch_training.networks import RECIPES
from seamwatch_training.plan import Plan
from seamwatch_training.trainer import Trainer

KEPT = Path("out/models")


def trained(name: str, dataset: Path, *options: object) -> tuple[Path, dict[str, Any]]:
    """Return the model, and the options and CPU minutes of its training."""
    model, record = KEPT / f"{name}.onnx", KEPT / f"{name}.json"
    if not record.exists():
        before = children_cpu_seconds()
        log = output_of(SEAMWATCH, "train", dataset, "--out", model, *options)
        minutes = (children_cpu_seconds() - before) / 60
        record.write_text(json.dumps({"options": list(map(str, options)), "minutes": minutes, "log": log}))
    return model, json.loads(record.read_text())


def trained_for(minutes: float, dataset: Path, arch: str, size: tuple[int, int]) -> tuple[Path, float, float]:
    """Train for as many epochs as fit the budget. Return the model, the epochs and the CPU minutes taken."""
    name = f"{dataset.name}-{arch}"
    epochs = 0 if (KEPT / f"{name}.json").exists() else round(60 * minutes / _seconds_an_epoch(dataset, arch, size), 2)
    model, record = trained(name, dataset, "--epochs", epochs, "--arch", arch, "--size", "{}x{}".format(*size))
    return model, float(record["options"][1]), record["minutes"]


def scores(model: object, dataset: Path, *options: object) -> dict[str, Any]:
    out = KEPT / f"{Path(str(model)).stem}-scores"
    output_of(SEAMWATCH, "evaluate", dataset, "--model", model, "--out", out, "--device", "cpu", *options)
    return json.loads((out / "scores.json").read_text())


def milliseconds_a_frame(model: object, pictures: list[np.ndarray]) -> float:
    """From a fitted picture to its boxes, on one thread."""
    loaded = ModelStore(Path(), "cpu", threads=1).get(str(model))
    times = []
    for fitted in [Fitted.still(picture, loaded) for picture in pictures]:
        started = time.process_time()
        detect([fitted])
        times.append(time.process_time() - started)
    return 1000 * float(np.median(times))


def _seconds_an_epoch(dataset: Path, arch: str, size: tuple[int, int]) -> float:
    torch.set_num_threads(1)
    trainer = Trainer(read_dataset(dataset), Plan(arch, 1, size, RECIPES[arch].batch_size), KEPT / "never-written")
    times = [time.process_time() for _ in zip(range(7), trainer.steps())]
    return float(np.median(np.diff(times))) * trainer.batches.steps_an_epoch

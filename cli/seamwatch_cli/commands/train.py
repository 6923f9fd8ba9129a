"""`seamwatch train`."""

import dataclasses
import statistics
import tempfile
from pathlib import Path

from seamwatch.errors import SeamwatchError
from seamwatch.model_info import ModelInfo
from seamwatch_cli.simulator.stills import write_stills
from seamwatch_cli.terminal import progress_bars, say
from seamwatch_training.datasets import check_pictures, read_dataset
from seamwatch_training.export import export
from seamwatch_training.trainer import Plan, Trainer
from seamwatch_training.validation import validate

INPUT_SIZE = (320, 192)


def train(
    folder: Path, out: Path, arch: str, epochs: int, simulated: int, credit: str | None, *, pretrained: bool
) -> None:
    dataset = read_dataset(folder)
    if not dataset.val:
        raise SeamwatchError(f"{folder / 'data.yaml'} names no `val` split, on which the threshold is chosen")
    if simulated and len(dataset.labels) > 1:
        raise SeamwatchError("--simulated draws lumps, so it needs a data set with that one class")
    if out.is_dir():
        raise SeamwatchError(f"{out} is a folder, and --out wants a file")
    check_pictures(dataset)
    data = f"{credit or folder.resolve().name}: {len(dataset.train)} pictures, and {simulated} simulated"
    out.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = out.with_name(out.name + ".checkpoint")
    with tempfile.TemporaryDirectory() as stills:
        if simulated:
            write_stills(Path(stills), simulated)
            dataset = dataclasses.replace(dataset, train=dataset.train + read_dataset(Path(stills)).train)
        trainer = Trainer(dataset, Plan(arch, epochs, INPUT_SIZE, pretrained), checkpoint)
        _follow(trainer, epochs)
    scores = validate(trainer.average, dataset.val, INPUT_SIZE)
    info = ModelInfo(
        arch=arch, labels=dataset.labels, input_size=INPUT_SIZE, threshold=scores.threshold, training_data=data
    )
    export(trainer.average, info, out)
    checkpoint.unlink()
    say(f"On val: AP50 {scores.ap50:.1f}, AP50-95 {scores.ap50_95:.1f}, threshold {scores.threshold}. Written to {out}")


def _follow(trainer: Trainer, epochs: int) -> None:
    losses = []
    with progress_bars() as bars:
        for loss in bars.track(trainer.steps(), len(trainer.batches), completed=trainer.step, description="training"):
            losses.append(loss)
            epoch, step = divmod(trainer.step, trainer.batches.steps_an_epoch)
            if not step:
                say(f"epoch {epoch} of {epochs}: loss {statistics.fmean(losses):.3f}")
                losses = []

"""`seamwatch train`."""

import dataclasses
import statistics
import tempfile
from pathlib import Path

import numpy as np

from seamwatch.enhancement import Step
from seamwatch.errors import SeamwatchError
from seamwatch.images import list_images, read_image
from seamwatch.letterbox import Size, input_size_for
from seamwatch.model_info import ModelInfo
from seamwatch_cli.simulator.stills import write_stills
from seamwatch_cli.stills import detect_in
from seamwatch_cli.terminal import progress_bars, say
from seamwatch_detector.model_store import ModelStore
from seamwatch_training.charts import draw_losses
from seamwatch_training.datasets import Dataset, Sample, read_dataset
from seamwatch_training.export import describe, export
from seamwatch_training.networks import recipe_for
from seamwatch_training.plan import Plan
from seamwatch_training.pruning import Weights
from seamwatch_training.scoring import LOWEST_SCORE, score
from seamwatch_training.trainer import Trainer
from seamwatch_training.weights import read_weights

DEFAULT_ARCH = "swift"
DEFAULT_SIZE = (320, 192)


@dataclasses.dataclass(frozen=True)
class Options:
    """None means: as the base model has it, or else the default."""

    arch: str | None
    base: str | None
    epochs: float
    size: Size | None
    batch_size: int | None
    rate: float | None
    prune: float
    renames: dict[str, str]
    backgrounds: list[Path]
    simulated: int
    dehaze: bool | None
    enhance: bool | None
    upright: bool | None
    pretrained: bool
    credit: str | None


@dataclasses.dataclass(frozen=True)
class Base:
    version: str
    info: ModelInfo
    weights: Weights


def train(folder: Path, out: Path, options: Options) -> None:
    if out.is_dir():
        raise SeamwatchError(f"{out} is a folder, and --out wants a file")
    if options.prune and not options.base:
        raise SeamwatchError("--prune narrows a trained model, so it needs --from")
    base = _read_base(options.base) if options.base else None
    dataset = read_dataset(folder, options.renames, base.info.labels if base else ())
    for note in dataset.notes:
        say(f"Note: {note}")
    for name, split in (("train", dataset.train), ("val", dataset.val)):
        if not any(len(sample.boxes) for sample in split):
            raise SeamwatchError(f"{folder}: the {name} split labels no object")
    plan = _plan(options, base, _usual_size(dataset.train + dataset.val))
    data = _describe_data(folder, dataset, options, base)
    say(f"{plan.arch} at {plan.input_size[0]}x{plan.input_size[1]} learns {', '.join(dataset.labels)} from {data}")
    out.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = out.with_name(out.name + ".checkpoint")
    with tempfile.TemporaryDirectory() as work:
        trainer = Trainer(_with_extras(dataset, options, Path(work)), plan, checkpoint, base.weights if base else None)
        _follow(trainer, out.with_suffix(".loss.svg"))
    info = ModelInfo(
        arch=plan.arch,
        labels=dataset.labels,
        input_size=plan.input_size,
        preprocessing=plan.preprocessing,
        threshold=0.5,
        training_data=data,
        upright=plan.upright,
    )
    # The threshold is chosen through the detector itself, on the file that will be deployed.
    export(trainer.average, info, unfinished := out.with_name(out.name + ".part"))
    model = ModelStore(Path(), "auto").get(str(unfinished))
    found = [boxes for _, boxes in detect_in([sample.image for sample in dataset.val], model, LOWEST_SCORE)]
    overall, _ = score(dataset.val, found, dataset.labels)
    threshold = overall.best_threshold()
    describe(unfinished, info.model_copy(update={"threshold": threshold}))
    unfinished.replace(out)
    checkpoint.unlink()
    figures = overall.figures(threshold)
    say(f"On val: AP50 {figures['ap50']}, AP50-95 {figures['ap50_95']}, threshold {threshold}. Written to {out}")


def _read_base(name: str) -> Base:
    store = ModelStore(Path(), "cpu")
    return Base(store.get(name).version, *read_weights(store.find(name)))


def _plan(options: Options, base: Base | None, picture: Size) -> Plan:
    arch = base.info.arch if base else options.arch or DEFAULT_ARCH
    if options.arch not in (None, arch):
        raise SeamwatchError(f"{options.base} is a {arch} network, so it cannot start a {options.arch} one")
    inherited = base.info.preprocessing if base else ()
    asked: dict[Step, bool | None] = {"dehaze": options.dehaze, "enhance": options.enhance, "letterbox": True}
    return Plan(
        arch,
        options.epochs,
        options.size or input_size_for(picture, base.info.input_size if base else DEFAULT_SIZE),
        options.batch_size or recipe_for(arch).batch_size,
        tuple(step for step, wanted in asked.items() if (step in inherited if wanted is None else wanted)),
        bool(base and base.info.upright) if options.upright is None else options.upright,
        options.pretrained,
        base.version if base else None,
        options.rate,
        options.prune,
    )


def _usual_size(samples: list[Sample]) -> Size:
    """Reading every picture also finds a damaged one now, and not an hour into training."""
    width, height = np.median([read_image(sample.image).shape[1::-1] for sample in samples], axis=0)
    return int(width), int(height)


def _describe_data(folder: Path, dataset: Dataset, options: Options, base: Base | None) -> str:
    simulated = f", and {options.simulated} simulated" if options.simulated else ""
    backgrounds = "".join(f", with backgrounds from {folder.resolve().name}" for folder in options.backgrounds)
    before = f". Before that: {base.info.training_data}" if base else ""
    return f"{options.credit or folder.resolve().name}: {len(dataset.train)} pictures{simulated}{backgrounds}{before}"


def _with_extras(dataset: Dataset, options: Options, work: Path) -> Dataset:
    images, extras = [image for folder in options.backgrounds for image in list_images(folder)], []
    for image in images:
        read_image(image)
    backgrounds = [Sample(image, np.empty((0, 4)), np.empty(0, int)) for image in images]
    if options.simulated:
        if len(dataset.labels) > 1:
            raise SeamwatchError("--simulated draws lumps, so it needs a data set with that one class")
        write_stills(work, options.simulated)
        stills = read_dataset(work, known=("lump",))
        extras = stills.train + stills.val
    return dataclasses.replace(dataset, train=dataset.train + extras, backgrounds=backgrounds)


def _follow(trainer: Trainer, chart: Path) -> None:
    steps, an_epoch = len(trainer.batches), trainer.batches.steps_an_epoch
    if trainer.losses:
        say(f"Going on from step {len(trainer.losses)} of {steps}")
    with progress_bars() as bars:
        for step in bars.track(trainer.steps(), steps, completed=len(trainer.losses), description="training"):
            if step % an_epoch == 0 or step == steps:
                loss = statistics.fmean(sum(losses.values()) for losses in trainer.losses[-an_epoch:])
                say(f"epoch {step / an_epoch:.4g} of {steps / an_epoch:.4g}: loss {loss:.3f}")
    draw_losses(trainer.losses, an_epoch, chart)

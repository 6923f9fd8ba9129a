"""The commands that lead from footage to a site's own model."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from seamwatch.errors import SeamwatchError
from seamwatch_cli.extras import needing_extra
from seamwatch_cli.options import DEFAULT_OUT, DeviceOrAuto, ModelName, OutFile, OutFolder

commands = typer.Typer()

LabelledFolder = Annotated[Path, Argument(help="A folder in the VOC, YOLO or COCO layout.", show_default=False)]
Renames = Annotated[list[str] | None, Option(metavar="OLD=NEW", help="Rename or merge a class; may be repeated.")]
SIDES = range(64, 2049, 32)


@commands.command()
def dataset(
    videos: Annotated[list[Path], Argument(help="Recordings of the site's cameras.", show_default=False)],
    out: OutFolder,
    frames: Annotated[int, Option(min=2, max=5000, help="How many to keep in all.")] = 200,
    model: ModelName = "lumps",
    device: DeviceOrAuto = "auto",
) -> None:
    """Cut varied frames from footage, pre-label them for LabelImg, and split them by recording."""
    from seamwatch_cli.commands.dataset import dataset

    dataset(videos, out, frames, model, device)


@commands.command()
def train(
    dataset: LabelledFolder,
    out: OutFile,
    arch: Annotated[str | None, Option(help="The network; by default swift.")] = None,
    base: Annotated[str | None, Option("--from", help="Fine-tune this bundled model or .onnx file.")] = None,
    epochs: Annotated[float, Option(min=0.001, max=100_000)] = 60,
    size: Annotated[str | None, Option(metavar="WxH", help="The input, in multiples of 32 pixels.")] = None,
    batch_size: Annotated[int | None, Option(min=2, help="By default, the network's own.")] = None,
    rate: Annotated[float | None, Option(min=1e-6, max=0.1, help="The peak learning rate.")] = None,
    prune: Annotated[float, Option(min=0, max=0.9, help="Drop this share of --from's inner channels first.")] = 0,
    rename: Renames = None,
    background: Annotated[list[Path] | None, Option(metavar="DIR", help="Pictures that show no object.")] = None,
    simulated: Annotated[int, Option(min=0, help="Add this many simulated pictures of lumps.")] = 0,
    dehaze: Annotated[bool | None, Option(help="Clear dust first, here and wherever the model runs.")] = None,
    enhance: Annotated[bool | None, Option(help="Raise contrast first, likewise.")] = None,
    upright: Annotated[bool | None, Option(help="The objects are never upside down, as with people.")] = None,
    pretrained: Annotated[bool, Option(help="Start from an ImageNet backbone, downloaded once.")] = True,
    credit: Annotated[str | None, Option(help="The data's source and terms, to be kept in the model.")] = None,
) -> None:
    """Train a model. An interrupted run goes on from its checkpoint when it is started again."""
    input_size, renames = _size(size) if size else None, _renames(rename)
    with needing_extra("train"):
        from seamwatch_cli.commands.train import Options, train

    options = Options(
        arch=arch,
        base=base,
        epochs=epochs,
        size=input_size,
        batch_size=batch_size,
        rate=rate,
        prune=prune,
        renames=renames,
        backgrounds=background or [],
        simulated=simulated,
        dehaze=dehaze,
        enhance=enhance,
        upright=upright,
        pretrained=pretrained,
        credit=credit,
    )
    train(dataset, out, options)


@commands.command()
def evaluate(
    dataset: LabelledFolder,
    model: ModelName = "lumps",
    split: Annotated[Literal["train", "val", "test"] | None, Option(help="By default test, or else val.")] = None,
    rename: Renames = None,
    out: OutFolder = DEFAULT_OUT / "evaluate",
    device: DeviceOrAuto = "auto",
) -> None:
    """Score a model on labelled pictures, and draw its curves."""
    with needing_extra("train"):
        from seamwatch_cli.commands.evaluate import evaluate

    evaluate(dataset, model, split, _renames(rename), out, device)


@commands.command()
def explain(
    images: Annotated[list[Path], Argument(help="Pictures, or folders of them.", show_default=False)],
    model: ModelName = "lumps",
    label: Annotated[str | None, Option(help="Explain only this class.")] = None,
    out: OutFolder = DEFAULT_OUT / "explain",
) -> None:
    """Draw each picture's boxes, Grad-CAM heat map and feature maps."""
    with needing_extra("train"):
        from seamwatch_cli.commands.explain import explain

    explain(images, model, label, out)


def _renames(pairs: list[str] | None) -> dict[str, str]:
    if wrong := [pair for pair in pairs or [] if not re.fullmatch(".+=.+", pair)]:
        raise SeamwatchError(f"--rename {wrong[0]}: write it as OLD=NEW")
    return dict(pair.rsplit("=", 1) for pair in pairs or [])


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,5})x(\d{1,5})", text.lower())
    if not sides or any(int(side) not in SIDES for side in sides.groups()):
        raise SeamwatchError(f"--size {text}: write it as 640x384, in multiples of 32 from {SIDES[0]} to {SIDES[-1]}")
    return int(sides[1]), int(sides[2])

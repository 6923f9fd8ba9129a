"""`seamwatch evaluate`."""

import json
from pathlib import Path

from rich.table import Table
from rich.text import Text

from seamwatch.errors import SeamwatchError
from seamwatch.hardware import Device
from seamwatch_cli import terminal
from seamwatch_cli.output_file import replacing
from seamwatch_cli.stills import detect_in
from seamwatch_cli.terminal import say
from seamwatch_detector.model_store import ModelStore
from seamwatch_training.charts import draw_curves
from seamwatch_training.datasets import Split, read_dataset
from seamwatch_training.scoring import LOWEST_SCORE, score

COLUMNS = ("class", "objects", "precision", "recall", "F1", "missed", "false", "AP50", "AP50-95")


def evaluate(folder: Path, name: str, split: Split | None, renames: dict[str, str], out: Path, device: Device) -> None:
    model = ModelStore(Path(), device).get(name)
    dataset = read_dataset(folder, renames, model.labels)
    if unknown := [label for label in dataset.labels if label not in model.labels]:
        raise SeamwatchError(
            f"{folder} has {', '.join(unknown)}, but the model knows {', '.join(model.labels)}: "
            f"pair them as in --rename {unknown[0]}={model.labels[0]}"
        )
    for note in dataset.notes:
        say(f"Note: {note}")
    split = split or ("test" if dataset.test else "val")
    samples = getattr(dataset, split)
    if not any(len(sample.boxes) for sample in samples):
        raise SeamwatchError(f"{folder}: the {split} split labels no object")
    found = [boxes for _, boxes in detect_in([sample.image for sample in samples], model, LOWEST_SCORE)]
    overall, classes = score(samples, found, model.labels)
    rows = [{"objects": s.objects, **s.figures(model.threshold)} for s in (*classes.values(), overall)]
    table = Table(*COLUMNS, box=None, padding=(0, 1, 0, 0))
    for label, row in zip([*classes, "all"], rows):
        table.add_row(Text(label), *map(str, row.values()))
    terminal.out.print(table)
    figures = {"split": split, "pictures": len(samples), "threshold": model.threshold, "all": rows[-1]}
    with replacing(out / "scores.json") as file:
        json.dump({**figures, "classes": dict(zip(classes, rows))}, file, indent=2)
    draw_curves(classes, model.threshold, out / "curves.svg")
    say(f"{len(samples)} {split} pictures, in percent at threshold {model.threshold}. Scores and curves are in {out}")

"""Reads a labelled folder in YOLO's layout."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from pydantic import BaseModel, ValidationError

from seamwatch.arrays import Floats, Ints
from seamwatch.errors import SeamwatchError
from seamwatch.geometry import areas, corners
from seamwatch.images import list_images, read_image


@dataclass(frozen=True)
class Sample:
    image: Path
    boxes: Floats
    """In fractions of the picture."""
    classes: Ints


@dataclass(frozen=True)
class Dataset:
    labels: tuple[str, ...]
    train: list[Sample]
    val: list[Sample]


class _Description(BaseModel, coerce_numbers_to_str=True):
    train: str
    val: str | None = None
    names: list[str] | dict[int, str]


def read_dataset(folder: Path) -> Dataset:
    """Read the train and val splits that `data.yaml` names. The test split is never opened."""
    path = folder / "data.yaml"
    try:
        description = _Description.model_validate(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise SeamwatchError(f"{path}: {error.strerror}. A data set is a folder in YOLO's layout") from None
    except (yaml.YAMLError, ValidationError):
        raise SeamwatchError(f"{path} must be YAML that gives `train`, `val` and `names`") from None
    names = dict(enumerate(description.names)) if isinstance(description.names, list) else description.names
    if sorted(names) != list(range(len(names))) or not names:
        raise SeamwatchError(f"{path}: `names` must number its classes 0, 1, 2 and so on")
    train, val = (
        _read_split(folder, split, len(names)) if split else [] for split in (description.train, description.val)
    )
    return Dataset(tuple(names[index] for index in range(len(names))), train, val)


def check_pictures(dataset: Dataset) -> None:
    """Find a damaged picture now, and not an hour into training."""
    for sample in dataset.train + dataset.val:
        read_image(sample.image)


def _read_split(folder: Path, split: str, class_count: int) -> list[Sample]:
    labels = folder.joinpath(*("labels" if part == "images" else part for part in Path(split).parts))
    images = list_images(folder / split)
    samples = [_read_sample(image, labels / f"{image.stem}.txt", class_count) for image in images]
    if not any(len(sample.boxes) for sample in samples):
        raise SeamwatchError(f"{labels} labels no object in any picture of {folder / split}")
    return samples


def _read_sample(image: Path, labels: Path, class_count: int) -> Sample:
    """A picture with no labels file shows no object."""
    rows = []
    lines = labels.read_text(encoding="utf-8-sig", errors="replace").splitlines() if labels.exists() else []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            label, x, y, width, height = map(float, line.split())
        except ValueError:
            raise SeamwatchError(f"{labels}, line {number}: expected class, x, y, width and height") from None
        if label not in range(class_count):
            raise SeamwatchError(f"{labels}, line {number}: class {label:g} is not among the names in data.yaml")
        if not all(0 <= value <= 1.5 for value in (x, y, width, height)):
            raise SeamwatchError(f"{labels}, line {number}: a box must be in fractions of the picture, from 0 to 1")
        rows.append((label, x, y, width, height))
    table = np.array(rows).reshape(-1, 5)
    boxes = np.clip(corners(table[:, 1:3], table[:, 3:]), 0, 1)
    real = areas(boxes) > 0
    return Sample(image, boxes[real], table[real, 0].astype(int))

"""YOLO: a text file a picture, with the classes named in `data.yaml` or in LabelImg's `classes.txt`."""

from pathlib import Path, PureWindowsPath

import numpy as np
import yaml
from pydantic import BaseModel, ValidationError

from seamwatch.errors import SeamwatchError
from seamwatch.geometry import corners
from seamwatch_training.datasets.folder import Folder, read_lines
from seamwatch_training.datasets.samples import Annotation, Split, annotation

CLASS_LIST = "classes.txt"
UNNAMED = "class_"
MAX_CLASSES = 1000


class _Description(BaseModel, coerce_numbers_to_str=True):
    names: list[str] | dict[int, str]
    train: str | list[str]
    val: str | list[str] | None = None
    test: str | list[str] | None = None


class YoloLabels:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._path = next((p for p in folder.files(".yaml") if p.name in ("data.yaml", "dataset.yaml")), None)
        self._description = _read_description(self._path) if self._path else None
        self._class_lists = {p.parent: read_lines(p) for p in folder.files(".txt") if p.name == CLASS_LIST}

    @property
    def described(self) -> bool:
        return self._description is not None

    def files(self) -> list[Path]:
        """Other text, such as a README, lies about too."""
        return [
            path
            for path in self._folder.files(".txt")
            if path.name != CLASS_LIST
            and ("labels" in path.relative_to(self._folder.root).parts or self._folder.has_image(path.stem))
        ]

    def splits(self) -> dict[Split, list[Path]]:
        if not (self._description and self._path):
            return {}
        stated: dict[Split, str | list[str] | None] = {
            "train": self._description.train,
            "val": self._description.val,
            "test": self._description.test,
        }
        return {
            split: [
                image
                for place in ([places] if isinstance(places, str) else places)
                for image in self._images_at(self._path, place, needed=split != "test")
            ]
            for split, places in stated.items()
            if places
        }

    def read(self, path: Path) -> Annotation:
        image = self._folder.image_for(path, path.stem)
        rows = [(f"{path}, line {number}", line) for number, line in enumerate(read_lines(path), 1) if line]
        table = np.array([_parse(line, place) for place, line in rows]).reshape(-1, 5)
        names = [self._name(int(label), path, place) for label, (place, _) in zip(table[:, 0], rows)]
        return annotation(image, corners(table[:, 1:3], table[:, 3:]), names, path)

    def _name(self, label: int, path: Path, place: str) -> str:
        if self._description:
            names = self._description.names
            numbered = dict(enumerate(names)) if isinstance(names, list) else names
            if label not in numbered:
                raise SeamwatchError(f"{place}: class {label} is not among the names in {self._path}")
            return numbered[label]
        # LabelImg rewrites classes.txt with only the classes of its latest session, so it may be too short.
        nearest = next((self._class_lists[p] for p in path.parents if p in self._class_lists), None)
        listed = nearest or max(self._class_lists.values(), key=len, default=[])
        return listed[label] if label < len(listed) and listed[label] else f"{UNNAMED}{label}"

    def _images_at(self, description: Path, place: str, *, needed: bool) -> list[Path]:
        """Exports write `../train/images`, or a path on another computer, so its longest end that is here counts."""
        parts = [part for part in PureWindowsPath(place).parts if part != ".."]
        ends = (description.parent.joinpath(*parts[first:]) for first in range(len(parts) or 1))
        found = next((end for end in ends if end.exists()), None)
        if found and found.is_file():
            return [self._folder.image_for(found, line) for line in read_lines(found) if line]
        images = [image for image in self._folder.images if found in image.parents]
        if needed and not images:
            raise SeamwatchError(f"{description} names {place}, but {description.parent} has no pictures there")
        return images


def _read_description(path: Path) -> _Description:
    try:
        return _Description.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise SeamwatchError(f"{path} is not YAML in UTF-8: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        key = next(iter(error.errors()[0]["loc"]), "names")
        raise SeamwatchError(f"{path}: `{key}` is missing or wrong; it must give `train`, `val` and `names`") from None


def _parse(line: str, place: str) -> list[float]:
    try:
        label, *numbers = map(float, line.split())
    except ValueError:
        numbers = []
    if len(numbers) >= 6 and len(numbers) % 2 == 0:  # An outline.
        points = np.reshape(numbers, (-1, 2))
        numbers = [*(points.min(axis=0) + points.max(axis=0)) / 2, *np.ptp(points, axis=0)]
    if len(numbers) != 4 or label not in range(MAX_CLASSES):
        raise SeamwatchError(f"{place}: expected class, x, y, width and height")
    if not all(-0.5 <= value <= 1.5 for value in numbers):
        raise SeamwatchError(f"{place}: a box must be in fractions of the picture, from 0 to 1")
    return [label, *numbers]

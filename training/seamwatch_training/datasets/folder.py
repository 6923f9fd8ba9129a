"""Finds the files of a data set, however its folders are arranged."""

import os
import re
import unicodedata
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path, PureWindowsPath

from seamwatch.errors import SeamwatchError
from seamwatch.images import SUFFIXES, natural_order
from seamwatch_training.datasets.samples import Split

MAX_FILES = 1_000_000
_SPLIT_WORDS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
}
_NOT_PHOTOGRAPHS = {"__MACOSX", "SegmentationClass", "SegmentationObject"}


class Folder:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise SeamwatchError(f"{root}: no such folder")
        self.root = root
        self._files = sorted(self._walk(), key=natural_order)
        self.images = [path for path in self._files if path.suffix.lower() in SUFFIXES]
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for image in self.images:
            self._by_stem[_plain(image.stem)].append(image)

    def files(self, suffix: str) -> list[Path]:
        return [path for path in self._files if path.suffix.lower() == suffix]

    def split_of(self, path: Path) -> Split | None:
        """Read the split from a name such as `images/val`, `train2017` or `instances_val.json`."""
        words = re.findall(r"[a-z]+", os.path.relpath(path, self.root).lower())
        return next((_SPLIT_WORDS[word] for word in reversed(words) if word in _SPLIT_WORDS), None)

    def has_image(self, stem: str) -> bool:
        return _plain(stem) in self._by_stem

    def image_for(self, source: Path, name: str) -> Path:
        """Find the picture that a label file means, whatever extension the file thinks it has."""
        named = PureWindowsPath(name)
        stem = named.stem if named.suffix.lower() in SUFFIXES else named.name
        candidates = self._by_stem.get(_plain(stem))
        if not candidates:
            raise SeamwatchError(f"{source} labels {named.name}, but {self.root} has no such picture")
        if len(candidates) == 1:
            return candidates[0]
        split = self.split_of(source.parent) or (self.split_of(source) if source.suffix == ".json" else None)
        expected = (*source.parent.parts, *named.parts[:-1])

        def nearness(image: Path) -> tuple[bool, bool, float]:
            alike = SequenceMatcher(None, expected, image.parent.parts).ratio()
            return self.split_of(image.parent) == split, image.name == named.name, alike

        best, second = sorted(candidates, key=nearness, reverse=True)[:2]
        if nearness(best) == nearness(second):
            raise SeamwatchError(f"{source} could label either {best} or {second}: remove one")
        return best

    def _walk(self) -> list[Path]:
        found: list[Path] = []
        visited = set()
        for folder, subfolders, names in os.walk(self.root, followlinks=True):
            visited.add(os.path.realpath(folder))
            subfolders[:] = [
                name
                for name in subfolders
                if not name.startswith(".")
                and name not in _NOT_PHOTOGRAPHS
                and os.path.realpath(Path(folder, name)) not in visited
            ]
            found += [Path(folder, name) for name in names if not name.startswith(".")]
            if len(found) > MAX_FILES:
                raise SeamwatchError(f"{self.root} is over the limit of {MAX_FILES:,} files in a data set")
        return found


def read_lines(path: Path) -> list[str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SeamwatchError(f"{path} is not UTF-8 text: save it as UTF-8")
    return [line.strip() for line in text.splitlines()]


def _plain(stem: str) -> str:
    """macOS spells accented names differently on disk and in files."""
    return unicodedata.normalize("NFC", stem)

"""Reads a labelled folder in the VOC, YOLO or COCO layout, as it is."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from seamwatch.errors import SeamwatchError
from seamwatch_training.datasets.coco import coco_files, read_coco
from seamwatch_training.datasets.folder import Folder
from seamwatch_training.datasets.samples import Annotation, Dataset, Sample, Split
from seamwatch_training.datasets.voc import image_sets, read_voc
from seamwatch_training.datasets.yolo import UNNAMED, YoloLabels

__all__ = ["Dataset", "Sample", "Split", "read_dataset"]

VAL_SHARE = 0.2

Splits = dict[Split, list[Annotation]]


def read_dataset(root: Path, renames: Mapping[str, str] = {}, known: tuple[str, ...] = ()) -> Dataset:
    """Read every split. Where the `known` labels of a model cover the data's, they keep their numbers."""
    folder = Folder(root)
    notes: list[str] = []
    yolo = YoloLabels(folder)
    if yolo.described or folder.files(".xml") or yolo.files():
        splits = _read_label_files(folder, yolo, notes)
    else:
        splits = _read_coco_files(folder)
    found = {name for split in splits.values() for item in split for name in item.names}
    if not found:
        raise SeamwatchError(f"{root} labels no object: it needs pictures with VOC, YOLO or COCO boxes")
    if absent := sorted(set(renames) - found):
        raise SeamwatchError(f"{root} has no class {absent[0]!r} to rename; it has {', '.join(sorted(found))}")
    used = {renames.get(name, name) for name in found}
    if unnamed := sorted(name for name in used if name.startswith(UNNAMED)):
        notes.append(f"classes.txt lacks a name for {', '.join(unnamed)}: give one with --rename {unnamed[0]}=NAME")
    labels = known if used <= set(known) else tuple(sorted(used))

    def samples(split: Split) -> list[Sample]:
        return [
            Sample(item.image, item.boxes, np.array([labels.index(renames.get(n, n)) for n in item.names], int))
            for item in splits.get(split, [])
        ]

    train, val = samples("train"), samples("val")
    if not val and len(train) > 1:
        # Not at random: neighbouring frames are near copies, which would flatter the score.
        held = max(1, round(VAL_SHARE * len(train)))
        train, val = train[:-held], train[-held:]
        notes.append(f"there is no val split, so the last {held} pictures by name serve as one")
    return Dataset(labels, train, val, samples("test"), tuple(notes))


def _read_label_files(folder: Folder, yolo: YoloLabels, notes: list[str]) -> Splits:
    xml_files = [] if yolo.described else folder.files(".xml")
    labelled: dict[Path, Annotation] = {}
    sources: dict[Path, Path] = {}
    for path in xml_files + yolo.files():
        item = read_voc(folder, path) if path.suffix.lower() == ".xml" else yolo.read(path)
        earlier = sources.setdefault(item.image, path)
        if earlier == path:
            labelled[item.image] = item
        elif earlier.parent == path.parent or earlier.suffix == path.suffix:  # Else it is a converted copy.
            raise SeamwatchError(f"{earlier} and {path} both label {item.image.name}: remove the older one")
    listed = yolo.splits() or image_sets(folder)
    if not listed:
        listed = defaultdict(list)
        places = {image.parent for image in labelled}
        for image in folder.images:
            if image.parent in places:
                listed[folder.split_of(image.parent) or "train"].append(image)
    if bare := [image for images in listed.values() for image in images if image not in labelled]:
        notes.append(f"{len(bare)} pictures have no label file and count as showing no object, such as {bare[0]}")
    return {split: [labelled.get(image, Annotation(image)) for image in images] for split, images in listed.items()}


def _read_coco_files(folder: Folder) -> Splits:
    paths = coco_files(folder)
    splits: Splits = defaultdict(list)
    for path in [path for path in paths if folder.split_of(path)] or paths:
        splits[folder.split_of(path) or "train"] += read_coco(folder, path)
    return splits

"""Pascal VOC: an XML file a picture, as LabelImg writes it."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from seamwatch.errors import SeamwatchError
from seamwatch_training.datasets.folder import Folder, read_lines
from seamwatch_training.datasets.samples import Annotation, Split, annotation, fractions

SIDES = ("xmin", "ymin", "xmax", "ymax")


def read_voc(folder: Folder, path: Path) -> Annotation:
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise SeamwatchError(f"{path} is not well-formed XML in UTF-8: {error}") from None
    if root.tag != "annotation":
        raise SeamwatchError(f"{path} is not a VOC file: it does not begin with <annotation>")
    # Files are often renamed after labelling, so the file's own name counts before the name inside it.
    image = folder.image_for(path, path.stem if folder.has_image(path.stem) else root.findtext("filename") or path.stem)
    objects = root.findall("object")
    names = [item.findtext("name", "") for item in objects]
    try:
        width, height = (float(root.findtext(f"size/{side}") or 0) for side in ("width", "height"))
        pixels = np.array([[float(item.findtext(f"bndbox/{side}", "")) for side in SIDES] for item in objects])
    except ValueError:
        raise SeamwatchError(f"{path}: the size and each object's {', '.join(SIDES)} must be numbers") from None
    return annotation(image, fractions(image, pixels, (width, height), path), names, path)


def image_sets(folder: Folder) -> dict[Split, list[Path]]:
    """Return the pictures of each split that `ImageSets` lists."""
    lists = {path.stem: path for path in folder.files(".txt") if path.parent.parts[-2:] == ("ImageSets", "Main")}
    sources: dict[Split, Path | None] = {
        "train": lists.get("train") or lists.get("trainval"),
        "val": lists.get("val") if "train" in lists else None,
        "test": lists.get("test"),
    }
    return {
        split: [folder.image_for(path, line) for line in read_lines(path) if line]
        for split, path in sources.items()
        if path
    }

"""What every label format is read into."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from seamwatch.arrays import Floats, Ints
from seamwatch.errors import SeamwatchError
from seamwatch.geometry import sizes
from seamwatch.letterbox import Size
from seamwatch.limits import TOO_MANY_PIXELS, check_picture_size

Split = Literal["train", "val", "test"]

SAME_SHAPE = 0.02
# For each EXIF orientation: whether the stored picture is transposed, then mirrored in x, and in y.
_TURNS = {2: (0, 1, 0), 3: (0, 1, 1), 4: (0, 0, 1), 5: (1, 0, 0), 6: (1, 1, 0), 7: (1, 1, 1), 8: (1, 0, 1)}


@dataclass(frozen=True)
class Annotation:
    """One picture's objects, as its label file names them."""

    image: Path
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    """In fractions of the upright picture."""
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sample:
    image: Path
    boxes: Floats
    """In fractions of the upright picture."""
    classes: Ints


@dataclass(frozen=True)
class Dataset:
    labels: tuple[str, ...]
    train: list[Sample]
    val: list[Sample]
    test: list[Sample] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    """What was assumed or mended, for the user to read."""
    backgrounds: list[Sample] = field(default_factory=list)
    """Pictures from elsewhere that show none of the objects."""


def annotation(image: Path, boxes: Floats, names: list[str], source: object) -> Annotation:
    """Cut boxes at the picture's edge. A box without area is a stray click."""
    boxes = np.hstack([np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])])
    names = [name.strip() for name in names]
    if wrong := [name for name in names if not name or re.search(r"[\x00-\x1f]", name)]:
        raise SeamwatchError(f"{source}: the class name {wrong[0]!r} is empty or holds a control character")
    if not np.isfinite(boxes).all():
        raise SeamwatchError(f"{source}: a box of {image.name} has a side that is not a number")
    if (boxes[:, :2] > 1).any() or (boxes[:, 2:] < 0).any():
        raise SeamwatchError(f"{source}: a box lies wholly outside {image.name}")
    boxes = np.clip(boxes, 0, 1)
    real = sizes(boxes).min(axis=1) > 0
    return Annotation(image, boxes[real], tuple(name for name, kept in zip(names, real) if kept))


def fractions(image: Path, pixels: Floats, stated: tuple[float, float], source: object) -> Floats:
    """Convert boxes that were drawn on a picture of the `stated` size, which a labelling tool may leave at 0."""
    (width, height), orientation = upright_size_and_orientation(image)
    drawn_on = np.array(stated if min(stated) > 0 else (width, height), float)
    boxes = (pixels.reshape(-1, 2, 2) / drawn_on).astype(float)
    if np.isclose(drawn_on[0] / drawn_on[1], width / height, rtol=SAME_SHAPE):
        return boxes.reshape(-1, 4)
    transposed, *mirrored = _TURNS.get(orientation, (0, 0, 0))
    if transposed and np.isclose(drawn_on[1] / drawn_on[0], width / height, rtol=SAME_SHAPE):
        return np.abs(np.array(mirrored) - boxes[..., ::-1]).reshape(-1, 4)  # The tool showed the picture unturned.
    raise SeamwatchError(f"{source} labels a {stated[0]:g}x{stated[1]:g} picture, but {image} is {width}x{height}")


def upright_size_and_orientation(image: Path) -> tuple[Size, int]:
    try:
        with Image.open(image) as opened:
            (width, height), orientation = opened.size, opened.getexif().get(ExifTags.Base.Orientation, 1)
    except Image.DecompressionBombError:
        raise SeamwatchError(f"{image} {TOO_MANY_PIXELS}") from None
    except (UnidentifiedImageError, SyntaxError):
        raise SeamwatchError(f"{image} is not a picture, or is damaged") from None
    check_picture_size(width, height, image)
    return ((height, width) if orientation in (5, 6, 7, 8) else (width, height)), orientation

"""Finds and reads still pictures."""

import re
from pathlib import Path

import cv2
import numpy as np

from seamwatch.arrays import Picture
from seamwatch.errors import SeamwatchError
from seamwatch.limits import TOO_MANY_PIXELS

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}


def list_images(folder: Path) -> list[Path]:
    """Return a folder's pictures in the order that people expect, with 2.jpg before 10.jpg."""
    if not folder.is_dir():
        raise SeamwatchError(f"{folder}: no such folder")
    images = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]
    if not images:
        raise SeamwatchError(f"{folder} holds no pictures ({', '.join(sorted(SUFFIXES))})")
    return sorted(images, key=lambda path: (re.sub(r"\d+", lambda digits: digits[0].zfill(24), path.name), path.name))


def read_image(path: Path) -> Picture:
    """Return the picture in RGB, turned upright as its EXIF data says."""
    data = np.fromfile(path, np.uint8)
    try:
        picture = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB) if len(data) else None
    except cv2.error:
        raise SeamwatchError(f"{path} {TOO_MANY_PIXELS}") from None
    if picture is None:
        raise SeamwatchError(f"{path} is not a picture, or is damaged")
    return picture

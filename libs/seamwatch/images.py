"""Finds, reads and encodes still pictures."""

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
    return sorted(images, key=natural_order)


def gather_images(paths: list[Path]) -> list[Path]:
    """Take pictures, and folders of them."""
    if missing := [path for path in paths if not path.exists()]:
        raise SeamwatchError(f"{missing[0]}: no such file or folder")
    return [image for path in paths for image in (list_images(path) if path.is_dir() else [path])]


def jpeg(picture: Picture, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[
        1
    ].tobytes()


def natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(24), str(path)), str(path)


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

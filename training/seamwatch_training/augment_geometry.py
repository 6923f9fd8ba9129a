"""Shows labelled pictures as other cameras would have framed them."""

from dataclasses import dataclass

import cv2
import numpy as np

from seamwatch.arrays import Floats, Ints, Picture
from seamwatch.geometry import areas, centres, corners, sizes
from seamwatch.letterbox import PADDING_GREY, Size

LEAST_VISIBLE = 0.25
"""Of an object's area, for it to keep its label."""
CLOSE_UP_SHARE = 0.1
MOST_ENLARGED = 4
FAR_OFF_SHARE, FAR_OFF_PIXELS = 0.3, (18, 90)
"""People also stand far off, where they are small and yet sharp, as no enlarged photograph shows them."""


@dataclass(frozen=True)
class Labelled:
    picture: Picture
    boxes: Floats
    """In pixels."""
    classes: Ints


def reframe(
    source: Labelled, size: Size, scale: float, rng: np.random.Generator, *, boldly: bool, upright: bool = False
) -> Labelled:
    """Mirror, shift and show the picture at about `scale`; boldly, also turn it and zoom far in or out."""
    whole = np.array(source.picture.shape[1::-1])
    subject = rng.choice(source.boxes)[None] if len(source.boxes) else np.array([[0, 0, *whole]])
    zoom = scale * np.exp(rng.uniform(-0.75, 0.5) if boldly else rng.uniform(-0.15, 0.15))
    # A window on the picture moves to its subject, as far as it can without leaving the picture.
    slack = np.maximum(whole - np.array(size) / zoom, 0) / 2
    focus = whole / 2 + np.clip(centres(subject)[0] - whole / 2, -slack, slack)
    angle = 0.0
    if boldly:
        angle = rng.uniform(-0.8, 0.8) * (rng.random() < 0.4)
        angle = angle / 2 if upright else angle + rng.integers(4) * np.pi / 2
        focus = focus if rng.random() < 0.4 else (focus + centres(subject)[0]) / 2
        if rng.random() < CLOSE_UP_SHARE:
            filling = rng.uniform(0.3, 1) * (size / sizes(subject)).min()
            zoom, focus = max(zoom, min(filling, MOST_ENLARGED * scale)), centres(subject)[0]
    pixels = source.picture
    if upright and len(source.boxes) and rng.random() < FAR_OFF_SHARE:
        zoom = min(zoom, np.exp(rng.uniform(*np.log(FAR_OFF_PIXELS))) / np.median(sizes(source.boxes)[:, 1]))
        pixels = cv2.GaussianBlur(pixels, (0, 0), 0.35 / zoom) if zoom < 0.7 else pixels  # Or the warp would alias.
    stretch = np.exp(rng.normal(0, 0.12 if boldly else 0.04))
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = linear @ np.diag([stretch * rng.choice([-1, 1]), 1 / stretch]) * zoom
    shift = np.array(size) * (0.5 + rng.uniform(-1, 1, 2) * (0.25 if boldly else 0.08)) - linear @ focus
    # Boxes count from a pixel's corner, and OpenCV from its centre.
    matrix = np.c_[linear, shift + linear @ (0.5, 0.5) - 0.5]
    fill = PADDING_GREY if rng.random() < 0.7 else rng.uniform(0, 160)
    picture = cv2.warpAffine(pixels, matrix, size, borderValue=(fill,) * 3)
    # Turning the ellipse within a box, and not its corners, keeps the box tight on a rounded object.
    boxes = corners(centres(source.boxes) @ linear.T + shift, np.sqrt(sizes(source.boxes) ** 2 @ (linear**2).T))
    return _keep_visible(Labelled(picture, boxes, source.classes), np.array([0, 0, *size]))


def mosaic(parts: list[Labelled], rng: np.random.Generator) -> Labelled:
    """Fill each quarter of a picture from another of four, all of one size."""
    height, width = parts[0].picture.shape[:2]
    x, y = (rng.uniform(0.3, 0.7, 2) * (width, height)).astype(int)
    picture = np.empty_like(parts[0].picture)
    quarters = []
    for part, window in zip(parts, [(0, 0, x, y), (x, 0, width, y), (0, y, x, height), (x, y, width, height)]):
        left, top, right, bottom = window
        # The middle of each part, which is where its objects are.
        dx, dy = (width - left - right) // 2, (height - top - bottom) // 2
        picture[top:bottom, left:right] = part.picture[top + dy : bottom + dy, left + dx : right + dx]
        quarters.append(_keep_visible(Labelled(picture, part.boxes - (dx, dy, dx, dy), part.classes), np.array(window)))
    return Labelled(picture, np.vstack([q.boxes for q in quarters]), np.hstack([q.classes for q in quarters]))


def _keep_visible(labelled: Labelled, window: Floats) -> Labelled:
    visible = np.clip(labelled.boxes, np.tile(window[:2], 2), np.tile(window[2:], 2))
    kept = (areas(visible) > LEAST_VISIBLE * areas(labelled.boxes)) & (sizes(visible).min(axis=1) > 4)
    return Labelled(labelled.picture, visible[kept], labelled.classes[kept])

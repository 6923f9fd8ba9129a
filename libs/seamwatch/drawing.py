"""Draws boxes, zones, lines and grids on RGB pictures. Places are in fractions of the picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from seamwatch.arrays import Picture
from seamwatch.box_filter import sure_boxes
from seamwatch.settings import CameraSettings
from seamwatch.v1.frames_pb2 import Detections

Colour = tuple[int, int, int]
BLUE, RED, YELLOW, GREEN, WHITE = (70, 150, 255), (255, 50, 50), (255, 215, 60), (90, 220, 120), (255, 255, 255)
_FONT = cv2.FontFace("uni")


def draw_text(picture: Picture, text: str, place: Sequence[float], colour: Colour) -> None:
    """Write on a dark plate whose top left corner is at `place`, or as near as keeps it in the picture."""
    size = max(11, max(picture.shape[:2]) // 60)
    width, height = cv2.getTextSize((0, 0), text, (0, 0), _FONT, size)[2] + 6, size + 7
    left, top = np.maximum(np.minimum(_pixel(picture, place), (picture.shape[1] - width, picture.shape[0] - height)), 0)
    picture[top : top + height, left : left + width] //= 3
    cv2.putText(picture, text, (left + 3, top + size + 1), colour, _FONT, size)


def draw_box(picture: Picture, box: Sequence[float], text: str, colour: Colour) -> None:
    cv2.rectangle(picture, _pixel(picture, box[:2]), _pixel(picture, box[2:]), colour, 2)
    draw_text(picture, text, (box[0], box[3]), colour)


def draw_detections(picture: Picture, detections: Detections, settings: CameraSettings) -> None:
    boxes, sure = np.reshape(detections.boxes, (-1, 4)), sure_boxes(detections, settings)
    for box, score, label, is_sure in zip(boxes, detections.scores, detections.classes, sure):
        if is_sure:
            draw_box(picture, box.tolist(), f"{detections.labels[label]} {score:.2f}", BLUE)


def draw_settings(picture: Picture, settings: CameraSettings) -> None:
    """Draw the zone, and the counting line with an arrow that points forward."""
    if settings.zone:
        cv2.polylines(picture, [np.array([_pixel(picture, point) for point in settings.zone])], True, GREEN, 2)
    if settings.rules.count:
        start, end = (_pixel(picture, point) for point in settings.rules.count.line)
        cv2.line(picture, start, end, YELLOW, 2)
        middle, left_hand = np.add(start, end) / 2, np.array([end[1] - start[1], start[0] - end[0]])
        tip = middle + left_hand / max(1, float(np.hypot(*left_hand))) * min(picture.shape[:2]) / 10
        cv2.arrowedLine(picture, middle.astype(int).tolist(), tip.astype(int).tolist(), YELLOW, 2, tipLength=0.3)
        draw_text(picture, "forward", (tip / picture.shape[1::-1] + 0.01).tolist(), YELLOW)


def draw_grid(picture: Picture) -> None:
    lined = picture.copy()
    for tenth in np.arange(1, 10) / 10:
        cv2.line(lined, _pixel(picture, (tenth, 0)), _pixel(picture, (tenth, 1)), WHITE)
        cv2.line(lined, _pixel(picture, (0, tenth)), _pixel(picture, (1, tenth)), WHITE)
    cv2.addWeighted(picture, 0.6, lined, 0.4, 0, dst=picture)
    for tenth in np.arange(1, 10) / 10:
        draw_text(picture, f"{tenth:.1f}", (tenth, 0), WHITE)
        draw_text(picture, f"{tenth:.1f}", (0, tenth), WHITE)


def _pixel(picture: Picture, point: Sequence[float]) -> tuple[int, int]:
    return round(point[0] * picture.shape[1]), round(point[1] * picture.shape[0])

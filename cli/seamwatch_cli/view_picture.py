"""Draws what has been learnt of a view over a picture of it."""

import cv2
import numpy as np

from seamwatch.arrays import Flags, Picture
from seamwatch.drawing import BLUE, GREEN, WHITE, YELLOW, Colour, draw_text
from seamwatch.view_sample import block_centres
from seamwatch_rules.view.grid import to_blocks
from seamwatch_rules.view.view import View

ARROW_SIDES = 0.04
"""Of the picture's longer side, for the fastest part of the flow."""


def draw_view(picture: Picture, view: View) -> None:
    background = view.background
    parts = [
        ("flow", view.flow.cells, GREEN),
        ("fixed", background.fixed & ~background.text if background.judged else background.fixed, BLUE),
        ("printed text", background.text, YELLOW),
    ]
    for _, cells, colour in parts:
        if cells.size:
            _tint(picture, cells, colour)
    if view.size and view.flow.is_learnt:
        _draw_arrows(picture, view, view.size)
    for row, (name, _, colour) in enumerate(parts):
        draw_text(picture, name, (1, 1 - 0.045 * (len(parts) - row)), colour)


def _tint(picture: Picture, cells: Flags, colour: Colour) -> None:
    pixels = cv2.resize(cells.astype(np.uint8), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
    picture[pixels] = 0.65 * picture[pixels] + 0.35 * np.array(colour)


def _draw_arrows(picture: Picture, view: View, size: tuple[int, int]) -> None:
    centres = block_centres(size).view("c8")[..., 0]
    places = [complex(place) for place in centres[to_blocks(view.flow.cells, centres.shape)]]
    arrows = {place: velocity for place in places if (velocity := view.flow.velocity_at(place))}
    scale = picture.shape[1] / size[0]
    length = ARROW_SIDES * max(picture.shape) / max(map(abs, arrows.values()), default=1)
    for place, velocity in arrows.items():
        tail, tip = (
            (round(end.real), round(end.imag))
            for end in (scale * place + side * length * velocity for side in (-0.5, 0.5))
        )
        cv2.arrowedLine(picture, tail, tip, WHITE, 2, cv2.LINE_AA, tipLength=0.3)

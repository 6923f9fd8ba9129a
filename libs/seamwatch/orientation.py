"""The eight ways in which a picture can be stored: turned, mirrored or both."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from seamwatch.arrays import Picture
from seamwatch.v1.frames_pb2 import Packet


class Orientation(NamedTuple):
    """What makes a stored picture upright: anticlockwise quarter turns, then a swap of left and right."""

    quarter_turns: int = 0
    mirrored: bool = False

    @classmethod
    def of(cls, packet: Packet) -> Self:
        return cls(packet.quarter_turns, packet.mirrored)

    @classmethod
    def from_display_matrix(cls, matrix: Sequence[int]) -> Self:
        """The matrix shows a stored (x, y) at (ax + cy, bx + dy). Any scale is ignored, and an angle is rounded."""
        a, b, _, c, d = matrix[:5]
        mirrored = a * d < b * c
        if mirrored:
            a, c = -a, -c
        if abs(a + d) >= abs(c - b):
            return cls(0 if a + d >= 0 else 2, mirrored)
        return cls(1 if c > b else 3, mirrored)

    def turned(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.quarter_turns % 2 else size

    def upright(self, picture: Picture) -> Picture:
        if self == UPRIGHT:
            return picture
        turned = np.rot90(picture, self.quarter_turns)
        return np.ascontiguousarray(turned[:, ::-1] if self.mirrored else turned)


UPRIGHT = Orientation()

"""Small pictures with an outline, painted quickly into a frame's luma and chroma planes."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch_cli.simulator.layout import direction

NEUTRAL = (128.0, 128.0)


@dataclass(frozen=True)
class Planes:
    """A picture as a camera's encoder takes it. Colour is at half size, which makes it nearly free."""

    luma: Picture
    chroma: Picture

    @classmethod
    def of(cls, rgb: Floats | Picture) -> "Planes":
        luma, red, blue = cv2.split(cv2.cvtColor(as_bytes(rgb), cv2.COLOR_RGB2YCrCb))
        chroma = cv2.resize(cv2.merge([blue, red]), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cls(as_bytes(luma), as_bytes(chroma))


def as_bytes(values: Picture) -> Picture:
    return np.asarray(values if values.dtype == np.uint8 else np.clip(np.rint(values), 0, 255), np.uint8)


def luma_and_chroma(rgb: Floats) -> tuple[float, tuple[float, float]]:
    luma, red, blue = cv2.cvtColor(as_bytes(rgb).reshape(1, 1, 3), cv2.COLOR_RGB2YCrCb).ravel().tolist()
    return luma, (blue, red)


@dataclass
class Sprite:
    layers: Picture
    """Luma times opacity, opacity with the shadow, and opacity without it."""
    chroma: tuple[float, float]
    length: float
    """Of the object, in the layers' pixels."""
    outline: Floats
    """Convex, in lengths from the middle of its box."""
    thickness: float
    """In lengths."""
    middle: Floats
    _reduced: dict[int, list[Picture]] = field(default_factory=dict)

    @classmethod
    def cut(cls, luma: Floats, body: Floats, chroma: tuple[float, float], light: float, height: float) -> "Sprite":
        """Make a sprite of the part of `luma` under `body`, whose shadow falls `height` pixels away from the light."""
        left, top, wide, high = cv2.boundingRect(as_bytes(body > 0.02))
        pad = int(height) + 7
        luma, body = (np.pad(plane[top : top + high, left : left + wide], pad) for plane in (luma, body))
        shifted = cv2.warpAffine(body, np.c_[np.eye(2), -height * direction(light)], body.shape[::-1])
        cover = body + 0.65 * cv2.GaussianBlur(shifted, (0, 0), 3) * (1 - body)
        layers = as_bytes(np.dstack([np.minimum(luma, 255) * body, 255 * cover, 255 * body]))
        hull = cv2.convexHull(cv2.findNonZero(as_bytes(body > 0.5)))
        outline = cv2.approxPolyDP(hull, 0.7, True).reshape(-1, 2).astype(float)
        middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
        length = float(np.linalg.norm(outline[:, None] - outline, axis=2).max())
        thickness = 2 * float(cv2.distanceTransform(as_bytes(body > 0.5), cv2.DIST_L2, 3).max()) / length
        return cls(layers, chroma, length, (outline - middle) / length, thickness, middle)

    def paint(self, planes: Planes, centre: Floats, length: float, smear: Floats) -> None:
        """Paint it `length` pixels long. It moves by `smear` while the shutter is open."""
        scale, blur = length / self.length, float(np.hypot(*smear))
        corner = centre - self.middle * scale
        far = corner + np.array(self.layers.shape[1::-1]) * scale
        left, top = (max(0, int(side - blur / 2) // 2 * 2) for side in corner)
        patch = planes.luma[
            top : max(0, int(far[1] + blur / 2) // 2 * 2), left : max(0, int(far[0] + blur / 2) // 2 * 2)
        ]
        if not patch.size:
            return
        step = 2 ** ((level := max(0, int(-2 * np.log2(scale)))) / 2)
        placing = np.c_[scale * step * np.eye(2), corner - (left, top) + scale * (step - 1) / 2]
        coloured = max(abs(value - 128) for value in self.chroma) > 4
        layers = [cv2.warpAffine(layer, placing, patch.shape[::-1]) for layer in self._level(level)[: 2 + coloured]]
        if blur > 1.5:
            kernel = _streak(smear)
            layers = [cv2.filter2D(layer, -1, kernel) for layer in layers]
        patch[:] = cv2.add(cv2.multiply(patch, cv2.bitwise_not(layers[1]), scale=1 / 255), layers[0])
        if coloured:
            share = layers[2][::2, ::2, None] * np.float32(1 / 255)
            tinted = planes.chroma[top // 2 :, left // 2 :][: share.shape[0], : share.shape[1]]
            tinted[:] = tinted + share * (np.array(self.chroma, np.float32) - tinted) + 0.5

    def _level(self, level: int) -> list[Picture]:
        """Shrink by half octaves first, since a warp alone would make far-off objects sparkle."""
        if level not in self._reduced:
            factor = 2 ** (-level / 2)
            small = cv2.resize(self.layers, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
            self._reduced[level] = [as_bytes(layer) for layer in cv2.split(small)]
        return self._reduced[level]


def _streak(smear: Floats) -> Floats:
    reach = np.ceil(np.abs(smear) / 2).astype(int)
    kernel = np.zeros(2 * reach[::-1] + 1, np.float32)
    x, y = np.rint(reach + np.linspace(-0.5, 0.5, 16)[:, None] * smear).astype(int).T
    np.add.at(kernel, (y, x), 1 / 16)
    return kernel

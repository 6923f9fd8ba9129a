"""Makes small upright pictures of decoded frames."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane

from seamwatch.arrays import Floats, Picture
from seamwatch.letterbox import Size, can_halve, half_of, halved, shrink
from seamwatch.orientation import Orientation

PLANAR_YUV = {f"yuv{range_}{chroma}p" for range_ in ("", "j") for chroma in ("420", "422", "444")} | {"nv12"}
FULL_RANGE = 2
BT709 = 1


class Pixels:
    """Scales the decoder's own planes first, and halves the largest only once for all its users."""

    def __init__(self, frame: av.VideoFrame, orientation: Orientation) -> None:
        self.frame, self._orientation = frame, orientation
        self.size = orientation.turned((frame.width, frame.height))
        """Upright."""
        self._planes = _planes(frame) if frame.format.name in PLANAR_YUV else []
        self._halvings = self._planes[:1]

    def rgb(self, size: Size) -> Picture:
        unturned, frame = self._orientation.turned(size), self.frame
        if not self._planes:
            return self._orientation.upright(shrink(frame.to_ndarray(format="rgb24"), unturned))
        small = [self._luma(unturned), *(halved(plane, unturned) for plane in self._planes[1:])]
        # Halving usually brings the planes to one size, and the slow last step is then taken once.
        alike = small[0].shape == small[1].shape
        yuv = shrink(cv2.merge(small if alike else [shrink(plane, unturned) for plane in small]), unturned)
        full_range = frame.color_range == FULL_RANGE or "j" in frame.format.name
        return self._orientation.upright(cv2.transform(yuv, _yuv_to_rgb(full_range, frame.colorspace == BT709)))

    def grey(self, size: Size) -> Picture:
        """In the stream's own range of levels, and a copy that does not keep the frame alive."""
        if not self._planes:
            return cv2.cvtColor(self.rgb(size), cv2.COLOR_RGB2GRAY)
        unturned = self._orientation.turned(size)
        return self._orientation.upright(shrink(self._luma(unturned), unturned)).copy()

    def _luma(self, least: Size) -> Picture:
        halvings = self._halvings
        while can_halve(halvings[-1], least):
            halvings.append(half_of(halvings[-1]))
        return next(plane for plane in halvings if not can_halve(plane, least))


def _planes(frame: av.VideoFrame) -> list[Picture]:
    """NVDEC interleaves the two colours in one plane."""
    if len(frame.planes) == 3:
        return list(map(_as_array, frame.planes))
    colours = _as_array(frame.planes[1], samples=2)
    return [_as_array(frame.planes[0]), colours[:, ::2], colours[:, 1::2]]


def _as_array(plane: VideoPlane, samples: int = 1) -> Picture:
    padded = np.frombuffer(plane, np.uint8, plane.line_size * plane.height)  # type: ignore[call-overload]
    return padded.reshape(plane.height, -1)[:, : samples * plane.width]


@cache
def _yuv_to_rgb(full_range: bool, bt709: bool) -> Floats:
    red, blue = (0.2126, 0.0722) if bt709 else (0.299, 0.114)
    luma = np.array([red, 1 - red - blue, blue])
    to_yuv = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    matrix = np.linalg.inv(to_yuv) * ((1, 1, 1) if full_range else (255 / 219, 255 / 224, 255 / 224))
    return np.c_[matrix, -matrix @ (0 if full_range else 16, 128, 128)].astype(np.float32)

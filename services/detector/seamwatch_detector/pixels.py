"""Makes small RGB pictures of decoded frames."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane

from seamwatch.arrays import Floats, Picture
from seamwatch.letterbox import Size, halved, shrink
from seamwatch.orientation import Orientation

PLANAR_YUV = {f"yuv{range_}{chroma}p" for range_ in ("", "j") for chroma in ("420", "422", "444")} | {"nv12"}
FULL_RANGE = 2
BT709 = 1


def upright_size(frame: av.VideoFrame, orientation: Orientation) -> Size:
    return orientation.turned((frame.width, frame.height))


def upright_picture(frame: av.VideoFrame, orientation: Orientation, size: Size) -> Picture:
    """Scale the decoder's own planes first, so that only the small picture is converted to RGB."""
    unturned = orientation.turned(size)
    if frame.format.name in PLANAR_YUV:
        full_range = frame.color_range == FULL_RANGE or "j" in frame.format.name
        yuv = _merged(_planes(frame), unturned)
        picture = cv2.transform(yuv, _yuv_to_rgb(full_range, frame.colorspace == BT709))
    else:
        picture = shrink(frame.to_ndarray(format="rgb24"), unturned)
    return orientation.upright(picture)


def _merged(planes: list[Picture], size: Size) -> Picture:
    """Halving usually brings the planes to one size, and the slow last step is then taken once."""
    small = [halved(plane, size) for plane in planes]
    alike = small[0].shape == small[1].shape
    return shrink(cv2.merge(small if alike else [shrink(plane, size) for plane in small]), size)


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

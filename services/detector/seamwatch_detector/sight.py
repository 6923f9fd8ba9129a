"""What the rules need of a picture besides its boxes: its health, and how its parts move.

It is measured a few times a second, from a frame and one just before it, so a restarted detector measures the same.
"""

import zlib

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.orientation import Orientation
from seamwatch.settings import CameraSettings
from seamwatch.sight import CELL_CENTRES, GRID, THUMBNAIL
from seamwatch.times import SECOND
from seamwatch.v1.tracks_pb2 import Motion, Sight
from seamwatch_detector.decoder import Decoded, Frame
from seamwatch_detector.pixels import upright_picture

SIZE = (256, 144)
EVERY = SECOND // 4
THUMBNAIL_EVERY = SECOND
BANDS = 8
LOST_RESIDUE = 2.5
"""A patch that differs from its match by this many times its own detail was not truly followed."""
_RANKS = [int(share * len(CELL_CENTRES)) for share in (0.5, 0.85, 0.97)]
_POINTS = (CELL_CENTRES * SIZE - 0.5).astype(np.float32)


def measure(decoded: Decoded) -> Sight | None:
    if decoded.frame is None:
        return None
    frame, earlier = Frame(decoded.observation.time_us, decoded.frame), decoded.earlier

    def begins(period: int) -> bool:
        return not earlier or earlier[-1].time_us // period != frame.time_us // period

    if not begins(EVERY) and not (frame.pixels.key_frame and not earlier[-1].pixels.key_frame):
        return None
    grey = _grey(frame, decoded.orientation)
    detail = _detail(grey)
    median, high, peak = np.sort(detail)[_RANKS].tolist()
    sight = Sight(brightness=cv2.mean(grey)[0], detail=median, high_detail=high, peak_detail=peak)
    if begins(THUMBNAIL_EVERY):
        sight.thumbnail = cv2.resize(grey, THUMBNAIL, interpolation=cv2.INTER_AREA).tobytes()
    if frame.pixels.key_frame:
        sight.keyframe_checksums.extend(zlib.crc32(band.tobytes()) for band in np.split(grey, BANDS))
    if earlier and CameraSettings.from_stamp(decoded.observation.stamp.settings_json).rules.watches_belt:
        shifts = _shifts(grey, _grey(earlier[0], decoded.orientation), detail)
        sight.motion.CopyFrom(
            Motion(
                interval_us=frame.time_us - earlier[0].time_us,
                shifts=shifts.astype("<f2").tobytes(),
                details=detail.astype("<f2").tobytes(),
            )
        )
    return sight


def _grey(frame: Frame, orientation: Orientation) -> Picture:
    return cv2.cvtColor(upright_picture(frame.pixels, orientation, SIZE), cv2.COLOR_RGB2GRAY)


def _detail(grey: Picture) -> Floats:
    """Return each cell's mean step between neighbours, at half size, which averages sensor noise away."""
    half = cv2.pyrDown(grey).astype(np.float32)
    steps = np.abs(cv2.Sobel(half, -1, 1, 0, ksize=1)) + np.abs(cv2.Sobel(half, -1, 0, 1, ksize=1))
    return cv2.resize(steps, GRID, interpolation=cv2.INTER_AREA).ravel() / 4


def _shifts(grey: Picture, before: Picture, detail: Floats) -> Floats:
    """Follow each cell's centre back (Lucas and Kanade). A flickering lamp is evened out first."""
    before = cv2.convertScaleAbs(before, alpha=(cv2.mean(grey)[0] + 1) / (cv2.mean(before)[0] + 1))
    origins, found, residue = cv2.calcOpticalFlowPyrLK(
        grey, before, _POINTS, _POINTS.copy(), winSize=(15, 15), maxLevel=3, criteria=(3, 10, 0.03), minEigThreshold=0
    )
    shifts = (_POINTS - origins) / SIZE
    shifts[(found.ravel() == 0) | (residue.ravel() > LOST_RESIDUE * detail + 2)] = np.nan
    return shifts

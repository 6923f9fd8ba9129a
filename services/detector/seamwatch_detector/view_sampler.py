"""Adds to a camera's observations what the rules need of its pixels: samples of the view, and which frames repeat."""

import zlib
from collections import deque

import cv2
import numpy as np

from seamwatch.arrays import Grid, Picture
from seamwatch.settings import CameraSettings
from seamwatch.times import SECOND
from seamwatch.v1.tracks_pb2 import Observation, ViewSample
from seamwatch.view_sample import needs_flow, pack_shifts
from seamwatch_detector.optical_flow import Frame, block_changes, block_shifts

FLOW_PERIOD, OTHER_PERIOD = SECOND // 4, SECOND
QUALITIES, CHANGES = (94, 84), (4, 30)
"""JPEG's, from the least to the most change between samples. A faint load needs the finest."""
CHECKSUM_BANDS = 8

CHANGED_LEVELS, CHANGED_SHARE = 4, 0.0025
"""A frame differs from the last if more pixels change by more than this. A printed clock changes fewer."""
REPEAT_SHARE = 0.1
"""Of the last change. An encoder goes on refining a picture that is sent again."""
MIN_HOLD, MAX_HOLD = SECOND // 4, 11 * SECOND // 10
"""A picture that stays the same for longer is a scene that stands still."""

MIN_INTERVAL, MAX_INTERVAL = 30_000, 550_000
"""Between two frames whose motion is measured."""
SLOW_SHIFT, MAX_SLOW_SHIFT = 1.2, 6
"""Pixels. Motion of less than the first in a frame is measured from the last sample, if that stays under the second."""


class ViewSampler:
    """What it says of a frame depends only on the frames of the last `LOOK_BACK`."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._previous: Picture | None = None
        self._was_keyframe = False
        self._changed_us, self._changed_pixels, self._hold = 0, 0, 0
        self._distinct: deque[Frame] = deque(maxlen=12)
        self._sampled: Frame | None = None

    def add(self, observation: Observation, grey: Picture, *, keyframe: bool) -> None:
        frame = Frame(observation.time_us, grey)
        if observation.gap or (self._previous is not None and self._previous.shape != grey.shape):
            self._reset()
        follows_keyframe, self._was_keyframe = self._was_keyframe, keyframe
        if self._is_repeat(frame):
            observation.repeated = True
        else:
            self._sample(observation, frame)
        if keyframe and (not follows_keyframe or observation.HasField("view")):
            bands = np.array_split(grey, CHECKSUM_BANDS)
            observation.keyframe_checksums.extend(zlib.crc32(band.tobytes()) for band in bands)

    def _is_repeat(self, frame: Frame) -> bool:
        previous, self._previous = self._previous, frame.grey
        if previous is None:
            changed = frame.grey.size
        else:
            changed = cv2.countNonZero(cv2.subtract(cv2.absdiff(frame.grey, previous), CHANGED_LEVELS))  # type: ignore[call-overload]
        waited = frame.time_us - self._changed_us
        if changed <= CHANGED_SHARE * frame.grey.size:
            return waited < self._hold and changed < REPEAT_SHARE * self._changed_pixels
        # A slow camera has shown its pace by the time between its last two pictures.
        self._hold = max(MIN_HOLD, min(MAX_HOLD, 13 * waited // 10)) if waited <= MAX_HOLD else MIN_HOLD
        self._changed_us, self._changed_pixels = frame.time_us, changed
        return False

    def _sample(self, observation: Observation, frame: Frame) -> None:
        has_flow = needs_flow(CameraSettings.from_stamp(observation.stamp.settings_json).rules)
        period = FLOW_PERIOD if has_flow else OTHER_PERIOD
        start = observation.stamp.recording.start_us  # So that a file gives the same samples whenever it is analysed.
        if not self._distinct or (self._distinct[-1].time_us - start) // period != (frame.time_us - start) // period:
            height, width = frame.grey.shape
            last = self._sampled if self._sampled and frame.time_us - self._sampled.time_us <= MAX_INTERVAL else None
            change = block_changes(frame, last) if last else np.zeros(1)
            quality = round(np.interp(np.sort(change, axis=None)[4 * change.size // 5], CHANGES, QUALITIES))
            options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
            jpeg = cv2.imencode(".jpg", frame.grey, options)[1].tobytes()
            observation.view.CopyFrom(ViewSample(time_us=frame.time_us, jpeg=jpeg, width=width, height=height))
            if has_flow and (motion := self._motion(frame, last, change)):
                observation.view.shifts, observation.view.interval_us = pack_shifts(motion[0]), motion[1]
            self._sampled = frame
        self._distinct.append(frame)

    def _motion(self, frame: Frame, sampled: Frame | None, change: Grid) -> tuple[Grid, int] | None:
        recent = [each for each in reversed(self._distinct) if frame.time_us - each.time_us <= MAX_INTERVAL]
        back = next((n for n, each in enumerate(recent) if frame.time_us - each.time_us >= MIN_INTERVAL), None)
        if back is None:
            return None
        before, earlier = recent[back], recent[2 * back + 1] if 2 * back + 1 < len(recent) else None
        shifts, interval = block_shifts(frame, before, earlier), frame.time_us - before.time_us
        if sampled and 2 * interval <= (longer := frame.time_us - sampled.time_us):
            lengths = np.nan_to_num(np.hypot(*shifts[change >= 0.3 * change.max()].T), nan=MAX_SLOW_SHIFT)
            if np.sort(lengths)[2 * len(lengths) // 3] < min(SLOW_SHIFT, MAX_SLOW_SHIFT * interval / longer):
                return block_shifts(frame, sampled), longer
        return shifts, interval

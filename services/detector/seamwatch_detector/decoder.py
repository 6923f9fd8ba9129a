"""Turns a camera's records into frames in display order, and notes what could not be decoded."""

import heapq
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import av

from seamwatch.clips import CODECS, open_decoder
from seamwatch.orientation import UPRIGHT, Orientation
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import DRIVE_UNKNOWN, FrameRecord, NoVideo, Stamp
from seamwatch.v1.tracks_pb2 import Observation

UNDECODABLE_FOR = 20 * SECOND
LOOK_BACK = 60_000
"""Two frames at the usual rates, since some cameras send each picture twice."""
MAX_PENDING = 64
"""A decoder that has taken this many packets and given nothing back is not going to."""


class Frame(NamedTuple):
    time_us: int
    pixels: av.VideoFrame


@dataclass
class Decoded:
    observation: Observation
    """Where there is a frame, it still lacks its detections."""
    frame: av.VideoFrame | None = None
    orientation: Orientation = UPRIGHT
    earlier: tuple[Frame, ...] = ()
    """The frames before it, back to one that is `LOOK_BACK` older."""


class Decoder:
    def __init__(self, after_us: int = 0, *, on_gpu: bool = False) -> None:
        """Give only what comes after `after_us`: the rest has been analysed already."""
        self._last_us, self._on_gpu = after_us, on_gpu
        self._first_us = 0
        self._number = 0
        self._stamp = Stamp()
        self._gap = ""
        self._drive = DRIVE_UNKNOWN
        self._earlier: deque[Frame] = deque(maxlen=8)
        self._context: av.VideoCodecContext | None = None
        self._pending: list[tuple[int, Orientation, Stamp]] = []
        """The time, orientation and stamp of each packet whose frame has not come out."""

    def push(self, record: FrameRecord) -> Iterator[Decoded]:
        if record.reconnected:
            yield from self._break_off("no_video")
            self._first_us = record.time_us
        elif record.HasField("stamp") and record.stamp.recording != self._stamp.recording:
            yield from self._break_off("")
        elif self._number and record.number != self._number + 1:
            yield from self._break_off("skipped")
        self._number, self._drive = record.number, record.drive
        if record.HasField("stamp"):
            self._stamp = Stamp.FromString(record.stamp.SerializeToString())  # A view would keep the packet alive.
        if record.HasField("packet"):
            yield from self._decode(record)
            yield from self._report_if_undecodable(record.time_us)
        elif record.HasField("detections"):
            yield from self._emit(Observation(time_us=record.time_us, stamp=self._stamp, detections=record.detections))
        elif record.HasField("no_video"):
            yield from self._break_off("no_video")
            yield from self._emit(Observation(time_us=record.time_us, stamp=self._stamp, no_video=record.no_video))
        elif record.HasField("end"):
            yield from self._break_off("")
            ending = Observation(time_us=record.time_us, stamp=self._stamp, end=record.end, gap=self._gap)
            if not self._last_us and not ending.end.fault:
                ending.end.fault = "no frame of the recording could be decoded"
            yield from self._emit(ending)

    def _decode(self, record: FrameRecord) -> Iterator[Decoded]:
        codec, keyframe = CODECS.get(record.packet.codec), record.HasField("stamp")
        if not record.packet.data or codec is None:
            yield from self._break_off("bad_packet")
            return
        if keyframe and (self._context is None or self._context.name != codec):
            yield from self._break_off("")
            self._context = open_decoder(codec, on_gpu=self._on_gpu)
        if self._context is None:
            self._gap = self._gap or "no_keyframe"
            return
        packet = av.Packet(record.packet.data)
        packet.pts = record.time_us
        entry = (record.time_us, Orientation.of(record.packet), self._stamp)
        if all(record.time_us != pending[0] for pending in self._pending):
            heapq.heappush(self._pending, entry)
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError:
            frames = None
        if frames is None or len(self._pending) > MAX_PENDING or any(frame.is_corrupt for frame in frames):
            self._context, self._pending = None, []
            yield from self._break_off("bad_packet")
        else:
            yield from self._time(frames, held_back=self._context.reorder_depth)

    def _report_if_undecodable(self, time_us: int) -> Iterator[Decoded]:
        """Ingest sees packets arrive, so only the decoder can tell that a live camera is of no use."""
        self._first_us = self._first_us or time_us
        waited = time_us - max(self._last_us, self._first_us)
        if self._context is None and waited > UNDECODABLE_FOR and not self._stamp.HasField("recording"):
            fault = NoVideo(fault="the camera's video cannot be decoded")
            yield from self._emit(Observation(time_us=time_us, stamp=self._stamp, no_video=fault))

    def _break_off(self, reason: str) -> Iterator[Decoded]:
        """Give the frames that the decoder holds, and wait for a keyframe: what follows a break decodes wrongly."""
        if self._context is not None:
            try:
                frames = self._context.decode(None)
            except av.FFmpegError:
                frames = []
            yield from self._time([frame for frame in frames if not frame.is_corrupt], held_back=0)
        self._context, self._pending = None, []
        self._gap = self._gap or reason
        self._earlier.clear()

    def _time(self, frames: list[av.VideoFrame], held_back: int) -> Iterator[Decoded]:
        """Give each frame the earliest time not yet used, which is its own unless the source's order was wrong."""
        pending = self._pending
        for index, frame in enumerate(frames):
            still_inside = 0 if frame.key_frame else held_back + len(frames) - index
            # Times of packets that gave no frame: second fields, and B-frames from before the first keyframe.
            while len(pending) > max(1, still_inside) and pending[0][0] < (frame.pts or 0):
                heapq.heappop(pending)
            if pending:
                time_us, orientation, stamp = heapq.heappop(pending)
                yield from self._emit(Observation(time_us=time_us, stamp=stamp), frame, orientation)

    def _emit(
        self, observation: Observation, frame: av.VideoFrame | None = None, orientation: Orientation = UPRIGHT
    ) -> Iterator[Decoded]:
        if frame is not None or observation.HasField("detections"):
            observation.gap, self._gap = self._gap, ""
        observation.drive = self._drive
        while len(self._earlier) > 1 and observation.time_us - self._earlier[1].time_us >= LOOK_BACK:
            self._earlier.popleft()
        if observation.time_us > self._last_us and observation.time_us >= observation.stamp.recording.start_us:
            self._last_us = observation.time_us
            yield Decoded(observation, frame, orientation, tuple(self._earlier))
        if frame is not None:
            self._earlier.append(Frame(observation.time_us, frame))

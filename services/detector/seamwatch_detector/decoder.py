"""Turns a camera's records into frames in display order, and notes what could not be decoded."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import av

from seamwatch.clips import CODECS, open_decoder
from seamwatch.orientation import UPRIGHT, Orientation
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import DRIVE_UNKNOWN, FrameRecord, NoVideo, Stamp
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_detector.bitstream import PictureHeader
from seamwatch_detector.cadence import Cadence
from seamwatch_detector.h264_headers import H264Headers
from seamwatch_detector.h265_headers import H265Headers
from seamwatch_detector.pixels import Pixels

UNDECODABLE_FOR = 20 * SECOND
MAX_PENDING = 64
"""A decoder that has taken this many packets and given nothing back is not going to."""


@dataclass
class Decoded:
    observation: Observation
    """Where there is a frame, it still lacks its detections."""
    frame: av.VideoFrame | None = None
    orientation: Orientation = UPRIGHT

    @cached_property
    def pixels(self) -> Pixels | None:
        return None if self.frame is None else Pixels(self.frame, self.orientation)


class Decoder:
    def __init__(self, after_us: int = 0, *, on_gpu: bool = False) -> None:
        """Give only what comes after `after_us`: the rest has been analysed already."""
        self._last_us, self._on_gpu = after_us, on_gpu
        self._first_us = 0
        self._number = 0
        self._stamp = Stamp()
        self._gap = ""
        self._drive = DRIVE_UNKNOWN
        self._context: av.VideoCodecContext | None = None
        self._pending: list[tuple[int, Orientation, Stamp]] = []
        """The time, orientation and stamp of each packet whose frame has not come out."""
        self._reader: H264Headers | H265Headers | None = None
        self._headers: dict[int, PictureHeader | None] = {}
        """Of the latest packets, by time."""
        self._cadence = Cadence()
        self._damaged = False
        """Whether frames are passed over until a keyframe comes out."""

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
        if self._context is not None and keyframe and self._context.name != codec:
            yield from self._break_off("")
        if self._context is not None and (header := self._note_header(record)) and header.lacks_reference:
            yield from self._break_off("bad_packet")
        if self._context is None and keyframe:
            self._open(codec)
            self._note_header(record)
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
        # Of H.265, FFmpeg marks every frame that a loss spoils. Of H.264, it marks only the first.
        spoilt = codec != "hevc" and any(frame.is_corrupt for frame in frames or ())
        if frames is None or spoilt or len(self._pending) > MAX_PENDING:
            self._context, self._pending = None, []
            yield from self._break_off("bad_packet")
            return
        for observation, frame, orientation in self._timed(frames, held_back=self._context.reorder_depth):
            if self._follows_loss(observation, frame):
                self._gap = self._gap or "bad_packet"
            yield from self._emit(observation, frame, orientation)

    def _open(self, codec: str) -> None:
        self._context = open_decoder(codec, on_gpu=self._on_gpu)
        self._reader = H264Headers() if codec == "h264" else H265Headers() if codec == "hevc" else None
        if codec == "hevc":  # Or the frames that lack a reference would vanish in silence.
            self._context.flags |= av.codec.context.Flags.output_corrupt

    def _note_header(self, record: FrameRecord) -> PictureHeader | None:
        header = self._reader.read(record.packet.data) if self._reader else None
        self._headers.setdefault(record.time_us, header)
        if len(self._headers) > MAX_PENDING:
            del self._headers[next(iter(self._headers))]
        return header

    def _report_if_undecodable(self, time_us: int) -> Iterator[Decoded]:
        """Ingest sees packets arrive, so only the decoder can tell that a live camera is of no use."""
        self._first_us = self._first_us or time_us
        waited = time_us - max(self._last_us, self._first_us)
        stalled = self._context is None or self._damaged
        if stalled and waited > UNDECODABLE_FOR and not self._stamp.HasField("recording"):
            fault = NoVideo(fault="the camera's video cannot be decoded")
            yield from self._emit(Observation(time_us=time_us, stamp=self._stamp, no_video=fault))

    def _break_off(self, reason: str) -> Iterator[Decoded]:
        """Give the frames that the decoder holds, and wait for a keyframe: what follows a break decodes wrongly."""
        if self._context is not None:
            try:
                frames = self._context.decode(None)
            except av.FFmpegError:
                frames = []
            for observation, frame, orientation in self._timed(frames, held_back=0):
                # A hole among these is part of this break, or is where a recording was cut.
                if reason and self._follows_loss(observation, frame):
                    break
                yield from self._emit(observation, frame, orientation)
        self._context, self._pending, self._headers = None, [], {}
        self._damaged = False
        self._cadence.interrupt()
        self._gap = self._gap or reason

    def _follows_loss(self, observation: Observation, frame: av.VideoFrame) -> bool:
        header = self._headers.get(frame.pts or 0)
        return self._cadence.follows_loss(observation.time_us, header, keyframe=frame.key_frame)

    def _timed(
        self, frames: list[av.VideoFrame], held_back: int
    ) -> Iterator[tuple[Observation, av.VideoFrame, Orientation]]:
        """Give each sound frame the earliest time not yet used: its own, unless the source's order was wrong."""
        pending = self._pending
        for index, frame in enumerate(frames):
            still_inside = 0 if frame.key_frame else held_back + len(frames) - index
            # Times of packets that gave no frame: second fields, and B-frames from before the first keyframe.
            while len(pending) > max(1, still_inside) and pending[0][0] < (frame.pts or 0):
                heapq.heappop(pending)
            self._damaged = frame.is_corrupt or (self._damaged and not frame.key_frame)
            if self._damaged:
                self._gap = self._gap or "bad_packet"
                self._cadence.interrupt()
            if pending:
                time_us, orientation, stamp = heapq.heappop(pending)
                if not self._damaged:
                    yield Observation(time_us=time_us, stamp=stamp), frame, orientation

    def _emit(
        self, observation: Observation, frame: av.VideoFrame | None = None, orientation: Orientation = UPRIGHT
    ) -> Iterator[Decoded]:
        if frame is not None or observation.HasField("detections"):
            observation.gap, self._gap = self._gap, ""
        observation.drive = self._drive
        if observation.time_us > self._last_us and observation.time_us >= observation.stamp.recording.start_us:
            self._last_us = observation.time_us
            yield Decoded(observation, frame, orientation)

"""The ingest stage: numbers a camera's packets, times them, and stamps its settings on them."""

import math
from dataclasses import dataclass

from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import Detections, End, FrameRecord, NoVideo, Packet, Recording, Stamp
from seamwatch_ingest.timeline import Timeline


@dataclass(frozen=True)
class StreamTiming:
    interval_us: int
    reorders: bool = False
    """Whether decoding order differs from display order."""
    first_pts_us: int | None = None
    longest_jump_us: float = math.inf


@dataclass(frozen=True)
class Piece:
    """One frame, as its source gave it."""

    body: Packet | Detections
    pts_us: int | None
    keyframe: bool = True


class Stamper:
    def __init__(self, settings_json: str, recording: Recording | None, number: int = 0, last_us: int = 0) -> None:
        """Go on after the record with this number and time."""
        self._stamp = Stamp(settings_json=settings_json, recording=recording, frame_interval_us=SECOND // 25)
        self._number = number
        self._timeline = Timeline(last_us)
        self._awaiting_keyframe = True

    def use(self, settings_json: str) -> None:
        """They hold from the next keyframe on."""
        self._stamp.settings_json = settings_json

    def begin(self, timing: StreamTiming) -> None:
        self._stamp.frame_interval_us = timing.interval_us
        self._timeline.restart(timing.interval_us, reorders=timing.reorders, longest_jump=timing.longest_jump_us)
        if self._stamp.HasField("recording"):
            self._timeline.pin(timing.first_pts_us, self._stamp.recording.start_us)
        self._awaiting_keyframe = not self._stamp.HasField("recording")

    def frame(self, piece: Piece, arrival_us: int | None = None) -> FrameRecord | None:
        """Return the piece's record, or None if nothing could decode it."""
        if self._awaiting_keyframe and not piece.keyframe:
            return None
        reconnected, self._awaiting_keyframe = self._awaiting_keyframe, False
        time_us = self._timeline.place(piece.pts_us, keyframe=piece.keyframe, arrival=arrival_us)
        if time_us is None:
            return None
        record = self._record(time_us, stamped=piece.keyframe)
        if isinstance(piece.body, Packet):
            record.packet.CopyFrom(piece.body)
        else:
            record.detections.CopyFrom(piece.body)
        record.clock_step_us, record.reconnected = self._timeline.take_clock_step(), reconnected
        return record

    def no_video(self, fault: str, now_us: int) -> FrameRecord:
        self._awaiting_keyframe = True
        record = self._record(self._timeline.tick(now_us), stamped=True)
        record.no_video.CopyFrom(NoVideo(fault=fault))
        return record

    def end(self, fault: str = "") -> FrameRecord:
        record = self._record(self._timeline.tick(self._stamp.recording.start_us), stamped=True)
        record.end.CopyFrom(End(fault=fault))
        return record

    def _record(self, time_us: int, *, stamped: bool) -> FrameRecord:
        self._number += 1
        return FrameRecord(number=self._number, time_us=time_us, stamp=self._stamp if stamped else None)

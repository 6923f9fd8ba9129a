"""Copies a camera's packets into an MP4 file, with no encoding."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel

from seamwatch.errors import SeamwatchError
from seamwatch.limits import MAX_PIXELS
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import FrameRecord, Packet

CODECS = {Packet.CODEC_H264: "h264", Packet.CODEC_H265: "hevc", Packet.CODEC_JPEG: "mjpeg"}
TIME_BASE = Fraction(1, SECOND)


def runs(records: Iterable[FrameRecord]) -> Iterator[Iterator[FrameRecord]]:
    """An MP4 file holds one codec."""
    return (run for _, run in groupby((r for r in records if r.packet.data), key=lambda record: record.packet.codec))


def write_clip(path: Path, records: Iterable[FrameRecord], capture_times: list[int]) -> None:
    shown = sorted(capture_times)
    # Decoding times are the display times in order, early enough that no B-frame is shown before it is decoded.
    lead = max(slot - time for slot, time in zip(shown, capture_times))
    with av.open(f"file:{path.resolve()}", "w", format="mp4", options={"movflags": "faststart"}) as container:
        stream, interval = None, 0
        for record, slot in zip(records, shown):
            interval = record.stamp.frame_interval_us or interval
            if stream is None:
                width, height = _size_of(record)
                stream = container.add_mux_stream(CODECS[record.packet.codec], width=width, height=height)
                stream.time_base = TIME_BASE
                if record.packet.quarter_turns:
                    stream.set_display_rotation(90 * record.packet.quarter_turns)  # type: ignore[attr-defined]
            packet = av.Packet(record.packet.data)
            packet.stream, packet.time_base, packet.duration = stream, TIME_BASE, interval
            packet.pts, packet.dts = record.time_us - shown[0], slot - lead - shown[0]
            packet.is_keyframe = record.HasField("stamp")
            container.mux(packet)


def _size_of(keyframe: FrameRecord) -> tuple[int, int]:
    decoder = open_decoder(CODECS[keyframe.packet.codec])
    with suppress(av.FFmpegError):
        decoder.decode(av.Packet(keyframe.packet.data))
    return decoder.width or 16, decoder.height or 16


def open_decoder(codec: str, *, on_gpu: bool = False) -> av.VideoCodecContext:
    try:
        # What NVDEC cannot take, such as a very small picture, goes to the CPU.
        context = av.CodecContext.create(codec, "r", HWAccel("cuda", allow_software_fallback=True) if on_gpu else None)
    except av.FFmpegError as error:
        raise SeamwatchError(f"NVDEC cannot be opened: {error.strerror}") from None
    if not isinstance(context, av.VideoCodecContext):
        raise SeamwatchError(f"this FFmpeg cannot decode {codec}")
    context.thread_count = 1  # Cameras run side by side, and frame threads would add delay.
    context.options = {"max_pixels": str(MAX_PIXELS)}
    return context

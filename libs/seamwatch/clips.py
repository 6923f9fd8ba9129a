"""Copies a camera's packets into an MP4 file, with no encoding."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel
from av.container import OutputContainer

from seamwatch.errors import SeamwatchError
from seamwatch.limits import MAX_PIXELS
from seamwatch.orientation import UPRIGHT, Orientation
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import FrameRecord, Packet

CODECS = {Packet.CODEC_H264: "h264", Packet.CODEC_H265: "hevc", Packet.CODEC_JPEG: "mjpeg"}
TIME_BASE = Fraction(1, SECOND)


def runs(records: Iterable[FrameRecord]) -> Iterator[Iterator[FrameRecord]]:
    """An MP4 file holds one codec and one orientation."""
    filled = (record for record in records if record.packet.data)
    return (run for _, run in groupby(filled, key=lambda record: (record.packet.codec, Orientation.of(record.packet))))


def write_clip(path: Path, records: Iterable[FrameRecord], capture_times: list[int]) -> None:
    shown = sorted(capture_times)
    # Decoding times are the display times in order, early enough that no B-frame is shown before it is decoded.
    lead = max(slot - time for slot, time in zip(shown, capture_times))
    with av.open(f"file:{path.resolve()}", "w", format="mp4", options={"movflags": "faststart"}) as container:
        stream, interval = None, 0
        for record, slot in zip(records, shown):
            interval = record.stamp.frame_interval_us or interval
            if stream is None:
                stream = _add_stream(container, record)
                stream.time_base = TIME_BASE
            packet = av.Packet(record.packet.data)
            packet.stream, packet.time_base, packet.duration = stream, TIME_BASE, interval
            packet.pts, packet.dts = record.time_us - shown[0], slot - lead - shown[0]
            packet.is_keyframe = record.HasField("stamp")
            container.mux(packet)


def _add_stream(container: OutputContainer, keyframe: FrameRecord) -> av.stream.Stream:
    codec, orientation = CODECS[keyframe.packet.codec], Orientation.of(keyframe.packet)
    width, height = _size_of(keyframe)
    if orientation == UPRIGHT:
        return container.add_mux_stream(codec, width=width, height=height)
    # PyAV writes a display matrix only for a stream that has a codec context, which a template gives it.
    with av.open(io.BytesIO(keyframe.packet.data), "r", codec, {"max_pixels": str(MAX_PIXELS)}) as raw:
        stream = container.add_stream_from_template(raw.streams.video[0], opaque=True)
    stream.width, stream.height = width, height
    stream.set_display_rotation(90 * orientation.quarter_turns, hflip=orientation.mirrored)
    return stream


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

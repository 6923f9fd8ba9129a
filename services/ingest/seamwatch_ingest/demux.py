"""Takes the video out of an open container, as packets that a decoder can start on at any keyframe."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
from av.container import InputContainer

from seamwatch.errors import SeamwatchError
from seamwatch.limits import MAX_PACKET_BYTES, MAX_PIXELS, check_picture_size
from seamwatch.orientation import UPRIGHT, Orientation
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import Packet
from seamwatch_ingest.stamper import Piece, StreamTiming

PASSED_THROUGH = {"h264": Packet.CODEC_H264, "hevc": Packet.CODEC_H265, "mjpeg": Packet.CODEC_JPEG}
TEXT_ART = {"ansi", "bintext", "xbin", "idf"}
"""FFmpeg plays text files as video."""
PICTURE_FORMATS = ("_pipe", "image2", "image2pipe")
"""Suffixes of FFmpeg's names for pictures end to end."""
BROADCAST_JUMP = 10 * SECOND
"""In formats that allow timestamps to restart, players take a longer jump for a restart."""
LONGEST_JUMP = 30 * 86_400 * SECOND
"""In any other format, a longer one is damage."""
JPEG_QUANTISER = 3
ENCODER_TIME_BASE = Fraction(1, 25)


class VideoTrack:
    def __init__(self, container: InputContainer, name: object, default_fps: float) -> None:
        moving = [
            stream
            for stream in container.streams.video
            if stream.codec_context is not None
            and stream.codec_context.name not in TEXT_ART
            and not stream.disposition & av.stream.Disposition.attached_pic
        ]
        if not moving:
            raise SeamwatchError(f"{name} holds no video that can be decoded")
        self.stream = moving[0]
        context = self.stream.codec_context
        check_picture_size(context.width, context.height, name)
        context.thread_count = 1
        context.options = {"max_pixels": str(MAX_PIXELS)}
        self._codec = PASSED_THROUGH.get(context.name)
        traits = av.format.Flags(container.format.flags)
        is_raw = av.format.Flags.no_timestamps in traits or container.format.name.endswith(PICTURE_FORMATS)
        # FFmpeg's guess comes last, since for a live H.264 stream it is the rate of fields.
        coded = context.framerate
        rates = [coded] if is_raw else [self.stream.average_rate, coded, self.stream.guessed_rate]
        stated = next((float(rate) for rate in rates if rate and 0.01 <= rate <= 1000), None)
        self.is_untimed = is_raw and stated is None
        """FFmpeg makes up timestamps for such a stream, at 25 frames a second."""
        self.timing = StreamTiming(
            interval_us=round(SECOND / (stated or default_fps)),
            reorders=self._codec is not None and context.has_b_frames,
            first_pts_us=self._microseconds(self.stream.start_time),
            longest_jump_us=BROADCAST_JUMP if av.format.Flags.ts_discont in traits else LONGEST_JUMP,
        )

    def pieces(
        self, packets: Iterable["av.Packet[av.VideoStream]"], orientation: Orientation = UPRIGHT
    ) -> Iterator[Piece]:
        filled = (packet for packet in packets if packet.size)
        codec = self._codec or Packet.CODEC_JPEG
        for data, pts, keyframe in self._passed(filled) if self._codec else self._transcoded(filled):
            fitting = data if len(data) <= MAX_PACKET_BYTES else b""
            yield Piece(Packet(codec=codec, data=fitting, **orientation._asdict()), self._microseconds(pts), keyframe)

    def _passed(self, packets: Iterable["av.Packet[av.VideoStream]"]) -> Iterator[tuple[bytes, int | None, bool]]:
        if self._codec == Packet.CODEC_JPEG:
            yield from ((b"" if packet.is_corrupt else bytes(packet), packet.pts, True) for packet in packets)
            return
        recipe = f"{self.stream.codec_context.name}_mp4toannexb,dump_extra=freq=keyframe"
        annex_b = av.BitStreamFilterContext(recipe, self.stream)
        for packet in packets:
            pts, keyframe = packet.pts, packet.is_keyframe
            try:
                data = b"" if packet.is_corrupt else b"".join(map(bytes, annex_b.filter(packet)))
            except av.FFmpegError:
                data = b""
            yield data, pts, keyframe

    def _transcoded(self, packets: Iterable["av.Packet[av.VideoStream]"]) -> Iterator[tuple[bytes, int | None, bool]]:
        encoder = None
        for number, frame in enumerate(self._decoded(packets)):
            if frame is None:
                yield b"", None, True
                continue
            encoder = encoder or _jpeg_encoder(frame)
            pts, frame.pts, frame.time_base = frame.pts, number, ENCODER_TIME_BASE
            yield b"".join(map(bytes, encoder.encode(frame))), pts, True

    def _decoded(self, packets: Iterable["av.Packet[av.VideoStream]"]) -> Iterator[av.VideoFrame | None]:
        """Give None for a packet that cannot be decoded."""
        decoder = self.stream.codec_context
        for packet in packets:
            try:
                yield from decoder.decode(packet)
            except av.FFmpegError:
                yield None
        yield from decoder.decode(None)

    def _microseconds(self, pts: int | None) -> int | None:
        base = self.stream.time_base
        return None if pts is None or not base or self.is_untimed else pts * base.numerator * SECOND // base.denominator


def _jpeg_encoder(like: av.VideoFrame) -> av.VideoCodecContext:
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = like.width, like.height, "yuvj420p"
    encoder.time_base, encoder.thread_count = ENCODER_TIME_BASE, 1
    encoder.qmin = encoder.qmax = JPEG_QUANTISER
    return encoder

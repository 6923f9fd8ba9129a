"""Writes H.264 in an MP4 file that stays playable if the process is killed."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

import av

from seamwatch.arrays import Picture
from seamwatch.letterbox import Size

TIME_BASE = Fraction(1, 10_000)
KEYFRAME_SECONDS = 2


class VideoWriter:
    def __init__(self, path: Path, size: Size, fps: float, x264: Mapping[str, str] | None = None) -> None:
        fragmented = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
        self._container = av.open(f"file:{path.resolve()}", "w", format="mp4", options=fragmented)
        rate = Fraction(fps).limit_denominator(1001)
        options = {"preset": "veryfast", "bf": "0", **(x264 or {})}
        self._stream = self._container.add_stream("libx264", rate=rate, options=options)
        self._stream.width, self._stream.height = (side + side % 2 for side in size)
        self._stream.codec_context.time_base = TIME_BASE
        self._stream.codec_context.gop_size = max(1, round(KEYFRAME_SECONDS * fps))
        self._last_pts = -1

    def add(self, picture: Picture, seconds: float) -> None:
        self.add_frame(av.VideoFrame.from_ndarray(picture, format="rgb24"), seconds)

    def add_frame(self, frame: av.VideoFrame, seconds: float) -> None:
        frame.pts = self._last_pts = max(round(seconds / TIME_BASE), self._last_pts + 1)
        frame.time_base = TIME_BASE
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()

"""A video file as a recording."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from seamwatch.errors import SeamwatchError
from seamwatch.limits import MAX_PIXELS
from seamwatch.orientation import UPRIGHT, Orientation
from seamwatch.times import SECOND
from seamwatch_ingest.demux import VideoTrack
from seamwatch_ingest.stamper import Piece

SIGNATURE_BYTES = 2**18
MAX_PROBED_PACKETS = 1000
FFMPEG_FPS = 25
DURATION_SLACK = 0.5
"""Seconds by which a whole file may end before its header says."""


class VideoFile:
    def __init__(self, path: Path, default_fps: float) -> None:
        if not path.stat().st_size:
            raise SeamwatchError(f"{path} is empty")
        self._path, self._default_fps = path, default_fps
        with self._open() as container:
            track = VideoTrack(container, path, default_fps)
            self.timing, self._is_untimed = track.timing, track.is_untimed
            self.frames = track.stream.frames or (container.duration or 0) // self.timing.interval_us
            self._orientation = _orientation(container, track.stream)

    def pieces(self) -> Iterator[Piece]:
        with self._open() as container:
            track = VideoTrack(container, self._path, self._default_fps)
            faults: list[str] = []
            yield from track.pieces(self._packets(container, track.stream, faults), self._orientation)
        if faults:
            raise SeamwatchError(f"{self._path} {faults[0]}")

    def signature(self) -> bytes:
        """Only the start, so that a file that was cut off is the same recording once it is whole."""
        with self._path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
        # At another rate its frames have other times. Earlier releases played every such file at FFmpeg's.
        retimed = self._is_untimed and self._default_fps != FFMPEG_FPS
        return start + repr(self._default_fps).encode() if retimed else start

    def _packets(
        self, container: InputContainer, video: av.VideoStream, faults: list[str]
    ) -> Iterator["av.Packet[av.VideoStream]"]:
        """Read to the end, and add to `faults` if the file should have gone on."""
        reached, ends_damaged = 0.0, False
        try:
            # The stated duration is the longest stream's, which may be the sound.
            for packet in container.demux():
                start = packet.dts if packet.pts is None else packet.pts
                if self._is_untimed:
                    reached += bool(packet.size) / self._default_fps
                elif start is not None and packet.time_base:
                    reached = max(reached, (start + (packet.duration or 0)) * float(packet.time_base))
                if packet.size and packet.stream.index == video.index:
                    ends_damaged = packet.is_corrupt
                    yield packet  # type: ignore[misc]
        except av.FFmpegError:
            ends_damaged = True
        stated = 0 if self._is_untimed else (container.duration or 0) / SECOND
        if container.format.name == "avi" and video.time_base:
            # FFmpeg scales a short AVI's duration to the bytes that are there.
            stated = video.frames * float(video.time_base)
        index = video.index_entries
        lacks_data = len(index) > 0 and index[-1].pos + index[-1].size > self._path.stat().st_size
        if ends_damaged or lacks_data or reached < stated - DURATION_SLACK - 2 * self.timing.interval_us / SECOND:
            faults.append(f"is cut off or damaged after {reached:.1f} s" + (f" of {stated:.1f} s" * (stated > reached)))

    def _open(self) -> InputContainer:
        # The whitelist keeps a playlist that is named like a video from reaching the network.
        options = {"protocol_whitelist": "file", "pattern_type": "none", "max_pixels": str(MAX_PIXELS)}
        try:
            return av.open(f"file:{self._path.resolve()}", options=options, metadata_errors="ignore")
        except PermissionError:
            raise SeamwatchError(f"{self._path}: permission denied") from None
        except av.FFmpegError:
            raise SeamwatchError(f"{self._path} is not a video, or was cut off before its index was written") from None


def _orientation(container: InputContainer, video: av.VideoStream) -> Orientation:
    """PyAV shows a file's display matrix only on a decoded frame."""
    frame = None
    with suppress(av.FFmpegError):
        for packet in islice(container.demux(video), MAX_PROBED_PACKETS):
            with suppress(av.FFmpegError):  # The first may be damaged.
                if frame := next(iter(packet.decode()), None):
                    break
    matrix = frame.side_data.get("DISPLAYMATRIX") if frame else None
    return UPRIGHT if matrix is None else Orientation.from_display_matrix(struct.unpack_from("9i", bytes(matrix)))

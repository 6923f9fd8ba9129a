"""Opens whichever kind of recording a path holds, and reads it as a stream of records."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from seamwatch.errors import SeamwatchError
from seamwatch.site import Camera
from seamwatch.times import to_us
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch_ingest.image_folder import ImageFolder
from seamwatch_ingest.mot_folder import INFO, MotDetections, read_info
from seamwatch_ingest.stamper import Piece, Stamper, StreamTiming
from seamwatch_ingest.video_file import VideoFile


class Source(Protocol):
    frames: int
    """As far as is known before reading; 0 if not at all."""
    timing: StreamTiming

    def pieces(self) -> Iterator[Piece]: ...

    def signature(self) -> bytes:
        """Return bytes that tell this recording from others, wherever it is moved."""


def open_recording(path: Path, camera: Camera) -> Source:
    if not path.exists():
        raise SeamwatchError(f"{path}: no such file or folder")
    if path.is_file():
        return VideoFile(path, camera.fps)
    if not (path / INFO).exists() and not (path / "det").is_dir():
        return ImageFolder(path, camera.fps)
    if camera.model is None:
        return MotDetections(path)
    info = read_info(path)
    return ImageFolder(path / info.images, info.fps)


def fingerprint(source: Source, camera: Camera) -> str:
    start = camera.start_time and to_us(camera.start_time)
    return hashlib.sha256(f"{start} ".encode() + source.signature()).hexdigest()[:16]


def read_records(source: Source, stamper: Stamper) -> Iterator[FrameRecord]:
    """Give every frame's record, then an end record that says what went wrong, if anything did."""
    stamper.begin(source.timing)
    try:
        for piece in source.pieces():
            if record := stamper.frame(piece):
                yield record
    except (SeamwatchError, OSError) as fault:
        yield stamper.end(str(fault))
    else:
        yield stamper.end()

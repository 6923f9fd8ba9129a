"""A range's video, events and settings in a folder, with checksums."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av

from seamwatch.events import event_json
from seamwatch.settings import settings_version
from seamwatch.times import SECOND, rfc3339
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import FrameRecord, Stamp
from seamwatch_detector.decoder import CODECS

CHECKSUMS = "SHA256SUMS"
TIME_BASE = Fraction(1, SECOND)


def export(
    folder: Path,
    frames: Callable[[], Iterable[FrameRecord]],
    events: dict[str, list[Event]],
    stamps: dict[int, Stamp],
    report: list[str],
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    videos = _write_videos(folder, frames)
    for name, listed in events.items():
        (folder / f"{name}.jsonl").write_text("".join(event_json(event) + "\n" for event in listed), encoding="utf-8")
    settings = [
        {"since": rfc3339(since), "version": settings_version(stamp.settings_json), **json.loads(stamp.settings_json)}
        for since, stamp in stamps.items()
    ]
    (folder / "settings.json").write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    (folder / "report.txt").write_text("\n".join([*report, *videos, ""]), encoding="utf-8")
    sums = [f"{_sha256(path)}  {path.name}\n" for path in sorted(folder.iterdir())]
    (folder / CHECKSUMS).write_text("".join(sums), encoding="utf-8")


def _write_videos(folder: Path, frames: Callable[[], Iterable[FrameRecord]]) -> list[str]:
    """Copy the camera's packets, with no encoding. Reading twice keeps only their times in memory."""
    times = [[record.time_us for record in run] for run in _runs(frames())]
    notes = []
    for number, (run, capture_times) in enumerate(zip(_runs(frames()), times), 1):
        path = folder / ("video.mp4" if len(times) == 1 else f"video-{number}.mp4")
        _write_video(path, run, capture_times)
        notes.append(f"{path.name} starts at {rfc3339(min(capture_times))}")
    return notes


def _runs(records: Iterable[FrameRecord]) -> Iterator[Iterator[FrameRecord]]:
    """An MP4 file holds one codec."""
    return (run for _, run in groupby((r for r in records if r.packet.data), key=lambda record: record.packet.codec))


def _write_video(path: Path, records: Iterator[FrameRecord], capture_times: list[int]) -> None:
    shown = sorted(capture_times)
    # Decoding times are the display times in order, early enough that no B-frame is shown before it is decoded.
    lead = max(slot - time for slot, time in zip(shown, capture_times))
    with av.open(f"file:{path.resolve()}", "w", format="mp4") as container:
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
    decoder = av.CodecContext.create(CODECS[keyframe.packet.codec], "r")
    assert isinstance(decoder, av.VideoCodecContext)
    with suppress(av.FFmpegError):
        decoder.decode(av.Packet(keyframe.packet.data))
    return decoder.width or 16, decoder.height or 16


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""A range's video, events and settings in a folder, with checksums."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from seamwatch.clips import runs, write_clip
from seamwatch.events import event_json
from seamwatch.settings import settings_version
from seamwatch.times import rfc3339
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import FrameRecord, Stamp

CHECKSUMS = "SHA256SUMS"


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
    times = [[record.time_us for record in run] for run in runs(frames())]
    notes = []
    for number, (run, capture_times) in enumerate(zip(runs(frames()), times), 1):
        path = folder / ("video.mp4" if len(times) == 1 else f"video-{number}.mp4")
        write_clip(path, run, capture_times)
        notes.append(f"{path.name} starts at {rfc3339(min(capture_times))}")
    return notes


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

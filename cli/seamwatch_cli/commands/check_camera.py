"""Watches one camera for a short while, as `run` would, and says what each rule makes of it."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seamwatch.drawing import draw_detections, draw_grid, draw_settings
from seamwatch.errors import SeamwatchError
from seamwatch.geometry import inside
from seamwatch.images import jpeg
from seamwatch.rule_reasons import REASONS
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND, now_us
from seamwatch.v1.frames_pb2 import FrameRecord, NoVideo, Packet, Recording
from seamwatch.v1.status_pb2 import RuleStatus
from seamwatch_cli.annotate import PREVIEW_SIDE, blank_picture
from seamwatch_cli.view_picture import draw_view
from seamwatch_detector.detector import Job, complete, prepare
from seamwatch_detector.frame_reader import FrameReader
from seamwatch_detector.model_store import ModelStore
from seamwatch_ingest.live import KEYFRAME_SECONDS, connect
from seamwatch_ingest.recordings import open_recording, read_records
from seamwatch_ingest.stamper import Stamper
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker

VERDICTS = {
    RuleStatus.STATE_WORKING: "working",
    RuleStatus.STATE_LEARNING: "still learning",
    RuleStatus.STATE_CANNOT_TELL: "cannot tell",
}
SLOWEST_USEFUL_FPS = 5


class Findings(NamedTuple):
    lines: list[str]
    video_bytes_a_second: float = 0
    rules_not_working: int = 0


def check_camera(site: Site, camera: Camera, models: ModelStore, out: Path, seconds: float) -> Findings:
    if camera.model:
        models.for_settings(camera.settings_json())
    line = camera.rules.count and camera.rules.count.line
    if line and camera.zone and not inside(np.linspace(*line, 200), np.array(camera.zone)).any():
        raise SeamwatchError("the count line lies outside the zone, so nothing would be counted")
    location = site.locate(camera)
    if isinstance(location, Path):
        records = read_records(open_recording(location, camera), Stamper(camera.settings_json(), Recording()))
    else:
        records = _live_records(location, camera)
    sample, rules = _sample(records, seconds), Rules(camera.id)
    job, alarms = _watch(sample, models, rules)
    detections = job.observation.detections
    seconds = (max(r.time_us for r in sample) - sample[0].time_us + job.observation.stamp.frame_interval_us) / SECOND
    fps, bytes_a_second = len(sample) / seconds, sum(len(record.packet.data) for record in sample) / seconds
    lines = [f"{detections.width}x{detections.height} at {fps:.3g} frames a second"]
    if job.fitted:
        codec = Packet.Codec.Name(sample[0].packet.codec).removeprefix("CODEC_")
        lines[0] += f", {codec}, {8 * bytes_a_second / 1e6:.2f} Mbit/s ({86_400 * bytes_a_second / 1e9:.1f} GB a day)"
        lines.append(f"model on {job.fitted.model.device}, finding {', '.join(detections.labels)}")
    states = rules.status().rules
    lines += [
        f"{each.rule}: {VERDICTS[each.state]}" + (f", since {REASONS[each.reason]}" if each.reason else "")
        for each in states
    ]
    if alarms:
        lines.append(f"raised in {seconds:.0f} s: {', '.join(alarms)}")
    lines += [*_save_pictures(job, camera, rules, out), *_advice(camera, fps)]
    return Findings(lines, bytes_a_second, sum(each.state != RuleStatus.STATE_WORKING for each in states))


def _live_records(url: str, camera: Camera) -> Iterator[FrameRecord]:
    stamper, deadline = Stamper(camera.settings_json(), None), time.monotonic() + KEYFRAME_SECONDS
    with connect(url, camera.fps) as (timing, pieces):
        stamper.begin(timing)
        for piece in pieces:
            if record := stamper.frame(piece, now_us()):
                deadline = time.monotonic() + KEYFRAME_SECONDS
                yield record
            elif time.monotonic() > deadline:
                raise SeamwatchError(f"the camera sent no keyframe in {KEYFRAME_SECONDS:g} s: shorten its interval")


def _sample(records: Iterable[FrameRecord], seconds: float) -> list[FrameRecord]:
    """All is read before any is analysed, so that a busy computer does not spoil a live camera's timing."""
    sample: list[FrameRecord] = []
    for record in records:
        if record.end.fault:
            raise SeamwatchError(record.end.fault)
        if record.HasField("end") or (sample[1:] and record.time_us - sample[0].time_us > seconds * SECOND):
            break
        if sample or record.HasField("stamp"):
            sample.append(record)
    return sample


def _watch(sample: list[FrameRecord], models: ModelStore, rules: Rules) -> tuple[Job, list[str]]:
    """Return the frame with the most in it, and the kinds of alarm that were raised."""
    reader, tracker, best, most = FrameReader(), Tracker(), None, -1.0
    alarms: dict[str, None] = {}
    ending = FrameRecord(number=len(sample) and sample[-1].number + 1, no_video=NoVideo())
    for decoded in (decoded for record in [*sample, ending] for decoded in reader.push(record)):
        complete([job := prepare(decoded, models.for_settings)])
        events = rules.update(tracker.update(job.observation))
        alarms |= dict.fromkeys(event.kind for event in events if event.state == event.STATE_RAISED)
        if job.observation.HasField("detections") and (found := sum(job.observation.detections.scores)) > most:
            best, most = decoded, found
    if best is None:
        raise SeamwatchError("no frame could be decoded")
    return prepare(best, models.for_settings, PREVIEW_SIDE), list(alarms)


def _save_pictures(job: Job, camera: Camera, rules: Rules, out: Path) -> Iterator[str]:
    picture = blank_picture(job.observation) if job.preview is None else job.preview.copy()
    draw_grid(picture)
    draw_settings(picture, camera)
    draw_detections(picture, job.observation.detections, camera)
    (path := out / f"{camera.file_stem}.snapshot.jpg").write_bytes(jpeg(picture))
    yield f"snapshot in {path}"
    if job.preview is not None:
        draw_view(job.preview, rules.view)
        (path := out / f"{camera.file_stem}.view.jpg").write_bytes(jpeg(job.preview))
        yield f"flow and fixed parts in {path}"


def _advice(camera: Camera, fps: float) -> Iterator[str]:
    if not any(rule for name, rule in camera.rules if not name.startswith("camera_")):
        yield "note: no rule is on"
    if round(fps) < SLOWEST_USEFUL_FPS:
        yield f"note: below {SLOWEST_USEFUL_FPS} frames a second, lumps may be miscounted; raise the camera's rate"

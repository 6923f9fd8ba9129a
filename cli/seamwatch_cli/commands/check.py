"""`seamwatch check`."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seamwatch.drawing import draw_detections, draw_grid, draw_settings
from seamwatch.errors import SeamwatchError, describe
from seamwatch.geometry import inside
from seamwatch.images import jpeg
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND, now_us
from seamwatch.v1.frames_pb2 import FrameRecord, NoVideo, Packet, Recording
from seamwatch_cli.annotate import PREVIEW_SIDE, blank_picture
from seamwatch_cli.commands.check_servers import server_probes
from seamwatch_cli.terminal import complain, progress_bars, say
from seamwatch_detector.decoder import Decoder
from seamwatch_detector.detector import Job, complete, prepare
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.runtime import require_devices
from seamwatch_ingest.live import KEYFRAME_SECONDS, connect
from seamwatch_ingest.recordings import open_recording, read_records
from seamwatch_ingest.stamper import Stamper

SAMPLE = 2 * SECOND
CHECKS_AT_ONCE = 8
STORED_EVENT_BYTES = 1100
"""In the database with its indexes, and in events.jsonl."""
TRACKS_GIGABYTES_A_DAY = 0.7
"""For a busy belt at 25 frames a second."""
SLOWEST_USEFUL_FPS = 5


class Findings(NamedTuple):
    lines: list[str]
    video_bytes_a_second: float = 0


def check(site: Site, out: Path) -> int:
    require_devices(site)
    models, faults, video = ModelStore.of(site), 0, []
    out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(CHECKS_AT_ONCE) as pool, progress_bars() as bars:
        checks = [(camera.id, pool.submit(_check_camera, site, camera, models, out)) for camera in site.cameras]
        checks += [(name, pool.submit(_check_server, site, probe)) for name, probe in server_probes(site).items()]
        for name, outcome in bars.track(checks, description="checking"):
            try:
                say(f"{name}: " + "\n  ".join(outcome.result().lines))
                video.append(outcome.result().video_bytes_a_second)
            except (SeamwatchError, OSError) as error:
                complain(f"{name}: {describe(error)}")
                faults += 1
    say(_disk_estimate(site, video, out))
    say(f"{faults} of {len(checks)} checks failed." if faults else "Ready to run.")
    return int(faults > 0)


def _disk_estimate(site: Site, video_bytes_a_second: list[float], out: Path) -> str:
    events = f"{len(site.cameras) * 86_400 * STORED_EVENT_BYTES / 1e6:,.0f} MB a day at an event a second a camera"
    events += f"; up to {site.evidence.gigabytes:g} GB of evidence" * site.evidence.enabled
    if "cluster" not in site.model_fields_set:
        return f"Disk: {events}; {shutil.disk_usage(out).free / 1e9:,.0f} GB is free."
    kafka = site.cluster.kafka
    frames = sum(min(kafka.frames_gigabytes, 3600 * kafka.frames_hours * rate / 1e9) for rate in video_bytes_a_second)
    tracks = len(site.cameras) * min(kafka.tracks_gigabytes, kafka.tracks_days * TRACKS_GIGABYTES_A_DAY)
    topics = f"{frames:,.0f} GB of video and about {tracks:,.0f} GB of tracks"
    return f"Disk: in each Kafka replica, {topics}; in PostgreSQL, {events}."


def _check_server(site: Site, probe: Callable[[Site], str]) -> Findings:
    return Findings([probe(site)])


def _check_camera(site: Site, camera: Camera, models: ModelStore, out: Path) -> Findings:
    if camera.model:
        models.for_settings(camera.settings_json())
    location = site.locate(camera)
    if isinstance(location, Path):
        records = read_records(open_recording(location, camera), Stamper(camera.settings_json(), Recording()))
    else:
        records = _live_records(location, camera)
    sample = _sample(records)
    job = _best_frame(sample, models)
    detections = job.observation.detections
    seconds = (max(r.time_us for r in sample) - sample[0].time_us + job.observation.stamp.frame_interval_us) / SECOND
    fps, bytes_a_second = len(sample) / seconds, sum(len(record.packet.data) for record in sample) / seconds
    lines = [f"{detections.width}x{detections.height} at {fps:.3g} frames a second"]
    if job.fitted:
        codec = Packet.Codec.Name(sample[0].packet.codec).removeprefix("CODEC_")
        lines[0] += f", {codec}, {8 * bytes_a_second / 1e6:.2f} Mbit/s ({86_400 * bytes_a_second / 1e9:.1f} GB a day)"
        lines.append(f"model on {job.fitted.model.device}, finding {', '.join(detections.labels)}")
    snapshot = out / f"{camera.file_stem}.snapshot.jpg"
    _save_snapshot(job, camera, snapshot)
    return Findings([*lines, f"snapshot in {snapshot}", *_advice(camera, fps)], bytes_a_second)


def _live_records(url: str, camera: Camera) -> Iterator[FrameRecord]:
    stamper, deadline = Stamper(camera.settings_json(), None), time.monotonic() + KEYFRAME_SECONDS
    with connect(url, camera.fps) as (timing, pieces):
        stamper.begin(timing)
        for piece in pieces:
            if time.monotonic() > deadline:
                raise SeamwatchError(f"the camera sent no keyframe in {KEYFRAME_SECONDS:g} s: shorten its interval")
            if record := stamper.frame(piece, now_us()):
                yield record


def _sample(records: Iterable[FrameRecord]) -> list[FrameRecord]:
    sample: list[FrameRecord] = []
    for record in records:
        if record.end.fault:
            raise SeamwatchError(record.end.fault)
        if record.HasField("end") or (sample[1:] and record.time_us - sample[0].time_us > SAMPLE):
            break
        if sample or record.HasField("stamp"):
            sample.append(record)
    return sample


def _best_frame(sample: list[FrameRecord], models: ModelStore) -> Job:
    """Return the frame with the most in it."""
    decoder, best, most = Decoder(), None, -1.0
    ending = FrameRecord(number=len(sample) and sample[-1].number + 1, no_video=NoVideo())
    for decoded in (decoded for record in [*sample, ending] for decoded in decoder.push(record)):
        job = prepare(decoded, models.for_settings, PREVIEW_SIDE)
        complete([job])
        if (found := sum(job.observation.detections.scores)) > most:
            best, most = job, found
    if best is None:
        raise SeamwatchError("no frame could be decoded")
    return best


def _save_snapshot(job: Job, camera: Camera, path: Path) -> None:
    picture = blank_picture(job.observation) if job.preview is None else job.preview
    draw_grid(picture)
    draw_settings(picture, camera)
    draw_detections(picture, job.observation.detections)
    path.write_bytes(jpeg(picture))


def _advice(camera: Camera, fps: float) -> Iterator[str]:
    rules = camera.rules
    if not any(rule for name, rule in rules if not name.startswith("camera_")):
        yield "note: no rule is on"
    if round(fps) < SLOWEST_USEFUL_FPS:
        yield f"note: below {SLOWEST_USEFUL_FPS} frames a second, lumps may be miscounted; raise the camera's rate"
    if rules.count and camera.zone and not inside(np.linspace(*rules.count.line, 200), np.array(camera.zone)).any():
        raise SeamwatchError("the count line lies outside the zone, so nothing would be counted")

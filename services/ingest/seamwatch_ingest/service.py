"""Ingest as a service: publishes each of its cameras to that camera's `frames` topic."""

import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from seamwatch.cluster import metrics
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.retries import keep_trying
from seamwatch.cluster.scheduler import Steps, Task, sleep
from seamwatch.cluster.sharing import Sharing
from seamwatch.errors import SeamwatchError
from seamwatch.site import Camera
from seamwatch.site_watch import SiteWatch
from seamwatch.times import SECOND, rfc3339, to_us
from seamwatch.v1.frames_pb2 import FrameRecord, Recording
from seamwatch_ingest.frames_log import FramesLog
from seamwatch_ingest.host_clock import HOST_CLOCK
from seamwatch_ingest.live_feed import LiveFeed
from seamwatch_ingest.recordings import fingerprint, open_recording, read_records
from seamwatch_ingest.stamper import Stamper

LINGER_MS = 40
"""Gathers a frame from each camera into one request, since a request costs more CPU than a frame's tracking."""
READ_AHEAD = 1500
"""A recording runs at most this many records ahead of the detector, so that none expires unread."""
ASK_SECONDS = 0.5
RECORDS_A_TURN = 16


def serve(watch: SiteWatch, stop: threading.Event) -> None:
    with Replica(watch, "ingest", stop, LINGER_MS) as replica:
        Sharing(replica, replica.topics.frames, _Ingest(replica).publish, 2, identity=_source_of).run()


def _source_of(camera: Camera) -> object:
    """All else is stamped into the stream as it runs, with no break."""
    return camera.source, camera.fps, camera.start_time


class _Ingest:
    def __init__(self, replica: Replica) -> None:
        self._replica, self._inputs = replica, replica.follow_inputs(replica.follower())
        self._admin = replica.enter_context(closing(keep_trying(replica.clients.admin, replica.stop)))
        self._asking, self._asked_at = threading.Lock(), 0.0
        self._detected: dict[str, int] = {}

    def publish(self, camera: Camera, task: Task) -> Steps[None]:
        location, frames = self._replica.site.locate(camera), FramesLog(self._replica, camera.id, task)
        if isinstance(location, Path):
            return self._publish_recording(location, camera, frames, task)
        return self._publish_live(location, camera, frames, task)

    def _publish_live(self, url: str, camera: Camera, frames: FramesLog, task: Task) -> Steps[None]:
        last, fault = (yield from frames.take_over()), ""
        stamper = Stamper(camera.settings_json(), None, last.number, last.time_us)
        drive = partial(self._inputs.drive, camera.id)
        feed = LiveFeed(url, camera.fps, stamper, self._replica.site.max_lag, drive, give_up_on_login=False)
        with feed.reading(task.wake):
            while not feed.fault:
                camera = self._follow_settings(camera, stamper)
                if record := feed.take(0):
                    yield from frames.append(record)
                    metrics.note_frames(camera.id, 1, record.time_us, live=True)
                    fault = _log_changes(camera.id, record, fault)
                yield 0 if feed.has_more else 1
        yield from frames.append(stamper.no_video(feed.fault, HOST_CLOCK.now_us()))
        raise SeamwatchError(feed.fault)

    def _publish_recording(self, path: Path, camera: Camera, frames: FramesLog, task: Task) -> Steps[None]:
        source = yield from task.aside(partial(open_recording, path, camera))
        recording, last = Recording(fingerprint=fingerprint(source, camera)), (yield from frames.take_over())
        if last.stamp.recording.fingerprint == recording.fingerprint:
            recording, done = last.stamp.recording, last.number
            if last.HasField("end"):
                return
        else:
            recording.start_us, done = _start_of(camera, last), 0
        stamper = Stamper(camera.settings_json(), recording)
        for record in read_records(source, stamper):
            camera = self._follow_settings(camera, stamper)
            if record.number > done:
                while frames.owner.next_offset > self._detected.get(frames.topic, 0) + READ_AHEAD:
                    yield from frames.flush()
                    yield from sleep(ASK_SECONDS)
                    yield from task.aside(self._ask_how_far_detected)
                yield from frames.append(record)
                metrics.note_frames(camera.id, 1, record.time_us, live=False)
            if record.number % RECORDS_A_TURN == 0:
                yield 0
        yield from frames.flush()
        log.info(record.end.fault or "published the whole recording", extra={"camera": camera.id})

    def _follow_settings(self, camera: Camera, stamper: Stamper) -> Camera:
        if (latest := self._replica.latest(camera)) is not camera:
            stamper.use(latest.settings_json())
        return latest

    def _ask_how_far_detected(self) -> None:
        group = self._replica.topics.group("detector")
        with self._asking:
            if time.monotonic() - self._asked_at > ASK_SECONDS / 2:
                committed = self._admin.list_group_offsets({group: None})[group]
                self._detected = {part.topic: max(0, place.offset) for part, place in committed.items()}
                self._asked_at = time.monotonic()


def _start_of(camera: Camera, last: FrameRecord) -> int:
    start_us = to_us(camera.start_time) if camera.start_time else max(HOST_CLOCK.now_us(), last.time_us + 1)
    if start_us <= last.time_us:
        raise SeamwatchError(
            f"the recording starts before this camera's last frame, at {rfc3339(last.time_us)}: give it another id"
        )
    return start_us


def _log_changes(camera: str, record: FrameRecord, earlier_fault: str) -> str:
    if record.clock_step_us:
        log.warning("the clock stepped by %.1f s", record.clock_step_us / SECOND, extra={"camera": camera})
    if record.no_video.fault != earlier_fault:
        log.warning(record.no_video.fault or "the camera is back", extra={"camera": camera})
    return record.no_video.fault

"""Ingest as a service: publishes each of its cameras to that camera's `frames` topic."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from kafka import TopicPartition
from kafka.errors import KafkaError

from seamwatch.cluster import metrics
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import PassingError, Replica, keep_trying
from seamwatch.cluster.writers import DisplacedError, Owner, StoppedError
from seamwatch.errors import SeamwatchError
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND, now_us, rfc3339, to_us
from seamwatch.v1.frames_pb2 import FrameRecord, Recording
from seamwatch_ingest.live_feed import LiveFeed
from seamwatch_ingest.recordings import fingerprint, open_recording, read_records
from seamwatch_ingest.stamper import Stamper

LINGER_MS = 40
"""Gathers a frame from each camera into one request, since a request costs more CPU than a frame's tracking."""
READ_AHEAD = 1500
"""A recording runs at most this many records ahead of the detector, so that none expires unread."""


def serve(site: Site, stop: threading.Event) -> None:
    with Replica(site, "ingest", stop, LINGER_MS) as replica:
        admin = replica.enter_context(closing(keep_trying(replica.clients.admin, stop)))
        asking = threading.Lock()

        def read_by_detector(topic: str) -> int:
            part, group = TopicPartition(topic, 0), replica.topics.group("detector")
            with asking:
                committed = admin.list_group_offsets({group: [part]})[group].get(part)
            return max(0, committed.offset) if committed else 0

        def publish(camera: Camera, stop: threading.Event) -> None:
            location, frames = site.locate(camera), _FramesLog(replica, camera, stop)
            if isinstance(location, Path):
                _publish_recording(location, camera, frames, stop, read_by_detector)
            else:
                _publish_live(location, camera, frames, stop, site.max_lag)

        replica.share_cameras(replica.topics.frames, publish)


class _FramesLog:
    """A camera's topic. A stray record in it costs nothing: what that voided is written again."""

    def __init__(self, replica: Replica, camera: Camera, stop: threading.Event) -> None:
        self._replica, self._camera, self._stop = replica, camera.id, stop
        self.topic = replica.topics.frames(camera.id)
        self._unconfirmed: deque[FrameRecord] = deque()

    def take_over(self) -> FrameRecord:
        """Return the last record that counts, with the stamp that holds for it; an empty one if there is none."""
        lookup = self._replica.lookup
        first = lookup.extent(self.topic).start
        self.owner = Owner(self._replica.producer, self._stop, self.topic)
        self._last = FrameRecord()
        for entry in lookup.backwards(self.topic, FrameRecord, range(first, self.owner.mark)):
            self._last = self._last if self._last.number else entry.body
            if entry.body.HasField("stamp"):
                self._last.stamp.CopyFrom(entry.body.stamp)
                break
        return self._last

    def append(self, record: FrameRecord) -> None:
        self._unconfirmed.append(record)
        self.owner.append(record.SerializeToString())
        self._settle(self.owner.wait_for_room)
        metrics.STAGES.lap("ingest")

    def flush(self) -> None:
        while self._unconfirmed:
            self._settle(self.owner.flush)

    def _settle(self, wait: Callable[[], None]) -> None:
        try:
            wait()
            while len(self._unconfirmed) > self.owner.sent - self.owner.confirmed():
                self._last = self._unconfirmed.popleft()
        except (DisplacedError, KafkaError):
            ours = [(record.number, record.time_us) for record in (self._last, *self._unconfirmed)]
            last = keep_trying(self.take_over, self._stop, self._camera)
            if (last.number, last.time_us) not in ours:
                raise PassingError("another replica has published this camera") from None
            for _ in range(ours.index((last.number, last.time_us))):
                self._unconfirmed.popleft()
            for record in self._unconfirmed:
                self.owner.append(record.SerializeToString())


def _publish_live(url: str, camera: Camera, frames: _FramesLog, stop: threading.Event, max_lag: float) -> None:
    last = frames.take_over()
    stamper = Stamper(camera.settings_json(), None, last.number, last.time_us)
    feed, fault = LiveFeed(url, camera.fps, stamper, max_lag, give_up_on_login=False), ""
    with closing(feed.records(stop)) as records:
        for record in records:
            if record.HasField("end"):
                raise SeamwatchError(record.end.fault)
            frames.append(record)
            metrics.note_frames(camera.id, 1, record.time_us, live=True)
            if record.clock_step_us:
                log.warning("the clock stepped by %.1f s", record.clock_step_us / SECOND, extra={"camera": camera.id})
            if fault != (fault := record.no_video.fault):
                log.warning(fault or "the camera is back", extra={"camera": camera.id})


def _publish_recording(
    path: Path, camera: Camera, frames: _FramesLog, stop: threading.Event, read_by_detector: Callable[[str], int]
) -> None:
    source = open_recording(path, camera)
    recording, last = Recording(fingerprint=fingerprint(source, camera)), frames.take_over()
    if last.stamp.recording.fingerprint == recording.fingerprint:
        recording, done = last.stamp.recording, last.number
        if last.HasField("end"):
            return
    else:
        recording.start_us, done = to_us(camera.start_time) if camera.start_time else max(now_us(), last.time_us + 1), 0
        if recording.start_us <= last.time_us:
            raise SeamwatchError(
                f"the recording starts before this camera's last frame, at {rfc3339(last.time_us)}: give it another id"
            )
    allowed = 0
    for record in read_records(source, Stamper(camera.settings_json(), recording)):
        while record.number > done and frames.owner.next_offset > allowed:
            allowed = read_by_detector(frames.topic) + READ_AHEAD
            if frames.owner.next_offset > allowed:
                frames.flush()
                stop.wait(0.5)
            if stop.is_set():
                raise StoppedError
        if record.number > done:
            frames.append(record)
            metrics.note_frames(camera.id, 1, record.time_us, live=False)
    frames.flush()
    log.info(record.end.fault or "published the whole recording", extra={"camera": camera.id})

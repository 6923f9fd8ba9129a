"""The rules as a service: reads each of its cameras' `tracks`, and writes events, snapshots and live status.

A snapshot is written only once every event before it is durable. A restart repeats the events since then, under the
same IDs, and storage drops the repeats.
"""

import math
import threading
import time
from contextlib import suppress

from seamwatch.cluster import metrics
from seamwatch.cluster.checkpoints import latest_checkpoint, offsets_after
from seamwatch.cluster.entries import Entry
from seamwatch.cluster.follower import Follower
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.scheduler import Steps, Task, until
from seamwatch.cluster.sharing import Sharing
from seamwatch.cluster.writers import StoppedError, Writer
from seamwatch.site import Camera
from seamwatch.site_watch import SiteWatch
from seamwatch.times import SECOND
from seamwatch.v1.checkpoints_pb2 import Checkpoint, Position
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import StatusReport
from seamwatch.v1.tracks_pb2 import TrackRecord
from seamwatch_rules.journal import GAP
from seamwatch_rules.rules import Rules

SNAPSHOT_EVERY = 30 * SECOND
"""Of capture time."""
STATUS_SECONDS = 0.5
"""Under a second, so that the wait for the next report alone never makes a camera stale."""
REPEAT_SECONDS = 5.0
"""A status that has not changed is sent again for a storage replica that has just started."""
LINGER_MS = 10


def serve(watch: SiteWatch, stop: threading.Event) -> None:
    with Replica(watch, "rules", stop, LINGER_MS) as replica:
        follower = replica.follower(for_cameras=True)
        Sharing(
            replica, replica.topics.tracks, lambda camera, task: _Judge(replica, camera).run(follower, task), 1
        ).run()


class _Judge:
    def __init__(self, replica: Replica, camera: Camera) -> None:
        self._replica, self._camera, self._topic = replica, camera.id, replica.topics.tracks(camera.id)
        self._writer, self._rules = Writer(replica.producer, replica.stop), Rules(camera.id)
        self._position: Position | None = None
        self._reported_at, self._news_waits = -math.inf, REPEAT_SECONDS

    def run(self, follower: Follower, task: Task) -> Steps[None]:
        replica = self._replica
        offset = yield from task.aside(self._restore)
        try:
            with follower.follow(self._topic, TrackRecord, offset, task.wake) as subscription:
                while True:
                    if entries := subscription.take(0):
                        yield from self._judge(entries)
                        replica.read_offsets[self._topic] = subscription.offset
                    if time.monotonic() >= self._reported_at + self._news_waits:
                        self._reported_at, self._news_waits = time.monotonic(), REPEAT_SECONDS
                        replica.report(self._camera, StatusReport(status=self._rules.status()))
                    metrics.STAGES.lap("rules")
                    yield 0 if len(entries) > 1 else self._reported_at + self._news_waits - time.monotonic()
        except GeneratorExit:
            if self._camera not in replica.site.by_id:
                self._abandon()
            raise

    def _restore(self) -> int:
        replica = self._replica
        offsets = replica.lookup.extent(self._topic)
        if snapshot := latest_checkpoint(replica.lookup, replica.topics, self._camera, "rules", offsets):
            self._rules, self._position = Rules(self._camera, snapshot.rules), snapshot.position
        return offsets_after(snapshot, offsets).start

    def _judge(self, entries: list[Entry[TrackRecord]]) -> Steps[None]:
        rules, self._news_waits = self._rules, min(self._news_waits, STATUS_SECONDS)
        for entry in entries:
            before, self._position = rules.time_us, entry.position
            self._publish(rules.update(entry.body))
            if rules.time_us // SNAPSHOT_EVERY > before // SNAPSHOT_EVERY or entry.body.observation.HasField("end"):
                yield from until(self._writer.is_flushed)
                self._save()
        metrics.note_frames(self._camera, len(entries), rules.time_us, live=not rules.is_recording)
        yield from until(self._writer.has_room)

    def _publish(self, events: list[Event]) -> None:
        for event in events:
            self._writer.send(self._replica.topics.events, event.SerializeToString())
            if event.state:
                self._news_waits = 0
            if event.kind == GAP:
                metrics.GAPS.labels(event.camera, event.details.reason).inc()
                metrics.GAP_SECONDS.labels(event.camera).inc(max(0, event.details.seconds))

    def _save(self) -> None:
        saved = Checkpoint(position=self._position, rules=self._rules.save())
        self._writer.send(self._replica.topics.checkpoints(self._camera), saved.SerializeToString())

    def _abandon(self) -> None:
        if clears := self._rules.abandon("camera_removed"):
            self._publish(clears)
            with suppress(StoppedError):
                self._writer.flush()
                self._save()

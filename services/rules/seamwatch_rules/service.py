"""The rules as a service: reads each of its cameras' `tracks`, and writes events, snapshots and live status.

A snapshot is written only once every event before it is durable. A restart repeats the events since then, under the
same IDs, and storage drops the repeats.
"""

import threading
import time

from seamwatch.cluster import metrics
from seamwatch.cluster.checkpoints import latest_checkpoint, offsets_after
from seamwatch.cluster.follower import Follower
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.writers import Writer
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND
from seamwatch.v1.checkpoints_pb2 import Checkpoint
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import StatusReport
from seamwatch.v1.tracks_pb2 import TrackRecord
from seamwatch_rules.rules import GAP, Rules

SNAPSHOT_EVERY = 30 * SECOND
"""Of capture time."""
STATUS_SECONDS = 0.5
"""Under a second, so that the wait for the next report alone never makes a camera stale."""


def serve(site: Site, stop: threading.Event) -> None:
    with Replica(site, "rules", stop) as replica:
        follower = replica.follower()
        replica.share_cameras(replica.topics.tracks, lambda camera, stop: _judge(replica, follower, camera, stop))


def _judge(replica: Replica, follower: Follower, camera: Camera, stop: threading.Event) -> None:
    topics, topic = replica.topics, replica.topics.tracks(camera.id)
    offsets = replica.lookup.extent(topic)
    snapshot = latest_checkpoint(replica.lookup, topics, camera.id, "rules", offsets)
    rules, writer = Rules(camera.id, snapshot.rules if snapshot else None), Writer(replica.producer, stop)
    report_at = 0.0
    with follower.follow(topic, TrackRecord, offsets_after(snapshot, offsets).start) as subscription:
        while not stop.is_set():
            entries = subscription.take(STATUS_SECONDS)
            for entry in entries:
                before = rules.time_us
                for event in rules.update(entry.body):
                    writer.send(topics.events, event.SerializeToString())
                    _count_gap(event)
                    report_at = 0.0 if event.state else report_at
                if rules.time_us // SNAPSHOT_EVERY > before // SNAPSHOT_EVERY or entry.body.observation.HasField("end"):
                    writer.flush()
                    saved = Checkpoint(position=entry.position, rules=rules.save())
                    writer.send(topics.checkpoints(camera.id), saved.SerializeToString())
            writer.wait_for_room()
            if entries:
                replica.read_offsets[topic] = subscription.offset
                metrics.note_frames(camera.id, len(entries), rules.time_us, live=not rules.is_recording)
            if time.monotonic() >= report_at:
                report_at = time.monotonic() + STATUS_SECONDS
                replica.report(camera.id, StatusReport(status=rules.status()))
            metrics.STAGES.lap("rules")


def _count_gap(event: Event) -> None:
    if event.kind == GAP:
        metrics.GAPS.labels(event.camera, event.details.reason).inc()
        metrics.GAP_SECONDS.labels(event.camera).inc(max(0, event.details.seconds))

"""Evidence in the cluster: alarms come from the `events` topic, and packets from each camera's `frames`."""

import math
import threading
import time
from collections import deque
from contextlib import suppress

from seamwatch.cluster.follower import Follower
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import Replica
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch_storage.evidence.collector import MOST_BYTES, Collector
from seamwatch_storage.evidence.folder import EvidenceFolder

SAVE_SECONDS = 10


def collect_evidence(replica: Replica, follower: Follower, folder: EvidenceFolder, stop: threading.Event) -> None:
    """The folder notes the first event that is not yet dealt with, so a crash costs no evidence."""
    topic, settings = replica.topics.events, replica.site.evidence
    collector, mark = Collector(folder, _KafkaFootage(replica), settings, log.warning), folder.path / f"{topic}.offset"
    offsets, saved, saved_at = replica.lookup.extent(topic), -1, 0.0
    with suppress(FileNotFoundError, ValueError):
        saved = int(mark.read_text())
    with follower.follow(topic, Event, saved if offsets.start <= saved <= offsets.stop else offsets.start) as events:
        while not stop.is_set():
            for entry in events.take(0.5):
                collector.note(entry.body, time.time(), entry.offset)
            collector.work(time.time())
            done = collector.pending[0].offset if collector.pending else events.offset
            if done != saved and time.monotonic() - saved_at > SAVE_SECONDS:
                folder.path.mkdir(parents=True, exist_ok=True)
                mark.write_text(str(saved := done))
                saved_at = time.monotonic()


class _KafkaFootage:
    def __init__(self, replica: Replica) -> None:
        self._lookup, self._replica = replica.lookup, replica

    def newest_us(self, camera: str) -> float:
        topic = self._replica.topics.frames(camera)
        last = camera in self._replica.site.by_id and self._lookup.last(topic, FrameRecord, self._lookup.extent(topic))
        return last.body.time_us if last and not last.body.HasField("end") else math.inf

    def between(self, camera: str, since_us: int, until_us: int) -> list[FrameRecord]:
        lookup, topic = self._lookup, self._replica.topics.frames(camera)
        if camera not in self._replica.site.by_id:
            return []
        # Backwards from the end, so that a clip past the limit loses its start and keeps the alarm.
        records, size, whole = deque[FrameRecord](), 0, 0
        offsets = lookup.before(topic, FrameRecord, lambda record: record.time_us, until_us + 1)
        for entry in lookup.backwards(topic, FrameRecord, offsets):
            if (size := size + len(entry.value)) > MOST_BYTES:
                break
            records.appendleft(entry.body)
            if entry.body.HasField("stamp"):
                whole = len(records)
                if entry.body.time_us <= since_us:
                    break
        return list(records)[len(records) - whole :]

"""One tracker's hold on one camera, from takeover to the end of the stream.

The order that loses nothing: mark the topic, rebuild the state from what counts before the mark, append, and only once
a record is known to count, acknowledge it and save the state that includes it.
"""

import threading
from collections import deque
from dataclasses import dataclass

from seamwatch.cluster.checkpoints import latest_checkpoint, offsets_after
from seamwatch.cluster.entries import position_of
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.writers import Owner, Writer
from seamwatch.times import SECOND
from seamwatch.v1.checkpoints_pb2 import Checkpoint
from seamwatch.v1.tracking_pb2 import Acknowledgement
from seamwatch.v1.tracks_pb2 import Observation, TrackRecord
from seamwatch_tracker.cache import CheckpointCache
from seamwatch_tracker.tracker import Tracker

CACHE_EVERY = 2 * SECOND
KEEP_EVERY = 60 * SECOND
"""Of capture time, in Redis and in Kafka."""


@dataclass(frozen=True, slots=True)
class _Unconfirmed:
    time_us: int
    frames_offset: int
    checkpoint: Checkpoint | None
    keep: bool


class Tenure:
    def __init__(self, replica: Replica, cache: CheckpointCache, camera: str, stop: threading.Event) -> None:
        self._replica, self._cache, self._camera = replica, cache, camera
        self._topic = replica.topics.tracks(camera)
        first = replica.lookup.extent(self._topic).start
        self._owner = Owner(replica.producer, stop, self._topic)
        self._checkpoints = Writer(replica.producer, stop)
        self._unconfirmed: deque[_Unconfirmed] = deque()
        self._acknowledged = Acknowledgement()
        self._tracker = self._rebuild(range(first, self._owner.mark))

    def add(self, observation: Observation) -> None:
        before, now = self._tracker.time_us, observation.time_us
        record = self._tracker.update(observation)
        keep = now // KEEP_EVERY > before // KEEP_EVERY or observation.HasField("end")
        if keep:  # So that a reader with no checkpoint soon learns the settings.
            record.observation.stamp.CopyFrom(observation.stamp)
        value, checkpoint = record.SerializeToString(), None
        if keep or now // CACHE_EVERY > before // CACHE_EVERY:
            position = position_of(self._owner.next_offset, value)
            checkpoint = Checkpoint(position=position, tracker=self._tracker.save())
        self._owner.append(value)
        self._unconfirmed.append(_Unconfirmed(now, observation.frames_offset, checkpoint, keep))

    def acknowledgement(self) -> Acknowledgement:
        """Raise if the camera has been taken over."""
        confirmed, latest = self._owner.confirmed(), self._acknowledged
        self._checkpoints.confirmed()
        while latest.observations < confirmed:
            done = self._unconfirmed.popleft()
            latest.time_us, latest.frames_offset = done.time_us, done.frames_offset
            latest.observations += 1
            if done.checkpoint:
                self._cache.put(self._topic, done.checkpoint)
                if done.keep:
                    self._checkpoints.send(
                        self._replica.topics.checkpoints(self._camera), done.checkpoint.SerializeToString()
                    )
        return latest

    def _rebuild(self, offsets: range) -> Tracker:
        lookup = self._replica.lookup
        checkpoint = self._cache.get(self._topic)
        if not (
            checkpoint
            and checkpoint.HasField("tracker")
            and lookup.holds(self._topic, TrackRecord, checkpoint.position, offsets)
        ):
            checkpoint = latest_checkpoint(lookup, self._replica.topics, self._camera, "tracker", offsets)
        tracker = Tracker(checkpoint.tracker if checkpoint else None)
        for entry in lookup.read(self._topic, TrackRecord, offsets_after(checkpoint, offsets)):
            tracker.catch_up(entry.body)
        last = lookup.last(self._topic, TrackRecord, offsets)
        self._acknowledged.time_us = tracker.time_us
        self._acknowledged.frames_offset = last.body.observation.frames_offset if last else 0
        return tracker

"""Reads what a topic already holds: ranges, the last record of a kind, and places by capture time."""

import bisect
import threading
import time
from collections.abc import Callable, Collection, Iterator
from typing import Any

from kafka import TopicPartition
from kafka.errors import KafkaTimeoutError

from seamwatch.cluster.clients import Clients
from seamwatch.cluster.entries import Body, Entry, entries
from seamwatch.v1.checkpoints_pb2 import Position

PATIENCE_SECONDS = 5
FIRST_STRIDE, LONGEST_STRIDE = 8, 256


class Lookup:
    """Threads may share it."""

    def __init__(self, clients: Clients) -> None:
        # A fetch that waits at a topic's end holds up the next request on its connection.
        self._consumer = clients.consumer(fetch_max_wait_ms=5, enable_incremental_fetch_sessions=False)
        self._lock = threading.Lock()

    def learn(self, topics: Collection[str]) -> None:
        self._consumer.learn(topics)

    def close(self) -> None:
        self._consumer.close(timeout_ms=1000)

    def extent(self, topic: str) -> range:
        """Return the offsets that have not expired."""
        part, patience = TopicPartition(topic, 0), 1000 * PATIENCE_SECONDS
        with self._lock:
            first = self._consumer.beginning_offsets([part], patience)[part]
            return range(first, self._consumer.end_offsets([part], patience)[part])

    def exists(self, topic: str) -> bool:
        with self._lock:
            return topic in self._consumer.topics()

    def read(self, topic: str, kind: type[Body], offsets: range) -> Iterator[Entry[Body]]:
        start = offsets.start
        while start < offsets.stop:
            records = self._fetch(topic, start, offsets.stop - start)
            yield from entries((record for record in records if record.offset < offsets.stop), kind)
            start = records[-1].offset + 1

    def at(self, topic: str, kind: type[Body], offset: int) -> Entry[Body] | None:
        return next(self.read(topic, kind, range(offset, offset + 1)), None)

    def last(
        self, topic: str, kind: type[Body], offsets: range, wanted: Callable[[Body], bool] = lambda _: True
    ) -> Entry[Body] | None:
        return next((entry for entry in self.backwards(topic, kind, offsets) if wanted(entry.body)), None)

    def backwards(self, topic: str, kind: type[Body], offsets: range) -> Iterator[Entry[Body]]:
        stride = FIRST_STRIDE
        while offsets:
            yield from reversed(list(self.read(topic, kind, offsets[-stride:])))
            offsets, stride = offsets[:-stride], min(4 * stride, LONGEST_STRIDE)

    def before(self, topic: str, kind: type[Body], time_of: Callable[[Body], int], time_us: int) -> range:
        """Return the offsets before about this capture time. Kafka's own timestamps say when a record was written."""
        offsets = self.extent(topic)

        def is_late(offset: int) -> bool:
            entry = next(self.read(topic, kind, range(offset, offsets.stop)), None)
            return entry is None or time_of(entry.body) >= time_us

        return offsets[: bisect.bisect_left(offsets, True, key=is_late)]

    def holds(self, topic: str, kind: type[Body], position: Position, offsets: range) -> bool:
        """Tell whether a saved position belongs to this topic. One that has expired is taken on trust."""
        if position.offset not in offsets:
            return position.offset < offsets.start
        entry = self.at(topic, kind, position.offset)
        return entry is not None and entry.position == position

    def _fetch(self, topic: str, start: int, most: int) -> list[Any]:
        part = TopicPartition(topic, 0)
        with self._lock:
            deadline = time.monotonic() + PATIENCE_SECONDS
            if self._consumer.assignment() != {part}:
                self._consumer.assign([part])
                self._consumer.seek(part, start)
            elif self._consumer.position(part) != start:
                self._consumer.seek(part, start)
            while time.monotonic() < deadline:
                if records := self._consumer.poll(500, max_records=min(most, LONGEST_STRIDE)).get(part):
                    return list(records)
        raise KafkaTimeoutError(f"{topic} could not be read in {PATIENCE_SECONDS} s")

"""Writing to topics, with a bound on what waits for the broker: the producer's own buffer has none."""

import threading
import time
from collections import deque
from typing import Any

from kafka import KafkaProducer

from seamwatch.cluster import entries, metrics
from seamwatch.errors import SeamwatchError

WINDOW_RECORDS = 512
WINDOW_BYTES = 4 * 2**20
MARK_SECONDS = 10


class StoppedError(Exception):
    """The task was told to stop while it waited."""


class DisplacedError(SeamwatchError):
    """Another writer's record came between this one's, so its unconfirmed records do not count."""


class Writer:
    """Appends to topics that have many writers. Used from one thread at a time."""

    def __init__(self, producer: KafkaProducer, stop: threading.Event) -> None:
        self._producer, self._stop = producer, stop
        self._in_flight: deque[tuple[Any, int, int | None]] = deque()
        self._bytes = 0
        self.sent = 0
        self._confirmed = 0

    def send(self, topic: str, value: bytes) -> None:
        self._send(topic, value, entries.shared_headers(value), None)

    def confirmed(self) -> int:
        """Return how many records are durable and count. Raise if one has failed."""
        while self._in_flight and self._in_flight[0][0].is_done:
            future, size, expected = self._in_flight[0]
            offset = future.get().offset
            if expected is not None and not entries.landed_as_expected(expected, offset):
                raise DisplacedError("another writer has written to the topic")
            self._in_flight.popleft()
            self._bytes -= size
            self._confirmed += 1
        return self._confirmed

    def has_room(self) -> bool:
        return self.sent - self.confirmed() < WINDOW_RECORDS and self._bytes < WINDOW_BYTES

    def is_flushed(self) -> bool:
        return self.confirmed() == self.sent

    def flush(self) -> None:
        while not self.is_flushed():
            self._pause()

    def _pause(self) -> None:
        if self._stop.wait(0.02):
            raise StoppedError

    def _send(self, topic: str, value: bytes, headers: list[tuple[str, bytes]], expected: int | None) -> None:
        self._in_flight.append((self._producer.send(topic, value, headers=headers, partition=0), len(value), expected))
        self._bytes += len(value)
        self.sent += 1


class Owner(Writer):
    """The one writer of a camera's topic. It takes the topic over by writing a mark, which fences all before it."""

    def __init__(self, producer: KafkaProducer, stop: threading.Event, topic: str) -> None:
        super().__init__(producer, stop)
        self._topic = topic
        marking = producer.send(topic, b"", headers=[(entries.MARK, b"")], partition=0)
        deadline = time.monotonic() + MARK_SECONDS
        while not marking.is_done and time.monotonic() < deadline:
            self._pause()
        self.mark: int = marking.get(timeout=0.01).offset
        """What counts before this offset is final."""
        metrics.TAKEOVERS.inc()

    @property
    def next_offset(self) -> int:
        return self.mark + 1 + self.sent

    def append(self, value: bytes) -> None:
        self._send(self._topic, value, [(entries.EXPECTED_OFFSET, b"%d" % self.next_offset)], self.next_offset)

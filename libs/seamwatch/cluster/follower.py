"""Follows many topics on one connection, and pauses each whose reader falls behind."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, Generic

from kafka import TopicPartition
from kafka.errors import OffsetOutOfRangeError

from seamwatch.cluster.clients import REST_SECONDS_A_TOPIC, Clients
from seamwatch.cluster.entries import Body, Entry, entries

WAITING_RECORDS = 200
WAITING_BYTES = 2 * 2**20
POLL_MS = 250
RECORDS_A_POLL = 500


class Subscription(Generic[Body]):
    def __init__(self, kind: type[Body], offset: int, wake: Callable[[], None] | None) -> None:
        self.offset = offset
        """Of the first record that `take` has not given."""
        self._kind, self._wake = kind, wake
        self._waiting: list[Any] = []
        self._bytes = 0
        self._fault: Exception | None = None
        self._arrived = threading.Condition()

    def take(self, timeout: float) -> list[Entry[Body]]:
        with self._arrived:
            self._arrived.wait_for(lambda: self._waiting or self._fault, timeout)
            if self._fault:
                raise self._fault
            records, self._waiting, self._bytes = self._waiting, [], 0
        if records:
            self.offset = records[-1].offset + 1
        return list(entries(records, self._kind))

    @property
    def is_full(self) -> bool:
        return self._fault is not None or len(self._waiting) >= WAITING_RECORDS or self._bytes >= WAITING_BYTES

    def deliver(self, records: list[Any], fault: Exception | None = None) -> None:
        with self._arrived:
            self._waiting += records
            self._bytes += sum(len(record.value or b"") for record in records)
            self._fault = self._fault or fault
            self._arrived.notify()
        if self._wake:
            self._wake()


class Follower:
    def __init__(self, clients: Clients) -> None:
        self._consumer = clients.consumer(fetch_max_wait_ms=POLL_MS, fetch_max_bytes=8 * 2**20)
        self._wanted: dict[TopicPartition, Subscription[Any]] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @contextmanager
    def follow(
        self, topic: str, kind: type[Body], offset: int, wake: Callable[[], None] | None = None
    ) -> Iterator[Subscription[Body]]:
        part, subscription = TopicPartition(topic, 0), Subscription(kind, offset, wake)
        self._wanted[part] = subscription
        try:
            yield subscription
        finally:
            del self._wanted[part]

    def learn(self, topics: Collection[str]) -> None:
        self._consumer.learn(topics)

    def close(self) -> None:
        self._closed.set()
        self._thread.join(2)

    def _run(self) -> None:
        current: dict[TopicPartition, Subscription[Any]] = {}
        while not self._closed.is_set():
            wanted = self._wanted.copy()
            try:
                if wanted != current:
                    self._assign(wanted, current)
                    current = wanted
                self._poll(current)
            except Exception as fault:
                # The readers start again from their checkpoints.
                gone = fault.args[0] if isinstance(fault, OffsetOutOfRangeError) else wanted
                for part in wanted.keys() & gone:
                    wanted[part].deliver([], fault)
                self._closed.wait(0.1)
        self._consumer.close(timeout_ms=1000)

    def _assign(self, wanted: dict[TopicPartition, Subscription[Any]], current: dict[TopicPartition, Any]) -> None:
        self._consumer.assign(list(wanted))
        for part, subscription in wanted.items():
            if current.get(part) is not subscription:
                self._consumer.seek(part, subscription.offset)

    def _poll(self, current: dict[TopicPartition, Subscription[Any]]) -> None:
        full = {part for part, subscription in current.items() if subscription.is_full}
        if len(full) == len(current):
            self._closed.wait(0.05)
            return
        paused = self._consumer.paused()
        self._consumer.pause(*full - paused)
        self._consumer.resume(*paused - full)
        for part, records in self._consumer.poll(POLL_MS, RECORDS_A_POLL + 4 * len(current)).items():
            current[part].deliver(records)
        self._closed.wait(2 * REST_SECONDS_A_TOPIC * len(current))

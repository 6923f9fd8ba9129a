"""Shares the cameras out among a service's replicas, through a Kafka consumer group that fetches nothing.

Two replicas may both hold a camera for a moment. Fencing and event IDs make that harmless.
"""

import time
from collections.abc import Collection
from typing import Any

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor

from seamwatch.cluster.clients import Clients

COMMIT_SECONDS = 20
REPEAT_SECONDS = 10
"""Offsets that have not moved are committed this often: ingest waits for them, and a commit may have been lost."""
SESSION_MS = 6000
"""How long a dead replica keeps its cameras: the least that a broker allows by default."""


class Membership(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, clients: Clients, group: str) -> None:
        self._consumer = clients.consumer(
            group_id=group,
            partition_assignment_strategy=[CooperativeStickyAssignor],
            session_timeout_ms=SESSION_MS,
            heartbeat_interval_ms=1000,
            auto_offset_reset="latest",
            retry_backoff_ms=500,  # Also how often an idle poll walks all the topics.
        )
        self._share: set[str] = set()
        self._commit: Any = None
        self._commit_deadline = self._repeat_at = 0.0
        self._committed: dict[str, int] = {}

    def subscribe(self, topics: Collection[str]) -> None:
        self._consumer.subscribe(list(topics), listener=self)

    def poll(self, seconds: float) -> set[str]:
        """Return the topics of this replica's cameras."""
        self._consumer.poll(1000 * seconds)
        # A join that outlasts the poll would be forgotten, with its new cameras, unless it was asked for outright.
        if (coordinator := self._consumer._coordinator).rejoining:
            coordinator.request_rejoin()
        return self._share

    def publish(self, offsets: dict[str, int]) -> None:
        """Commit how far each topic has been read. That shows the group's lag; nothing resumes from it."""
        now = time.monotonic()
        # One at a time, or they would pile up in an outage; but one that is never answered must not stop the rest.
        if self._commit and not self._commit.is_done and now < self._commit_deadline:
            return
        if now > self._repeat_at:
            self._committed, self._repeat_at = {}, now + REPEAT_SECONDS
        unsent = offsets.items() - self._committed.items()
        if moved := {topic: offset for topic, offset in unsent if topic in self._share}:
            self._committed |= moved
            parts = {TopicPartition(topic, 0): OffsetAndMetadata(offset, "", -1) for topic, offset in moved.items()}
            self._commit = self._consumer.commit_async(parts, callback=lambda *_: None)
            self._commit_deadline = now + COMMIT_SECONDS

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=2000)

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        held = self._consumer.assignment()
        self._consumer.pause(*held)
        self._share = {part.topic for part in held}

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._share = self._share - {part.topic for part in revoked}

    def on_partitions_lost(self, lost: Collection[TopicPartition]) -> None:
        """Keep them until the group says otherwise, or an outage would drop the video that ingest holds."""

"""A camera's `frames` topic. A stray record in it costs nothing: what that voided is written again."""

from collections import deque
from collections.abc import Callable

from kafka.errors import KafkaError

from seamwatch.cluster import metrics
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.retries import PassingError, retrying
from seamwatch.cluster.scheduler import Steps, Task, until
from seamwatch.cluster.writers import DisplacedError, Owner
from seamwatch.v1.frames_pb2 import FrameRecord


class FramesLog:
    def __init__(self, replica: Replica, camera: str, task: Task) -> None:
        self._replica, self._camera, self._task = replica, camera, task
        self.topic = replica.topics.frames(camera)
        self._unconfirmed: deque[FrameRecord] = deque()

    def take_over(self) -> Steps[FrameRecord]:
        """Return the last record that counts, with the stamp that holds for it; an empty one if there is none."""
        return self._task.aside(self._take_over)

    def append(self, record: FrameRecord) -> Steps[None]:
        self._unconfirmed.append(record)
        self.owner.append(record.SerializeToString())
        metrics.STAGES.lap("ingest")
        yield from self._settle(self.owner.has_room)

    def flush(self) -> Steps[None]:
        while self._unconfirmed:
            yield from self._settle(self.owner.is_flushed)

    def _take_over(self) -> FrameRecord:
        lookup = self._replica.lookup
        first = lookup.extent(self.topic).start
        self.owner = Owner(self._replica.producer, self._task.stopping, self.topic)
        self._last = FrameRecord()
        for entry in lookup.backwards(self.topic, FrameRecord, range(first, self.owner.mark)):
            self._last = self._last if self._last.number else entry.body
            if entry.body.HasField("stamp"):
                self._last.stamp.CopyFrom(entry.body.stamp)
                break
        return self._last

    def _settle(self, condition: Callable[[], bool]) -> Steps[None]:
        try:
            yield from until(condition)
            while len(self._unconfirmed) > self.owner.sent - self.owner.confirmed():
                self._last = self._unconfirmed.popleft()
        except (DisplacedError, KafkaError):
            ours = [(record.number, record.time_us) for record in (self._last, *self._unconfirmed)]
            last = yield from retrying(self.take_over, self._task.stopping, self._camera)
            if (last.number, last.time_us) not in ours:
                raise PassingError("another replica has published this camera") from None
            for _ in range(ours.index((last.number, last.time_us))):
                self._unconfirmed.popleft()
            for record in self._unconfirmed:
                self.owner.append(record.SerializeToString())

"""The cameras' last seconds in memory, where there is no Kafka to hold them."""

import math
import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import takewhile

from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch_storage.evidence.collector import MOST_BYTES

LAG = 5 * SECOND
"""How far the rules may be behind the newest packet."""


@dataclass
class _Group:
    """A keyframe, and the packets that need it."""

    records: list[FrameRecord] = field(default_factory=list)
    size: int = 0


class RecentFootage:
    def __init__(self, seconds: float) -> None:
        self._span = seconds * SECOND + LAG
        self._groups: dict[str, deque[_Group]] = defaultdict(deque)
        self._bytes: dict[str, int] = defaultdict(int)
        self._newest: dict[str, float] = defaultdict(float)
        self._lock = threading.Lock()

    def add(self, camera: str, record: FrameRecord) -> None:
        self._newest[camera] = math.inf if record.HasField("end") else record.time_us
        if not record.HasField("packet"):
            return
        with self._lock:
            groups, size = self._groups[camera], record.ByteSize()
            if record.HasField("stamp"):
                groups.append(_Group())
            if groups:
                groups[-1].records.append(record)
                groups[-1].size += size
                self._bytes[camera] += size
            while self._bytes[camera] > MOST_BYTES or (
                len(groups) > 1 and groups[1].records[0].time_us < record.time_us - self._span
            ):
                self._bytes[camera] -= groups.popleft().size

    def newest_us(self, camera: str) -> float:
        return self._newest[camera]

    def between(self, camera: str, since_us: int, until_us: int) -> list[FrameRecord]:
        with self._lock:
            groups = list(self._groups[camera])
            first = max((i for i, group in enumerate(groups) if group.records[0].time_us <= since_us), default=0)
            records = (record for group in groups[first:] for record in group.records)
            return list(takewhile(lambda record: record.time_us <= until_us, records))

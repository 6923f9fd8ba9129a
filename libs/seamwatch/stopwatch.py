"""Adds up the CPU time of each stage, whichever thread it runs in."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._lock = threading.Lock()
        self._thread = threading.local()

    def start(self) -> None:
        """Count this thread's time from now, and not from when it began."""
        self._thread.mark = time.thread_time()

    def lap(self, stage: str) -> None:
        """Charge a stage with this thread's CPU time since its last lap."""
        now = time.thread_time()
        with self._lock:
            self.seconds[stage] += now - getattr(self._thread, "mark", 0)
        self._thread.mark = now

    def laps(self, stage: str, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            self.lap(stage)
            yield item

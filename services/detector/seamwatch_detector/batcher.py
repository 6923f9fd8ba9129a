"""Where cameras' decoding threads leave jobs, and the inference thread takes them in batches."""

import threading
from collections import deque
from typing import Generic

from seamwatch.times import SECOND
from seamwatch_detector.detector import Job, Key

GATHER_SECONDS = 0.004
"""How long a batch that is not full waits for more."""
LIVE_DELAY = SECOND // 2
"""A thinned camera's oldest waiting frame is at most this much older than its newest."""
LIVE_DEPTH = 32


class Batcher(Generic[Key]):
    def __init__(self, batch_size: int) -> None:
        self._batch_size = batch_size
        self._lanes: dict[Key, deque[Job]] = {}
        self._waiting = 0
        self._closed = False
        lock = threading.Lock()
        self._filled, self._drained = threading.Condition(lock), threading.Condition(lock)

    def has_room(self, key: Key) -> bool:
        return len(self._lanes.get(key, ())) < self._batch_size

    def put(self, key: Key, job: Job) -> None:
        """Wait for room, so that nothing is lost."""
        with self._drained:
            self._drained.wait_for(lambda: self.has_room(key) or self._closed)
            self._append(key, job)

    def put_thinning(self, key: Key, job: Job) -> int:
        """Make room by dropping the oldest jobs, and return how many frames that cost."""
        with self._filled:
            lane, frames = self._append(key, job), 0
            while len(lane) > LIVE_DEPTH or job.observation.time_us - lane[0].observation.time_us > LIVE_DELAY:
                dropped, following = lane.popleft().observation, lane[0].observation
                self._waiting -= 1
                frames += not dropped.HasField("no_video")
                following.gap = dropped.gap or following.gap
                following.repeated &= dropped.repeated
                if dropped.HasField("view") and not following.HasField("view"):
                    following.view.CopyFrom(dropped.view)
            return frames

    def take(self, timeout: float) -> list[tuple[Key, Job]]:
        """Take one job from each camera in turn, so that none starves another."""
        batch: list[tuple[Key, Job]] = []
        with self._filled:
            if self._filled.wait_for(lambda: self._waiting, timeout):
                self._filled.wait_for(lambda: self._waiting >= self._batch_size, GATHER_SECONDS)
            while self._lanes and len(batch) < self._batch_size:
                lane = self._lanes.pop(key := next(iter(self._lanes)))
                batch.append((key, lane.popleft()))
                if lane:
                    self._lanes[key] = lane
            self._waiting -= len(batch)
            self._drained.notify_all()
        return batch

    def close(self) -> None:
        with self._drained:
            self._closed = True
            self._drained.notify_all()

    def _append(self, key: Key, job: Job) -> deque[Job]:
        lane = self._lanes.setdefault(key, deque())
        lane.append(job)
        self._waiting += 1
        if self._waiting in (1, self._batch_size):
            self._filled.notify()
        return lane

"""Where in a camera's `frames` topic the detector reads: where it goes on, and when it jumps ahead."""

import time
from collections import deque

from seamwatch.cluster.entries import Entry
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.scheduler import Steps, Task
from seamwatch.times import SECOND, now_us
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch.v1.tracking_pb2 import Acknowledgement
from seamwatch.view_sample import LOOK_BACK

LAG_CHECK_SECONDS = 2


class FramesPlace:
    def __init__(self, replica: Replica, camera: str, resume: Acknowledgement, task: Task) -> None:
        self._lookup, self._camera, self._resume, self._task = replica.lookup, camera, resume, task
        self.topic, self._max_lag = replica.topics.frames(camera), replica.site.max_lag * SECOND
        self._is_live, self._next_check = False, 0.0
        self._keyframes: deque[tuple[int, int]] = deque(maxlen=1024)
        """The times and offsets of the last few."""

    def first_offset(self) -> int:
        """The tracker's offset may have expired, or be from a topic that has since been made anew."""
        offsets, resume = self._lookup.extent(self.topic), self._resume
        if resume.time_us and resume.frames_offset in offsets:
            entry = self._lookup.at(self.topic, FrameRecord, resume.frames_offset)
            if entry and entry.body.time_us <= resume.time_us:
                return entry.offset
        return offsets.start

    def reach(self, entry: Entry[FrameRecord]) -> Steps[int | None]:
        """Return the offset to jump to, if a live camera is more than `max_lag` behind."""
        record = entry.body
        if _is_keyframe(record):
            self._is_live = not record.stamp.HasField("recording")
            self._keyframes.append((record.time_us, entry.offset))
        if not self._is_live or now_us() - record.time_us <= self._max_lag or time.monotonic() < self._next_check:
            return None
        newest = yield from self._task.aside(self._newest_keyframe)
        self._next_check = time.monotonic() + LAG_CHECK_SECONDS
        # Measured on ingest's clock alone, since this host's may be wrong.
        if not newest or newest.body.time_us - max(record.time_us, self._resume.time_us) <= self._max_lag:
            return None
        log.warning("over max_lag behind; jumping to the newest keyframe", extra={"camera": self._camera})
        self._keyframes.clear()
        return newest.offset

    def restart_offset(self, time_us: int) -> int:
        """Return the keyframe before the one that this frame follows, since an open GOP refers back to it.

        It is an earlier one still if the view's samples look back further.
        """
        keyframes = self._keyframes
        while len(keyframes) > 2 and keyframes[2][0] <= time_us and keyframes[1][0] <= time_us - LOOK_BACK:
            self._keyframes.popleft()
        return self._keyframes[0][1] if self._keyframes else 0

    def _newest_keyframe(self) -> Entry[FrameRecord] | None:
        return self._lookup.last(self.topic, FrameRecord, self._lookup.extent(self.topic), _is_keyframe)


def _is_keyframe(record: FrameRecord) -> bool:
    return record.HasField("stamp")

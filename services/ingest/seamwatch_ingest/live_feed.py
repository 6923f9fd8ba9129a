"""A live camera's records, for a reader that may fall behind."""

import threading
import time
from collections import deque
from collections.abc import Generator

from seamwatch.errors import describe
from seamwatch.times import now_us
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch_ingest.live import LiveCamera
from seamwatch_ingest.stamper import Stamper

BACKLOG_BYTES = 96 * 2**20
KEYFRAME_GRACE_SECONDS = 1.5


class Backlog:
    """Past its patience it jumps to the newest keyframe. If none comes soon after, it drops all that waits."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._waiting: deque[tuple[float, int, FrameRecord]] = deque()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, record: FrameRecord, now: float) -> None:
        self._waiting.append((now, size := record.ByteSize(), record))
        self._bytes += size
        if self._is_over(now - self._patience):
            starts = [index for index, (*_, waiting) in enumerate(self._waiting) if waiting.HasField("stamp")]
            for _ in range(max(starts, default=0)):
                self.take()
        if self._is_over(now - self._patience - KEYFRAME_GRACE_SECONDS):
            self._waiting, self._bytes = deque(), 0

    def take(self) -> FrameRecord:
        _, size, record = self._waiting.popleft()
        self._bytes -= size
        return record

    def _is_over(self, earliest: float) -> bool:
        return self._waiting[0][0] < earliest or self._bytes > BACKLOG_BYTES


class LiveFeed:
    """Reads the camera in a thread that never waits for the reader, so that capture times stay true under load."""

    def __init__(
        self, url: str, default_fps: float, stamper: Stamper, patience: float, *, give_up_on_login: bool
    ) -> None:
        self._stamper, self._give_up_on_login = stamper, give_up_on_login
        self._camera = LiveCamera(url, default_fps, stamper, self._publish)
        self._backlog = Backlog(patience)
        self._arrived = threading.Condition()
        self._fault = ""

    def records(self, stop: threading.Event) -> Generator[FrameRecord]:
        """Give records until told to stop, or end with one that holds the camera's fault."""
        done = threading.Event()
        threading.Thread(target=self._read, args=[done], daemon=True).start()
        next_tick = time.monotonic() + 1
        try:
            while not stop.is_set() and not self._fault:
                with self._arrived:
                    record = self._backlog.take() if self._arrived.wait_for(lambda: self._backlog, 0.2) else None
                if record:
                    yield record
                elif time.monotonic() >= next_tick:
                    next_tick = time.monotonic() + 1
                    self._camera.tick()
        finally:
            done.set()
        if self._fault:
            yield self._stamper.no_video(self._fault, now_us())
            yield self._stamper.end(self._fault)

    def _read(self, done: threading.Event) -> None:
        try:
            self._camera.run(done, give_up_on_login=self._give_up_on_login)
        except Exception as error:
            self._fault = describe(error)

    def _publish(self, record: FrameRecord) -> None:
        with self._arrived:
            self._backlog.put(record, time.monotonic())
            self._arrived.notify()

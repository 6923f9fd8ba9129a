"""A live camera's records, for a reader that may fall behind."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

from seamwatch.errors import describe
from seamwatch.times import now_us
from seamwatch.v1.frames_pb2 import Drive, FrameRecord
from seamwatch_ingest.host_clock import HOST_CLOCK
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
        self,
        url: str,
        default_fps: float,
        stamper: Stamper,
        patience: float,
        drive: Callable[[int], Drive],
        *,
        give_up_on_login: bool,
    ) -> None:
        self._stamper, self._give_up_on_login = stamper, give_up_on_login
        self._drive = drive
        self._camera = LiveCamera(url, default_fps, stamper, self._publish)
        self._backlog = Backlog(patience)
        self._arrived = threading.Condition()
        self._wake: Callable[[], None] = lambda: None
        self._next_tick = 0.0
        self.fault = ""
        """Set once the camera has been given up."""

    @contextmanager
    def reading(self, wake: Callable[[], None] = lambda: None) -> Iterator[None]:
        done, self._wake, self._next_tick = threading.Event(), wake, time.monotonic() + 1
        threading.Thread(target=self._read, args=[done], daemon=True).start()
        try:
            yield
        finally:
            done.set()

    @property
    def has_more(self) -> bool:
        return len(self._backlog) > 0

    def take(self, timeout: float) -> FrameRecord | None:
        with self._arrived:
            if self._arrived.wait_for(lambda: self._backlog, timeout):
                return self._backlog.take()
        if time.monotonic() >= self._next_tick:
            self._next_tick = time.monotonic() + 1
            self._camera.tick()
        return None

    def records(self, stop: threading.Event) -> Generator[FrameRecord]:
        """Give records until told to stop, or end with one that holds the camera's fault."""
        with self.reading():
            while not stop.is_set() and not self.fault:
                if record := self.take(0.2):
                    yield record
        if self.fault:
            yield self._stamper.no_video(self.fault, HOST_CLOCK.now_us())
            yield self._stamper.end(self.fault)

    def _read(self, done: threading.Event) -> None:
        try:
            self._camera.run(done, give_up_on_login=self._give_up_on_login)
        except Exception as error:
            self.fault = describe(error)

    def _publish(self, record: FrameRecord) -> None:
        record.drive = self._drive(now_us())
        with self._arrived:
            self._backlog.put(record, time.monotonic())
            self._arrived.notify()
        self._wake()

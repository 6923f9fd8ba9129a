"""Each camera's records, from a recording or from a live camera."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from seamwatch.errors import SeamwatchError
from seamwatch.times import now_us
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch_ingest.live import LiveCamera
from seamwatch_ingest.recordings import Source, read_records
from seamwatch_ingest.stamper import Stamper

SKIP_AFTER_SECONDS = 1.0
"""When decoding is this far behind, it jumps to the newest keyframe."""
DROP_AFTER_SECONDS = 2.5
"""When there is none to jump to, it drops what waits and starts again at the next."""


class Feed(Protocol):
    def records(self, stop: threading.Event) -> Iterator[FrameRecord]: ...


@dataclass(frozen=True)
class RecordingFeed:
    source: Source
    stamper: Stamper

    def records(self, stop: threading.Event) -> Iterator[FrameRecord]:
        return read_records(self.source, self.stamper)


class LiveFeed:
    """Reads the camera in a thread that never waits for the decoder, so that capture times stay true under load."""

    def __init__(self, url: str, default_fps: float, stamper: Stamper) -> None:
        self._stamper = stamper
        self._camera = LiveCamera(url, default_fps, stamper, self._publish)
        self._backlog: deque[tuple[float, FrameRecord]] = deque()
        self._arrived = threading.Condition()
        self._fault = ""

    def records(self, stop: threading.Event) -> Iterator[FrameRecord]:
        threading.Thread(target=self._read, args=[stop], daemon=True).start()
        next_tick = time.monotonic() + 1
        while not stop.is_set() and not self._fault:
            with self._arrived:
                self._arrived.wait_for(lambda: self._backlog or self._fault, 0.2)
                record = self._backlog.popleft()[1] if self._backlog else None
            if record:
                yield record
            elif time.monotonic() >= next_tick:
                next_tick = time.monotonic() + 1
                self._camera.tick()
        if self._fault:
            yield self._stamper.no_video(self._fault, now_us())
            yield self._stamper.end(self._fault)

    def _read(self, stop: threading.Event) -> None:
        try:
            self._camera.run(stop, give_up_on_login=True)
        except Exception as error:
            self._fault = describe(error)

    def _publish(self, record: FrameRecord) -> None:
        with self._arrived:
            backlog, now = self._backlog, time.monotonic()
            backlog.append((now, record))
            if now - backlog[0][0] > SKIP_AFTER_SECONDS:
                starts = [index for index, (_, waiting) in enumerate(backlog) if waiting.HasField("stamp")]
                for _ in range(max(starts, default=0)):
                    backlog.popleft()
            if now - backlog[0][0] > DROP_AFTER_SECONDS:
                backlog.clear()
            self._arrived.notify()


def describe(error: Exception) -> str:
    """Say what stopped a camera, with any login hidden."""
    return str(
        SeamwatchError(str(error) if isinstance(error, SeamwatchError | OSError) else f"internal error: {error!r}")
    )

"""Prometheus metrics."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from prometheus_client import REGISTRY, Counter, Gauge, Histogram
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from seamwatch.stopwatch import Stopwatch
from seamwatch.times import SECOND, now_us

LAG = Gauge("seamwatch_lag_seconds", "How old a live camera's latest frame was when this service took it", ["camera"])
FRAMES = Counter("seamwatch_frames", "Records that this service has handled", ["camera"])
BATCH_SIZE = Histogram("seamwatch_batch_size", "Frames in a detector's batch", buckets=[1, 2, 4, 8, 16, 32, 64])
GAPS = Counter("seamwatch_gaps", "Gap events", ["camera", "reason"])
GAP_SECONDS = Counter("seamwatch_gap_seconds", "Time that was not analysed", ["camera"])
TAKEOVERS = Counter("seamwatch_takeovers", "Times that this service has taken a topic over")
IGNORED = Counter("seamwatch_ignored_records", "Records that did not count or could not be read")
STORED = Counter("seamwatch_stored_events", "Events that this replica was the first to store")
CAMERAS = Gauge("seamwatch_cameras", "Cameras that this replica holds")
SITE_FILE_CURRENT = Gauge("seamwatch_site_file_current", "0 while the site file is wrong, and an older one is in use")
QUALITIES = Gauge("seamwatch_cameras_by_quality", "Cameras, as the API shows them", ["quality"])
STAGES = Stopwatch()
READY = threading.Event()
STUCK_SECONDS = 900
"""One step of work that takes longer never ends. TensorRT's first may take minutes."""
_steps_began: dict[str, float | None] = {}


class _StageTimes(Collector):
    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily("seamwatch_stage_cpu_seconds", "CPU time by stage", labels=["stage"])
        for stage, seconds in list(STAGES.seconds.items()):
            family.add_metric([stage], seconds)
        yield family


REGISTRY.register(_StageTimes())


def note_frames(camera: str, count: int, time_us: int, *, live: bool) -> None:
    FRAMES.labels(camera).inc(count)
    if live:
        LAG.labels(camera).set((now_us() - time_us) / SECOND)


def forget(camera: str) -> None:
    """A camera that has gone to another replica must not go on showing its last lag here."""
    with suppress(KeyError):
        LAG.remove(camera)


def note_oldest_step(starts: Iterable[float | None]) -> None:
    _steps_began["cameras"] = min(filter(None, starts), default=None)


@contextmanager
def watched_step() -> Iterator[None]:
    _steps_began["inference"] = time.monotonic()
    try:
        yield
    finally:
        _steps_began["inference"] = None


def is_alive() -> bool:
    return all(time.monotonic() - began < STUCK_SECONDS for began in list(_steps_began.values()) if began)

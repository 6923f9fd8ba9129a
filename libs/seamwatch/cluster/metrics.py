"""Prometheus metrics."""

from collections.abc import Iterator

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
STAGES = Stopwatch()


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

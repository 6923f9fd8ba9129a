"""Times a live stream that has no timestamps by when its frames arrive."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from seamwatch.times import SECOND
from seamwatch_ingest.stamper import Piece, StreamTiming

MEASURE_FOR = SECOND
MIN_STEPS, MAX_MEASURED_FRAMES = 2, 2000
MIN_WAIT = 2000
"""A frame that comes sooner after another was waiting in a buffer."""
TIME_GAIN, INTERVAL_GAIN = 0.2, 0.02
MAX_JITTER = SECOND // 10
"""A frame that is later than this was captured late, and not just delivered late."""

Arrival = tuple[Piece, int]
"""A frame, and the monotonic time at which it came."""


def timed_by_arrival(timing: StreamTiming, arrivals: Iterator[Arrival]) -> tuple[StreamTiming, Iterator[Piece]]:
    """Spend the first frames on measuring the rate. A stream that ends before that keeps the rate that it was given."""
    latest: list[Arrival] = []
    began, steps = None, 0
    for piece, arrival in islice(arrivals, MAX_MEASURED_FRAMES):
        waited = bool(latest) and arrival - latest[0][1] >= MIN_WAIT
        latest = [(piece, arrival)]
        if began is None:
            began = arrival if waited else None
        elif (steps := steps + 1) >= MIN_STEPS and waited and arrival - began >= MEASURE_FOR:
            timing = replace(timing, interval_us=round((arrival - began) / steps))
            break
    return timing, _smoothed(chain(latest, arrivals), timing.interval_us)


def _smoothed(arrivals: Iterator[Arrival], interval: float) -> Iterator[Piece]:
    """An alpha-beta filter keeps the network's jitter out of the speeds that are measured, and follows the rate."""
    time: float | None = None
    for piece, arrival in arrivals:
        if time is None:
            time = arrival
        else:
            error = arrival - (time + interval)
            filtered = min(max(time + interval + TIME_GAIN * error, arrival - MAX_JITTER), arrival + MAX_JITTER)
            time = max(filtered, time + min(interval / 2, MAX_JITTER / 5))
            interval = max(MIN_WAIT, interval + INTERVAL_GAIN * min(error, 4 * interval))
        yield replace(piece, pts_us=round(time))

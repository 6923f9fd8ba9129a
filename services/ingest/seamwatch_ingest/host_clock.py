"""The host's clock, without its brief faults. Capture time cannot go back, so one wrong reading would stay."""

import threading
import time
from collections.abc import Callable

from seamwatch.times import SECOND, now_us

MAX_DRIFT = SECOND
"""A larger change against the monotonic clock is a step."""
STEP_HOLDS = 10 * SECOND
"""A step is believed once it has lasted this long. Until then, time runs on by the monotonic clock."""
SETTLING = 2 * SECOND
"""At start there is nothing to compare the clock with but itself, this much later."""


def _monotonic_us() -> int:
    return time.monotonic_ns() // 1000


class HostClock:
    def __init__(self, wall: Callable[[], int] = now_us, monotonic: Callable[[], int] = _monotonic_us) -> None:
        self._wall, self._monotonic = wall, monotonic
        self._lock = threading.Lock()
        self._began = self._stepped_at = monotonic()
        self._offset = self._stepped_offset = wall() - self._began
        self._has_answered = False

    def seconds_to_settle(self) -> float:
        return max(0, self._began + SETTLING - self._monotonic()) / SECOND

    def now_us(self) -> int:
        with self._lock:
            elapsed = self._monotonic()
            offset = self._wall() - elapsed
            if abs(offset - self._stepped_offset) > MAX_DRIFT:
                self._stepped_offset, self._stepped_at = offset, elapsed
            # Of two readings at start the earlier is the safe one, since capture time can still go forward.
            safer = not self._has_answered and offset < self._offset
            if safer or abs(offset - self._offset) <= MAX_DRIFT or elapsed - self._stepped_at >= STEP_HOLDS:
                self._offset = self._stepped_offset = offset
            self._has_answered = True
            return elapsed + self._offset


HOST_CLOCK = HostClock()
"""One for the process, so that a camera that starts during a fault has the others' past to go by."""

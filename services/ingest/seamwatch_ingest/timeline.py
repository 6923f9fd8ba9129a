"""Gives packets capture times that rise strictly in display order, whatever the camera's timestamps do."""

import bisect
import math

from seamwatch.times import SECOND

REORDER_DEPTH = 16
"""The most frames that H.264 and H.265 let a decoder hold back."""
CLOCK_STEP = 2 * SECOND
"""A larger difference from the host's clock is a step, and not drift."""
NETWORK_JITTER = SECOND // 4
SLEW = 0.02
"""How much faster or slower than the camera's clock capture time runs, to follow the host's."""


class Timeline:
    """All times are in microseconds, and packets come in decoding order."""

    def __init__(self, last: int) -> None:
        self.last = last
        """The latest time given out."""
        self._clock_step = 0
        self._far_ahead = False
        self._pinned: tuple[int | None, int] | None = None
        self._floor: float = last
        self.restart(interval=SECOND // 25, reorders=False)

    def restart(self, interval: int, *, reorders: bool, longest_jump: float = math.inf) -> None:
        """Begin a stream whose timestamps owe nothing to those before. A longer jump in them is not real time."""
        self._interval, self._reorders, self._longest_jump = interval, reorders, longest_jump
        self._forget()

    def pin(self, pts: int | None, time: int) -> None:
        """Make a recording's first frame fall at `time`, and the frames that its edit list hides before that."""
        self._pinned = (pts, time)

    def tick(self, now: int) -> int:
        """Return the time of a record that holds no frame."""
        self.last = max(now, self.last + 1)
        self._forget()
        return self.last

    def take_clock_step(self) -> int:
        step, self._clock_step = self._clock_step, 0
        return step

    def place(self, pts: int | None, *, keyframe: bool, arrival: int | None = None) -> int | None:
        """Return the packet's capture time, or None if it would show before the stream began."""
        if pts is not None and self._reorders and not keyframe and self._fits_among_recent(pts):
            return self._place_between(pts)
        time = self._by_camera_clock(pts)
        if arrival is not None:
            time = self._follow_host(time, arrival)
        if pts is not None and (not self._recent or pts != self._recent[-1][0]):
            if self._recent and pts < self._recent[-1][0]:
                self._forget()
            self._remember(pts, time)
        self.last, self._started = time, True
        return time

    def _by_camera_clock(self, pts: int | None) -> int:
        if self._pinned:
            (first_pts, time), self._pinned = self._pinned, None
            self._floor = -math.inf
            return time if pts is None or first_pts is None else time + min(0, pts - first_pts)
        if pts is not None and self._recent:
            latest_pts, latest_time = self._recent[-1]
            time = latest_time + pts - latest_pts
            if 0 < time - self.last <= self._longest_jump:
                return time
        return self.last + self._interval

    def _follow_host(self, time: int, arrival: int) -> int:
        if not self._started or time - self.last > CLOCK_STEP:
            return max(arrival, self.last + 1)
        behind, step = arrival - time, time - self.last
        was_far_ahead, self._far_ahead = self._far_ahead, behind < -5 * CLOCK_STEP
        if behind > CLOCK_STEP:
            self._clock_step = behind
            return arrival
        if self._far_ahead:
            # The host's clock was set back. Time cannot follow, and slowing it much would stretch every rule's timer.
            self._clock_step = self._clock_step if was_far_ahead else behind
            return time - int(SLEW * step)
        # Past what the network explains, the camera's stated frame rate is wrong: pull harder.
        excess = max(0, abs(behind) - NETWORK_JITTER) / SECOND
        pull = math.copysign(min(abs(behind), step * (SLEW + 2 * excess)), behind)
        return time + int(max(pull, -step / 2))

    def _fits_among_recent(self, pts: int) -> bool:
        if not self._recent or any(pts == known for known, _ in self._recent):
            return False
        return -REORDER_DEPTH * self._interval < pts - self._recent[-1][0] < 0

    def _place_between(self, pts: int) -> int | None:
        index = bisect.bisect(self._recent, (pts, 0))
        after_pts, after = self._recent[index]
        if index:
            before_pts, before = self._recent[index - 1]
            time = before + (after - before) * (pts - before_pts) // (after_pts - before_pts)
        else:
            time = after - (after_pts - pts)
        if time <= self._floor:
            return None
        self._remember(pts, time)
        return time

    def _remember(self, pts: int, time: int) -> None:
        bisect.insort(self._recent, (pts, time))
        del self._recent[: -2 * REORDER_DEPTH]

    def _forget(self) -> None:
        self._recent: list[tuple[int, int]] = []
        self._pinned, self._floor = None, self.last
        self._started = False

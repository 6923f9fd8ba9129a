"""Notices lost frames that no other frame refers to, which leave the decoder with nothing to complain of."""

from collections import deque

from seamwatch_detector.bitstream import PictureHeader

RECENT_STEPS = 4
MAX_STEADY_SPREAD = 1.25


class Cadence:
    """A pause alone may be a variable frame rate, so the pictures' own numbering must show the hole too."""

    def __init__(self) -> None:
        self._last: tuple[int, int | None] | None = None
        """The time and order of the frame before."""
        self._time_steps: deque[int] = deque(maxlen=RECENT_STEPS)
        self._order_steps: deque[int] = deque(maxlen=RECENT_STEPS)
        self._has_disposable_frames = False
        self._gop_frames = self._last_gop_frames = 0
        self._gop_is_whole = False

    def interrupt(self) -> None:
        """Take a hole that is known already."""
        self._last, self._gop_is_whole = None, False

    def follows_loss(self, time_us: int, header: PictureHeader | None, *, keyframe: bool) -> bool:
        """Take frames in display order."""
        last, self._last = self._last, (time_us, header.order) if header else None
        if header is None:
            return False
        self._has_disposable_frames |= not header.is_reference
        lost = False
        if last:
            step = max(1, time_us - last[0])
            missing = round(step / min(self._time_steps, default=step)) - 1
            if header.is_idr:
                lost = missing > 0 and self._cuts_gop_short(missing)
            elif header.order is not None and last[1] is not None:
                order_step = (header.order - last[1]) % header.max_order
                skips = 0 < 2 * min(self._order_steps, default=0) <= order_step
                # Where each frame needs the one before, a frame that decodes shows that the encoder did the skipping.
                lost = missing > 0 and skips and (self._has_disposable_frames or keyframe)
                self._order_steps.append(order_step)
            self._time_steps.append(step)
            self._gop_frames += missing * lost
        if header.is_idr:
            if self._gop_is_whole:
                self._last_gop_frames = self._gop_frames
            self._gop_frames, self._gop_is_whole = 0, True
        self._gop_frames += 1
        return lost

    def _cuts_gop_short(self, missing: int) -> bool:
        """An IDR starts the numbering again, so only a steady camera's usual GOP shows that its end is missing."""
        steady = self._gop_is_whole and max(self._time_steps) < MAX_STEADY_SPREAD * min(self._time_steps)
        return steady and self._gop_frames + missing == self._last_gop_frames

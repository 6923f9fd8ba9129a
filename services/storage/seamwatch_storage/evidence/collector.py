"""Makes each alarm's evidence: the picture and the lead-up at once, and the whole clip when its end has arrived."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from seamwatch.clips import runs, write_clip
from seamwatch.control_settings import EvidenceSettings
from seamwatch.errors import describe
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch_storage.evidence.folder import CLIP, PICTURE, EvidenceFolder
from seamwatch_storage.evidence.picture import marked_picture

MOST_BYTES = 64 * 2**20
"""Of one camera's packets in memory."""
PATIENCE_SECONDS = 15
"""For a camera that has stopped sending."""
EXPIRE_SECONDS = 600


class Footage(Protocol):
    def newest_us(self, camera: str) -> float:
        """Return how far the camera's records reach: infinity once a recording has ended."""

    def between(self, camera: str, since_us: int, until_us: int) -> list[FrameRecord]:
        """Return what there is of them, from the keyframe before, within `MOST_BYTES`."""


@dataclass
class Pending:
    alarm: Event
    noted_at: float
    offset: int
    """In the `events` topic."""
    begun: bool = False


class Collector:
    """One thread may note alarms while another works."""

    def __init__(
        self, folder: EvidenceFolder, footage: Footage, settings: EvidenceSettings, complain: Callable[[str], None]
    ) -> None:
        self._folder, self._footage, self._settings, self._complain = folder, footage, settings, complain
        self.pending: deque[Pending] = deque()
        self._expired_at = -math.inf

    def note(self, event: Event, now: float, offset: int = 0) -> None:
        if event.state == Event.STATE_RAISED and self._settings.enabled:
            self.pending.append(Pending(event, now, offset))

    def work(self, now: float, *, finishing: bool = False) -> None:
        if now - self._expired_at > EXPIRE_SECONDS:
            self._expired_at = now
            with self._complaining():
                self._folder.expire(now)
        waiting, after = self.pending.copy(), self._settings.after_seconds
        reach = {camera: self._footage.newest_us(camera) for camera in {each.alarm.camera for each in waiting}}
        for each in waiting:
            whole = reach[each.alarm.camera] >= each.alarm.time_us + after * SECOND
            last = whole or finishing or now - each.noted_at > after + PATIENCE_SECONDS
            if last or not each.begun:
                self._collect(each, now)
            if last:
                self.pending.remove(each)

    def _collect(self, pending: Pending, now: float) -> None:
        alarm, settings = pending.alarm, self._settings
        since, until = (alarm.time_us + round(s * SECOND) for s in (-settings.before_seconds, settings.after_seconds))
        parts = [list(run) for run in runs(self._footage.between(alarm.camera, since, until))]
        if records := next((part for part in reversed(parts) if part[0].time_us <= alarm.time_us), None):
            with self._complaining():
                if not pending.begun and (picture := marked_picture(alarm, records)):
                    self._folder.write(alarm.id, PICTURE, lambda path: path.write_bytes(picture), now)
                times = [record.time_us for record in records]
                self._folder.write(alarm.id, CLIP, lambda path: write_clip(path, records, times), now)
        pending.begun = True

    @contextmanager
    def _complaining(self) -> Iterator[None]:
        """Evidence that cannot be made must hold up neither the analysis nor other evidence."""
        try:
            yield
        except Exception as fault:
            self._complain(f"evidence: {describe(fault)}")

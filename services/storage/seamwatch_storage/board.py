"""Each camera's live values and their quality. Held in memory, so that they outlive a database outage."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seamwatch.site import Camera
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import CameraStatus, StageFault

STALE_AFTER = 2 * SECOND
FAULT_HOLDS = 6 * SECOND
"""A stage repeats its fault more often than this while it lasts."""


@dataclass
class _Row:
    status: CameraStatus
    advanced_us: int = 0
    """When the heartbeat last moved, by this host's clock."""
    fault: str = ""
    fault_us: int = 0
    stored_alarms: Sequence[Event] = ()


class Board:
    def __init__(self, cameras: Iterable[Camera]) -> None:
        self._names = {camera.id: camera.name or camera.id for camera in cameras}
        self._rows = {camera: _Row(CameraStatus(camera=camera)) for camera in self._names}
        self.alarms_changed = threading.Condition()

    @property
    def cameras(self) -> list[str]:
        return list(self._rows)

    def post(self, status: CameraStatus, now_us: int) -> None:
        row = self._rows.get(status.camera)
        # Rules that have restarted go over old ground first.
        if row is None or status.time_us < row.status.time_us:
            return
        before, row.status = row.status, status
        if status.heartbeat != before.heartbeat:
            row.advanced_us = now_us
        if status.alarms != before.alarms:
            with self.alarms_changed:
                self.alarms_changed.notify_all()

    def recall(self, stored_alarms: Iterable[Event]) -> None:
        """Show these for each camera whose rules have not been heard from."""
        by_camera = defaultdict(list)
        for alarm in stored_alarms:
            by_camera[alarm.camera].append(alarm)
        for camera, row in self._rows.items():
            row.stored_alarms = by_camera[camera]

    def post_fault(self, fault: StageFault, now_us: int) -> None:
        if row := self._rows.get(fault.camera):
            row.fault, row.fault_us = fault.text, now_us

    def status(self, camera: str, now_us: int) -> CameraStatus:
        row, status = self._rows[camera], CameraStatus(name=self._names[camera])
        status.MergeFrom(row.status)
        if not status.time_us:
            status.alarms.extend(row.stored_alarms)
        # A live frame is as old as its capture time says, and never newer than its arrival here.
        age = now_us - (row.advanced_us if status.is_recording else min(row.advanced_us, status.frame_time_us))
        if status.heartbeat:
            status.age_seconds = max(0, age) / SECOND
        if row.fault and now_us - row.fault_us < FAULT_HOLDS:
            status.quality, status.fault = CameraStatus.QUALITY_FAULT, row.fault
        elif status.quality == CameraStatus.QUALITY_GOOD and age > STALE_AFTER:
            status.quality = CameraStatus.QUALITY_STALE
        return status

"""Each camera's live values and their quality. Held in memory, so that they outlive a database outage."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from seamwatch.rule_states import doubt_rules, rules_on
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import CameraStatus, StageFault, StatusReport
from seamwatch_storage.handling import Handling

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
    handling: Handling = field(default_factory=Handling)


class Board:
    def __init__(self, site: Site) -> None:
        self._rows: dict[str, _Row] = {}
        self.alarm_changes = 0
        self._alarms_changed = threading.Condition()
        self.use(site)

    def use(self, site: Site) -> None:
        self._rows = {c.id: self._rows.get(c.id) or _Row(CameraStatus(camera=c.id)) for c in site.cameras}
        self.cameras, self._priorities = site.by_id, site.priorities

    def post_report(self, report: StatusReport, now_us: int) -> None:
        if report.HasField("fault"):
            self.post_fault(report.fault, now_us)
        else:
            self.post(report.status, now_us)

    def post_action(self, action: Event) -> None:
        if row := self._rows.get(action.camera):
            row.handling.post(action)
            self._announce()

    def post(self, status: CameraStatus, now_us: int) -> None:
        row = self._rows.get(status.camera)
        # Rules that have restarted go over old ground first.
        if row is None or status.time_us < row.status.time_us:
            return
        before, row.status = row.status, status
        if status.heartbeat != before.heartbeat:
            row.advanced_us = now_us
        if status.alarms != before.alarms:
            self._announce()

    def recall(self, stored_alarms: Iterable[Event], actions: Iterable[Event]) -> None:
        """The alarms are shown for each camera whose rules have not been heard from."""
        for action in actions:
            self.post_action(action)
        by_camera = defaultdict(list)
        for alarm in stored_alarms:
            by_camera[alarm.camera].append(alarm)
        for camera, row in self._rows.items():
            row.stored_alarms = by_camera[camera]

    def post_fault(self, fault: StageFault, now_us: int) -> None:
        if row := self._rows.get(fault.camera):
            row.fault, row.fault_us = fault.text, now_us

    def statuses(self, now_us: int, only: Sequence[str] = ()) -> list[CameraStatus]:
        cameras, rows = self.cameras, self._rows
        return [self._status(cameras[c], rows[c], now_us) for c in only or cameras if c in cameras and c in rows]

    def qualities(self, now_us: int) -> list[int]:
        return [_quality(row, now_us) for row in self._rows.values()]

    def wait_for_alarm_change(self, seen: int, timeout: float) -> None:
        with self._alarms_changed:
            self._alarms_changed.wait_for(lambda: self.alarm_changes != seen, timeout)

    def _announce(self) -> None:
        with self._alarms_changed:
            self.alarm_changes += 1
            self._alarms_changed.notify_all()

    def _status(self, camera: Camera, row: _Row, now_us: int) -> CameraStatus:
        status = CameraStatus(name=camera.name or camera.id)
        status.MergeFrom(row.status)
        if not status.time_us:
            status.alarms.extend(row.stored_alarms)
        if status.heartbeat:
            status.age_seconds = max(0, _age(row, now_us)) / SECOND
        status.quality, status.fault = _quality(row, now_us), _stage_fault(row, now_us) or status.fault
        if status.quality != CameraStatus.QUALITY_GOOD:
            status.advice, status.belt = CameraStatus.ADVICE_UNKNOWN, CameraStatus.BELT_UNKNOWN
            doubt_rules(status, rules_on(camera.rules))
        row.handling.annotate(status, self._priorities, now_us)
        return status


def _age(row: _Row, now_us: int) -> int:
    """A live frame is as old as its capture time says, and never newer than its arrival here."""
    return now_us - (row.advanced_us if row.status.is_recording else min(row.advanced_us, row.status.frame_time_us))


def _stage_fault(row: _Row, now_us: int) -> str:
    return row.fault if now_us - row.fault_us < FAULT_HOLDS else ""


def _quality(row: _Row, now_us: int) -> CameraStatus.Quality:
    if _stage_fault(row, now_us):
        return CameraStatus.QUALITY_FAULT
    has_frames = row.status.quality in (CameraStatus.QUALITY_GOOD, CameraStatus.QUALITY_BLIND)
    return CameraStatus.QUALITY_STALE if has_frames and _age(row, now_us) > STALE_AFTER else row.status.quality

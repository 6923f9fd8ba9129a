"""The control room's latest word on each camera: its drive's state, and whether anybody is watching."""

from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import DRIVE_UNKNOWN, Drive
from seamwatch.v1.inputs_pb2 import Input

WATCH_HOLDS = 5 * SECOND


class Inputs:
    def __init__(self, drive_seconds: float) -> None:
        self._drive_holds = drive_seconds * SECOND
        self._drives: dict[str, Input] = {}
        self._watched: dict[tuple[str, Input.Watch], int] = {}

    def post(self, message: Input) -> None:
        if message.HasField("drive"):
            self._drives[message.camera] = message
        else:
            self._watched[message.camera, message.watch] = message.time_us

    def drive(self, camera: str, now_us: int) -> Drive:
        """A report goes by when it was sent, so one that was held up on its way is stale too."""
        report = self._drives.get(camera)
        return report.drive if report and abs(now_us - report.time_us) <= self._drive_holds else DRIVE_UNKNOWN

    def watch(self, camera: str, now_us: int) -> Input.Watch:
        for size in (Input.WATCH_LARGE, Input.WATCH_SMALL):
            if abs(now_us - self._watched.get((camera, size), 0)) <= WATCH_HOLDS:
                return size
        return Input.WATCH_UNSPECIFIED

"""The cameras' status as the API last gave it, and the inputs' way back."""

import threading
import time

import grpc

from seamwatch.alarm_kinds import ALARM_KINDS
from seamwatch.client import Client
from seamwatch.errors import SeamwatchError
from seamwatch.rule_states import doubt_rules
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.frames_pb2 import Drive
from seamwatch.v1.status_pb2 import Annunciation, CameraStatus
from seamwatch_gateway.tags import Tag

SILENCE_SECONDS = 1.5
"""The API speaks twice a second. After this, nothing that it said counts as good."""
RETRY_SECONDS = 0.25
CALL_SECONDS = 5


class Feed:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._statuses: dict[str, CameraStatus] = {}
        self._heard_at = -SILENCE_SECONDS
        self._trouble = "the API has not answered yet"

    @property
    def is_linked(self) -> bool:
        return time.monotonic() - self._heard_at < SILENCE_SECONDS

    def follow(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                for reply in self._client.api.WatchCameras(api.CamerasRequest(), metadata=self._client.to_read):
                    self._statuses = {status.camera: status for status in reply.cameras}
                    self._heard_at, self._trouble = time.monotonic(), "the API is silent"
            except grpc.RpcError as error:
                self._heard_at, self._trouble = -SILENCE_SECONDS, f"the API cannot be reached ({error.code().name})"
            except ValueError:  # The channel has been closed.
                return
            stop.wait(RETRY_SECONDS)

    def status(self, camera: str) -> CameraStatus:
        """Without the link, the last values stand under an unknown quality, so an open alarm never seems to clear."""
        status = self._statuses.get(camera) or CameraStatus(camera=camera)
        if self.is_linked:
            return status
        last = CameraStatus.FromString(status.SerializeToString())
        for field in ("quality", "advice", "belt", "age_seconds"):
            last.ClearField(field)
        last.fault = self._trouble
        doubt_rules(last)
        return last

    def write(self, camera: str, tag: Tag, value: int, who: str) -> None:
        """Raise `ValueError` for a value that the input does not take."""
        client = self._client
        try:
            if tag.input == "drive":
                report = api.DriveReport(camera=camera, drive=Drive.Name(value))
                client.api.ReportDrive(report, CALL_SECONDS, client.to_operate)
                return
            for shown in _chosen(self.status(camera), tag, value):
                if shown.needs_action:
                    seen = api.AlarmAction(
                        camera=camera, kind=shown.kind, label=shown.label, who=who, raised_us=shown.latest.time_us
                    )
                    client.api.Acknowledge(seen, CALL_SECONDS, client.to_operate)
        except grpc.RpcError as error:
            raise SeamwatchError(f"the API did not take the input: {error.details()}") from None


def _chosen(status: CameraStatus, tag: Tag, bits: int) -> list[Annunciation]:
    names = {name for bit, name in enumerate(tag.bit_labels or ALARM_KINDS) if bits >> bit & 1}
    if tag.bit_labels:
        return [each for whole in status.annunciations for each in whole.classes if each.label in names]
    return [whole for whole in status.annunciations if whole.kind in names]

"""The calls that need no database."""

import time
from collections.abc import Iterator

import grpc

from seamwatch.times import now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.status_pb2 import Annunciation, CameraStatus, RuleStatus
from seamwatch_storage.api.calls import Calls, Context
from seamwatch_storage.evidence.folder import CLIP, PICTURE

WATCH_SECONDS = 0.5
"""A camera is stale after 2 s, and a client must know within 3."""
REST_SECONDS_A_CAMERA = 0.002
"""Each reply holds every camera, so a flood of alarms must not bring a reply each."""
MOST_PICTURES = 64
CHUNK_BYTES = 2**20


class LiveCalls(Calls):
    def ListCameras(self, request: api.CamerasRequest, context: Context) -> api.CamerasResponse:
        cameras, now = [self._camera(camera, context).id for camera in request.cameras], now_us()
        return api.CamerasResponse(cameras=self._board.statuses(now, cameras))

    def WatchCameras(self, request: api.CamerasRequest, context: Context) -> Iterator[api.CamerasResponse]:
        with self._stream_slot(context):
            while context.is_active():
                seen = self._board.alarm_changes
                yield (reply := self.ListCameras(request, context))
                time.sleep(rest := min(WATCH_SECONDS, REST_SECONDS_A_CAMERA * len(reply.cameras)))
                self._board.wait_for_alarm_change(seen, WATCH_SECONDS - rest)

    def ListActiveAlarms(self, request: api.CamerasRequest, context: Context) -> api.ActiveAlarmsResponse:
        cameras = self.ListCameras(request, context).cameras
        shown = [each for status in cameras for each in status.annunciations]
        return api.ActiveAlarmsResponse(
            alarms=sorted((alarm for status in cameras for alarm in status.alarms), key=lambda alarm: alarm.time_us),
            uncertain_cameras=[status.camera for status in cameras if _is_uncertain(status)],
            annunciations=sorted(
                (each for each in shown if _is_listed(each)),
                key=lambda each: (not each.needs_action, -each.priority, -each.latest.time_us),
            ),
        )

    def GetPictures(self, request: api.PicturesRequest, context: Context) -> api.PicturesResponse:
        if len(request.cameras) > (1 if request.large else MOST_PICTURES):
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"ask for one large picture or up to {MOST_PICTURES} small")
        cameras, now = [self._camera(camera, context).id for camera in request.cameras], now_us()
        pictures = (self._backing.gallery.latest(camera, now, large=request.large) for camera in cameras)
        return api.PicturesResponse(pictures=filter(None, pictures))

    def GetEvidence(self, request: api.EvidenceRequest, context: Context) -> Iterator[api.EvidenceChunk]:
        path = self._backing.evidence.find(request.event_id, CLIP if request.clip else PICTURE)
        if path is None:
            context.abort(grpc.StatusCode.NOT_FOUND, "that event has no evidence yet, or it has expired")
        with self._stream_slot(context), path.open("rb") as file:
            while data := file.read(CHUNK_BYTES):
                yield api.EvidenceChunk(data=data)


def _is_uncertain(status: CameraStatus) -> bool:
    cannot_tell = any(rule.state == RuleStatus.STATE_CANNOT_TELL for rule in status.rules)
    return cannot_tell or status.quality != CameraStatus.QUALITY_GOOD


def _is_listed(shown: Annunciation) -> bool:
    is_open = shown.open > 0 and not shown.covered
    return is_open or shown.needs_action or shown.HasField("shelving") or any(map(_is_listed, shown.classes))

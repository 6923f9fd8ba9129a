"""The calls that change something, and need the operate token."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from seamwatch.alarm_kinds import ACKNOWLEDGED, ALARM_KINDS, PRESENCE, SHELVED, TEST, TEST_ALARM, UNSHELVED, scope_name
from seamwatch.errors import SeamwatchError
from seamwatch.rpc import bearer, presents
from seamwatch.times import now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.events_pb2 import Details, Event
from seamwatch.v1.frames_pb2 import DRIVE_RUNNING, DRIVE_STOPPED, DRIVE_UNKNOWN
from seamwatch.v1.inputs_pb2 import Input
from seamwatch.v1.status_pb2 import Annunciation
from seamwatch_storage.api.calls import Calls, Context
from seamwatch_storage.handling import action

LONGEST_SHELVING, LONGEST_TEST, USUAL_TEST = 24 * 3600, 600, 30
LONGEST_NAME, LONGEST_REASON = 100, 500
INVALID = grpc.StatusCode.INVALID_ARGUMENT


class OperatingCalls(Calls):
    def Acknowledge(self, request: api.AlarmAction, context: Context) -> Event:
        details = self._checked(request, request.kind, context)
        shown = {name: each for name, each in self._shown(request.camera).items() if each.HasField("latest")}
        if (asked := scope_name(request.kind, request.label)) not in shown:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"the camera has raised no {asked} alarm")
        covered = shown.get("retention")
        if request.kind == "blockage" and covered and not shown["blockage"].latest.details.test:
            self._acknowledge(covered, 0 if covered.covered else shown["blockage"].latest.time_us, details, context)
        return self._acknowledge(shown[asked], request.raised_us, details, context)

    def Shelve(self, request: api.AlarmAction, context: Context) -> Event:
        details = self._checked(request, request.kind, context)
        if not details.why or not 0 < request.seconds <= LONGEST_SHELVING:
            context.abort(INVALID, f"shelving needs `why`, and `seconds` from 1 to {LONGEST_SHELVING}")
        details.seconds = request.seconds
        return self._record(request.camera, SHELVED, details, context)

    def Unshelve(self, request: api.AlarmAction, context: Context) -> Event:
        return self._record(request.camera, UNSHELVED, self._checked(request, request.kind, context), context)

    def RaiseTestAlarm(self, request: api.AlarmAction, context: Context) -> Event:
        details = self._checked(request, request.kind or TEST, context)
        if request.seconds > LONGEST_TEST:
            context.abort(INVALID, f"a test lasts at most {LONGEST_TEST} seconds")
        details.seconds, details.test = request.seconds or USUAL_TEST, True
        return self._record(request.camera, TEST_ALARM, details, context)

    def ReportDrive(self, request: api.DriveReport, context: Context) -> api.DriveReport:
        self._require_right(context)
        if not self._camera(request.camera, context).rules.watches_belt:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "none of the camera's rules watches the belt")
        if request.drive not in (DRIVE_UNKNOWN, DRIVE_RUNNING, DRIVE_STOPPED):
            context.abort(INVALID, "`drive` is not one of the known states")
        with _relaying(context):
            self._backing.tell(Input(camera=request.camera, time_us=now_us(), drive=request.drive))
        return request

    def _shown(self, camera: str) -> dict[str, Annunciation]:
        [status] = self._board.statuses(now_us(), [camera])
        every = (each for whole in status.annunciations for each in (whole, *whole.classes))
        return {scope_name(each.kind, each.label): each for each in every}

    def _acknowledge(self, shown: Annunciation, seen_us: int, details: Details, context: Context) -> Event:
        """The first acknowledgement stands. One of an earlier alarm leaves a later one unacknowledged."""
        if shown.HasField("acknowledgement"):
            return shown.acknowledgement
        latest = shown.latest
        details.alarm, details.test = shown.kind, latest.details.test
        details.raised_us = min(seen_us or latest.time_us, latest.time_us)
        return self._record(shown.camera, ACKNOWLEDGED, details, context)

    def _record(self, camera: str, kind: str, details: Details, context: Context) -> Event:
        event = action(camera, kind, now_us(), details)
        with _relaying(context):
            self._backing.record(event)
        self._board.post_action(event)
        return event

    def _checked(self, request: api.AlarmAction, kind: str, context: Context) -> Details:
        self._require_right(context)
        camera, label = self._camera(request.camera, context), request.label
        who, why = request.who.strip(), request.why.strip()
        if kind not in ALARM_KINDS:
            context.abort(INVALID, f"`kind` must be one of {', '.join(ALARM_KINDS)}")
        is_watched = kind == PRESENCE and label in camera.rules.presence_labels
        # A class that has left the site file may still wait for its acknowledgement.
        if label and not is_watched and scope_name(kind, label) not in self._shown(camera.id):
            context.abort(INVALID, "`label` goes with the kind `presence`, and must be one of that rule's `labels`")
        if not 0 < len(who) <= LONGEST_NAME or len(why) > LONGEST_REASON or re.search(r"[\x00-\x1f]", who + why):
            context.abort(
                INVALID, f"give `who` in 1 to {LONGEST_NAME} characters, and `why` in {LONGEST_REASON}, on a line"
            )
        return Details(alarm=kind, label=label, who=who, why=why)

    def _require_right(self, context: Context) -> None:
        """With no token at all, the server is on loopback and open."""
        operate, read = self._settings.operate_token, self._settings.read_token
        if (operate or read) and not (operate and presents(context.invocation_metadata(), [bearer(operate)])):
            context.abort(grpc.StatusCode.PERMISSION_DENIED, "this call needs the site's `operate_token`")


@contextmanager
def _relaying(context: Context) -> Iterator[None]:
    try:
        yield
    except SeamwatchError as fault:
        context.abort(grpc.StatusCode.UNAVAILABLE, str(fault))

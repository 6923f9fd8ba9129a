"""The gRPC API that SCADA and other clients use."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import grpc
from google.protobuf.timestamp_pb2 import Timestamp
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection
from sqlalchemy.exc import SQLAlchemyError

from seamwatch.rpc import make_server
from seamwatch.site import Site
from seamwatch.times import SECOND, now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.api_pb2_grpc import SeamwatchServicer, add_SeamwatchServicer_to_server
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_storage.board import Board
from seamwatch_storage.store import Selection, Store

USUAL_PAGE, LARGEST_PAGE = 100, 1000
MOST_STREAMS = 200
MOST_CALLS = MOST_STREAMS + 50
"""Streams can never take all the threads, so probes and queries are still answered."""
Context = grpc.ServicerContext


def start_api(site: Site, address: str, store: Store, board: Board) -> grpc.Server:
    server = make_server(site, address, [site.api.read_token, site.api.operate_token], MOST_CALLS)
    add_SeamwatchServicer_to_server(_Api(store, board), server)
    own_name = api.DESCRIPTOR.services_by_name["Seamwatch"].full_name
    reflection.enable_server_reflection([own_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    server.start()
    return server


class _Api(SeamwatchServicer):
    def __init__(self, store: Store, board: Board) -> None:
        self._store, self._board = store, board
        self._streams = threading.Semaphore(MOST_STREAMS)

    def ListCameras(self, request: api.CamerasRequest, context: Context) -> api.CamerasResponse:
        if unknown := set(request.cameras) - set(self._board.cameras):
            context.abort(grpc.StatusCode.NOT_FOUND, f"the site file has no camera {min(unknown)[:100]!r}")
        now = now_us()
        return api.CamerasResponse(cameras=[self._board.status(c, now) for c in request.cameras or self._board.cameras])

    def WatchCameras(self, request: api.CamerasRequest, context: Context) -> Iterator[api.CamerasResponse]:
        with self._stream_slot(context):
            while context.is_active():
                yield self.ListCameras(request, context)
                with self._board.alarms_changed:
                    self._board.alarms_changed.wait(1)

    def ListActiveAlarms(self, request: api.CamerasRequest, context: Context) -> api.ActiveAlarmsResponse:
        cameras = self.ListCameras(request, context).cameras
        alarms = [alarm for status in cameras for alarm in status.alarms]
        uncertain = [status.camera for status in cameras if status.quality != CameraStatus.QUALITY_GOOD]
        return api.ActiveAlarmsResponse(
            alarms=sorted(alarms, key=lambda alarm: alarm.time_us), uncertain_cameras=uncertain
        )

    def ListEvents(self, request: api.ListEventsRequest, context: Context) -> api.ListEventsResponse:
        size = min(request.page_size or USUAL_PAGE, LARGEST_PAGE)
        selection, after = _selection(request, request.kinds, context), _page_start(request.page_token, context)
        with _database(context):
            rows = self._store.page(selection, after, size + 1, newest_first=request.newest_first)
        page = [_stored(*row) for row in rows[:size]]
        token = f"{page[-1].event.time_us}.{page[-1].cursor}" if rows[size:] else ""
        return api.ListEventsResponse(events=page, next_page_token=token)

    def GetTotals(self, request: api.TotalsRequest, context: Context) -> api.TotalsResponse:
        selection = _selection(request, (), context)
        with _database(context):
            totals = [api.TotalsResponse.Total(**total._asdict()) for total in self._store.totals(selection)]
            return api.TotalsResponse(totals=totals, events=self._store.tally(selection))

    def StreamEvents(self, request: api.StreamEventsRequest, context: Context) -> Iterator[api.StoredEvent]:
        selection = Selection(_names(request.cameras, context), _names(request.kinds, context))
        with _database(context):
            newest = self._store.newest_cursor()
        cursor = request.after_cursor if request.HasField("after_cursor") else newest
        if not 0 <= cursor <= newest:
            context.abort(grpc.StatusCode.OUT_OF_RANGE, "this database has given out no such cursor")
        with self._stream_slot(context):
            yield api.StoredEvent(cursor=cursor)
            while context.is_active():
                additions = self._store.additions
                with suppress(SQLAlchemyError):  # The stream waits for the database to come back.
                    rows, cursor = self._store.after(selection, cursor, LARGEST_PAGE)
                    yield from (_stored(*row) for row in rows)
                    if len(rows) == LARGEST_PAGE:
                        continue
                self._store.wait_for_additions(additions, timeout=1)

    @contextmanager
    def _stream_slot(self, context: Context) -> Iterator[None]:
        if not self._streams.acquire(blocking=False):
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"over the limit of {MOST_STREAMS} streams")
        try:
            yield
        finally:
            self._streams.release()


@contextmanager
def _database(context: Context) -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError:
        context.abort(grpc.StatusCode.UNAVAILABLE, "the database cannot be reached")


def _selection(request: api.ListEventsRequest | api.TotalsRequest, kinds: Sequence[str], context: Context) -> Selection:
    try:
        since = request.since.ToMicroseconds() if request.HasField("since") else None
        until = request.until.ToMicroseconds() if request.HasField("until") else None
    except ValueError as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    if since is not None and until is not None and until < since:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, "`until` is before `since`")
    return Selection(_names(request.cameras, context), _names(kinds, context), since, until)


def _names(names: Sequence[str], context: Context) -> list[str]:
    if len(names) > LARGEST_PAGE or any("\0" in name for name in names):
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"give at most {LARGEST_PAGE} names, with no NUL in them")
    return list(names)


def _page_start(token: str, context: Context) -> tuple[int, int] | None:
    if parts := re.fullmatch(r"(-?[0-9]{1,18})\.([0-9]{1,18})", token):
        return int(parts[1]), int(parts[2])
    if token:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, "`page_token` is not one that this API gave")
    return None


def _stored(cursor: int, event: Event) -> api.StoredEvent:
    seconds, microseconds = divmod(event.time_us, SECOND)
    return api.StoredEvent(cursor=cursor, event=event, time=Timestamp(seconds=seconds, nanos=1000 * microseconds))

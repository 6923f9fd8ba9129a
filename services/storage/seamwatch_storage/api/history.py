"""The calls that read the database."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import grpc
from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy.exc import SQLAlchemyError

from seamwatch.times import SECOND
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.events_pb2 import Event
from seamwatch_storage.api.calls import Calls, Context
from seamwatch_storage.store import Selection

USUAL_PAGE, LARGEST_PAGE = 100, 1000
MOST_STEPS = 1000


class HistoryCalls(Calls):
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

    def GetTrends(self, request: api.TrendsRequest, context: Context) -> api.TrendsResponse:
        selection, step = _selection(request, (), context), request.step_seconds * SECOND
        if (
            selection.since_us is None
            or selection.until_us is None
            or not step
            or selection.until_us - selection.since_us > MOST_STEPS * step
        ):
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"give `since`, `until` and up to {MOST_STEPS} steps")
        with _database(context):
            crossings = self._store.crossings(selection, step)
            sizes = [api.TrendsResponse.Size(**size._asdict()) for size in self._store.sizes(selection)]
        return api.TrendsResponse(forward=crossings["forward"], backward=crossings["backward"], sizes=sizes)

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
def _database(context: Context) -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError:
        context.abort(grpc.StatusCode.UNAVAILABLE, "the database cannot be reached")


def _selection(
    request: api.ListEventsRequest | api.TotalsRequest | api.TrendsRequest, kinds: Sequence[str], context: Context
) -> Selection:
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

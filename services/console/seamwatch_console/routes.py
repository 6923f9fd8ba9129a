"""What the page asks for, each a call or two to the API."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from pydantic import BaseModel, Field, NaiveDatetime

from seamwatch.alarm_kinds import ACTION_KINDS, ALARM_KINDS
from seamwatch.client import Client
from seamwatch.histogram import size_histogram
from seamwatch.settings import CameraSettings
from seamwatch.sheets import events_sheet
from seamwatch.site import Site
from seamwatch.times import SECOND, now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.events_pb2 import Event

LIVE_SECONDS, QUERY_SECONDS = 2, 30
JOURNAL_KINDS = ("count", "size", "speed_advice", "gangue_state", "gap")
TREND_STEPS = 48


class Action(BaseModel):
    camera: str
    kind: str
    label: str = ""
    who: str = ""
    why: str = ""
    seconds: int = Field(0, ge=0, lt=2**32)
    raised_us: int = Field(0, ge=0, lt=2**63)


def routes(current: Callable[[], Site], client: Client) -> APIRouter:
    router = APIRouter()

    @router.get("/site")
    def site(request: Request) -> dict[str, Any]:
        """Never a camera's source, which holds its password."""
        shown = {"id", "name", *CameraSettings.model_fields}
        return {
            "operator": request.state.operator._asdict(),
            "time_zone": current().zone.key,
            "kinds": {"alarms": list(ALARM_KINDS), "actions": ACTION_KINDS, "journal": JOURNAL_KINDS},
            "cameras": [camera.model_dump(include=shown, exclude_none=True) for camera in current().cameras],
        }

    @router.get("/cameras")
    def cameras() -> Response:
        return _json(client.api.ListCameras(api.CamerasRequest(), LIVE_SECONDS, client.to_read))

    @router.get("/alarms")
    def alarms() -> Response:
        return _json(client.api.ListActiveAlarms(api.CamerasRequest(), LIVE_SECONDS, client.to_read))

    @router.post("/pictures")
    def pictures(cameras: Annotated[list[str], Body()], large: Annotated[bool, Body()]) -> Response:
        return _json(
            client.api.GetPictures(api.PicturesRequest(cameras=cameras, large=large), LIVE_SECONDS, client.to_read)
        )

    @router.post("/alarms/{call}")
    def act(call: Literal["Acknowledge", "Shelve", "Unshelve"], action: Action, request: Request) -> Response:
        if not (operator := request.state.operator).may_operate:
            raise HTTPException(403, "log in with the operate token")
        asked = api.AlarmAction(**action.model_dump())
        asked.who = operator.name or action.who
        return _json(getattr(client.api, call)(asked, QUERY_SECONDS, client.to_operate))

    @router.get("/evidence/{event_id}.{suffix}")
    def evidence(event_id: str, suffix: Literal["jpg", "mp4"]) -> Response:
        asked = api.EvidenceRequest(event_id=event_id, clip=suffix == "mp4")
        chunks = (chunk.data for chunk in client.api.GetEvidence(asked, 10 * QUERY_SECONDS, client.to_read))
        return StreamingResponse(_begun(chunks), media_type="video/mp4" if asked.clip else "image/jpeg")

    _add_history(router, current, client)
    return router


def _add_history(router: APIRouter, current: Callable[[], Site], client: Client) -> None:
    def chosen(
        camera: Annotated[list[str] | None, Query()] = None,
        kind: Annotated[list[str] | None, Query()] = None,
        since: NaiveDatetime | None = None,
        until: NaiveDatetime | None = None,
        page: str = "",
    ) -> api.ListEventsRequest:
        """Times are the site's, wherever the browser is."""
        if any(moment and not 1970 < moment.year < 3000 for moment in (since, until)):
            raise HTTPException(400, "give times between the years 1971 and 2999")
        since, until = (moment and moment.replace(tzinfo=current().zone) for moment in (since, until))
        return api.ListEventsRequest(cameras=camera, kinds=kind, since=since, until=until, page_token=page)

    @router.get("/events")
    def events(asked: Annotated[api.ListEventsRequest, Depends(chosen)]) -> Response:
        asked.newest_first = True
        return _json(client.api.ListEvents(asked, QUERY_SECONDS, client.to_read))

    @router.get("/events.csv")
    def export(asked: Annotated[api.ListEventsRequest, Depends(chosen)]) -> Response:
        def every_page() -> Iterator[Event]:
            asked.page_size, more = 1000, True
            while more:
                page = client.api.ListEvents(asked, QUERY_SECONDS, client.to_read)
                yield from (stored.event for stored in page.events)
                asked.page_token, more = page.next_page_token, bool(page.next_page_token)

        headers = {"Content-Disposition": "attachment; filename=events.csv"}
        return StreamingResponse(events_sheet(_begun(every_page())), media_type="text/csv", headers=headers)

    @router.get("/trends")
    def trends(hours: Annotated[int, Query(ge=1, le=744)], camera: str = "") -> dict[str, Any]:
        step = 3600 * hours // TREND_STEPS
        until = (now_us() // SECOND // step + 1) * step
        since = until - TREND_STEPS * step
        asked = api.TrendsRequest(
            cameras=filter(None, [camera]),
            since=Timestamp(seconds=since),
            until=Timestamp(seconds=until),
            step_seconds=step,
        )
        found = client.api.GetTrends(asked, QUERY_SECONDS, client.to_read)
        bounds, lumps = size_histogram((size.millimetres, size.lumps) for size in found.sizes)
        return {
            "times": list(range(since, until, step)),
            "forward": found.forward[:],
            "backward": found.backward[:],
            "millimetres": bounds,
            "lumps": lumps,
        }


def _json(message: Message) -> Response:
    text = MessageToJson(
        message, preserving_proto_field_name=True, indent=None, always_print_fields_with_no_presence=True
    )
    return Response(text, media_type="application/json")


def _begun(items: Iterator[Any]) -> Iterator[Any]:
    """Take the first item now, while a fault can still be the response's status."""
    return chain(list(islice(items, 1)), items)

"""An event's identity, and its form as a line of JSON."""

import hashlib
import json
from typing import Any

from seamwatch.times import SECOND, rfc3339
from seamwatch.v1.events_pb2 import Details, Event, Versions

STATE_NAMES = {Event.STATE_UNSPECIFIED: None, Event.STATE_RAISED: "raised", Event.STATE_CLEARED: "cleared"}


def identify(event: Event) -> Event:
    """Give the event its ID."""
    identity = [event.camera, event.kind, STATE_NAMES[event.state], event.time_us, event.subject]
    event.id = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
    return event


def set_fields(message: Details | Versions) -> dict[str, Any]:
    return {field.name: list(value) if field.is_repeated else value for field, value in message.ListFields()}


def event_line(event: Event) -> dict[str, Any]:
    return {
        "id": event.id,
        "camera": event.camera,
        "kind": event.kind,
        "state": STATE_NAMES[event.state],
        "time": rfc3339(event.time_us),
        "offset": (event.time_us - event.recording.start_us) / SECOND if event.HasField("recording") else None,
        **set_fields(event.details),
        **({"clears": event.clears} if event.clears else {}),
        "versions": set_fields(event.versions),
    }


def event_json(event: Event) -> str:
    return json.dumps(event_line(event), ensure_ascii=False)

"""Where rules write their decisions. It keeps the open alarms, so each is raised once and cleared once."""

from dataclasses import dataclass

from seamwatch.events import identify
from seamwatch.v1.events_pb2 import Details, Event

GAP = "gap"


@dataclass
class OpenAlarm:
    kind: str
    subject: str
    event: str
    """The event that raised it, serialised, in hexadecimal."""

    def raised(self) -> Event:
        return Event.FromString(bytes.fromhex(self.event))


class Journal:
    def __init__(self, blank: Event, alarms: list[OpenAlarm]) -> None:
        """`blank` holds what all events of this frame share. `alarms` is changed in place."""
        self._blank, self._alarms = blank, alarms
        self.events: list[Event] = []

    def note(self, kind: str, subject: str, details: Details) -> None:
        self._write(Event(kind=kind, subject=subject, details=details))

    def is_open(self, kind: str, subject: str = "") -> bool:
        return any(alarm.kind == kind and alarm.subject == subject for alarm in self._alarms)

    def raise_alarm(self, kind: str, subject: str, details: Details) -> None:
        if not self.is_open(kind, subject):
            event = self._write(Event(kind=kind, state=Event.STATE_RAISED, subject=subject, details=details))
            self._alarms.append(OpenAlarm(kind, subject, event.SerializeToString().hex()))

    def clear(self, reason: str, kind: str | None = None, subject: str | None = None) -> None:
        """Clear the open alarms of a kind and subject. None stands for any."""
        for alarm in [a for a in self._alarms if kind in (None, a.kind) and subject in (None, a.subject)]:
            self._alarms.remove(alarm)
            cleared = Event(kind=alarm.kind, state=Event.STATE_CLEARED, subject=alarm.subject, clears=alarm.raised().id)
            cleared.details.reason = reason
            self._write(cleared)

    def _write(self, event: Event) -> Event:
        event.MergeFrom(self._blank)
        self.events.append(identify(event))
        return event

"""Stored events against recomputed ones."""

from dataclasses import dataclass
from typing import Any

from seamwatch.events import event_line
from seamwatch.v1.events_pb2 import Event


@dataclass(frozen=True)
class Comparison:
    matched: list[Event]
    missing: list[Event]
    """Recomputed, and not stored."""
    extra: list[Event]
    """Stored, and not recomputed."""
    altered: list[tuple[Event, str]]
    """Stored under the right ID, with other contents."""

    @property
    def differs(self) -> bool:
        return bool(self.missing or self.extra or self.altered)


def compare(stored: list[Event], recomputed: list[Event], *, same_settings: bool) -> Comparison:
    unclaimed = {event.id: event for event in stored}
    matched, missing, altered = [], [], []
    for event in recomputed:
        if (kept := unclaimed.pop(event.id, None)) is None:
            missing.append(event)
            continue
        was, now = _contents(kept, same_settings), _contents(event, same_settings)
        changes = [
            f"{name} is {was.get(name)!r} and should be {now.get(name)!r}"
            for name in sorted(was.keys() | now.keys())
            if was.get(name) != now.get(name)
        ]
        if changes:
            altered.append((event, "; ".join(changes)))
        else:
            matched.append(event)
    return Comparison(matched, missing, list(unclaimed.values()), altered)


def _contents(event: Event, with_settings: bool) -> dict[str, Any]:
    """Another software or model version is said once, and is no difference by itself."""
    contents = event_line(event) | {"subject": event.subject, "recording": event.recording.fingerprint}
    return contents | {"versions": event.versions.settings if with_settings else None}

"""Keeps what a rule knows of an object when the tracker gives it a new ID."""

from dataclasses import dataclass
from typing import TypeVar

from seamwatch_rules.scene import Box, Scene, Seen


@dataclass
class Known:
    subject: str
    box: Box
    seen_at: float


Entry = TypeVar("Entry", bound=Known)


def recognise(seen: Seen, known: dict[int, Entry], scene: Scene, reach: float) -> Entry | None:
    """Return the track's entry, or hand it that of a lost track within `reach` object sizes of where it began."""
    if seen.track not in known:
        present = {other.track for other in scene.objects}
        lost = [(entry.box.distance(seen.first_box), track) for track, entry in known.items() if track not in present]
        if not lost or min(lost)[0] > reach * seen.first_box.size:
            return None
        known[seen.track] = known.pop(min(lost)[1])
    entry = known[seen.track]
    entry.box, entry.seen_at = seen.box, scene.clock
    return entry

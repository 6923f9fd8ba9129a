"""Size: each lump's longest visible side in millimetres, and an alarm for one that is too large."""

import math
from dataclasses import dataclass, field
from statistics import median

from seamwatch.settings import SizeSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.identity import Known, recognise
from seamwatch_rules.journal import Journal
from seamwatch_rules.plane import Plane
from seamwatch_rules.scene import Scene

KIND, OVERSIZE = "size", "oversize"
CLASSES = ("small", "medium", "large")
ENOUGH_READINGS, ALARM_READINGS = 9, 2
READING_SECONDS = 0.06
UNSEEN_SECONDS = 3
SAME_LUMP_SIZES = 0.5


@dataclass
class Lump(Known):
    label: str = ""
    whole: list[float] = field(default_factory=list)
    cut: list[float] = field(default_factory=list)
    """The largest readings of a box that the picture's edge cuts off: the lump is at least this large."""
    read_at: float = -1

    @property
    def millimetres(self) -> int:
        return round(median(self.whole or self.cut))


@dataclass
class Size:
    lumps: dict[int, Lump] = field(default_factory=dict)

    def update(self, scene: Scene, plane: Plane, settings: SizeSettings, journal: Journal) -> None:
        for seen in scene.lumps:
            lump = recognise(seen, self.lumps, scene, SAME_LUMP_SIZES) or self.lumps.setdefault(
                seen.track, Lump(f"track-{seen.track}", seen.box, scene.clock, seen.label)
            )
            if seen.strong and seen.in_zone and _take_reading(lump, plane, scene):
                if len(lump.whole or lump.cut) >= ALARM_READINGS and lump.millimetres > settings.oversize:
                    journal.raise_alarm(OVERSIZE, lump.subject, _details(seen.track, lump, scene, settings))
                if len(lump.whole) == ENOUGH_READINGS:
                    journal.note(KIND, lump.subject, _details(seen.track, lump, scene, settings))
        for track, lump in list(self.lumps.items()):
            if scene.clock - lump.seen_at >= UNSEEN_SECONDS:
                del self.lumps[track]
                if len(lump.whole) < ENOUGH_READINGS and (lump.whole or journal.is_open(OVERSIZE, lump.subject)):
                    journal.note(KIND, lump.subject, _details(track, lump, scene, settings))
                journal.clear("passed", OVERSIZE, lump.subject)


def _take_reading(lump: Lump, plane: Plane, scene: Scene) -> bool:
    if len(lump.whole) == ENOUGH_READINGS or scene.clock - lump.read_at < READING_SECONDS:
        return False
    box, lump.read_at = lump.box, scene.clock
    aspect = scene.detections.width / scene.detections.height
    stretch = aspect / scene.aspect
    if math.isnan(reading := max(box.width * stretch, box.height) * plane.scale(box.x * stretch, box.y, aspect)):
        return False
    if box.is_cut(scene.aspect):
        lump.cut = sorted([*lump.cut, reading])[-3:]
    else:
        lump.whole.append(reading)
    return True


def _details(track: int, lump: Lump, scene: Scene, settings: SizeSettings) -> Details:
    return Details(
        label=lump.label,
        track=track,
        box=lump.box.fractions(scene.aspect),
        millimetres=lump.millimetres,
        value=CLASSES[(lump.millimetres >= settings.medium_from) + (lump.millimetres > settings.large_from)],
    )

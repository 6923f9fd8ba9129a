"""What each camera saw in a period, from the stored events."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median

from seamwatch.alarm_kinds import ACKNOWLEDGED, SHELVED
from seamwatch.times import SECOND
from seamwatch_storage.store import Selection, Store, Total

Span = tuple[int, int]
UNWATCHED_KINDS = ("camera_blind", "camera_offline", "gap")


@dataclass
class AlarmFigures:
    raised: int = 0
    spans: list[Span] = field(default_factory=list)
    responses: list[float] = field(default_factory=list)
    """Seconds from each alarm to its acknowledgement."""
    shelvings: int = 0

    @property
    def minutes(self) -> float:
        return _minutes(self.spans)

    @property
    def median_response(self) -> float | None:
        return round(median(self.responses), 1) if self.responses else None

    @property
    def longest_response(self) -> float | None:
        return round(max(self.responses), 1) if self.responses else None


@dataclass
class CameraFigures:
    totals: list[Total] = field(default_factory=list)
    sizes: Counter[str] = field(default_factory=Counter)
    alarms: dict[str, AlarmFigures] = field(default_factory=lambda: defaultdict(AlarmFigures))
    unwatched: dict[str, list[Span]] = field(default_factory=lambda: {kind: [] for kind in UNWATCHED_KINDS})

    def unwatched_minutes(self, *kinds: str) -> float:
        """An offline camera is also a gap, and that time counts once."""
        return _minutes(span for kind in kinds or UNWATCHED_KINDS for span in self.unwatched[kind])


def figures_of(store: Store, cameras: list[str], since: int, until: int, reached: int) -> dict[str, CameraFigures]:
    figures = {camera: CameraFigures() for camera in cameras}
    for total in store.totals(Selection(cameras, (), since, until)):
        figures[total.camera].totals.append(total)
    for camera, own in figures.items():
        for size in store.sizes(Selection([camera], (), since, until)):
            own.sizes[size.size_class] += size.lumps
    acknowledgements = defaultdict(list)
    for event in store.events(Selection(cameras, [ACKNOWLEDGED, SHELVED, "gap"], since)):
        began = event.time_us - round(event.details.seconds * SECOND)
        if event.kind == ACKNOWLEDGED:
            acknowledgements[event.camera, event.subject].append(event)
        elif event.kind == SHELVED and event.time_us < until:
            figures[event.camera].alarms[event.subject].shelvings += 1
        elif event.kind == "gap" and began < until:
            figures[event.camera].unwatched["gap"].append((max(since, began), min(until, event.time_us)))
    for camera, kind, raised, cleared in store.alarms_during(cameras, since, until):
        alarms, span = figures[camera].alarms[kind], (max(since, raised), min(until, cleared or reached))
        alarms.spans.append(span)
        figures[camera].unwatched.get(kind, []).append(span)
        if raised >= since:
            alarms.raised += 1
            if answer := next((a for a in acknowledgements[camera, kind] if a.details.raised_us >= raised), None):
                alarms.responses.append(max(0, answer.time_us - raised) / SECOND)
    return figures


def rows(figures: dict[str, CameraFigures]) -> Iterator[tuple[object, ...]]:
    yield "camera", "section", "item", "measure", "value"
    for camera, own in figures.items():
        yield from ((camera, "count", total.label, total.direction, total.crossings) for total in own.totals)
        yield from ((camera, "size", size, "lumps", lumps) for size, lumps in own.sizes.items())
        for kind, alarms in own.alarms.items():
            measures = {
                "raised": alarms.raised,
                "active_minutes": alarms.minutes,
                "acknowledged": len(alarms.responses),
                "median_response_seconds": alarms.median_response,
                "longest_response_seconds": alarms.longest_response,
                "shelvings": alarms.shelvings,
            }
            yield from ((camera, "alarm", kind, *measure) for measure in measures.items())
        yield from ((camera, "unwatched", kind, "minutes", own.unwatched_minutes(kind)) for kind in UNWATCHED_KINDS)
        yield camera, "unwatched", "all", "minutes", own.unwatched_minutes()


def _minutes(spans: Iterable[Span]) -> float:
    """Of the time that any of the spans covers."""
    total = reached = 0
    for start, end in sorted(spans):
        total, reached = total + max(0, end - max(start, reached)), max(reached, end)
    return round(total / SECOND / 60, 2)

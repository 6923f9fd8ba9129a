"""What each camera saw in a period, from the stored events."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median

from seamwatch.alarm_kinds import ACKNOWLEDGED, CANNOT_TELL, SHELVED, class_of, scope_name
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event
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
    cannot_tell: dict[tuple[str, str], AlarmFigures] = field(default_factory=lambda: defaultdict(AlarmFigures))
    """By rule and reason."""

    def add(self, alarm: Event, span: Span, response: float | None) -> None:
        """`span` is the part of the period in which the alarm was open."""
        self.unwatched.get(alarm.kind, []).append(span)
        if alarm.kind == CANNOT_TELL:
            self.cannot_tell[alarm.subject, alarm.details.reason].spans.append(span)
        for alarms in self.alarms_of(alarm.kind, class_of(alarm)):
            alarms.spans.append(span)
            if alarm.time_us == span[0]:
                alarms.raised += 1
                if response is not None:
                    alarms.responses.append(response)

    def alarms_of(self, kind: str, label: str) -> list[AlarmFigures]:
        """Return the figures of the whole kind, and of the class if there is one."""
        return [self.alarms[scope_name(kind, each)] for each in dict.fromkeys(["", label])]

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
        if event.kind == ACKNOWLEDGED and not event.details.test:
            acknowledgements[event.camera, event.details.alarm].append(event)
        elif event.kind == SHELVED and event.time_us < until:
            for alarms in figures[event.camera].alarms_of(event.details.alarm, event.details.label):
                alarms.shelvings += 1
        elif event.kind == "gap" and began < until:
            figures[event.camera].unwatched["gap"].append((max(since, began), min(until, event.time_us)))
    for alarm, cleared in store.alarms_during(cameras, since, until):
        span = max(since, alarm.time_us), min(until, cleared or reached)
        figures[alarm.camera].add(alarm, span, _response(alarm, acknowledgements[alarm.camera, alarm.kind]))
    return figures


def _response(alarm: Event, acknowledgements: list[Event]) -> float | None:
    for answer in acknowledgements:
        if answer.details.raised_us >= alarm.time_us and answer.details.label in ("", class_of(alarm)):
            return max(0, answer.time_us - alarm.time_us) / SECOND
    return None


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
        for (rule, reason), spell in own.cannot_tell.items():
            yield camera, CANNOT_TELL, rule, f"{reason}_minutes", spell.minutes


def _minutes(spans: Iterable[Span]) -> float:
    """Of the time that any of the spans covers."""
    total = reached = 0
    for start, end in sorted(spans):
        total, reached = total + max(0, end - max(start, reached)), max(reached, end)
    return round(total / SECOND / 60, 2)

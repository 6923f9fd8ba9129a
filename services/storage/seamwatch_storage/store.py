"""The storage stage: writes each event once, and answers questions about them."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Engine, Executable, RowMapping, delete, exists, func, select, tuple_
from sqlalchemy.dialects import postgresql, sqlite

from seamwatch.alarm_kinds import ACTION_KINDS
from seamwatch.events import STATE_NAMES, set_fields
from seamwatch.v1.checkpoints_pb2 import Position
from seamwatch.v1.events_pb2 import Details, Event
from seamwatch.v1.frames_pb2 import Recording
from seamwatch_storage.database import take_write_turn
from seamwatch_storage.schema import events, positions, progress

_STATES = {name: state for state, name in STATE_NAMES.items()}


@dataclass(frozen=True)
class Selection:
    """Which events. What is left empty does not narrow it; `since` is included and `until` is not."""

    cameras: Sequence[str] = ()
    kinds: Sequence[str] = ()
    since_us: int | None = None
    until_us: int | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        return [
            *([events.c.camera.in_(self.cameras)] if self.cameras else []),
            *([events.c.kind.in_(self.kinds)] if self.kinds else []),
            *([events.c.time_us >= self.since_us] if self.since_us is not None else []),
            *([events.c.time_us < self.until_us] if self.until_us is not None else []),
        ]


EVERYTHING = Selection()


@dataclass(frozen=True)
class Progress:
    camera: str
    recording: str
    """Its fingerprint; empty for a live camera."""
    start_us: int = 0
    time_us: int = 0
    analysis: str = ""
    """Identifies the settings and model that a recording's events came from."""
    tracker_state: bytes = b""
    rules_state: bytes = b""


class Total(NamedTuple):
    camera: str
    label: str
    direction: str
    crossings: int


class SizeTally(NamedTuple):
    millimetres: int
    size_class: str
    lumps: int


class Consumed(NamedTuple):
    topic: str
    position: Position


class Store:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        insert = postgresql.insert if engine.dialect.name == "postgresql" else sqlite.insert
        self._add_event = insert(events).on_conflict_do_nothing().returning(events.c.id)
        self._save_progress, self._save_position = (
            insert(table).on_conflict_do_update(
                index_elements=table.primary_key.columns, set_=dict(insert(table).excluded)
            )
            for table in (progress, positions)
        )
        self.additions = 0
        """Rises whenever events may have been added."""
        self._added = threading.Condition()

    def close(self) -> None:
        self._engine.dispose()

    def add(self, new: Sequence[Event], reached: Progress | Consumed | None) -> list[Event]:
        """Store events and the progress that they bring, or neither. Return the events that were not there before."""
        with self._engine.begin() as connection:
            take_write_turn(connection)
            added = [event for event in new if connection.execute(self._add_event, _row(event)).first()]
            if isinstance(reached, Progress):
                connection.execute(self._save_progress, asdict(reached))
            elif reached:
                topic, last = reached
                connection.execute(
                    self._save_position, {"topic": topic, "last_offset": last.offset, "checksum": last.checksum}
                )
        with self._added:
            self.additions += bool(new)
            self._added.notify_all()
        return added

    def wait_for_additions(self, seen: int, timeout: float) -> None:
        with self._added:
            self._added.wait_for(lambda: self.additions != seen, timeout)

    def position(self, topic: str) -> Position | None:
        with self._engine.connect() as connection:
            row = connection.execute(select(positions).where(positions.c.topic == topic)).first()
        return Position(offset=row.last_offset, checksum=row.checksum) if row else None

    def count(self) -> int:
        with self._engine.connect() as connection:
            return connection.scalar(select(func.count()).select_from(events)) or 0

    def newest_cursor(self) -> int:
        with self._engine.connect() as connection:
            return connection.scalar(select(func.max(events.c.cursor))) or 0

    def after(self, selection: Selection, cursor: int, limit: int) -> tuple[list[tuple[int, Event]], int]:
        """Return the events stored after a cursor, and the cursor to ask with next."""
        newest = max(cursor, self.newest_cursor())
        query = select(events).where(events.c.cursor > cursor, events.c.cursor <= newest, *selection.conditions())
        rows = self._with_cursors(query.order_by(events.c.cursor).limit(limit)) if newest > cursor else []
        return rows, rows[-1][0] if len(rows) == limit else newest

    def page(
        self, selection: Selection, after: tuple[int, int] | None, limit: int, *, newest_first: bool
    ) -> list[tuple[int, Event]]:
        """Return events in order of time, from after the one with this time and cursor."""
        order = events.c.time_us, events.c.cursor
        query = select(events).where(*selection.conditions()).limit(limit)
        if after:
            query = query.where(tuple_(*order) < after if newest_first else tuple_(*order) > after)
        return self._with_cursors(query.order_by(*(column.desc() if newest_first else column for column in order)))

    def _with_cursors(self, query: Executable) -> list[tuple[int, Event]]:
        with self._engine.connect() as connection:
            return [(row["cursor"], _event(row)) for row in connection.execute(query).mappings()]

    def events(self, selection: Selection = EVERYTHING) -> Iterator[Event]:
        """Give events in order of time, without holding them all in memory."""
        query = select(events).where(*selection.conditions()).order_by(events.c.time_us, events.c.cursor)
        with self._engine.connect() as connection:
            yield from map(_event, connection.execution_options(yield_per=1000).execute(query).mappings())

    def open_alarms(self, selection: Selection = EVERYTHING) -> list[Event]:
        clear = events.alias()
        still_open = ~exists().where(clear.c.clears == events.c.id)
        query = select(events).where(events.c.state == "raised", still_open, *selection.conditions())
        return [event for _, event in self._with_cursors(query.order_by(events.c.cursor))]

    def totals(self, selection: Selection = EVERYTHING) -> list[Total]:
        groups = events.c.camera, events.c.label, events.c.direction
        query = select(*groups, func.count()).where(events.c.kind == "count", *selection.conditions())
        with self._engine.connect() as connection:
            rows = connection.execute(query.group_by(*groups).order_by(*groups))
            return [Total(camera, label or "", direction, count) for camera, label, direction, count in rows]

    def crossings(self, selection: Selection, step_us: int) -> dict[str, list[int]]:
        """Count each direction in steps of time, over a selection that has both ends."""
        assert selection.since_us is not None and selection.until_us is not None
        step = ((events.c.time_us - selection.since_us) // step_us).label("step")
        query = select(step, events.c.direction, func.count()).where(events.c.kind == "count", *selection.conditions())
        series = {
            way: [0] * len(range(selection.since_us, selection.until_us, step_us)) for way in ("forward", "backward")
        }
        with self._engine.connect() as connection:
            for index, direction, count in connection.execute(query.group_by("step", events.c.direction)):
                series[direction][int(index)] = count
        return series

    def sizes(self, selection: Selection) -> list[SizeTally]:
        groups = [events.c.details[name].as_string().label(name) for name in ("millimetres", "value")]
        query = select(*groups, func.count().label("lumps")).where(events.c.kind == "size", *selection.conditions())
        with self._engine.connect() as connection:
            rows = connection.execute(query.group_by("millimetres", "value")).mappings()
            return sorted(SizeTally(int(row["millimetres"] or 0), row["value"], row["lumps"]) for row in rows)

    def alarms_during(self, cameras: Sequence[str], since_us: int, until_us: int) -> list[tuple[Event, int | None]]:
        """Return each alarm that was open within a period, with the time at which it cleared."""
        clear = events.alias()
        query = (
            select(events, clear.c.time_us.label("cleared_us"))
            .outerjoin(clear, clear.c.clears == events.c.id)
            .where(events.c.state == "raised", *Selection(cameras, (), None, until_us).conditions())
            .where(func.coalesce(clear.c.time_us, until_us) > since_us)
        )
        with self._engine.connect() as connection:
            rows = connection.execute(query.order_by(events.c.time_us)).mappings()
            return [(_event(row), row["cleared_us"]) for row in rows]

    def camera_spans(self) -> dict[str, tuple[int, int]]:
        """Return the times of each camera's first and last events."""
        query = select(events.c.camera, func.min(events.c.time_us), func.max(events.c.time_us))
        with self._engine.connect() as connection:
            return {
                camera: (first, last) for camera, first, last in connection.execute(query.group_by(events.c.camera))
            }

    def latest_actions(self) -> list[Event]:
        groups = events.c.camera, events.c.kind, events.c.subject
        latest = select(func.max(events.c.cursor)).where(events.c.kind.in_(ACTION_KINDS)).group_by(*groups)
        return [event for _, event in self._with_cursors(select(events).where(events.c.cursor.in_(latest)))]

    def tally(self, selection: Selection = EVERYTHING) -> dict[str, int]:
        """Count events by kind, leaving out clears."""
        query = select(events.c.kind, func.count() - func.count(events.c.clears)).where(*selection.conditions())
        with self._engine.connect() as connection:
            return {kind: count for kind, count in connection.execute(query.group_by(events.c.kind)) if count}

    def progress(self) -> list[Progress]:
        with self._engine.connect() as connection:
            return [Progress(**row) for row in connection.execute(select(progress)).mappings()]

    def forget_recording(self, camera: str, recording: str) -> None:
        with self._engine.begin() as connection:
            for table in (events, progress):
                connection.execute(delete(table).where(table.c.camera == camera, table.c.recording == recording))


def _row(event: Event) -> dict[str, Any]:
    details, recorded = set_fields(event.details), event.HasField("recording")
    return {
        "id": event.id,
        "camera": event.camera,
        "kind": event.kind,
        "state": STATE_NAMES[event.state],
        "time_us": event.time_us,
        "subject": event.subject,
        "clears": event.clears or None,
        "direction": details.pop("direction", None),
        "label": details.pop("label", None),
        "details": details,
        "recording": event.recording.fingerprint if recorded else None,
        "recording_start_us": event.recording.start_us if recorded else None,
        "versions": set_fields(event.versions),
    }


def _event(row: RowMapping) -> Event:
    return Event(
        **{name: row[name] for name in ("id", "camera", "kind", "time_us", "subject", "clears")},
        state=_STATES.get(row["state"]),
        details=Details(direction=row["direction"], label=row["label"], **row["details"])
        if row["details"] or row["direction"] or row["label"]
        else None,
        recording=row["recording"] and Recording(fingerprint=row["recording"], start_us=row["recording_start_us"]),
        versions=row["versions"] or None,
    )

"""CSV that a spreadsheet opens rightly, and in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain

from seamwatch.events import event_line
from seamwatch.v1.events_pb2 import Details, Event

EVENT_COLUMNS = ["id", "camera", "kind", "state", "time", "offset", *Details.DESCRIPTOR.fields_by_name, "clears"]
FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")  # noqa: RUF001
BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel garbles names that are not ASCII."""


def sheet(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    yield BYTE_ORDER_MARK.encode()
    for row in rows:
        csv.writer(line := io.StringIO()).writerow(map(_as_text, row))
        yield line.getvalue().encode()


def events_sheet(events: Iterable[Event]) -> Iterator[bytes]:
    return sheet(chain([EVENT_COLUMNS], (map(event_line(event).get, EVENT_COLUMNS) for event in events)))


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) else value

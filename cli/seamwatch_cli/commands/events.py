"""`seamwatch events`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from seamwatch.errors import SeamwatchError
from seamwatch.events import event_json, event_line, set_fields
from seamwatch.sheets import events_sheet
from seamwatch.site import SITE_SUFFIXES, Site, load_site
from seamwatch.times import parse_time, to_us
from seamwatch.v1.events_pb2 import Event
from seamwatch.variables import expand_variables
from seamwatch_cli.one_process.results import DATABASE
from seamwatch_storage.database import open_postgresql, open_sqlite, trouble
from seamwatch_storage.store import Selection, Store


def selection_of(cameras: list[str], kinds: list[str], since: str | None, until: str | None) -> Selection:
    return Selection(cameras, kinds, time_option("--since", since), time_option("--until", until))


def time_option(option: str, text: str | None) -> int | None:
    try:
        return None if text is None else to_us(parse_time(text))
    except ValueError as fault:
        raise SeamwatchError(f"{option} {fault}") from None


@contextmanager
def cluster_store(site: Site) -> Iterator[Store]:
    try:
        with closing(Store(open_postgresql(expand_variables(site.cluster.database)))) as store:
            yield store
    except DBAPIError as error:
        raise SeamwatchError(trouble(error)) from None


def store_at(place: Path) -> AbstractContextManager[Store]:
    if place.suffix.lower() in SITE_SUFFIXES:
        return cluster_store(load_site(place))
    path = place if place.name == DATABASE else place / DATABASE
    if not path.is_file():
        raise SeamwatchError(f"{place} holds no {DATABASE}: name a folder that `seamwatch run` wrote")
    return closing(Store(open_sqlite(path)))


def print_events(place: Path, selection: Selection, form: str, *, active: bool) -> None:
    with store_at(place) as store:
        events = store.open_alarms(selection) if active else store.events(selection)
        {"table": _print_table, "jsonl": _print_lines, "csv": _print_csv}[form](events)


def _print_table(events: Iterable[Event]) -> None:
    """Print row by row, since a year's events do not fit in memory."""
    row = "{:<24}  {:>9}  {:<14}  {:<14}  {:<7}  {}".format
    print(row("time", "offset", "camera", "kind", "state", "details"))
    for event in events:
        line = event_line(event)
        offset = "" if line["offset"] is None else f"{line['offset']:.2f}"
        details = " ".join(f"{name}={value}" for name, value in set_fields(event.details).items() if name != "box")
        print(row(line["time"][:23] + "Z", offset, event.camera, event.kind, line["state"] or "", details))


def _print_lines(events: Iterable[Event]) -> None:
    sys.stdout.buffer.writelines(f"{event_json(event)}\n".encode() for event in events)


def _print_csv(events: Iterable[Event]) -> None:
    sys.stdout.buffer.writelines(events_sheet(events))

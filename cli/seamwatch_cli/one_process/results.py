"""The output folder: the database, and events.jsonl as its copy."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import filelock
from sqlalchemy.exc import DBAPIError

from seamwatch.errors import SeamwatchError
from seamwatch.events import event_json
from seamwatch.v1.events_pb2 import Event
from seamwatch_storage.database import open_sqlite
from seamwatch_storage.store import Progress, Store

DATABASE = "seamwatch.sqlite"
EVENT_LINES = "events.jsonl"
CALENDAR = "calendar.json"


class Results:
    def __init__(self, folder: Path, store: Store) -> None:
        self.folder, self.store = folder, store
        self.listeners: list[Callable[[Event], None]] = []
        self._writing = threading.Lock()
        """Operators' actions come from the API's threads."""
        # A crash can fall between the database's commit and the line.
        if self._count_lines() != store.count():
            self._rewrite_lines()

    def add(self, events: Sequence[Event], reached: Progress | None) -> None:
        with self._writing:
            if added := self.store.add(events, reached):
                with (self.folder / EVENT_LINES).open("a", encoding="utf-8") as lines:
                    lines.writelines(event_json(event) + "\n" for event in added)
        for event in added:
            for listener in self.listeners:
                listener(event)

    def forget_recording(self, camera: str, recording: str) -> None:
        self.store.forget_recording(camera, recording)
        self._rewrite_lines()

    def _count_lines(self) -> int | None:
        with suppress(FileNotFoundError), (self.folder / EVENT_LINES).open("rb") as lines:
            return sum(line.endswith(b"\n") for line in lines)
        return None

    def _rewrite_lines(self) -> None:
        unfinished = self.folder / f"{EVENT_LINES}.part"
        with unfinished.open("w", encoding="utf-8") as lines:
            lines.writelines(event_json(event) + "\n" for event in self.store.events())
        unfinished.replace(self.folder / EVENT_LINES)


@contextmanager
def open_results(folder: Path) -> Iterator[Results]:
    if folder.is_file():
        raise SeamwatchError(f"{folder} is a file, and --out wants a folder")
    folder.mkdir(parents=True, exist_ok=True)
    lines = folder / EVENT_LINES
    if lines.exists() and lines.stat().st_size and not (folder / DATABASE).exists():
        raise SeamwatchError(
            f"{lines} has no {DATABASE} beside it and would be overwritten: move it, or choose another --out"
        )
    try:
        with (
            filelock.FileLock(folder / ".lock", blocking=False),
            closing(Store(open_sqlite(folder / DATABASE))) as store,
        ):
            yield Results(folder, store)
    except filelock.Timeout:
        raise SeamwatchError(f"another run is writing to {folder}: choose another --out") from None
    except DBAPIError as error:
        raise SeamwatchError(f"{folder / DATABASE} cannot be written: {error.orig}") from None

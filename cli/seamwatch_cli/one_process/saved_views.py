"""What is learnt of each live camera's view. It is too large to store with every event, so it has a file of its own."""

from pathlib import Path

from google.protobuf.message import DecodeError

from seamwatch.site import Camera
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import RulesState
from seamwatch_cli.terminal import complain
from seamwatch_rules.rules import Rules

SAVE_EVERY = 60 * SECOND


class SavedView:
    def __init__(self, folder: Path, camera: Camera) -> None:
        self._path = folder / "views" / f"{camera.file_stem}.view"
        self._saved_us = 0

    def restore(self, rules: Rules) -> None:
        try:
            rules.take_view_from(RulesState.FromString(self._path.read_bytes()))
        except FileNotFoundError:
            pass
        except DecodeError:
            complain(f"{self._path} is damaged, so the view is learnt anew")

    def save(self, rules: Rules, *, now: bool) -> None:
        if now or rules.time_us - self._saved_us > SAVE_EVERY:
            self._path.parent.mkdir(exist_ok=True)
            unfinished = self._path.with_suffix(".part")
            unfinished.write_bytes(rules.save().SerializeToString())
            unfinished.replace(self._path)
            self._saved_us = rules.time_us

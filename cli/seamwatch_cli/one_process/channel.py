"""One camera's tracker and rules, and how they go on from an earlier run."""

import dataclasses
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from seamwatch.errors import SeamwatchError
from seamwatch.settings import settings_version
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND, now_us, to_us
from seamwatch.v1.events_pb2 import Event, RulesState
from seamwatch.v1.frames_pb2 import FrameRecord, Recording
from seamwatch.v1.status_pb2 import CameraStatus, RuleStatus
from seamwatch.v1.tracks_pb2 import TrackerState
from seamwatch_cli.annotate import Annotator
from seamwatch_cli.one_process.control_room import ControlRoom
from seamwatch_cli.one_process.results import Results
from seamwatch_cli.one_process.saved_views import SavedView
from seamwatch_detector.model import Model
from seamwatch_detector.model_store import ModelStore, require_classes
from seamwatch_detector.previews import Previews
from seamwatch_ingest.live_feed import LiveFeed
from seamwatch_ingest.mot_folder import LABEL, MotDetections
from seamwatch_ingest.recordings import fingerprint, open_recording, read_records
from seamwatch_ingest.stamper import Stamper
from seamwatch_rules.rules import Rules
from seamwatch_storage.store import Progress
from seamwatch_tracker.tracker import Tracker

SAVE_EVERY = 5 * SECOND
DECODING_PATIENCE = 1.0
"""Seconds that a live packet may wait for its decoder."""


@dataclass
class Tally:
    """What happened to one camera in this run."""

    frames: int = 0
    thinned: int = 0
    longest_delay: float = 0
    device: str | None = None
    finished: bool = False
    fault: str = ""
    rules: Sequence[RuleStatus] = ()
    """Their states when the run ended."""
    unable: dict[str, dict[str, float]] = field(default_factory=dict)


@dataclass(eq=False)
class Channel:
    camera: Camera
    records: Callable[[threading.Event], Iterator[FrameRecord]]
    tracker: Tracker
    rules: Rules
    stored: Progress
    expected_frames: int = 0
    tally: Tally = field(default_factory=Tally)
    annotator: Annotator | None = None
    previews: Previews | None = None
    saved_view: SavedView | None = None

    @property
    def is_live(self) -> bool:
        return not self.stored.recording

    def status(self) -> CameraStatus:
        status = self.rules.status()
        if self.tally.fault:
            status.quality, status.fault = CameraStatus.QUALITY_FAULT, self.tally.fault
        return status

    def store(self, events: list[Event], results: Results, *, now: bool = False) -> None:
        """A recording is always analysed from its start, and only what lies past its stored progress is added."""
        new_time = self.rules.time_us - self.stored.time_us
        if new_time > 0 and (events or now or (self.is_live and new_time > SAVE_EVERY)):
            if self.saved_view:  # First, so that no stored stall lacks its patch.
                self.saved_view.save(self.rules, now=now or any(event.state for event in events))
            tracker = self.tracker.save().SerializeToString()
            rules = self.rules.save(with_view=False).SerializeToString()
            self.stored = dataclasses.replace(
                self.stored, time_us=self.rules.time_us, tracker_state=tracker, rules_state=rules
            )
            results.add(events, self.stored)


def open_channel(
    site: Site, camera: Camera, models: ModelStore, results: Results, room: ControlRoom, *, replace: bool
) -> Channel:
    location = site.locate(camera)
    earlier = {row.recording: row for row in results.store.progress() if row.camera == camera.id}
    model: Model | None
    if isinstance(location, str):
        model = models.for_settings(camera.settings_json())
        stored = earlier.get("", Progress(camera.id, ""))
        stamper = Stamper(camera.settings_json(), None, last_us=stored.time_us)
        feed = LiveFeed(
            location,
            camera.fps,
            stamper,
            DECODING_PATIENCE,
            partial(room.inputs.drive, camera.id),
            give_up_on_login=True,
        )
        tracker = Tracker(TrackerState.FromString(stored.tracker_state) if stored.tracker_state else None)
        channel = Channel(camera, feed.records, tracker, _rules_of(stored), stored)
        channel.saved_view = SavedView(results.folder, camera)
        if stored.rules_state:
            channel.saved_view.restore(channel.rules)
        channel.previews = Previews(camera.id, room.inputs, lambda picture: room.gallery.post(picture, now_us()))
    else:
        source = open_recording(location, camera)
        model = None if isinstance(source, MotDetections) else models.for_settings(camera.settings_json())
        if model is None:
            require_classes({"classes": tuple(camera.classes or ())}, [LABEL], "a file of detections")
        analysis = f"{settings_version(camera.settings_json())} {model.version if model else ''}"
        start_us = to_us(camera.start_time) if camera.start_time else now_us()
        fresh = Progress(camera.id, fingerprint(source, camera), start_us, start_us - 1, analysis)
        stored = fresh if replace else earlier.get(fresh.recording, fresh)
        if stored.analysis != analysis:
            raise SeamwatchError(
                f"{results.folder} holds this recording's events from other settings or another model. "
                "Choose another --out, or add --replace to delete those events"
            )
        if replace:
            results.forget_recording(camera.id, fresh.recording)
        stamper = Stamper(camera.settings_json(), Recording(fingerprint=stored.recording, start_us=stored.start_us))
        channel = Channel(
            camera, lambda _: read_records(source, stamper), Tracker(), Rules(camera.id), stored, source.frames
        )
    channel.tally.device = model.device if model else None
    for recording, row in earlier.items():
        if recording != stored.recording:
            close_alarms(row, "source_changed", results)
    return channel


def close_alarms(stored: Progress, reason: str, results: Results) -> None:
    rules = _rules_of(stored)
    if clears := rules.abandon(reason):
        results.add(clears, dataclasses.replace(stored, rules_state=rules.save().SerializeToString()))


def _rules_of(stored: Progress) -> Rules:
    return Rules(stored.camera, RulesState.FromString(stored.rules_state) if stored.rules_state else None)

"""One camera's tracker and rules, and how they go on from an earlier run."""

import dataclasses
from dataclasses import dataclass, field

from seamwatch.errors import SeamwatchError
from seamwatch.events import identify
from seamwatch.settings import settings_version
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND, now_us, to_us
from seamwatch.v1.events_pb2 import Details, Event, RulesState
from seamwatch.v1.frames_pb2 import Recording
from seamwatch.v1.tracks_pb2 import TrackerState
from seamwatch_cli.annotate import Annotator
from seamwatch_cli.one_process.feeds import Feed, LiveFeed, RecordingFeed
from seamwatch_cli.one_process.results import Results
from seamwatch_detector.model import Model
from seamwatch_detector.model_store import ModelStore
from seamwatch_ingest.mot_folder import MotDetections
from seamwatch_ingest.recordings import fingerprint, open_recording
from seamwatch_ingest.stamper import Stamper
from seamwatch_rules.rules import Rules
from seamwatch_storage.store import Progress, Selection
from seamwatch_tracker.tracker import Tracker

SAVE_EVERY = 5 * SECOND


@dataclass
class Tally:
    """What happened to one camera in this run."""

    frames: int = 0
    thinned: int = 0
    longest_delay: float = 0
    device: str | None = None
    finished: bool = False
    fault: str = ""


@dataclass(eq=False)
class Channel:
    camera: Camera
    feed: Feed
    tracker: Tracker
    rules: Rules
    stored: Progress
    expected_frames: int = 0
    tally: Tally = field(default_factory=Tally)
    annotator: Annotator | None = None

    @property
    def is_live(self) -> bool:
        return not self.stored.recording

    def store(self, events: list[Event], results: Results, *, now: bool = False) -> None:
        """A recording is always analysed from its start, and only what lies past its stored progress is added."""
        new_time = self.rules.time_us - self.stored.time_us
        if new_time > 0 and (events or now or (self.is_live and new_time > SAVE_EVERY)):
            self.stored = dataclasses.replace(self.stored, time_us=self.rules.time_us)
            if self.is_live:
                tracker, rules = self.tracker.save().SerializeToString(), self.rules.save().SerializeToString()
                self.stored = dataclasses.replace(self.stored, tracker_state=tracker, rules_state=rules)
            results.add(events, self.stored)


def open_channel(site: Site, camera: Camera, models: ModelStore, results: Results, *, replace: bool) -> Channel:
    location = site.locate(camera)
    earlier = {row.recording: row for row in results.store.progress() if row.camera == camera.id}
    model: Model | None
    if isinstance(location, str):
        model = models.get(camera.model)
        stored = earlier.get("", Progress(camera.id, ""))
        feed = LiveFeed(location, camera.fps, Stamper(camera.settings_json(), None, last_us=stored.time_us))
        tracker = Tracker(TrackerState.FromString(stored.tracker_state) if stored.tracker_state else None)
        rules = Rules(camera.id, RulesState.FromString(stored.rules_state) if stored.rules_state else None)
        channel = Channel(camera, feed, tracker, rules, stored)
    else:
        source = open_recording(location, camera)
        model = None if isinstance(source, MotDetections) else models.get(camera.model)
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
        channel = Channel(camera, RecordingFeed(source, stamper), Tracker(), Rules(camera.id), stored, source.frames)
    channel.tally.device = model.device if model else None
    for recording, row in earlier.items():
        if recording != stored.recording:
            close_alarms(row, "source_changed", results)
    return channel


def close_alarms(stored: Progress, reason: str, results: Results) -> None:
    """Clear the alarms of a source that is no longer watched, as of just after its last frame."""
    alarms = results.store.open_alarms(Selection(cameras=[stored.camera]))
    clears = [alarm for alarm in alarms if alarm.recording.fingerprint == stored.recording]
    for event in clears:
        event.clears, event.state, event.time_us = event.id, Event.STATE_CLEARED, stored.time_us + 1
        event.details.CopyFrom(Details(reason=reason))
        identify(event)
    if clears:
        results.add(clears, dataclasses.replace(stored, rules_state=b""))

"""The rules stage: one camera's track records in, its events out."""

from dataclasses import replace

from seamwatch import __version__
from seamwatch.settings import CameraSettings, settings_version
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Details, Event, RulesState
from seamwatch.v1.frames_pb2 import Stamp
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch.v1.tracks_pb2 import Observation, TrackRecord
from seamwatch_rules.journal import GAP, Journal
from seamwatch_rules.judgement import judge
from seamwatch_rules.live_values import OFFLINE, live_values
from seamwatch_rules.memory import Memory
from seamwatch_rules.resettling import resettle
from seamwatch_rules.snapshots import FORMAT, read_memory, write_memory
from seamwatch_rules.view.view import View

LONGEST_PAUSE = 2 * SECOND
LONGEST_PAUSE_FRAMES = 4
"""A time between frames that is longer than both is a gap."""


class Rules:
    def __init__(self, camera: str, state: RulesState | None = None) -> None:
        state = state or RulesState(format=FORMAT, memory_json=b"{}")
        self.time_us = state.time_us
        self._camera = camera
        self._memory = read_memory(state.format, state.memory_json)
        self._use(state.stamp)

    def save(self, *, with_view: bool = True) -> RulesState:
        memory = self._memory
        memory_json = write_memory(memory if with_view else replace(memory, view=memory.blank_view()))
        return RulesState(format=FORMAT, time_us=self.time_us, stamp=self._stamp, memory_json=memory_json)

    def take_view_from(self, state: RulesState) -> None:
        """Complete a state that was saved without its view, from one that was saved with it a little earlier."""
        if state.format:
            self._memory.view = read_memory(state.format, state.memory_json).view

    @property
    def view(self) -> View:
        return self._memory.view

    def unable_seconds(self) -> dict[str, dict[str, float]]:
        """Return for how long each rule has been unable to tell, by reason."""
        totals = self._memory.rule_states.totals
        return {rule: {why: round(seconds, 2) for why, seconds in each.items()} for rule, each in totals.items()}

    @property
    def is_recording(self) -> bool:
        return self._stamp.HasField("recording")

    def status(self) -> CameraStatus:
        """Return the live values. Whether they are stale is for a reader with a clock to say."""
        status = live_values(self._memory, self._settings.rules)
        status.camera, status.time_us, status.is_recording = self._camera, self.time_us, self.is_recording
        return status

    def abandon(self, reason: str) -> list[Event]:
        """Clear the alarms of a source that is no longer watched, as of just after its last record."""
        journal = self._journal(self.time_us + 1)
        journal.clear(reason)
        self._memory = Memory(self._memory.totals)
        return journal.events

    def update(self, record: TrackRecord) -> list[Event]:
        observation = record.observation
        events = self._adopt(observation) if observation.HasField("stamp") else []
        if not self._stamp.settings_json:  # The start of the log has expired, and the settings are not yet known.
            return []
        memory = self._memory
        memory.ended = observation.end.fault if observation.HasField("end") else None
        memory.drive = observation.drive
        if observation.HasField("detections"):
            memory.model_version = observation.detections.model_version
        journal = self._journal(observation.time_us)
        if observation.HasField("detections"):
            journal.clear("video_resumed", OFFLINE)
            judge(record, self._advance_clock(record, journal), self._settings, memory, journal)
            memory.totals.frames += 1
        elif observation.no_video.fault:
            journal.raise_alarm(OFFLINE, "", Details(reason=observation.no_video.fault))
            memory.speed_advice.lose_sight(journal)
        elif observation.gap:
            self._advance_clock(record, journal)
        for event in journal.events:
            memory.totals.add(event)
        self.time_us = observation.time_us
        return events + journal.events

    def _advance_clock(self, record: TrackRecord, journal: Journal) -> int:
        """Return by how much. Over a gap it stands still."""
        observation, memory, step = record.observation, self._memory, 0
        if since := memory.last_frame_us or self._stamp.recording.start_us:
            pause = observation.time_us - since
            if observation.gap or pause > max(LONGEST_PAUSE, LONGEST_PAUSE_FRAMES * self._stamp.frame_interval_us):
                journal.note(GAP, "", Details(reason=observation.gap or "no_frames", seconds=pause / SECOND))
                memory.speed_advice.bare_seconds = 0  # Material may have passed unseen.
                if pause > LONGEST_PAUSE:
                    memory.count.break_off(set(record.tracks.ids))
            else:
                step = pause
        memory.analysed_us += step
        memory.last_frame_us = observation.time_us
        return step

    def _adopt(self, observation: Observation) -> list[Event]:
        journal, before = self._journal(observation.time_us), self._settings
        other_source = observation.stamp.recording != self._stamp.recording
        self._use(observation.stamp)
        if other_source:
            journal.clear("source_changed")
            self._memory = Memory(self._memory.totals)
        else:
            resettle(self._memory, before, self._settings, journal)
        return journal.events

    def _use(self, stamp: Stamp) -> None:
        self._stamp = Stamp.FromString(stamp.SerializeToString())
        self._settings = CameraSettings.from_stamp(stamp.settings_json or "{}")
        self._blank = Event(camera=self._camera, recording=stamp.recording if stamp.HasField("recording") else None)
        self._blank.versions.software = __version__
        self._blank.versions.settings = settings_version(stamp.settings_json)

    def _journal(self, time_us: int) -> Journal:
        self._blank.time_us, self._blank.versions.model = time_us, self._memory.model_version
        return Journal(self._blank, self._memory.alarms)

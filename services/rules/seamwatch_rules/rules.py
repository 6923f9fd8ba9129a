"""The rules stage: one camera's track records in, its events out."""

from seamwatch import __version__
from seamwatch.errors import SeamwatchError
from seamwatch.settings import CameraSettings, RetentionSettings, settings_version
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Details, Event, RulesState
from seamwatch.v1.frames_pb2 import Stamp
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch.v1.tracks_pb2 import Observation, TrackRecord
from seamwatch_rules import blockage
from seamwatch_rules.count import Count
from seamwatch_rules.journal import Journal
from seamwatch_rules.memory import MEMORY_JSON, STATE_FORMAT, Memory
from seamwatch_rules.retention import Retention
from seamwatch_rules.scene import Scene, scene_of

RETENTION, OFFLINE, GAP = "retention", "camera_offline", "gap"
LONGEST_PAUSE = 2 * SECOND
LONGEST_PAUSE_FRAMES = 4
"""A time between frames that is longer than both is a gap."""
DEFAULT_RETENTION = RetentionSettings()
"""What a blockage is made of where the retention rule itself is off."""


class Rules:
    def __init__(self, camera: str, state: RulesState | None = None) -> None:
        state = state or RulesState(format=STATE_FORMAT, memory_json=b"{}")
        if state.format != STATE_FORMAT:
            raise SeamwatchError(f"a rules checkpoint has format {state.format}, which needs a later Seamwatch")
        self.time_us = state.time_us
        self._camera = camera
        self._memory = MEMORY_JSON.validate_json(state.memory_json)
        self._use(state.stamp)

    def save(self) -> RulesState:
        memory_json = MEMORY_JSON.dump_json(self._memory)
        return RulesState(format=STATE_FORMAT, time_us=self.time_us, stamp=self._stamp, memory_json=memory_json)

    @property
    def is_recording(self) -> bool:
        return self._stamp.HasField("recording")

    def status(self) -> CameraStatus:
        """Return the live values. Whether they are stale is for a reader with a clock to say."""
        memory = self._memory
        status = CameraStatus(
            camera=self._camera,
            quality=CameraStatus.QUALITY_GOOD if memory.last_frame_us else CameraStatus.QUALITY_UNKNOWN,
            time_us=self.time_us,
            frame_time_us=memory.last_frame_us,
            heartbeat=memory.totals.frames,
            lumps_in_view=memory.in_view,
            lumps_retained=len(memory.retention.stalls),
            forward=memory.totals.forward,
            backward=memory.totals.backward,
            alarms=[alarm.raised() for alarm in memory.alarms],
            is_recording=self.is_recording,
        )
        if offline := [alarm for alarm in status.alarms if alarm.kind == OFFLINE]:
            status.quality, status.fault = CameraStatus.QUALITY_OFFLINE, offline[0].details.reason
        elif memory.ended is not None:
            status.quality = CameraStatus.QUALITY_FAULT if memory.ended else CameraStatus.QUALITY_ENDED
            status.fault = memory.ended
        return status

    def abandon(self, reason: str) -> list[Event]:
        """Clear the alarms of a source that is no longer watched, as of just after its last record."""
        journal = self._journal(self.time_us + 1)
        journal.clear(reason)
        self._forget_scene()
        return journal.events

    def update(self, record: TrackRecord) -> list[Event]:
        observation = record.observation
        events = self._adopt(observation) if observation.HasField("stamp") else []
        if not self._stamp.settings_json:  # The start of the log has expired, and the settings are not yet known.
            return []
        self._memory.ended = observation.end.fault if observation.HasField("end") else None
        if observation.HasField("detections"):
            self._memory.model_version = observation.detections.model_version
        journal = self._journal(observation.time_us)
        if observation.HasField("detections"):
            journal.clear("video_resumed", OFFLINE)
            before = self._memory.analysed_us / SECOND
            self._advance_clock(observation, journal)
            clock = self._memory.analysed_us / SECOND
            self._judge(scene_of(record, self._settings.zone, clock, clock - before), journal)
        elif observation.no_video.fault:
            journal.raise_alarm(OFFLINE, "", Details(reason=observation.no_video.fault))
        elif observation.gap:
            self._advance_clock(observation, journal)
        self.time_us = observation.time_us
        return events + journal.events

    def _judge(self, scene: Scene, journal: Journal) -> None:
        rules, memory = self._settings.rules, self._memory
        if rules.retention or rules.blockage:
            changes = memory.retention.update(scene, rules.retention or DEFAULT_RETENTION)
            for reason, ended in [("moved_on", changes.moved_on), ("unseen", changes.unseen)]:
                for stall in ended:
                    journal.clear(reason, RETENTION, stall.subject)
            for stall in memory.retention.stalls if rules.retention else []:
                if not journal.is_open(RETENTION, stall.subject):
                    details = Details(label=stall.label, track=stall.track, box=stall.place.fractions(scene.aspect))
                    journal.raise_alarm(RETENTION, stall.subject, details)
            if rules.blockage:
                memory.blockage.update(scene, memory.retention.stalls, changes, rules.blockage, journal)
        if rules.count:
            memory.count.update(scene, rules.count, journal)
        memory.in_view = sum(seen.in_zone for seen in scene.objects)
        memory.totals.frames += 1
        for event in journal.events:
            memory.totals.forward += event.details.direction == "forward"
            memory.totals.backward += event.details.direction == "backward"

    def _advance_clock(self, observation: Observation, journal: Journal) -> None:
        memory = self._memory
        if since := memory.last_frame_us or self._stamp.recording.start_us:
            pause = observation.time_us - since
            if observation.gap or pause > max(LONGEST_PAUSE, LONGEST_PAUSE_FRAMES * self._stamp.frame_interval_us):
                journal.note(GAP, "", Details(reason=observation.gap or "no_frames", seconds=pause / SECOND))
            else:
                memory.analysed_us += pause
        memory.last_frame_us = observation.time_us

    def _adopt(self, observation: Observation) -> list[Event]:
        """Take on new settings, and clear the alarms that they leave with nothing to watch them."""
        journal, memory = self._journal(observation.time_us), self._memory
        before, other_source = self._settings.rules, observation.stamp.recording != self._stamp.recording
        self._use(observation.stamp)
        rules = self._settings.rules
        if other_source:
            journal.clear("source_changed")
            self._forget_scene()
        for kind, settings in [(RETENTION, rules.retention), (blockage.KIND, rules.blockage)]:
            if settings is None:
                journal.clear("rule_removed", kind)
        if not rules.retention and not rules.blockage:
            memory.retention = Retention(stalls_so_far=memory.retention.stalls_so_far)
        if rules.count != before.count:
            memory.count = Count()
        return journal.events

    def _forget_scene(self) -> None:
        self._memory = Memory(self._memory.totals)

    def _use(self, stamp: Stamp) -> None:
        self._stamp = Stamp.FromString(stamp.SerializeToString())
        self._settings = CameraSettings.from_stamp(stamp.settings_json or "{}")
        self._blank = Event(camera=self._camera, recording=stamp.recording if stamp.HasField("recording") else None)
        self._blank.versions.software = __version__
        self._blank.versions.settings = settings_version(stamp.settings_json)

    def _journal(self, time_us: int) -> Journal:
        self._blank.time_us, self._blank.versions.model = time_us, self._memory.model_version
        return Journal(self._blank, self._memory.alarms)

"""What Kafka holds of one camera, and the events that follow from it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from seamwatch.cluster.checkpoints import Stage, latest_checkpoint, offsets_after, time_of
from seamwatch.cluster.entries import Entry
from seamwatch.cluster.lookup import Lookup
from seamwatch.cluster.topics import Topics
from seamwatch.errors import SeamwatchError
from seamwatch.settings import CameraSettings
from seamwatch.times import rfc3339
from seamwatch.v1.checkpoints_pb2 import Checkpoint
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import FrameRecord, Stamp
from seamwatch.v1.tracks_pb2 import Observation, TrackRecord
from seamwatch.view_sample import needs_flow
from seamwatch_detector.detector import complete, prepare
from seamwatch_detector.frame_reader import FrameReader
from seamwatch_detector.model_store import ModelStore
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker

Source = Literal["tracks", "detections", "frames"]


@dataclass(frozen=True)
class Span:
    since_us: int
    until_us: int
    """Not included."""


class History:
    def __init__(self, lookup: Lookup, topics: Topics, camera: str) -> None:
        self._lookup, self._topics, self._camera = lookup, topics, camera
        self._tracks, self._frames = topics.tracks(camera), topics.frames(camera)
        if not lookup.exists(self._tracks):
            raise SeamwatchError(f"Kafka has no topic {self._tracks}: check the camera's id and the `prefix`")
        self._offsets = lookup.extent(self._tracks)
        first = next(self._read_tracks(self._offsets), None)
        last = lookup.last(self._tracks, TrackRecord, self._offsets)
        if first is None or last is None:
            raise SeamwatchError(f"{self._tracks} is empty: nothing has been tracked, or all of it has expired")
        self.first, self.last = first.body.observation, last.body.observation
        self.has_expired = self._offsets.start > 0
        self.stamps: dict[int, Stamp] = {}
        """The settings that `recompute` found in force, by the time from which they held."""

    def recompute(self, span: Span, source: Source, models: ModelStore, settings_json: str | None) -> Iterator[Event]:
        """Give the span's events, under other settings if those are given."""
        snapshot = self._checkpoint("rules", span.since_us)
        rules = Rules(self._camera, snapshot.rules if snapshot else None)
        stamp = snapshot.rules.stamp if snapshot else Stamp()
        records: Iterator[TrackRecord]
        if source == "tracks":
            records = (entry.body for entry in self._read_tracks(offsets_after(snapshot, self._offsets)))
        else:
            records = self._track_again(rules.time_us, models if source == "frames" else None, settings_json)
        for record in records:
            observation = record.observation
            if observation.time_us >= span.until_us:
                return
            if observation.HasField("stamp"):
                stamp = Stamp.FromString(observation.stamp.SerializeToString())
            if observation.time_us >= span.since_us and stamp != next(reversed(self.stamps.values()), None):
                self.stamps[observation.time_us] = stamp
            if settings_json:
                if source != "frames" and observation.HasField("view"):
                    require_motion(stamp.settings_json, settings_json)
                observation.stamp.CopyFrom(stamp)
                observation.stamp.settings_json = settings_json
            yield from (event for event in rules.update(record) if event.time_us >= span.since_us)

    def frames_around(self, span: Span) -> range:
        """Return the offsets in `frames` that hold the span, from a keyframe and up to one."""
        lookup, offsets = self._lookup, self._lookup.extent(self._frames)
        earlier, within = (
            lookup.before(self._frames, FrameRecord, _capture_time, t) for t in (span.since_us + 1, span.until_us)
        )
        start = lookup.last(
            self._frames, FrameRecord, earlier, lambda r: r.HasField("stamp") and r.time_us <= span.since_us
        )
        if start is None and offsets.start:
            raise self._frames_expired(offsets)
        later = self.read_frames(range(within.stop, offsets.stop))
        end = next((entry.offset for entry in later if entry.body.HasField("stamp")), offsets.stop)
        return range(start.offset if start else offsets.start, end)

    def read_frames(self, offsets: range) -> Iterator[Entry[FrameRecord]]:
        return self._lookup.read(self._frames, FrameRecord, offsets)

    def _track_again(
        self, after_us: int, models: ModelStore | None, settings_json: str | None
    ) -> Iterator[TrackRecord]:
        """Bring a tracker up to where the rules stand, then feed it logged detections, or new ones if given models."""
        checkpoint = self._checkpoint("tracker", after_us + 1) if after_us else None
        tracker = Tracker(checkpoint.tracker if checkpoint else None)
        stamp = checkpoint.tracker.stamp if checkpoint else Stamp()
        for entry in self._read_tracks(offsets_after(checkpoint, self._offsets)):
            observation = entry.body.observation
            stamp = observation.stamp if observation.HasField("stamp") else stamp
            if observation.time_us <= after_us:
                tracker.catch_up(entry.body)
            elif models is None:
                tracks = tracker.update(_restamped(observation, stamp, settings_json)).tracks
                yield TrackRecord(observation=observation, tracks=tracks)
            else:
                break
        if models is not None:
            yield from map(tracker.update, self._detect_again(after_us, models, settings_json))

    def _detect_again(self, after_us: int, models: ModelStore, settings_json: str | None) -> Iterable[Observation]:
        offsets = self._lookup.extent(self._frames)
        earlier = self._lookup.before(
            self._tracks, TrackRecord, lambda record: record.observation.time_us, after_us + 1
        )
        last = self._lookup.last(self._tracks, TrackRecord, earlier)
        start = last.body.observation.frames_offset if last else 0
        if start < offsets.start:
            raise self._frames_expired(offsets)
        reader = FrameReader(after_us)
        for entry in self.read_frames(range(start, offsets.stop)):
            if settings_json and entry.body.HasField("stamp"):
                entry.body.stamp.settings_json = settings_json
            for decoded in reader.push(entry.body):
                complete([job := prepare(decoded, models.for_settings)])
                yield job.observation

    def _checkpoint(self, stage: Stage, before_us: int) -> Checkpoint | None:
        found = latest_checkpoint(self._lookup, self._topics, self._camera, stage, self._offsets, before_us)
        if self.has_expired and (found is None or found.position.offset + 1 < self._offsets.start):
            raise SeamwatchError(f"that range has expired: {self._earliest_start()}")
        return found

    def _earliest_start(self) -> str:
        topic = self._topics.checkpoints(self._camera)
        saved = (entry.body for entry in self._lookup.read(topic, Checkpoint, self._lookup.extent(topic)))
        for checkpoint in saved:
            # A tracker's checkpoint comes with a snapshot of the rules at the same record.
            if checkpoint.HasField("tracker") and checkpoint.position.offset >= self._offsets.start:
                return f"give a --since after {rfc3339(time_of(checkpoint))}"
        return "no checkpoint is left to start from"

    def _frames_expired(self, offsets: range) -> SeamwatchError:
        first = next(self.read_frames(offsets), None)
        left = f"the oldest left is from {rfc3339(first.body.time_us)}" if first else "none is left"
        return SeamwatchError(f"the frames that this range needs have expired: {left}")

    def _read_tracks(self, offsets: range) -> Iterator[Entry[TrackRecord]]:
        return self._lookup.read(self._tracks, TrackRecord, offsets)


def _restamped(observation: Observation, stamp: Stamp, settings_json: str | None) -> Observation:
    if not settings_json:
        return observation
    copy = Observation.FromString(observation.SerializeToString())
    copy.stamp.CopyFrom(stamp)
    copy.stamp.settings_json = settings_json
    return copy


def _capture_time(record: FrameRecord) -> int:
    return record.time_us


def require_motion(logged_json: str, wanted_json: str) -> None:
    logged, wanted = (needs_flow(CameraSettings.from_stamp(each or "{}").rules) for each in (logged_json, wanted_json))
    if wanted and not logged:
        raise SeamwatchError("no motion was logged, since the camera had no rule on material: add --from frames")

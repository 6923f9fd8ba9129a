"""The tracker stage: one camera's observations in, its tracks out."""

from itertools import compress

import numpy as np

from seamwatch.arrays import Flags
from seamwatch.errors import SeamwatchError
from seamwatch.settings import CameraSettings
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import Detections, Stamp
from seamwatch.v1.tracks_pb2 import Observation, TrackerState, TrackRecord, Tracks
from seamwatch_tracker import kalman
from seamwatch_tracker.boxes import Boxes
from seamwatch_tracker.flow import Flow
from seamwatch_tracker.gallery import remember
from seamwatch_tracker.matching import Matching, match
from seamwatch_tracker.table import ROWS, Table, corners
from seamwatch_tracker.tuning import Tuning

STATE_FORMAT = 1
USUAL_STEP = 0.04


class Tracker:
    def __init__(self, state: TrackerState | None = None, tuning: Tuning | None = None) -> None:
        state = state or TrackerState(format=STATE_FORMAT, next_id=1)
        if state.format != STATE_FORMAT:
            raise SeamwatchError(f"a tracker checkpoint has format {state.format}, which needs a later Seamwatch")
        self._tuning = tuning or Tuning()
        self.time_us, self._frame_time_us = state.time_us, state.frame_time_us
        self._stamp = Stamp.FromString(state.stamp.SerializeToString())
        self._settings = CameraSettings.from_stamp(state.stamp.settings_json or "{}")
        self._next_id, self._aspect = state.next_id, state.aspect
        self._tracks = Table(np.array(state.tracks[:]).reshape(ROWS, -1))
        self._galleries = list(state.galleries)
        self._flow = Flow(np.array(state.flow[:]) if state.flow else None)

    def save(self) -> TrackerState:
        return TrackerState(
            format=STATE_FORMAT,
            time_us=self.time_us,
            stamp=self._stamp,
            frame_time_us=self._frame_time_us,
            next_id=self._next_id,
            tracks=self._tracks.values.ravel().tolist(),
            galleries=self._galleries,
            flow=self._flow.velocities.ravel().tolist(),
            aspect=self._aspect,
        )

    def update(self, observation: Observation) -> TrackRecord:
        record = TrackRecord(observation=observation)
        if observation.HasField("stamp") and observation.stamp != self._stamp:
            self._adopt(observation.stamp)
        else:
            record.observation.ClearField("stamp")
        if observation.HasField("detections") and not observation.repeated:
            # A camera that changes its picture's shape shows the same view, so tracks keep their units.
            if not self._aspect or not len(self._tracks):
                self._aspect = observation.detections.width / observation.detections.height
            if observation.time_us - self._frame_time_us > self._tuning.longest_step * SECOND:
                self._drop_carried()
            if observation.view.shifts:
                self._flow.learn_from_picture(observation.view, self._aspect, self._tuning.belt_speed)
            if len(self._tracks) or observation.detections.scores:
                self._track(observation.detections, self._seconds_until(observation.time_us), record.tracks)
            self._frame_time_us = observation.time_us
        self.time_us = observation.time_us
        return record

    def catch_up(self, record: TrackRecord) -> None:
        """Repeat what another tracker did. Should it have been another version, its IDs are still not used again."""
        self.update(record.observation)
        self._next_id = max(self._next_id, max(record.tracks.ids, default=0) + 1)

    def _track(self, detections: Detections, seconds: float, report: Tracks) -> None:
        boxes = Boxes.filtered(detections, self._aspect, self._settings)
        self._drop_lost(boxes.aspect)
        self._predict(seconds)
        matching = match(self._tracks, self._galleries, boxes, self._flow, self._tuning)
        if matching.seen.any():
            self._correct(matching, boxes)
            self._learn_flow(boxes.aspect)
            self._confirm(boxes.aspect, report)
        self._report(matching, boxes, report)
        self._start(matching, boxes)

    def _drop_lost(self, aspect: float) -> None:
        """Drop the tracks that have been unseen for too long, or have left the picture."""
        tracks, tuning = self._tracks, self._tuning
        if not tracks.unseen_frames.any():
            return
        left, top, right, bottom = corners(tracks.box)
        in_view = (np.minimum(right, bottom) > 0) & (left < aspect) & (top < 1)
        waiting = (tracks.id > 0) & (tracks.unseen_seconds < tuning.lost_seconds) & in_view
        kept = waiting | (tracks.unseen_frames <= tuning.misses_while_tentative)
        if not kept.all():
            self._keep(kept)

    def _drop_carried(self) -> None:
        """After a long time without frames, what was moving has gone, and its track would take another lump."""
        tracks = self._tracks
        self._keep((tracks.id > 0) & (np.hypot(tracks.velocity[0], tracks.velocity[1]) < self._tuning.standing_speed))

    def _keep(self, kept: Flags) -> None:
        self._tracks, self._galleries = self._tracks.where(kept), list(compress(self._galleries, kept))

    def _predict(self, seconds: float) -> None:
        kalman.predict(self._tracks, seconds, self._tuning)
        self._tracks.unseen_seconds += seconds
        self._tracks.unseen_frames += 1

    def _correct(self, matching: Matching, boxes: Boxes) -> None:
        tracks, seen = self._tracks, matching.seen
        places, labels = boxes.places.take(matching.box_of_track, axis=1), boxes.labels[matching.box_of_track]
        kalman.correct(tracks, seen, places, self._tuning)
        np.copyto(tracks.last_box, places, where=seen)
        tracks.hits += seen
        tracks.unseen_seconds[seen] = tracks.unseen_frames[seen] = 0
        # Boyer and Moore's majority vote, which needs no tally for each label.
        np.copyto(tracks.label, labels, where=seen & (tracks.label_lead == 0))
        tracks.label_lead += np.where(tracks.label == labels, 1.0, -1.0) * seen
        if boxes.looks is not None:
            for track in seen.nonzero()[0].tolist():
                self._galleries[track] = remember(self._galleries[track], boxes.looks[matching.box_of_track[track]])

    def _learn_flow(self, aspect: float) -> None:
        tracks = self._tracks
        fast = np.hypot(tracks.velocity[0], tracks.velocity[1]) > self._tuning.belt_speed
        (carried,) = (fast & (tracks.unseen_frames == 0) & (tracks.id > 0)).nonzero()
        if len(carried):
            self._flow.learn(tracks.centre.take(carried, axis=1), tracks.velocity[:2].take(carried, axis=1), aspect)

    def _confirm(self, aspect: float, report: Tracks) -> None:
        tracks = self._tracks
        for track in ((tracks.id == 0) & (tracks.hits >= self._tuning.hits_to_confirm)).nonzero()[0]:
            first_box = corners(tracks.first_box[:, track]) / (aspect, 1, aspect, 1)
            report.confirmed.add(id=self._next_id, first_box=first_box.tolist())
            tracks.id[track] = self._next_id
            self._next_id += 1

    def _report(self, matching: Matching, boxes: Boxes, report: Tracks) -> None:
        tracks = self._tracks
        (shown,) = ((tracks.id > 0) & (tracks.unseen_seconds <= self._tuning.coast_seconds)).nonzero()
        if len(shown):
            outlines = corners(tracks.box.take(shown, axis=1))
            outlines[::2] /= boxes.aspect
            report.ids.extend(tracks.id[shown].astype(int).tolist())
            report.boxes.extend(outlines.T.ravel().tolist())
            report.detections.extend(boxes.in_detections(matching.box_of_track[shown]).tolist())
            report.classes.extend(tracks.label[shown].astype(int).tolist())

    def _start(self, matching: Matching, boxes: Boxes) -> None:
        (unmatched,) = (boxes.strong > matching.taken).nonzero()
        if len(unmatched):
            new, places = Table(np.zeros((ROWS, len(unmatched)))), boxes.places.take(unmatched, axis=1)
            kalman.start(new, places, self._tuning)
            new.last_box[:] = new.first_box[:] = places
            new.hits[:] = new.label_lead[:] = 1
            new.label[:] = boxes.labels[unmatched]
            self._tracks = self._tracks.plus(new)
            self._galleries += [b"" if boxes.looks is None else boxes.looks[box].tobytes() for box in unmatched]

    def _seconds_until(self, time_us: int) -> float:
        seconds = (time_us - self._frame_time_us) / SECOND
        return (
            seconds
            if 0 < seconds <= self._tuning.longest_step
            else self._stamp.frame_interval_us / SECOND or USUAL_STEP
        )

    def _adopt(self, stamp: Stamp) -> None:
        if stamp.recording != self._stamp.recording:
            self._tracks, self._galleries, self._flow = Table(np.zeros((ROWS, 0))), [], Flow()
        self._stamp = Stamp.FromString(stamp.SerializeToString())
        self._settings = CameraSettings.from_stamp(stamp.settings_json or "{}")

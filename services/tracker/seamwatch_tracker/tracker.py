"""The tracker stage: one camera's observations in, its tracks out."""

import numpy as np

from seamwatch.arrays import Flags, Floats, Ints
from seamwatch.errors import SeamwatchError
from seamwatch.geometry import centres, corners, sizes
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import Detections, Stamp
from seamwatch.v1.tracks_pb2 import Observation, TrackerState, TrackRecord
from seamwatch_tracker import kalman, table
from seamwatch_tracker.flow import Flow
from seamwatch_tracker.gallery import appearance_distances, remember
from seamwatch_tracker.matching import UNMATCHED, Matching, match
from seamwatch_tracker.tuning import Tuning

STATE_FORMAT = 1
LEAST_SIDE = 1e-4
BELT_SPEED = 0.1
"""In picture heights a second. A slower track is stuck or standing, and tells nothing of the belt."""


class Tracker:
    def __init__(self, state: TrackerState | None = None, tuning: Tuning | None = None) -> None:
        state = state or TrackerState(format=STATE_FORMAT, next_id=1)
        if state.format != STATE_FORMAT:
            raise SeamwatchError(f"a tracker checkpoint has format {state.format}, which needs a later Seamwatch")
        self._tuning = tuning or Tuning()
        self.time_us, self._frame_time_us = state.time_us, state.frame_time_us
        self._stamp = Stamp.FromString(state.stamp.SerializeToString())
        self._next_id = state.next_id
        self._rows: Floats = np.array(state.tracks).reshape(-1, table.COLUMNS)
        self._galleries = list(state.galleries)
        self._flow = Flow(np.array(state.flow) if state.flow else None)

    def save(self) -> TrackerState:
        return TrackerState(
            format=STATE_FORMAT,
            time_us=self.time_us,
            stamp=self._stamp,
            frame_time_us=self._frame_time_us,
            next_id=self._next_id,
            tracks=self._rows.ravel().tolist(),
            galleries=self._galleries,
            flow=self._flow.velocities.ravel().tolist(),
        )

    def update(self, observation: Observation) -> TrackRecord:
        record = TrackRecord(observation=observation)
        if observation.HasField("stamp") and observation.stamp != self._stamp:
            self._adopt(observation.stamp)
        else:
            record.observation.ClearField("stamp")
        if observation.HasField("detections"):
            self._track(observation.detections, self._seconds_until(observation.time_us), record)
            self._frame_time_us = observation.time_us
        self.time_us = observation.time_us
        return record

    def _track(self, detections: Detections, seconds: float, record: TrackRecord) -> None:
        aspect = detections.width / detections.height
        boxes, strong, classes, looks = _unpack(detections, aspect)
        self._predict(seconds, aspect)
        matching = self._match(boxes, strong, looks, aspect)
        self._correct(matching.box_of_track, boxes, classes, looks, seconds)
        self._learn_flow(matching.box_of_track, aspect)
        self._confirm()
        self._report(matching.box_of_track, detections, aspect, record)
        self._start((matching.free_boxes & strong).nonzero()[0], boxes, classes, looks)

    def _predict(self, seconds: float, aspect: float) -> None:
        """Move every track on, and drop those that have been unseen too long or have left the picture."""
        rows, tuning = self._rows, self._tuning
        kalman.predict(rows, seconds, tuning)
        missed = rows[:, table.UNSEEN_FRAMES]
        middle = np.array([aspect / 2, 0.5])
        in_view = (np.abs(rows[:, table.CENTRE] - middle) < middle + rows[:, table.SIZE] / 2).all(axis=1)
        waiting = np.where(
            rows[:, table.ID] > 0, rows[:, table.UNSEEN_SECONDS] < tuning.lost_seconds, missed <= tuning.misses_while_tentative
        )
        kept = (waiting & in_view) | (missed == 0)
        rows[:, table.UNSEEN_SECONDS] += seconds
        missed += 1
        if not kept.all():
            self._rows = rows[kept]
            self._galleries = [gallery for gallery, keep in zip(self._galleries, kept.tolist()) if keep]

    def _match(self, boxes: Floats, strong: Flags, looks: Ints | None, aspect: float) -> Matching:
        rows = self._rows
        if not len(rows) or not len(boxes):
            return Matching(len(rows), len(boxes))
        unlike = np.zeros((len(rows), len(boxes))) if looks is None else appearance_distances(self._galleries, looks)
        drift = self._flow.at(rows[:, table.LAST_BOX][:, :2], aspect) * rows[:, table.UNSEEN_SECONDS, None]
        return match(rows, boxes, strong, unlike, drift, self._tuning)

    def _correct(self, box_of_track: Ints, boxes: Floats, classes: Ints, looks: Ints | None, seconds: float) -> None:
        (tracks,) = (box_of_track != UNMATCHED).nonzero()
        if not len(tracks):
            return
        matched, rows = box_of_track[tracks], self._rows[tracks]
        kalman.correct(rows, boxes[matched], seconds, self._tuning)
        rows[:, table.LAST_BOX] = boxes[matched]
        rows[:, table.HITS] += 1
        rows[:, table.UNSEEN_SECONDS] = rows[:, table.UNSEEN_FRAMES] = 0
        # Boyer and Moore's majority vote, which needs no tally for each class.
        np.copyto(rows[:, table.CLASS], classes[matched], where=rows[:, table.CLASS_LEAD] == 0)
        rows[:, table.CLASS_LEAD] += 2 * (rows[:, table.CLASS] == classes[matched]) - 1
        self._rows[tracks] = rows
        if looks is not None:
            for track, box in zip(tracks.tolist(), matched.tolist()):
                self._galleries[track] = remember(self._galleries[track], looks[box])

    def _learn_flow(self, box_of_track: Ints, aspect: float) -> None:
        rows = self._rows
        speed = np.hypot(*rows[:, table.CENTRE_VELOCITY].T)
        carried = rows[(box_of_track != UNMATCHED) & (rows[:, table.ID] > 0) & (speed > BELT_SPEED)]
        if len(carried):
            self._flow.learn(carried[:, table.CENTRE], carried[:, table.CENTRE_VELOCITY], aspect)

    def _confirm(self) -> None:
        (due,) = ((self._rows[:, table.ID] == 0) & (self._rows[:, table.HITS] >= self._tuning.hits_to_confirm)).nonzero()
        for track in due:
            self._rows[track, table.ID] = self._next_id
            self._next_id += 1

    def _report(self, box_of_track: Ints, detections: Detections, aspect: float, record: TrackRecord) -> None:
        shown = (self._rows[:, table.ID] > 0) & (self._rows[:, table.UNSEEN_SECONDS] <= self._tuning.coast_seconds)
        rows, labels = self._rows[shown], list(detections.labels)
        both = np.concatenate([rows[:, table.BOX], rows[:, table.FIRST_BOX]])
        outlines = (corners(both[:, :2], both[:, 2:]) / (aspect, 1, aspect, 1)).tolist()
        facts = rows[:, [table.ID, table.CLASS]].astype(int).tolist()
        for (track, label), box, first, seen in zip(facts, outlines, outlines[len(rows) :], box_of_track[shown].tolist()):
            record.tracks.add(
                id=track,
                box=box,
                first_box=first,
                detection=None if seen == UNMATCHED else seen,
                label=labels[label] if label < len(labels) else "",
            )

    def _start(self, unmatched: Ints, boxes: Floats, classes: Ints, looks: Ints | None) -> None:
        if not len(unmatched):
            return
        rows = np.zeros((len(unmatched), table.COLUMNS))
        kalman.start(rows, boxes[unmatched], self._tuning)
        rows[:, table.LAST_BOX] = rows[:, table.FIRST_BOX] = boxes[unmatched]
        rows[:, table.HITS] = rows[:, table.CLASS_LEAD] = 1
        rows[:, table.CLASS] = classes[unmatched]
        self._rows = np.concatenate([self._rows, rows])
        self._galleries += [b"" if looks is None else looks[box].tobytes() for box in unmatched]

    def _seconds_until(self, time_us: int) -> float:
        seconds = (time_us - self._frame_time_us) / SECOND
        return seconds if 0 < seconds <= self._tuning.longest_step else self._stamp.frame_interval_us / SECOND or 0.04

    def _adopt(self, stamp: Stamp) -> None:
        if stamp.recording != self._stamp.recording:
            self._rows, self._galleries, self._flow = self._rows[:0], [], Flow()
        self._stamp.CopyFrom(stamp)


def _unpack(detections: Detections, aspect: float) -> tuple[Floats, Flags, Ints, Ints | None]:
    """Return the boxes in the table's units, which of them are strong, their classes and their appearance."""
    outlines = np.array(detections.boxes[:]).reshape(-1, 4) * (aspect, 1, aspect, 1)
    boxes = np.concatenate([centres(outlines), np.maximum(sizes(outlines), LEAST_SIDE)], axis=1)
    looks = np.frombuffer(detections.appearance, np.int8).reshape(len(boxes), -1) if detections.appearance else None
    return boxes, np.array(detections.scores[:]) >= detections.threshold, np.array(detections.classes[:], int), looks

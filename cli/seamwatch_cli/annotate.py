"""A camera's video with what the pipeline saw: blue boxes move, and red ones are retained."""

from collections import Counter
from pathlib import Path

import numpy as np

from seamwatch.arrays import Picture
from seamwatch.drawing import BLUE, RED, WHITE, draw_box, draw_settings, draw_text
from seamwatch.geometry import iou
from seamwatch.letterbox import Letterbox
from seamwatch.site import Camera
from seamwatch.times import SECOND, rfc3339
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.tracks_pb2 import Observation, TrackRecord
from seamwatch_cli.video_writer import VideoWriter

PREVIEW_SIDE = 1280


class Annotator:
    def __init__(self, folder: Path, camera: Camera) -> None:
        self._folder, self._camera = folder, camera
        self._writer: VideoWriter | None = None
        self._start_us = 0
        self._counts: Counter[str] = Counter()
        self._alarms: dict[str, Event] = {}

    def add(self, record: TrackRecord, events: list[Event], picture: Picture | None) -> None:
        for event in events:
            self._counts[event.details.direction] += 1
            self._alarms.pop(event.clears, None)
            if event.state == Event.STATE_RAISED:
                self._alarms[event.id] = event
        observation = record.observation
        if observation.HasField("detections"):
            picture = blank_picture(observation) if picture is None else picture
            self._draw(picture, record)
            self._writer = self._writer or self._open(observation, picture)
            self._writer.add(picture, (observation.time_us - self._start_us) / SECOND)

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def _draw(self, picture: Picture, record: TrackRecord) -> None:
        draw_settings(picture, self._camera)
        retained = np.array([a.details.box for a in self._alarms.values() if a.kind == "retention"]).reshape(-1, 4)
        detections = record.observation.detections
        for track, index in zip(record.tracks.ids, record.tracks.detections):
            box = detections.boxes[4 * index : 4 * index + 4]
            if index >= 0 and not (iou(np.array([box]), retained) > 0.5).any():
                draw_box(picture, box, f"{detections.labels[detections.classes[index]]} {track}", BLUE)
        for box in retained.tolist():
            draw_box(picture, box, "retained", RED)
        title = self._camera.name or self._camera.id
        if self._camera.rules.count:
            title += f"   forward {self._counts['forward']}   backward {self._counts['backward']}"
        draw_text(picture, title, (0, 0), WHITE)
        if self._alarms:
            draw_text(picture, "  ".join(sorted({alarm.kind.upper() for alarm in self._alarms.values()})), (1, 0), RED)

    def _open(self, first: Observation, picture: Picture) -> VideoWriter:
        self._start_us = first.time_us
        # Live video cannot be made again, so a restart must not overwrite it.
        since = "" if first.stamp.HasField("recording") else "." + rfc3339(first.time_us)[:19].replace(":", "")
        path = self._folder / f"{self._camera.file_stem}{since}.annotated.mp4"
        return VideoWriter(
            path, (picture.shape[1], picture.shape[0]), SECOND / (first.stamp.frame_interval_us or 40_000)
        )


def blank_picture(observation: Observation) -> Picture:
    """Recorded detections come without pixels."""
    width, height = Letterbox.of(
        (observation.detections.width, observation.detections.height), (PREVIEW_SIDE,) * 2
    ).fitted
    return np.full((height, width, 3), 40, np.uint8)

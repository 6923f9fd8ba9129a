"""Live pictures for the console. While nobody watches, none is made."""

from collections.abc import Callable

from seamwatch.images import jpeg
from seamwatch.inputs import Inputs
from seamwatch.times import SECOND
from seamwatch.v1.inputs_pb2 import Input, LivePicture
from seamwatch_detector.detector import Job

SIDES = {Input.WATCH_SMALL: 480, Input.WATCH_LARGE: 1280}
INTERVALS = {Input.WATCH_SMALL: SECOND // 2, Input.WATCH_LARGE: SECOND // 6}
QUALITY = 70


class Previews:
    def __init__(self, camera: str, inputs: Inputs, publish: Callable[[LivePicture], None]) -> None:
        self._camera, self._inputs, self._publish = camera, inputs, publish
        self._made_us = 0

    def side_wanted(self, now_us: int) -> int:
        """Return the longer side of the picture that is due, or 0."""
        watch = self._inputs.watch(self._camera, now_us)
        if not watch or 0 <= now_us - self._made_us < INTERVALS[watch]:
            return 0
        self._made_us = now_us
        return SIDES[watch]

    def publish(self, job: Job) -> None:
        """Take a job that has its detections."""
        if job.is_watched and job.preview is not None:
            observation = job.observation
            picture = LivePicture(
                camera=self._camera,
                time_us=observation.time_us,
                jpeg=jpeg(job.preview, QUALITY),
                detections=observation.detections,
            )
            picture.detections.ClearField("appearance")
            self._publish(picture)

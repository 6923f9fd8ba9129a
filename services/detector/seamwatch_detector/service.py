"""The detector as a service: reads each of its cameras' `frames`, and streams the observations to a tracker."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial

import cv2

from seamwatch.cluster import metrics
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.scheduler import Steps, Task, until
from seamwatch.cluster.sharing import Sharing
from seamwatch.errors import SeamwatchError
from seamwatch.hardware import usable_cores
from seamwatch.site import Camera
from seamwatch.site_watch import SiteWatch
from seamwatch.times import now_us
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_detector.batcher import Batcher
from seamwatch_detector.detector import complete_each, prepare
from seamwatch_detector.frame_reader import FrameReader
from seamwatch_detector.frames_place import FramesPlace
from seamwatch_detector.link import Link, Trackers
from seamwatch_detector.model import Model
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.previews import Previews
from seamwatch_detector.runtime import require_devices

MOST_DECODERS = 16
IDLE_SECONDS = 5


def serve(watch: SiteWatch, stop: threading.Event) -> None:
    cv2.setNumThreads(0)
    require_devices(watch.site)
    trackers = Trackers(watch.site)
    with Replica(watch, "detector", stop) as replica:
        service = _Detector(replica, trackers)
        replica.callback(replica.keep_running(service.infer).join, 3)
        Sharing(replica, replica.topics.frames, service.watch, min(MOST_DECODERS, usable_cores())).run()


@dataclass(eq=False)
class _Watch:
    """One camera, for as long as one session with a tracker lasts."""

    camera: str
    link: Link
    place: FramesPlace
    reader: FrameReader
    model_for: Callable[[str], Model]
    previews: Previews
    is_waiting: bool = False


class _Detector:
    def __init__(self, replica: Replica, trackers: Trackers) -> None:
        self._replica, self._trackers, self._follower = replica, trackers, replica.follower(for_cameras=True)
        self._models = ModelStore.of(replica.site)
        self._batcher: Batcher[_Watch] = Batcher(replica.site.batch_size)
        self._inputs = replica.follow_inputs(self._follower)

    def infer(self) -> None:
        while not self._replica.stop.is_set():
            batch = self._batcher.take(0.2)
            with metrics.watched_step():
                faults = complete_each(batch)
            for watch, fault in faults.items():
                watch.link.fail(fault)
            found: dict[_Watch, list[Observation]] = defaultdict(list)
            for watch, job in batch:
                found[watch].append(job.observation)
            for watch, observations in found.items():
                watch.link.send(observations)
                if watch.is_waiting:
                    watch.link.wake()
            for watch, job in batch:
                watch.previews.publish(job)
            if batch:
                metrics.BATCH_SIZE.observe(len(batch))
                metrics.STAGES.lap("detect")

    def watch(self, camera: Camera, task: Task) -> Steps[None]:
        replica = self._replica
        link, resume = yield from self._trackers.link(camera.id, task.wake)
        with closing(link):
            watch = _Watch(
                camera.id,
                link,
                FramesPlace(replica, camera.id, resume, task),
                FrameReader(resume.time_us, on_gpu=replica.site.decoder == "nvdec", lap=metrics.STAGES.lap),
                cache(partial(self._model, camera)),
                Previews(camera.id, self._inputs, partial(replica.offer, replica.topics.pictures, camera.id)),
            )
            offset = yield from task.aside(watch.place.first_offset)
            while True:
                offset = yield from self._read_from(offset, watch, task)

    def _read_from(self, offset: int, watch: _Watch, task: Task) -> Steps[int]:
        """Go on until it is time to jump, and return where to."""
        with self._follower.follow(watch.place.topic, FrameRecord, offset, task.wake) as subscription:
            while True:
                watch.link.check()
                entries = subscription.take(0)
                for entry in entries:
                    if (jump := (yield from watch.place.reach(entry))) is not None:
                        return jump
                    yield from self._analyse(entry.body, watch)
                    if entry is not entries[-1]:
                        yield 0
                self._replica.read_offsets[watch.place.topic] = subscription.offset
                yield 0 if entries else IDLE_SECONDS  # A wait within them may have used up a wake-up.

    def _analyse(self, record: FrameRecord, watch: _Watch) -> Steps[None]:
        for decoded in watch.reader.push(record):
            observation, side = decoded.observation, watch.previews.side_wanted(now_us())
            observation.frames_offset = watch.place.restart_offset(observation.time_us)
            job = prepare(decoded, watch.model_for, side, is_watched=side > 0)
            metrics.note_frames(watch.camera, 1, observation.time_us, live=not observation.stamp.HasField("recording"))
            metrics.STAGES.lap("scale")
            watch.is_waiting = True
            yield from until(lambda: watch.link.has_room() and self._batcher.has_room(watch))
            watch.is_waiting = False
            watch.link.reserved += 1
            self._batcher.put(watch, job)

    def _model(self, camera: Camera, stamped: str) -> Model:
        """Frames keep the settings that they were stamped with, so mending the site file must free them."""
        try:
            return self._models.for_settings(stamped)
        except SeamwatchError as fault:
            if stamped == (mended := self._replica.latest(camera).settings_json()):
                raise
            log.warning("%s; using the site file's model", fault, extra={"camera": camera.id})
            return self._models.for_settings(mended)

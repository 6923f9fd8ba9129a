"""The detector as a service: reads each of its cameras' `frames`, and streams the observations to a tracker."""

import random
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache, partial

import cv2

from seamwatch.cluster import metrics
from seamwatch.cluster.entries import Entry
from seamwatch.cluster.follower import Subscription
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import PassingError, Replica
from seamwatch.errors import SeamwatchError
from seamwatch.rpc import bearer, open_channel
from seamwatch.site import Camera, Site
from seamwatch.times import SECOND, now_us
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch.v1.tracking_pb2 import Acknowledgement
from seamwatch.v1.tracking_pb2_grpc import TrackingStub
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_detector.batcher import Batcher
from seamwatch_detector.decoder import Decoder
from seamwatch_detector.detector import complete_each, prepare
from seamwatch_detector.link import Link
from seamwatch_detector.model import Model
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.runtime import require_device

LAG_CHECK_SECONDS = 2


def serve(site: Site, stop: threading.Event) -> None:
    cv2.setNumThreads(0)
    require_device(site.device)
    trackers = [TrackingStub(open_channel(site, address)) for address in site.cluster.trackers]
    headers = (("authorization", bearer(site.cluster.tracker_token)),) if site.cluster.tracker_token else ()
    with Replica(site, "detector", stop) as replica:
        service = _Detector(replica, trackers, headers)
        inference = threading.Thread(target=service.infer, args=[stop], daemon=True)
        inference.start()
        replica.callback(inference.join, 3)
        replica.share_cameras(replica.topics.frames, service.watch)


class _Detector:
    def __init__(self, replica: Replica, trackers: list[TrackingStub], headers: tuple[tuple[str, str], ...]) -> None:
        site = replica.site
        self._replica, self._trackers, self._headers = replica, trackers, headers
        self._follower = replica.follower()
        self._models = ModelStore(site.folder, site.device, site.threads)
        self._batcher: Batcher[Link] = Batcher(site.batch_size)

    def infer(self, stop: threading.Event) -> None:
        with closing(self._batcher):
            while not stop.is_set():
                batch = self._batcher.take(0.2)
                for link, fault in complete_each(batch).items():
                    link.fail(fault)
                found: dict[Link, list[Observation]] = defaultdict(list)
                for link, job in batch:
                    found[link].append(job.observation)
                for link, observations in found.items():
                    link.send(observations)
                if batch:
                    metrics.BATCH_SIZE.observe(len(batch))
                    metrics.STAGES.lap("detect")

    def watch(self, camera: Camera, stop: threading.Event) -> None:
        model_called = cache(partial(self._model, camera))
        link, resume = self._find_tracker(camera.id, stop)
        with closing(link):
            decoder, keyframes = Decoder(resume.time_us), _Keyframes()
            for entry in self._frames(camera.id, resume, link, keyframes):
                for decoded in metrics.STAGES.laps("decode", decoder.push(entry.body)):
                    observation = decoded.observation
                    observation.frames_offset = keyframes.restart_offset(observation.time_us)
                    job = prepare(decoded, model_called)
                    live = not observation.stamp.HasField("recording")
                    metrics.note_frames(camera.id, 1, observation.time_us, live=live)
                    metrics.STAGES.lap("scale")
                    link.reserve()
                    self._batcher.put(link, job)

    def _model(self, camera: Camera, stamped: str | None) -> Model:
        """Frames keep the model name that they were stamped with, so mending the site file must free them."""
        try:
            return self._models.get(stamped)
        except SeamwatchError as fault:
            if stamped == camera.model:
                raise
            log.warning("%s; using the site file's model", fault, extra={"camera": camera.id})
            return self._models.get(camera.model)

    def _find_tracker(self, camera: str, stop: threading.Event) -> tuple[Link, Acknowledgement]:
        """Each camera has its own order of preference, which spreads the cameras over whichever trackers are up."""
        faults = []
        for tracker in random.Random(camera).sample(self._trackers, len(self._trackers)):
            with ExitStack() as unless_it_answers:
                link = unless_it_answers.enter_context(closing(Link(tracker, self._headers, camera, stop)))
                try:
                    resume = link.resume_point()
                except SeamwatchError as fault:
                    faults.append(fault)
                    continue
                unless_it_answers.pop_all()
                return link, resume
        raise min(faults, key=lambda fault: isinstance(fault, PassingError))

    def _frames(
        self, camera: str, resume: Acknowledgement, link: Link, keyframes: "_Keyframes"
    ) -> Iterator[Entry[FrameRecord]]:
        """Give the camera's records for ever, and jump ahead when a live one is more than `max_lag` behind."""
        replica, topic = self._replica, self._replica.topics.frames(camera)
        offset, next_check, live = self._first_offset(topic, resume), 0.0, False
        while True:
            with self._follower.follow(topic, FrameRecord, offset) as subscription:
                for entry in self._each(topic, subscription, link):
                    record = entry.body
                    if record.HasField("stamp"):
                        live = not record.stamp.HasField("recording")
                    if live and self._is_late(record.time_us, now_us()) and time.monotonic() > next_check:
                        next_check = time.monotonic() + LAG_CHECK_SECONDS
                        newest = replica.lookup.last(topic, FrameRecord, replica.lookup.extent(topic), _is_keyframe)
                        # Measured on ingest's clock alone, since this host's may be wrong.
                        if newest and self._is_late(max(record.time_us, resume.time_us), newest.body.time_us):
                            log.warning("over max_lag behind; jumping to the newest keyframe", extra={"camera": camera})
                            offset = newest.offset
                            keyframes.clear()
                            break
                    keyframes.note(entry)
                    yield entry

    def _each(self, topic: str, subscription: Subscription[FrameRecord], link: Link) -> Iterator[Entry[FrameRecord]]:
        while True:
            link.check()
            self._replica.read_offsets[topic] = subscription.offset
            yield from subscription.take(0.2)

    def _is_late(self, time_us: int, present_us: int) -> bool:
        return present_us - time_us > self._replica.site.max_lag * SECOND

    def _first_offset(self, topic: str, resume: Acknowledgement) -> int:
        """The tracker's offset may have expired, or be from a topic that has since been made anew."""
        lookup = self._replica.lookup
        offsets = lookup.extent(topic)
        if resume.frames_offset in offsets:
            entry = lookup.at(topic, FrameRecord, resume.frames_offset)
            if entry and entry.body.time_us <= resume.time_us:
                return entry.offset
        return offsets.start


def _is_keyframe(record: FrameRecord) -> bool:
    return record.HasField("stamp")


class _Keyframes(deque[tuple[int, int]]):
    """The times and offsets of the last few."""

    def __init__(self) -> None:
        super().__init__(maxlen=64)

    def note(self, entry: Entry[FrameRecord]) -> None:
        if _is_keyframe(entry.body):
            self.append((entry.body.time_us, entry.offset))

    def restart_offset(self, time_us: int) -> int:
        """Return the keyframe before the one that this frame follows: an open GOP refers back to it."""
        while len(self) > 2 and self[2][0] <= time_us:
            self.popleft()
        return self[0][1] if self else 0

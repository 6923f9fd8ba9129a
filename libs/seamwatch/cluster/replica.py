"""One running copy of a service: its connections, and its shared topics."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any

from google.protobuf.message import Message
from kafka.errors import KafkaError, KafkaTimeoutError

from seamwatch.cluster import metrics
from seamwatch.cluster.clients import Clients
from seamwatch.cluster.entries import Body, shared_headers
from seamwatch.cluster.follower import Follower
from seamwatch.cluster.logs import log
from seamwatch.cluster.lookup import Lookup
from seamwatch.cluster.retries import keep_trying
from seamwatch.cluster.topics import Topics
from seamwatch.cluster.writers import StoppedError
from seamwatch.inputs import Inputs
from seamwatch.site import Camera, Site
from seamwatch.site_watch import SiteWatch
from seamwatch.v1.inputs_pb2 import Input
from seamwatch.v1.status_pb2 import StageFault, StatusReport


class Replica(ExitStack):
    """Waits for Kafka, however long that takes."""

    def __init__(self, watch: SiteWatch, service: str, stop: threading.Event, linger_ms: int = 0) -> None:
        super().__init__()
        self._watch, self.topics, self.clients = watch, Topics(watch.site), Clients(watch.site)
        self.service, self.stop = service, stop
        self.read_offsets: dict[str, int] = {}
        """Tasks note here how far they have read each topic."""
        self._sent: dict[tuple[str, object], Any] = {}
        keep_trying(lambda: self.topics.make(self.clients, self.site), stop)
        self.lookup = self.enter_context(closing(keep_trying(lambda: Lookup(self.clients), stop)))
        self.producer = keep_trying(lambda: self.clients.producer(linger_ms), stop)
        self.callback(self._close_producer)
        self._learners: list[Callable[[list[str]], None]] = [self.lookup.learn, self.producer.learn]
        self.learn_topics(self.site)
        watch.listeners.append(self.learn_topics)
        log.info("connected to Kafka")
        metrics.READY.set()

    @property
    def site(self) -> Site:
        return self._watch.site

    def latest(self, camera: Camera) -> Camera:
        """Return the camera as the site file has it now."""
        return self.site.by_id.get(camera.id, camera)

    def follower(self, *, for_cameras: bool = False) -> Follower:
        follower = self.enter_context(closing(keep_trying(lambda: Follower(self.clients), self.stop)))
        if for_cameras:
            self._learners.append(follower.learn)
            self.learn_topics(self.site)
        return follower

    def learn_topics(self, site: Site) -> None:
        topics = self.topics.used_by(self.service, site)
        for learn in self._learners:
            learn(topics)

    def keep_running(self, task: Callable[[], None]) -> threading.Thread:
        """Run the task in a thread, again whenever it fails, until the service stops."""

        def work() -> None:
            with suppress(StoppedError):
                keep_trying(task, self.stop)

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        return thread

    def listen(
        self, follower: Follower, topic: str, kind: type[Body], post: Callable[[Body], None], look_back: int | None = 0
    ) -> None:
        """Pass on a shared topic's records, from so many before its end, or from its start."""

        def follow() -> None:
            offsets = self.lookup.extent(topic)
            start = offsets.start if look_back is None else max(offsets.start, offsets.stop - look_back)
            with follower.follow(topic, kind, start) as subscription:
                while not self.stop.is_set():
                    for entry in subscription.take(0.5):
                        post(entry.body)

        self.keep_running(follow)

    def follow_inputs(self, follower: Follower) -> Inputs:
        inputs = Inputs(self.site.drive_report_seconds)
        self.listen(follower, self.topics.inputs, Input, inputs.post, look_back=20 * len(self.site.cameras))
        return inputs

    def offer(self, topic: str, key: object, message: Message) -> None:
        """Send a live value, unless the last one of its key still waits for the broker."""
        with suppress(KafkaError):
            self._send(topic, key, message)

    def confirm(self, topic: str, key: object, message: Message, seconds: float) -> None:
        """Send a record, and raise unless it is durable in time. In an outage, only one of each key waits."""
        if waiting := self._sent.get((topic, key)):
            with suppress(KafkaError):
                waiting.get(seconds / 2)
        self._send(topic, key, message).get(seconds / 2)

    def _send(self, topic: str, key: object, message: Message) -> Any:
        if (topic, key) in self._sent and not self._sent[topic, key].is_done:
            raise KafkaTimeoutError("the broker does not answer")
        value = message.SerializeToString()
        self._sent[topic, key] = sending = self.producer.send(topic, value, headers=shared_headers(value), partition=0)
        return sending

    def report(self, camera: str, report: StatusReport) -> None:
        self.offer(self.topics.status, camera, report)

    def report_fault(self, camera: str, text: str) -> None:
        self.report(camera, StatusReport(fault=StageFault(camera=camera, text=f"{self.service}: {text}")))

    def _close_producer(self) -> None:
        with suppress(KafkaError):
            self.producer.close(timeout=3)

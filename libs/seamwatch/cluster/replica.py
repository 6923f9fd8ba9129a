"""One running copy of a service: its connections, and a task for each camera that it holds."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any, TypeVar

from kafka.errors import KafkaError

from seamwatch.cluster.clients import Clients, kafka_trouble
from seamwatch.cluster.entries import shared_headers
from seamwatch.cluster.follower import Follower
from seamwatch.cluster.logs import log
from seamwatch.cluster.lookup import Lookup
from seamwatch.cluster.membership import Membership
from seamwatch.cluster.topics import Topics
from seamwatch.cluster.writers import DisplacedError, StoppedError
from seamwatch.errors import SeamwatchError, describe
from seamwatch.site import Camera, Site
from seamwatch.v1.status_pb2 import StageFault, StatusReport

Result = TypeVar("Result")
CameraTask = Callable[[Camera, threading.Event], None]

FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 0.1, 2.0
REPEAT_LOG_SECONDS = 60


class PassingError(SeamwatchError):
    """A server or another replica is away. That is no fault of the camera."""


def keep_trying(
    attempt: Callable[[], Result],
    stop: threading.Event,
    camera: str = "",
    on_fault: Callable[[str], None] | None = None,
) -> Result:
    """Repeat until the attempt returns. Raise `StoppedError` if told to stop first."""
    pause, logged, logged_at = FIRST_RETRY_SECONDS, "", 0.0
    while not stop.is_set():
        began = time.monotonic()
        try:
            return attempt()
        except StoppedError:
            break
        except Exception as error:
            text = kafka_trouble(error) if isinstance(error, KafkaError) else describe(error)
            if not stop.is_set() and (text != logged or began > logged_at + REPEAT_LOG_SECONDS):
                expected = isinstance(error, KafkaError | SeamwatchError | OSError)
                log.warning("%s; trying again", text, extra={"camera": camera}, exc_info=not expected)
                logged, logged_at = text, began
            if on_fault and not isinstance(error, KafkaError | PassingError | DisplacedError):
                on_fault(text)
        pause = FIRST_RETRY_SECONDS if time.monotonic() - began > 10 else min(1.5 * pause, LAST_RETRY_SECONDS)
        stop.wait(pause)
    raise StoppedError


class Replica(ExitStack):
    """Waits for Kafka, however long that takes."""

    def __init__(self, site: Site, service: str, stop: threading.Event, linger_ms: int = 0) -> None:
        super().__init__()
        self.site, self.topics, self.clients = site, Topics(site), Clients(site)
        self._service, self._stop = service, stop
        self.read_offsets: dict[str, int] = {}
        """Tasks note here how far they have read each topic."""
        self._reports: dict[str, Any] = {}
        keep_trying(lambda: self.topics.make(self.clients), stop)
        self.lookup = self.enter_context(closing(keep_trying(lambda: Lookup(self.clients), stop)))
        self.producer = keep_trying(lambda: self.clients.producer(linger_ms), stop)
        self.callback(self._close_producer)
        log.info("connected to Kafka")

    def follower(self) -> Follower:
        return self.enter_context(closing(keep_trying(lambda: Follower(self.clients), self._stop)))

    def report(self, camera: str, report: StatusReport) -> None:
        """Send a live value, unless the last one still waits for the broker."""
        if camera not in self._reports or self._reports[camera].is_done:
            value = report.SerializeToString()
            with suppress(KafkaError):
                self._reports[camera] = self.producer.send(
                    self.topics.status, value, headers=shared_headers(value), partition=0
                )

    def report_fault(self, camera: str, text: str) -> None:
        self.report(camera, StatusReport(fault=StageFault(camera=camera, text=f"{self._service}: {text}")))

    def share_cameras(self, topic_of: Callable[[str], str], task: CameraTask) -> None:
        """Run the task for each of this replica's cameras, again whenever it fails, until the service stops."""
        cameras = {topic_of(camera.id): camera for camera in self.site.cameras}
        group = self.topics.group(self._service)
        tasks: dict[str, tuple[threading.Thread, threading.Event]] = {}
        with closing(keep_trying(lambda: Membership(self.clients, group, cameras), self._stop)) as membership:
            try:
                while True:
                    share = keep_trying(lambda: self._take_part(membership), self._stop)
                    for topic, (thread, stop) in list(tasks.items()):
                        if topic not in share:
                            stop.set()
                        if stop.is_set() and not thread.is_alive():
                            del tasks[topic]
                    for topic in share - tasks.keys():
                        tasks[topic] = self._start(task, cameras[topic])
            finally:
                for _, stop in tasks.values():
                    stop.set()
                deadline = time.monotonic() + 3
                for thread, _ in tasks.values():
                    thread.join(max(0, deadline - time.monotonic()))

    def _take_part(self, membership: Membership) -> set[str]:
        # Even when unchanged: ingest waits for these, and an earlier commit may have been lost.
        membership.publish(self.read_offsets.copy())
        return membership.poll(0.5)

    def _start(self, task: CameraTask, camera: Camera) -> tuple[threading.Thread, threading.Event]:
        stop = threading.Event()

        def work() -> None:
            log.info("took the camera", extra={"camera": camera.id})
            with suppress(StoppedError):
                keep_trying(
                    lambda: task(camera, stop), stop, camera.id, lambda text: self.report_fault(camera.id, text)
                )
                stop.wait()
            log.info("released the camera", extra={"camera": camera.id})

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        return thread, stop

    def _close_producer(self) -> None:
        with suppress(KafkaError):
            self.producer.close(timeout=3)

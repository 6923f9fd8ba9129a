"""Runs a task for each camera that this replica holds, and follows the site file as cameras come, go and change."""

import time
from collections.abc import Callable
from contextlib import closing, suppress

from seamwatch.cluster import metrics
from seamwatch.cluster.logs import log
from seamwatch.cluster.membership import Membership
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.retries import keep_trying, retrying
from seamwatch.cluster.scheduler import Scheduler, Steps, Task
from seamwatch.cluster.writers import StoppedError
from seamwatch.site import Camera, Site

CameraWork = Callable[[Camera, Task], Steps[None]]

STOP_SECONDS = 3


class Sharing:
    def __init__(
        self,
        replica: Replica,
        topic_of: Callable[[str], str],
        work: CameraWork,
        threads: int,
        identity: Callable[[Camera], object] = lambda _: None,
    ) -> None:
        """A camera's task starts again whenever it fails, and when the camera's `identity` changes."""
        self._replica, self._topic_of, self._work, self._identity = replica, topic_of, work, identity
        self._scheduler = Scheduler(threads)
        self._site: Site | None = None
        self._cameras: dict[str, Camera] = {}
        self._tasks: dict[str, tuple[Task, object]] = {}

    def run(self) -> None:
        replica, group = self._replica, self._replica.topics.group(self._replica.service)
        with closing(keep_trying(lambda: Membership(replica.clients, group), replica.stop)) as membership:
            try:
                while True:
                    self._hold(keep_trying(lambda: self._take_part(membership), replica.stop))
            finally:
                self._hold(set())
                deadline = time.monotonic() + STOP_SECONDS
                for task, _ in self._tasks.values():
                    task.ended.wait(deadline - time.monotonic())

    def _take_part(self, membership: Membership) -> set[str]:
        replica = self._replica
        if (site := replica.site) is not self._site:
            if self._site:
                replica.topics.make(replica.clients, site, only_missing=True)
            self._site, self._cameras = site, {self._topic_of(camera.id): camera for camera in site.cameras}
            membership.subscribe(self._cameras)
        membership.publish(replica.read_offsets.copy())
        return membership.poll(0.5) & self._cameras.keys()

    def _hold(self, share: set[str]) -> None:
        for topic, (task, identity) in list(self._tasks.items()):
            if topic not in share or identity != self._identity(self._cameras[topic]):
                task.stop()
            if task.ended.is_set():
                del self._tasks[topic]
        for topic in share - self._tasks.keys():
            camera = self._cameras[topic]
            task = self._scheduler.start(lambda task, camera=camera: self._keep_working(camera, task))  # type: ignore[misc]
            self._tasks[topic] = task, self._identity(camera)
        metrics.CAMERAS.set(len(self._tasks))
        metrics.note_oldest_step(task.running_since for task, _ in self._tasks.values())

    def _keep_working(self, camera: Camera, task: Task) -> Steps[None]:
        replica = self._replica
        log.info("took the camera", extra={"camera": camera.id})
        try:
            with suppress(StoppedError):
                yield from retrying(
                    lambda: self._work(replica.latest(camera), task),
                    task.stopping,
                    camera.id,
                    lambda text: replica.report_fault(camera.id, text),
                )
                while True:  # A recording has ended, and is not to be taken again.
                    yield 3600
        finally:
            metrics.forget(camera.id)
            log.info("released the camera", extra={"camera": camera.id})

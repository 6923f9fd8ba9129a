"""One camera's stream to a tracker."""

import queue
import threading
import time
from collections.abc import Iterator

import grpc

from seamwatch.cluster.replica import PassingError
from seamwatch.cluster.writers import StoppedError
from seamwatch.errors import SeamwatchError
from seamwatch.v1.tracking_pb2 import Acknowledgement, TrackRequest
from seamwatch.v1.tracking_pb2_grpc import TrackingStub
from seamwatch.v1.tracks_pb2 import Observation

WINDOW = 256
"""Observations that may be unacknowledged. Past it the detector waits, and the frames wait in Kafka."""
IDLE_SECONDS = 0.5
SILENCE_SECONDS = 30
"""Leaves a tracker whose connection is alive but whose work is stuck."""


class Link:
    """Nothing is kept to send again: after a failure the frames are decoded anew from where the tracker says."""

    def __init__(
        self, tracker: TrackingStub, headers: tuple[tuple[str, str], ...], camera: str, stop: threading.Event
    ) -> None:
        self._stop = stop
        self._outbox: queue.SimpleQueue[list[Observation]] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._latest: Acknowledgement | None = None
        self._heard_at = time.monotonic()
        self._reserved = 0
        self._fault: Exception | None = None
        self._call = tracker.Track(self._requests(camera), metadata=headers)
        threading.Thread(target=self._listen, daemon=True).start()

    def resume_point(self) -> Acknowledgement:
        with self._changed:
            while self._latest is None:
                self._wait()
            return self._latest

    def reserve(self) -> None:
        """Wait for room for one more observation."""
        self.check()
        with self._changed:
            while self._latest and self._reserved - self._latest.observations >= WINDOW:
                self._wait()
            self._reserved += 1

    def send(self, observations: list[Observation]) -> None:
        if not self._fault:
            self._outbox.put(observations)

    def check(self) -> None:
        if self._stop.is_set():
            raise StoppedError
        if self._fault:
            raise self._fault
        if time.monotonic() - self._heard_at > SILENCE_SECONDS:
            raise PassingError("the tracker has stopped answering")

    def fail(self, fault: Exception) -> None:
        with self._changed:
            self._fault = self._fault or fault
            self._changed.notify()

    def close(self) -> None:
        self.fail(StoppedError())
        self._call.cancel()

    def _wait(self) -> None:
        self.check()
        self._changed.wait(0.2)

    def _requests(self, camera: str) -> Iterator[TrackRequest]:
        yield TrackRequest(camera=camera)
        while not self._fault:
            try:
                yield TrackRequest(observations=self._outbox.get(timeout=IDLE_SECONDS))
            except queue.Empty:
                yield TrackRequest()

    def _listen(self) -> None:
        try:
            for acknowledgement in self._call:
                with self._changed:
                    self._latest, self._heard_at = acknowledgement, time.monotonic()
                    self._changed.notify()
            self.fail(PassingError("the tracker ended the stream"))
        except grpc.RpcError as error:
            lasting = error.code() in (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.FAILED_PRECONDITION)
            self.fail((SeamwatchError if lasting else PassingError)(f"tracker: {error.details()}"))

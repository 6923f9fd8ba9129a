"""Streams to the trackers, and each camera's session on one of them."""

import itertools
import queue
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import grpc

from seamwatch.cluster.retries import PassingError
from seamwatch.cluster.scheduler import Steps
from seamwatch.errors import SeamwatchError
from seamwatch.rpc import headers_for, open_channel
from seamwatch.site import Site
from seamwatch.v1.tracking_pb2 import Acknowledgement, SessionUpdate, TrackRequest
from seamwatch.v1.tracking_pb2_grpc import TrackingStub
from seamwatch.v1.tracks_pb2 import Observation

WINDOW = 256
"""Observations that may be unacknowledged. Past it the camera waits, and its frames wait in Kafka."""
STREAMS_AN_ADDRESS = 4
"""One name may stand for several trackers, and each stream goes to one of them."""
IDLE_SECONDS = 0.25
UPDATES_A_REQUEST = 64
SILENCE_SECONDS = 30
"""Leaves a tracker whose connection is alive but whose work is stuck."""


class Trackers:
    def __init__(self, site: Site) -> None:
        self._stubs = [TrackingStub(open_channel(site, address)) for address in site.cluster.trackers]
        self._headers = headers_for(site.cluster.tracker_token)
        self._streams: dict[tuple[TrackingStub, int], _Stream] = {}
        self._lock = threading.Lock()

    def link(self, camera: str, wake: Callable[[], None]) -> Steps[tuple["Link", Acknowledgement]]:
        """Each camera has its own order of preference, which spreads the cameras over whichever trackers are up."""
        rng, faults = random.Random(camera), []
        for tracker in rng.sample(self._stubs, len(self._stubs)):
            with ExitStack() as unless_it_answers:
                stream = self._stream(tracker, rng.randrange(STREAMS_AN_ADDRESS))
                link = unless_it_answers.enter_context(closing(Link(stream, camera, wake)))
                try:
                    resume = yield from link.resume_point()
                except SeamwatchError as fault:
                    faults.append(fault)
                    continue
                unless_it_answers.pop_all()
                return link, resume
        raise min(faults, key=lambda fault: isinstance(fault, PassingError))

    def _stream(self, tracker: TrackingStub, number: int) -> "_Stream":
        with self._lock:
            if (tracker, number) not in self._streams or self._streams[tracker, number].fault:
                self._streams[tracker, number] = _Stream(tracker, self._headers)
            return self._streams[tracker, number]


class Link:
    """Nothing is kept to send again: after a failure the frames are decoded anew from where the tracker says."""

    def __init__(self, stream: "_Stream", camera: str, wake: Callable[[], None]) -> None:
        self._stream, self.wake = stream, wake
        self.latest: Acknowledgement | None = None
        self.reserved = 0
        self._fault: Exception | None = None
        self._session = next(stream.sessions)
        stream.links[self._session] = self
        stream.outbox.put(SessionUpdate(session=self._session, camera=camera))

    def resume_point(self) -> Steps[Acknowledgement]:
        while not self.has_room():
            yield SILENCE_SECONDS / 6
        assert self.latest
        return self.latest

    def acknowledge(self, news: Acknowledgement) -> None:
        is_first, self.latest = self.latest is None, news
        if is_first:
            self.wake()

    def has_room(self) -> bool:
        self.check()
        return self.latest is not None and self.reserved - self.latest.observations < WINDOW

    def send(self, observations: list[Observation]) -> None:
        if not self._fault and not self._stream.fault:
            self._stream.outbox.put(SessionUpdate(session=self._session, observations=observations))

    def check(self) -> None:
        if fault := self._fault or self._stream.check():
            raise fault

    def fail(self, fault: Exception) -> None:
        self._fault = self._fault or fault
        self.wake()

    def close(self) -> None:
        self._fault = self._fault or PassingError("the session is closed")
        del self._stream.links[self._session]
        self._stream.outbox.put(SessionUpdate(session=self._session, close=True))


class _Stream:
    def __init__(self, tracker: TrackingStub, headers: tuple[tuple[str, str], ...]) -> None:
        self.outbox: queue.SimpleQueue[SessionUpdate] = queue.SimpleQueue()
        self.links: dict[int, Link] = {}
        self.sessions = itertools.count(1)
        self.fault: SeamwatchError | None = None
        self._heard_at = time.monotonic()
        self._call = tracker.Track(self._requests(), metadata=headers)
        threading.Thread(target=self._listen, daemon=True).start()

    def check(self) -> SeamwatchError | None:
        if not self.fault and time.monotonic() - self._heard_at > SILENCE_SECONDS:
            self.fault = PassingError("the tracker has stopped answering")
            self._call.cancel()
        return self.fault and type(self.fault)(str(self.fault))  # Each camera raises a copy of its own.

    def _requests(self) -> Iterator[TrackRequest]:
        while not self.fault:
            try:
                updates = [self.outbox.get(timeout=IDLE_SECONDS)]
            except queue.Empty:
                updates = []
            updates += [self.outbox.get() for _ in range(min(UPDATES_A_REQUEST, self.outbox.qsize()))]
            yield TrackRequest(updates=updates)

    def _listen(self) -> None:
        fault: SeamwatchError = PassingError("the tracker ended the stream")
        try:
            for reply in self._call:
                self._heard_at = time.monotonic()
                for news in reply.acknowledgements:
                    if (link := self.links.get(news.session)) and news.fault:
                        link.fail((SeamwatchError if news.lasting else PassingError)(f"tracker: {news.fault}"))
                    elif link:
                        link.acknowledge(news)
        except grpc.RpcError as error:
            lasting = error.code() == grpc.StatusCode.UNAUTHENTICATED
            fault = (SeamwatchError if lasting else PassingError)(f"tracker: {error.details()}")
        self.fault = self.fault or fault
        for link in list(self.links.values()):
            link.wake()

"""The tracker as a service: takes over whichever cameras the detectors stream to it."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

import grpc
from kafka.errors import KafkaError

from seamwatch.cluster import metrics
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.retries import PassingError
from seamwatch.cluster.writers import DisplacedError, StoppedError
from seamwatch.errors import describe
from seamwatch.rpc import make_server
from seamwatch.site_watch import SiteWatch
from seamwatch.v1.tracking_pb2 import Acknowledgement, SessionUpdate, TrackReply, TrackRequest
from seamwatch.v1.tracking_pb2_grpc import TrackingServicer, add_TrackingServicer_to_server
from seamwatch.variables import expand_variables
from seamwatch_tracker.cache import CheckpointCache
from seamwatch_tracker.tenure import Tenure

LINGER_MS = 20
ACKNOWLEDGE_SECONDS = 0.2
MOST_STREAMS = 512
TAKEOVERS_AT_ONCE = 4


def serve(watch: SiteWatch, stop: threading.Event, listen: str | None = None) -> None:
    cluster = watch.site.cluster
    address, cache = listen or cluster.trackers[0], CheckpointCache(expand_variables(cluster.redis))
    server = make_server(watch.site, address, [cluster.tracker_token], MOST_STREAMS)
    with Replica(watch, "tracker", stop, LINGER_MS) as replica:
        add_TrackingServicer_to_server(_Tracking(replica, cache), server)
        server.start()
        log.info("listening on %s", address)
        stop.wait()
        server.stop(grace=None).wait()


class _Tracking(TrackingServicer):
    def __init__(self, replica: Replica, cache: CheckpointCache) -> None:
        self._replica, self._cache = replica, cache
        self._takeovers = ThreadPoolExecutor(TAKEOVERS_AT_ONCE)

    def Track(self, requests: Iterator[TrackRequest], _: grpc.ServicerContext) -> Iterator[TrackReply]:  # noqa: N802
        sessions: dict[int, _Session] = {}
        replied_at = 0.0
        try:
            with suppress(grpc.RpcError):
                for request in requests:
                    for update in request.updates:
                        self._apply(update, sessions)
                    if time.monotonic() - replied_at > ACKNOWLEDGE_SECONDS:
                        replied_at = time.monotonic()
                        yield TrackReply(acknowledgements=filter(None, (each.news() for each in sessions.values())))
                    metrics.STAGES.lap("track")
        finally:
            for session in sessions.values():
                session.close()

    def _apply(self, update: SessionUpdate, sessions: dict[int, "_Session"]) -> None:
        if update.camera:
            stop = threading.Event()
            taking = self._takeovers.submit(self._take_over, update.camera, stop)
            sessions[update.session] = _Session(update.session, update.camera, taking, stop)
        if update.observations and update.session in sessions:
            sessions[update.session].add(update)
        if update.close and update.session in sessions:
            sessions.pop(update.session).close()

    def _take_over(self, camera: str, stop: threading.Event) -> Tenure:
        if camera not in self._replica.site.by_id:
            raise PassingError("its site file has no such camera yet")
        tenure = Tenure(self._replica, self._cache, camera, stop)
        log.info("took the camera", extra={"camera": camera})
        return tenure


class _Session:
    """A fault ends only this camera's session, and the stream goes on."""

    def __init__(self, number: int, camera: str, taking: Future[Tenure], stop: threading.Event) -> None:
        self._number, self._camera, self._taking, self._stop = number, camera, taking, stop
        self._told = -1
        self._ending: Acknowledgement | None = None

    def add(self, update: SessionUpdate) -> None:
        if not self._ending:
            with self._ending_on_fault():
                tenure = self._taking.result(0)
                for observation in update.observations:
                    tenure.add(observation)
                live = not observation.stamp.HasField("recording")
                metrics.note_frames(self._camera, len(update.observations), observation.time_us, live=live)

    def news(self) -> Acknowledgement | None:
        if not self._ending and self._taking.done():
            with self._ending_on_fault():
                latest = self._taking.result().acknowledgement()
                if self._told != latest.observations:
                    self._told, latest.session = latest.observations, self._number
                    return latest
        return self._ending

    def close(self) -> None:
        self._stop.set()
        self._taking.cancel()
        metrics.forget(self._camera)

    @contextmanager
    def _ending_on_fault(self) -> Iterator[None]:
        try:
            yield
        except (DisplacedError, KafkaError, PassingError, StoppedError) as error:
            log.warning("gave the camera up: %s", error, extra={"camera": self._camera})
            self._ending = Acknowledgement(session=self._number, fault=str(error) or "it is stopping")
        except Exception as error:
            log.exception("cannot track the camera", extra={"camera": self._camera})
            self._ending = Acknowledgement(session=self._number, fault=describe(error), lasting=True)

"""The tracker as a service: takes over whichever cameras the detectors stream to it."""

import threading
import time
from collections.abc import Iterator

import grpc
from kafka.errors import KafkaError

from seamwatch.cluster import metrics
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.writers import DisplacedError, StoppedError
from seamwatch.errors import describe
from seamwatch.rpc import make_server
from seamwatch.site import Site
from seamwatch.v1.tracking_pb2 import Acknowledgement, TrackRequest
from seamwatch.v1.tracking_pb2_grpc import TrackingServicer, add_TrackingServicer_to_server
from seamwatch.variables import expand_variables
from seamwatch_tracker.cache import CheckpointCache
from seamwatch_tracker.tenure import Tenure

LINGER_MS = 20
ACKNOWLEDGE_SECONDS = 0.25


def serve(site: Site, stop: threading.Event, listen: str | None = None) -> None:
    address, cache = listen or site.cluster.trackers[0], CheckpointCache(expand_variables(site.cluster.redis))
    server = make_server(site, address, [site.cluster.tracker_token], calls=2 * len(site.cameras) + 16)
    with Replica(site, "tracker", stop, LINGER_MS) as replica:
        add_TrackingServicer_to_server(_Tracking(replica, cache, stop), server)
        server.start()
        log.info("listening on %s", address)
        stop.wait()
        server.stop(grace=None).wait()


class _Tracking(TrackingServicer):
    def __init__(self, replica: Replica, cache: CheckpointCache, stop: threading.Event) -> None:
        self._replica, self._cache, self._stop = replica, cache, stop
        self._cameras = {camera.id for camera in replica.site.cameras}

    def Track(self, requests: Iterator[TrackRequest], context: grpc.ServicerContext) -> Iterator[Acknowledgement]:  # noqa: N802
        camera = next(requests, TrackRequest()).camera
        if camera not in self._cameras:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "its site file has no such camera")
        try:
            yield from self._track(camera, requests, context)
        except (StoppedError, grpc.RpcError):
            return
        except (DisplacedError, KafkaError) as error:
            if not self._stop.is_set():
                log.warning("gave the camera up: %s", error, extra={"camera": camera})
            context.abort(grpc.StatusCode.ABORTED, str(error))
        except Exception as error:
            log.exception("cannot track the camera", extra={"camera": camera})
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, describe(error))

    def _track(
        self, camera: str, requests: Iterator[TrackRequest], context: grpc.ServicerContext
    ) -> Iterator[Acknowledgement]:
        hung_up = threading.Event()
        if not context.add_callback(hung_up.set):
            return
        tenure = Tenure(self._replica, self._cache, camera, hung_up)
        log.info("took the camera", extra={"camera": camera})
        yield tenure.acknowledgement()
        acknowledged_at = time.monotonic()
        for request in requests:
            for observation in request.observations:
                tenure.add(observation)
            if request.observations:
                live = not observation.stamp.HasField("recording")
                metrics.note_frames(camera, len(request.observations), observation.time_us, live=live)
            latest = tenure.acknowledgement()
            metrics.STAGES.lap("track")
            if time.monotonic() - acknowledged_at > ACKNOWLEDGE_SECONDS:
                acknowledged_at = time.monotonic()
                yield latest

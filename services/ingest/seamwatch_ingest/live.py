"""A live camera: connects within deadlines, reconnects with back-off, and says so while there is no video."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import av
from av.container import InputContainer

from seamwatch.errors import SeamwatchError
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch_ingest.arrivals import timed_by_arrival
from seamwatch_ingest.demux import VideoTrack
from seamwatch_ingest.host_clock import HOST_CLOCK
from seamwatch_ingest.jpeg_stream import jpeg_pieces
from seamwatch_ingest.stamper import Piece, Stamper, StreamTiming

OPEN_SECONDS = 10.0
"""Keeps a camera that accepts the connection and then says nothing from blocking its thread."""
READ_SECONDS = 2.0
"""The same for a camera that freezes. FFmpeg waits twice this long."""
SILENCE_SECONDS = 2.0
"""A shorter pause is the network's, and is not reported."""
KEYFRAME_SECONDS = 20.0
"""A camera that is connected but gives nothing to decode for this long is offline."""
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 0.25, 5.0
LOGIN_RETRY_SECONDS = 60.0
"""Cameras lock an account after a few quick failures."""

OPTIONS = {"rtsp_transport": "tcp", "allowed_media_types": "video", "analyzeduration": "1000000", "fpsprobesize": "0"}
BYTES_OPTIONS = {"probesize": "32", "raw_packet_size": "65536"}
"""FFmpeg does the login and TLS, and hands over the response's bytes as they come."""


class LoginRefusedError(SeamwatchError):
    pass


@contextmanager
def connect(url: str, default_fps: float) -> Iterator[tuple[StreamTiming, Iterator[Piece]]]:
    """Open the camera. PyAV's errors hold the URL, so each is replaced by one that is not chained to it."""
    try:
        if url.lower().startswith("http"):
            with _open(url, "data", BYTES_OPTIONS) as container:
                if pictures := jpeg_pieces(map(bytes, container.demux())):
                    yield _by_arrival(StreamTiming(round(SECOND / default_fps)), pictures)
                    return
        with _open(url, None, OPTIONS) as container:
            track = VideoTrack(container, "the camera's stream", default_fps)
            pieces = track.pieces(container.demux(track.stream))
            yield _by_arrival(track.timing, pieces) if track.is_untimed else (track.timing, pieces)
        return
    except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
        fault: SeamwatchError = LoginRefusedError("the camera refused the user name or password")
    except av.HTTPNotFoundError:
        fault = SeamwatchError("the camera has no stream at that path")
    except (av.ExitError, TimeoutError):
        fault = SeamwatchError("the camera does not answer")
    except av.FFmpegError as error:
        fault = SeamwatchError(f"the camera cannot be read: {error.strerror}")
    raise fault


def _open(url: str, container_format: str | None, options: dict[str, str]) -> InputContainer:
    return av.open(url, "r", container_format, options, timeout=(OPEN_SECONDS, READ_SECONDS), metadata_errors="ignore")


def _by_arrival(timing: StreamTiming, pieces: Iterator[Piece]) -> tuple[StreamTiming, Iterator[Piece]]:
    return timed_by_arrival(timing, ((piece, time.monotonic_ns() // 1000) for piece in pieces))


class LiveCamera:
    """`run` takes a thread of its own. `tick` is called each second from another, since `run` may be blocked."""

    def __init__(self, url: str, default_fps: float, stamper: Stamper, publish: Callable[[FrameRecord], None]) -> None:
        self._url, self._default_fps, self._stamper, self._publish = url, default_fps, stamper, publish
        self._lock = threading.Lock()
        self._last_video = time.monotonic()
        self._fault = ""
        self._has_worked = False

    def run(self, stop: threading.Event, *, give_up_on_login: bool) -> None:
        """Publish until told to stop. Giving up raises the refusal, and applies only to a login that never worked."""
        pause = FIRST_RETRY_SECONDS
        stop.wait(HOST_CLOCK.seconds_to_settle())
        while not stop.is_set():
            began = time.monotonic()
            try:
                self._stream(stop)
                self._fault = "the camera ended its stream"
            except LoginRefusedError as refusal:
                self._fault, pause = str(refusal), LOGIN_RETRY_SECONDS
                if give_up_on_login and not self._has_worked:
                    raise
            except SeamwatchError as fault:
                self._fault = str(fault)
            if self._last_video - began > LAST_RETRY_SECONDS:
                pause = FIRST_RETRY_SECONDS
            # Jitter keeps the cameras behind one switch from all returning at once.
            stop.wait(pause * random.uniform(0.75, 1))
            pause = min(2 * pause, LAST_RETRY_SECONDS)

    def tick(self) -> None:
        with self._lock:
            silence = time.monotonic() - self._last_video
            if silence > SILENCE_SECONDS:
                overdue = "the camera sends no video" if silence > KEYFRAME_SECONDS else ""
                self._publish(self._stamper.no_video(self._fault or overdue, HOST_CLOCK.now_us()))

    def _stream(self, stop: threading.Event) -> None:
        with connect(self._url, self._default_fps) as (timing, pieces):
            with self._lock:
                self._stamper.begin(timing)
            for piece in pieces:
                if stop.is_set():
                    return
                with self._lock:
                    if record := self._stamper.frame(piece, HOST_CLOCK.now_us()):
                        self._last_video, self._fault, self._has_worked = time.monotonic(), "", True
                        self._publish(record)

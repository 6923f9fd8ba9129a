"""What the API's calls share."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import grpc

from seamwatch.server_settings import ApiSettings
from seamwatch.site import Camera
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.inputs_pb2 import Input
from seamwatch_storage.board import Board
from seamwatch_storage.evidence.folder import EvidenceFolder
from seamwatch_storage.gallery import Gallery
from seamwatch_storage.store import Store

MOST_STREAMS = 200
Context = grpc.ServicerContext


@dataclass(frozen=True)
class Backing:
    store: Store
    board: Board
    gallery: Gallery
    evidence: EvidenceFolder
    record: Callable[[Event], None]
    """Makes an operator's action durable, or raises a `SeamwatchError`."""
    tell: Callable[[Input], None]
    """Passes an input to the pipeline, or raises a `SeamwatchError`."""


class Calls:
    def __init__(self, settings: ApiSettings, backing: Backing) -> None:
        self._settings, self._backing = settings, backing
        self._store, self._board = backing.store, backing.board
        self._streams = threading.Semaphore(MOST_STREAMS)

    def _camera(self, camera: str, context: Context) -> Camera:
        if found := self._board.cameras.get(camera):
            return found
        context.abort(grpc.StatusCode.NOT_FOUND, f"the site file has no camera {camera[:100]!r}")

    @contextmanager
    def _stream_slot(self, context: Context) -> Iterator[None]:
        if not self._streams.acquire(blocking=False):
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"over the limit of {MOST_STREAMS} streams")
        try:
            yield
        finally:
            self._streams.release()

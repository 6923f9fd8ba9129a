"""Storage as a service: copies events and operators' actions into PostgreSQL, makes evidence, and serves the API.

Every replica copies every event, and the database keeps the first. So any of them can die with no takeover.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from kafka.errors import KafkaError
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from seamwatch.cluster import metrics
from seamwatch.cluster.clients import kafka_trouble
from seamwatch.cluster.entries import Entry
from seamwatch.cluster.follower import Follower
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.retries import PassingError
from seamwatch.errors import SeamwatchError
from seamwatch.site_watch import SiteWatch
from seamwatch.times import now_us
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.inputs_pb2 import Input, LivePicture
from seamwatch.v1.status_pb2 import CameraStatus, StatusReport
from seamwatch.variables import expand_variables
from seamwatch_storage.api import Backing, start_api
from seamwatch_storage.board import Board
from seamwatch_storage.database import migrate, open_postgresql, trouble
from seamwatch_storage.evidence.folder import EvidenceFolder
from seamwatch_storage.evidence.service import collect_evidence
from seamwatch_storage.gallery import Gallery
from seamwatch_storage.store import Consumed, Store

CONFIRM_SECONDS = 4
QUIET_SECONDS = 5


def serve(watch: SiteWatch, stop: threading.Event, listen: str | None = None) -> None:
    site = watch.site
    engine, board, relay = open_postgresql(expand_variables(site.cluster.database)), Board(site), _Relay()
    store, gallery, address = Store(engine), Gallery(relay.hint), listen or site.api.listen
    evidence = EvidenceFolder(site.path(site.evidence.folder or "evidence"), site.evidence)
    watch.listeners.append(board.use)
    # The API comes first, so that it can say that it knows nothing while Kafka or the database is away.
    server = start_api(site, address, Backing(store, board, gallery, evidence, relay.record, relay.tell))
    log.info("listening on %s", address)
    metrics.READY.set()
    for name, quality in CameraStatus.Quality.items():
        metrics.QUALITIES.labels(name.removeprefix("QUALITY_").lower()).set_function(partial(_count, board, quality))
    try:
        with closing(store), Replica(watch, "storage", stop) as replica:
            relay.replica, topics, follower = replica, replica.topics, replica.follower()
            replica.listen(follower, topics.status, StatusReport, lambda report: board.post_report(report, now_us()))
            replica.listen(follower, topics.pictures, LivePicture, lambda picture: gallery.post(picture, now_us()))
            replica.listen(follower, topics.actions, Event, board.post_action, look_back=None)
            if site.evidence.enabled:
                replica.keep_running(partial(collect_evidence, replica, follower, evidence, stop))
            copying = partial(_copy, replica, engine, store, board)
            for copier in [replica.keep_running(partial(copying, topic)) for topic in (topics.events, topics.actions)]:
                replica.callback(copier.join, 3)
            stop.wait()
    finally:
        server.stop(grace=None).wait()


def _count(board: Board, quality: int) -> int:
    return board.qualities(now_us()).count(quality)


class _Relay:
    """The API's way to Kafka."""

    replica: Replica | None = None

    def record(self, action: Event) -> None:
        self._confirm(action, key=action.subject)

    def tell(self, message: Input) -> None:
        self._confirm(message, key="drive")

    def hint(self, message: Input) -> None:
        if self.replica:
            self.replica.offer(self.replica.topics.inputs, (message.camera, message.watch), message)

    def _confirm(self, message: Event | Input, key: str) -> None:
        if self.replica is None:
            raise SeamwatchError("Kafka cannot be reached")
        topic = self.replica.topics.actions if isinstance(message, Event) else self.replica.topics.inputs
        try:
            self.replica.confirm(topic, (message.camera, key), message, CONFIRM_SECONDS)
        except KafkaError as error:
            raise SeamwatchError(kafka_trouble(error)) from None


def _copy(replica: Replica, engine: Engine, store: Store, board: Board, topic: str) -> None:
    try:
        migrate(engine)
        board.recall(store.open_alarms(), store.latest_actions())
        position, offsets = store.position(topic), replica.lookup.extent(topic)
        known = position is not None and replica.lookup.holds(topic, Event, position, offsets)
        start = position.offset + 1 if position and known else offsets.start
        if start < offsets.start:
            log.error("%d records of %s expired before they were stored", offsets.start - start, topic)
        for entries in _batches(replica, topic, max(start, offsets.start)):
            added = store.add([entry.body for entry in entries], Consumed(topic, entries[-1].position))
            metrics.STORED.inc(len(added))
            metrics.STAGES.lap("store")
    except DBAPIError as error:
        raise PassingError(trouble(error)) from None


def _batches(replica: Replica, topic: str, offset: int) -> Iterator[list[Entry[Event]]]:
    """A quiet topic and a stuck consumer look alike, so a second connection checks that nothing is waiting."""
    with closing(Follower(replica.clients)) as follower, follower.follow(topic, Event, offset) as subscription:
        heard_at, known_end = time.monotonic(), 0
        while not replica.stop.is_set():
            if entries := subscription.take(0.5):
                yield entries
                heard_at, known_end = time.monotonic(), 0
            elif time.monotonic() - heard_at > QUIET_SECONDS:
                if subscription.offset < known_end:
                    raise PassingError(f"{topic} holds records that are not arriving")
                heard_at, known_end = time.monotonic(), replica.lookup.extent(topic).stop

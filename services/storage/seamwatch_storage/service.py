"""Storage as a service: copies the `events` topic into PostgreSQL, and serves the API.

Every replica copies every event, and the database keeps the first. So any of them can die with no takeover.
"""

import threading
from contextlib import closing, suppress

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from seamwatch.cluster import metrics
from seamwatch.cluster.follower import Follower
from seamwatch.cluster.logs import log
from seamwatch.cluster.replica import PassingError, Replica, keep_trying
from seamwatch.cluster.writers import StoppedError
from seamwatch.site import Site
from seamwatch.times import now_us
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import StatusReport
from seamwatch.variables import expand_variables
from seamwatch_storage.api import start_api
from seamwatch_storage.board import Board
from seamwatch_storage.database import migrate, open_postgresql, trouble
from seamwatch_storage.store import Consumed, Store


def serve(site: Site, stop: threading.Event, listen: str | None = None) -> None:
    engine, board = open_postgresql(expand_variables(site.cluster.database)), Board(site.cameras)
    store, address = Store(engine), listen or site.api.listen
    # The API comes first, so that it can say that it knows nothing while Kafka or the database is away.
    server = start_api(site, address, store, board)
    log.info("listening on %s", address)
    try:
        with closing(store), Replica(site, "storage", stop) as replica:
            follower = replica.follower()

            def keep_board() -> None:
                with suppress(StoppedError):
                    keep_trying(lambda: _follow_status(replica, follower, board, stop), stop)

            threading.Thread(target=keep_board, daemon=True).start()
            keep_trying(lambda: _store_events(replica, follower, engine, store, board, stop), stop)
    finally:
        server.stop(grace=None).wait()


def _follow_status(replica: Replica, follower: Follower, board: Board, stop: threading.Event) -> None:
    topic = replica.topics.status
    with follower.follow(topic, StatusReport, replica.lookup.extent(topic).stop) as subscription:
        while not stop.is_set():
            for entry in subscription.take(0.5):
                if entry.body.HasField("fault"):
                    board.post_fault(entry.body.fault, now_us())
                else:
                    board.post(entry.body.status, now_us())


def _store_events(
    replica: Replica, follower: Follower, engine: Engine, store: Store, board: Board, stop: threading.Event
) -> None:
    topic = replica.topics.events
    try:
        migrate(engine)
        board.recall(store.open_alarms())
        position, offsets = store.position(topic), replica.lookup.extent(topic)
        known = position is not None and replica.lookup.holds(topic, Event, position, offsets)
        start = position.offset + 1 if position and known else offsets.start
        if start < offsets.start:
            log.error("%d records of %s expired before they were stored", offsets.start - start, topic)
        with follower.follow(topic, Event, max(start, offsets.start)) as subscription:
            while not stop.is_set():
                if entries := subscription.take(0.5):
                    added = store.add([entry.body for entry in entries], Consumed(topic, entries[-1].position))
                    metrics.STORED.inc(len(added))
                    metrics.STAGES.lap("store")
    except DBAPIError as error:
        raise PassingError(trouble(error)) from None

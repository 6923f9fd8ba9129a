"""The gRPC API, on SQLite and on PostgreSQL."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from box_belts import START
from grpc_health.v1 import health_pb2, health_pb2_grpc
from helpers import SEAMWATCH, refusal, seamwatch, write_site

from devtools.process import Process, free_port, wait_until
from devtools.programs import program
from seamwatch.errors import SeamwatchError
from seamwatch.events import identify
from seamwatch.server_settings import is_loopback
from seamwatch.times import SECOND
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.api_pb2_grpc import SeamwatchStub
from seamwatch.v1.checkpoints_pb2 import Position
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import CameraStatus, StageFault
from seamwatch_storage.database import migrate
from seamwatch_storage.schema import metadata
from seamwatch_storage.store import Consumed, Store

REACHED = Consumed("topic", Position())
READ, OPERATE = "read-0123456789abcdef", "operate-0123456789abcdef"


def count(second, camera="a", subject="", direction="forward"):
    details = {"direction": direction, "label": "矸石", "box": [0.1, 0.2, 0.3, 0.4]}
    return identify(
        Event(camera=camera, kind="count", time_us=START + second * SECOND, subject=subject, details=details)
    )


def at(second):
    return {"seconds": START // SECOND + second}


def test_the_migrations_make_the_schema(engine):
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SeamwatchError, match="later Seamwatch"):
        migrate(engine)


def test_an_event_is_stored_once_and_comes_back_whole(store):
    assert store.add([count(1), count(2), count(1)], REACHED) == [count(1), count(2)]
    assert store.add([count(2), count(3)], REACHED) == [count(3)]
    assert list(store.events()) == [count(1), count(2), count(3)]


@pytest.mark.parametrize("newest_first", [False, True])
def test_pages_hold_each_event_once_though_many_share_a_time(store, client, newest_first):
    store.add([count(number // 4, "ab"[number % 2], str(number)) for number in range(60)], REACHED)
    request = api.ListEventsRequest(cameras=["a"], since=at(2), until=at(12), page_size=3, newest_first=newest_first)
    subjects = []
    while True:
        page = client.ListEvents(request)
        subjects += [int(stored.event.subject) for stored in page.events]
        if not page.next_page_token:
            break
        request.page_token = page.next_page_token
    assert subjects == sorted(range(8, 48, 2), reverse=newest_first)


def test_totals_over_a_period(store, client):
    gap = identify(Event(camera="a", kind="gap", time_us=START + 2 * SECOND))
    store.add([count(0), count(1), count(2), count(3, direction="backward"), count(4), count(2, "b"), gap], REACHED)
    reply = client.GetTotals(api.TotalsRequest(cameras=["a"], since=at(1), until=at(4)))
    assert [(t.label, t.direction, t.crossings) for t in reply.totals] == [
        ("矸石", "backward", 1),
        ("矸石", "forward", 2),
    ]
    assert reply.events == {"count": 3, "gap": 1}


def test_a_stream_that_keeps_breaking_misses_nothing_of_several_writers(engine, store, client):
    def write(writer):
        own = Store(engine)
        for second in range(40):
            own.add([count(second, subject=str(writer)), count(second, "b")], REACHED)

    cursor, seen = next(client.StreamEvents(api.StreamEventsRequest())).cursor, []
    with ThreadPoolExecutor(3) as writers:
        writing = [writers.submit(write, writer) for writer in range(3)]
        while len(seen) < 120:
            stream = client.StreamEvents(api.StreamEventsRequest(cameras=["a"], after_cursor=cursor), timeout=30)
            assert next(stream).cursor == cursor
            for _, stored in zip(range(min(7, 120 - len(seen))), stream):
                cursor = stored.cursor
                seen.append(stored.event.id)
            stream.cancel()
    assert [each.exception() for each in writing] == [None] * 3
    assert len(set(seen)) == 120


def test_a_stream_with_no_cursor_starts_with_the_next_event(store, client):
    store.add([count(1)], REACHED)
    stream = client.StreamEvents(api.StreamEventsRequest(), timeout=30)
    assert not next(stream).HasField("event")
    threading.Timer(0.2, store.add, [[count(2)], REACHED]).start()
    assert next(stream).event == count(2)


def test_a_stored_alarm_is_listed_while_the_rules_are_unheard(store, board, client):
    alarm = identify(Event(camera="a", kind="blockage", state=Event.STATE_RAISED, time_us=START))
    store.add([alarm], REACHED)
    board.recall(store.open_alarms(), [])
    active = client.ListActiveAlarms(api.CamerasRequest())
    assert (active.alarms, active.uncertain_cameras, active.annunciations[0].latest) == ([alarm], ["a", "b"], alarm)


def test_bad_requests_are_refused_with_their_reason(client):
    for code, call in [
        ("NOT_FOUND", lambda: client.ListCameras(api.CamerasRequest(cameras=["c"]))),
        ("INVALID_ARGUMENT", lambda: client.ListEvents(api.ListEventsRequest(page_token="1; DROP TABLE events"))),
        ("INVALID_ARGUMENT", lambda: client.ListEvents(api.ListEventsRequest(since={"seconds": 2**60}))),
        ("INVALID_ARGUMENT", lambda: client.GetTotals(api.TotalsRequest(cameras=["\0"]))),
        ("INVALID_ARGUMENT", lambda: client.GetTotals(api.TotalsRequest(since=at(2), until=at(1)))),
        ("OUT_OF_RANGE", lambda: next(client.StreamEvents(api.StreamEventsRequest(after_cursor=5)))),
    ]:
        with pytest.raises(grpc.RpcError, match=code):
            call()


def test_quality_follows_the_age_of_the_last_frame(board):

    def quality(second):
        return CameraStatus.Quality.Name(board.statuses(START + int(second * SECOND))[0].quality)[8:]

    good = CameraStatus(camera="a", quality="QUALITY_GOOD", time_us=START, frame_time_us=START, heartbeat=9)
    assert quality(0) == "UNKNOWN"
    board.post(good, START)
    board.post(good, START + 2 * SECOND)
    board.post(CameraStatus(camera="a", time_us=START - 1), START)
    assert [quality(1.9), quality(2.1)] == ["GOOD", "STALE"]
    board.post_fault(StageFault(camera="a", text="wrong model"), START + 3 * SECOND)
    assert [quality(4), quality(10)] == ["FAULT", "STALE"]


@pytest.mark.parametrize("address", ["0.0.0.0:7400", "[::]:7400", "scada.example:7400", "127.0.0.1.example:7400"])
def test_only_loopback_is_loopback(address):
    assert not is_loopback(address)
    assert all(map(is_loopback, ["127.0.0.1:1", "127.8.0.1:1", "[::1]:1", "localhost:1"]))


@pytest.mark.parametrize("service", ["storage", "tracker"])
@pytest.mark.parametrize("half", ["tls", "token"])
def test_beyond_loopback_a_server_does_not_start_without_both_tls_and_a_token(tmp_path, service, half):
    tokens = {"api": {"read_token": READ}, "cluster": {"tracker_token": READ}}
    site = write_site(
        tmp_path, {"source": "x"}, **({"tls": {"certificate": "a", "key": "b"}} if half == "tls" else tokens)
    )
    done = seamwatch("serve", service, site, "--listen", f"0.0.0.0:{free_port()}", status=1)
    assert "needs `tls` and a token" in done.stderr


def test_run_serves_the_api_with_tls_and_tokens(tmp_path, rtsp, stuck_clip, monkeypatch):
    seamwatch("certificates", "mine.example", "--out", tmp_path / "tls")
    assert "clients may rely on it" in refusal("certificates", "mine.example", "--out", tmp_path / "tls")
    assert (tmp_path / "tls/server.key").stat().st_mode & 0o077 == 0
    port, authority = free_port(), tmp_path / "tls/authority.pem"
    address = f"127.0.0.1:{port}"
    monkeypatch.setenv("SEAMWATCH_TOKEN", READ)
    site = write_site(
        tmp_path,
        {"source": rtsp.url("belt")},
        api={"listen": address, "read_token": "${SEAMWATCH_TOKEN}", "operate_token": OPERATE},
        console={"listen": f"127.0.0.1:{free_port()}"},
        tls={"certificate": "tls/server.pem", "key": "tls/server.key"},
    )
    example = [sys.executable, Path(__file__).parents[1] / "examples/follow_events.py", address, authority]
    with (
        rtsp.camera(stuck_clip, "belt"),
        Process([SEAMWATCH, "run", site, "--out", tmp_path / "out"], tmp_path / "run.log", port),
        Process(example, tmp_path / "example.log") as follower,
        grpc.secure_channel(address, grpc.ssl_channel_credentials(authority.read_bytes())) as channel,
    ):
        wait_until(lambda: "belt retention STATE_RAISED" in follower.log.read_text())
        client = SeamwatchStub(channel)
        for headers in ([], [("authorization", "Bearer wrong")], [("authorization", READ)]):
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                client.ListCameras(api.CamerasRequest(), metadata=headers)
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                next(client.StreamEvents(api.StreamEventsRequest(), metadata=headers))
        with grpc.insecure_channel(address) as plain, pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
            SeamwatchStub(plain).ListCameras(api.CamerasRequest(), metadata=[("authorization", f"Bearer {READ}")])
        probe = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert probe.status == probe.SERVING
        grpcurl = [program("grpcurl"), "-cacert", authority, "-H", f"authorization: Bearer {OPERATE}", address]
        reply = subprocess.run([*grpcurl, "seamwatch.v1.Seamwatch/ListCameras"], capture_output=True, check=True)
        [status] = json.loads(reply.stdout)["cameras"]
        assert (status["camera"], status["lumps_retained"], status["alarms"][0]["kind"]) == ("belt", 1, "retention")

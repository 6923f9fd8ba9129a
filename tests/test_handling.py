"""Acknowledging, shelving and testing alarms; evidence's expiry; and the shift report."""

import csv
import os
from contextlib import closing
from datetime import datetime

import grpc
import pytest
from box_belts import START
from helpers import read_events, refusal, seamwatch, write_site

from seamwatch.control_settings import Calendar, EvidenceSettings
from seamwatch.events import identify
from seamwatch.inputs import Inputs
from seamwatch.times import SECOND, now_us, to_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.events_pb2 import Details, Event
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_cli.report.shifts import shift_around
from seamwatch_detector.previews import Previews
from seamwatch_storage.database import open_sqlite
from seamwatch_storage.evidence.folder import CLIP, DAY, EvidenceFolder
from seamwatch_storage.gallery import Gallery
from seamwatch_storage.handling import action
from seamwatch_storage.store import Store


def alarm(kind, second, camera="a", start=START):
    return identify(Event(camera=camera, kind=kind, state="STATE_RAISED", time_us=start + second * SECOND))


def post(board, latest, *, is_open=True):
    status = CameraStatus(
        camera="a", time_us=latest.time_us, alarms=[latest] * is_open, annunciations=[{"latest": latest}]
    )
    board.post(status, now_us())


def listed(client):
    return [
        (each.kind, each.open, each.needs_action)
        for each in client.ListActiveAlarms(api.CamerasRequest()).annunciations
    ]


def asking(kind="oversize", **more):
    return api.AlarmAction(**{"camera": "a", "kind": kind, "who": "Li", **more})


def test_an_alarm_waits_for_its_acknowledgement_even_after_it_has_ended(board, client, store):
    post(board, first := alarm("oversize", 1))
    post(board, alarm("oversize", 2), is_open=False)
    client.Acknowledge(asking(raised_us=first.time_us))
    assert listed(client) == [("oversize", 0, True)]
    acknowledgement = client.Acknowledge(asking(why="Broken up"))
    assert listed(client) == []
    assert client.Acknowledge(asking(who="Wang")) == acknowledgement
    assert store.latest_actions() == [acknowledgement]
    post(board, alarm("oversize", 3))
    assert listed(client) == [("oversize", 1, True)]


def test_a_test_neither_hides_a_real_alarm_nor_acknowledges_one(board, client):
    client.RaiseTestAlarm(asking())
    assert client.Acknowledge(asking()).details.test
    assert listed(client) == [("oversize", 1, False)]
    post(board, alarm("oversize", 1))
    [shown] = client.ListActiveAlarms(api.CamerasRequest()).annunciations
    assert (shown.needs_action, shown.latest.details.test) == (True, False)


def test_a_shelving_expires(board, client):
    post(board, alarm("oversize", 1))
    client.Shelve(asking(why="Blasting", seconds=60))
    assert listed(client) == [("oversize", 1, False)]
    assert board.statuses(now_us() + 61 * SECOND)[0].annunciations[0].needs_action
    client.Unshelve(asking())
    assert listed(client) == [("oversize", 1, True)]
    for code, call, request in [
        ("INVALID_ARGUMENT", client.Shelve, asking(seconds=60)),
        ("INVALID_ARGUMENT", client.Shelve, asking(why="x", seconds=86_401)),
        ("INVALID_ARGUMENT", client.Acknowledge, asking(who=" ")),
        ("INVALID_ARGUMENT", client.Acknowledge, asking("count")),
        ("FAILED_PRECONDITION", client.Acknowledge, asking("mask")),
        ("NOT_FOUND", lambda asked: next(client.GetEvidence(asked)), api.EvidenceRequest(event_id="../events")),
    ]:
        with pytest.raises(grpc.RpcError, match=code):
            call(request)


def test_trends(client, store):
    counts = [Event(kind="count", time_us=START + s * SECOND, details={"direction": "forward"}) for s in (0, 9, 25, 30)]
    sizes = [
        Event(kind="size", time_us=START, subject=str(n), details={"millimetres": 120, "value": "large"})
        for n in (1, 2)
    ]
    store.add(list(map(identify, counts + sizes)), None)
    span = {"since": {"seconds": START // SECOND}, "until": {"seconds": START // SECOND + 30}}
    assert client.GetTrends(api.TrendsRequest(**span, step_seconds=10)) == api.TrendsResponse(
        forward=[2, 0, 1], backward=[0] * 3, sizes=[{"millimetres": 120, "size_class": "large", "lumps": 2}]
    )


def test_no_picture_is_made_while_nobody_watches():
    gallery = Gallery((inputs := Inputs(10)).post)
    previews = Previews("a", inputs, None)
    assert previews.side_wanted(START) == 0
    assert gallery.latest("a", START, large=False) is None
    assert [previews.side_wanted(START + round(s * SECOND)) for s in (0, 0.2, 0.6, 6)] == [480, 0, 480, 0]


def test_evidence_expires_by_age_and_by_size_and_spares_other_files(tmp_path):
    folder = EvidenceFolder(tmp_path, EvidenceSettings(days=10, gigabytes=3500e-9))
    (tmp_path / "notes.mp4").write_bytes(bytes(5000))
    for day in range(5):
        folder.write(str(day) * 32, CLIP, lambda path: path.write_bytes(bytes(1000)), day * DAY)
        os.utime(folder.find(str(day) * 32, CLIP), (day * DAY,) * 2)
    assert sorted(path.name[0] for path in tmp_path.iterdir()) == [*"234n"]
    folder.expire(13.5 * DAY)
    assert sorted(path.name[0] for path in tmp_path.iterdir()) == [*"4n"]


def test_shifts_follow_the_sites_clock():
    calendar = Calendar(time_zone="Europe/Warsaw", shifts=["6:00", "14:00", "22:00"])
    start, end = shift_around(calendar, to_us(datetime.fromisoformat("2026-03-29T01:00+01:00")))
    assert (start, end - start) == (to_us(datetime.fromisoformat("2026-03-28T22:00+01:00")), 7 * 3600 * SECOND)


def test_a_shifts_report(tmp_path):
    camera, start = "=<b>belt", to_us(datetime.fromisoformat("2026-03-01T08:00+08:00"))

    def event(kind, second, **fields):
        return identify(Event(camera=camera, kind=kind, time_us=start + second * SECOND, **fields))

    def lasting(kind, begin, end):
        return [raised := alarm(kind, begin, camera, start), event(kind, end, state="STATE_CLEARED", clears=raised.id)]

    events = [
        event("count", second, details={"direction": "forward", "label": "lump"}) for second in (-1, 0, 5, 28_800)
    ]
    events += [
        event("size", 7, details={"millimetres": 130, "value": "large"}),
        event("gap", 1320, details={"seconds": 180}),
    ]
    events += lasting("camera_blind", -600, 300) + lasting("camera_offline", 1200, 1320)
    events += lasting("blockage", 100, 160) + lasting("blockage", 200, 260) + lasting("blockage", 900, 960)
    answer = Details(alarm="blockage", who="Li", raised_us=start + 200 * SECOND)
    with closing(Store(open_sqlite(tmp_path / "seamwatch.sqlite"))) as stored:
        stored.add([*events, action(camera, "acknowledged", start + 230 * SECOND, answer)], None)
    (tmp_path / "calendar.json").write_text(Calendar(time_zone="Asia/Shanghai").model_dump_json())
    seamwatch("report", tmp_path, "--at", "2026-03-01T05:00Z", "--out", tmp_path)
    sheet = (tmp_path / "report-20260301-0800-20260301-1600.csv").read_text(encoding="utf-8-sig").splitlines()
    figures = {(item, measure): value for name, _, item, measure, value in csv.reader(sheet) if name == "'" + camera}
    wanted = {
        ("lump", "forward"): "2",
        ("large", "lumps"): "1",
        ("blockage", "raised"): "3",
        ("blockage", "active_minutes"): "3.0",
        ("blockage", "acknowledged"): "2",
        ("blockage", "median_response_seconds"): "80.0",
        ("camera_blind", "raised"): "0",
        ("camera_blind", "minutes"): "5.0",
        ("all", "minutes"): "8.0",
    }
    assert {key: figures[key] for key in wanted} == wanted
    page = (tmp_path / "report-20260301-0800-20260301-1600.html").read_text()
    assert (page.count("<svg"), "<b>" in page, "=&lt;b&gt;belt" in page) == (2, False, True)
    assert "both --since" in refusal("report", tmp_path, "--since", "2026-03-01T05:00Z")


def test_a_recordings_alarm_has_its_evidence(tmp_path, stuck_clip):
    seamwatch("run", write_site(tmp_path, {"source": stuck_clip}), "--out", tmp_path)
    [raised] = read_events(tmp_path, "retention")
    assert sorted(path.name for path in (tmp_path / "evidence").iterdir()) == [
        raised["id"] + s for s in (".jpg", ".mp4")
    ]

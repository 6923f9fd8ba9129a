"""Each `presence` class in the API, SCADA, the console and reports."""

import csv
from contextlib import ExitStack, closing

import grpc
import pytest
from box_belts import START
from control_rooms import ACKNOWLEDGE_INPUT, ACTIVE, NEEDS_ACTION, bit
from helpers import seamwatch, write_site
from playwright.sync_api import expect
from posted_boards import ODD, Room, cannot_tell, presence

from devtools.process import wait_until
from seamwatch.errors import SeamwatchError
from seamwatch.events import identify
from seamwatch.rule_reasons import REASONS
from seamwatch.site import Camera, load_site
from seamwatch.times import SECOND, now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.events_pb2 import Details, Event
from seamwatch.v1.status_pb2 import Annunciation
from seamwatch_gateway.tags import node_name, tags_of
from seamwatch_storage.board import Board
from seamwatch_storage.database import open_sqlite
from seamwatch_storage.handling import action
from seamwatch_storage.store import Store

CLASS_ACTIVE, CLASS_NEEDS_ACTION, CLASS_SHELVED, CLASS_TEST, CLASS_INPUT = 32, 33, 34, 35, 92
HIGH, LOW = Annunciation.PRIORITY_HIGH, Annunciation.PRIORITY_LOW


@pytest.fixture
def room(tmp_path):
    with ExitStack() as running:
        yield Room(tmp_path, running)


def test_a_class_keeps_its_bit_as_labels_are_added_and_its_node_is_its_cameras_alone():
    def bits(labels):
        camera = Camera(id="a", source="x", rules={"presence": {"labels": labels}})
        return {node_name(camera, tag): (tag.register, tag.bit) for tag in tags_of(camera)}

    few, many = bits(["person", "bolt"]), bits(["person", "bolt", "bolt", "a/b", "a%2Fb", *map(str, range(20))])
    assert few.items() < many.items() and len(many) - len(few) == 22 * 5
    assert (many["a/Alarms.presence.a%2Fb.Active"], many["a/Alarms.presence.19.Active"]) == ((32, 2), (None, None))


def test_each_class_is_acknowledged_by_itself_and_the_whole_kind_covers_all(room):
    room.post([presence("bolt", 2)], ended=[presence("person", 1)])
    assert [(each.label, each.priority, each.open) for each in room.whole().classes] == [
        ("person", HIGH, 0),
        ("bolt", LOW, 1),
    ]
    assert (room.whole().priority, room.waiting()) == (HIGH, (True, ["person", "bolt"]))
    room.act("Acknowledge", "bolt")
    assert (room.waiting(), room.whole().HasField("acknowledgement")) == ((True, ["person"]), False)
    room.act("Acknowledge", "person")
    assert (room.waiting(), room.whole().priority) == ((False, []), LOW)

    room.post([presence("bolt", 3), presence("person", 4), presence("wall", 5)])
    room.act("Acknowledge", raised_us=START + 4 * SECOND)
    assert room.waiting() == (True, ["wall"])
    room.act("Acknowledge")
    assert room.waiting() == (False, [])


def test_a_shelved_class_hides_no_other_and_outlasts_a_restart(room):
    room.act("Shelve", "bolt")
    [listed] = room.api.ListActiveAlarms(api.CamerasRequest()).annunciations
    assert [(each.label, each.HasField("shelving")) for each in [listed, *listed.classes]] == [
        ("", False),
        ("bolt", True),
    ]
    room.post([presence("bolt", 1)])
    assert room.waiting() == (False, [])
    room.post(alarms := [presence("person", 0), presence("bolt", 1)])
    assert room.waiting() == (True, ["person"])

    restarted = Board(room.site)
    restarted.recall(alarms, room.store.latest_actions())
    [whole] = restarted.statuses(now_us())[0].annunciations
    assert {each.label: each.needs_action for each in whole.classes} == {"bolt": False, "person": True}

    room.act("Shelve")
    assert (room.waiting(), room.whole().HasField("shelving")) == ((False, []), True)
    room.act("Unshelve", "person")
    assert (room.waiting(), room.whole().HasField("shelving")) == ((True, ["person"]), False)
    room.act("Unshelve")
    assert room.waiting() == (True, ["person", "bolt"])


def test_a_test_of_a_class_acknowledges_no_real_alarm(room):
    room.act("RaiseTestAlarm", "bolt")
    assert room.waiting() == (True, ["bolt"])
    assert room.act("Acknowledge").details.test
    assert room.waiting() == (False, [])
    room.post([presence("bolt", 1)])
    assert (room.waiting(), room.whole().latest.details.test) == ((True, ["bolt"]), False)


def test_a_class_that_is_not_watched_is_refused(room):
    for code, call, label, more in [
        ("INVALID_ARGUMENT", "Shelve", "bolts", {}),
        ("INVALID_ARGUMENT", "Shelve", "bolt", {"kind": "blockage"}),
        ("FAILED_PRECONDITION", "Acknowledge", "bolt", {}),
    ]:
        with pytest.raises(grpc.RpcError, match=code):
            room.act(call, label, **more)
    camera = {"source": "x", "rules": {"presence": {"labels": "person"}}}
    with pytest.raises(SeamwatchError, match=r"names 'presence.bolt', which is none of .*presence.person$"):
        load_site(write_site(room.file.parent, camera, priorities={"presence.bolt": "low"}))


def test_classes_in_opc_ua_and_modbus(room):
    room.post([presence("person", 1), presence(ODD, 2)])
    gateway = room.gateway()
    plc, hmi = gateway.plc, gateway.hmi
    assert plc.block(1)[CLASS_ACTIVE : CLASS_TEST + 1] == [0b110, 0b110, 0, 0]
    assert plc.block(1)[ACTIVE] == plc.block(1)[NEEDS_ACTION] == bit("presence")
    tags = ["Active", "bolt.Active", "person.Active", "person.Sequence", "<i>a%2Fb<%2Fi>.NeedsAction"]
    wanted = [(value, "Good") for value in (True, False, True, 1, True)]
    wait_until(lambda: [hmi.reading("belt", f"Alarms.presence.{tag}") for tag in tags] == wanted)
    assert hmi.read("belt", "Alarms.presence.person.Active").SourceTimestamp.timestamp() == START / SECOND + 1

    assert plc.write(1, CLASS_INPUT, 0b010) == 0
    assert room.waiting() == (True, [ODD])
    assert plc.write(1, ACKNOWLEDGE_INPUT, bit("presence")) == 0
    room.act("Shelve", "wall")
    seamwatch("test-alarm", room.file, "--camera", "belt", "--kind", "presence.bolt", "--who", "Li")
    wait_until(lambda: plc.block(1)[CLASS_ACTIVE : CLASS_TEST + 1] == [0b111, 0b001, 0b1000, 0b001])
    assert hmi.write("belt", "Inputs.AcknowledgePresence", 1) == "Good"
    assert room.waiting() == (False, [])

    rows = list(csv.DictReader(seamwatch("tags", room.file).stdout.lstrip("\ufeff").splitlines()))
    assert [hmi.client.get_node(r["opcua_node"]).read_browse_name().Name for r in rows] == [r["tag"] for r in rows]
    places = {row["tag"]: (row["modbus_address"], row["modbus_bit"]) for row in rows if row["camera"] == "belt"}
    assert (places["Alarms.presence.person.Shelved"], places["Rules.blockage.Reason"]) == (("134", "1"), ("163", ""))


def test_the_console_handles_each_class_by_itself(room):
    room.post([presence("bolt", 3), presence(ODD, 2), presence("wall", 1)])
    page = room.page()
    cards = page.locator(".alarm")
    expect(cards.locator("h3")).to_contain_text([f"Presence · {ODD}", "Presence · wall", "Presence · bolt"])
    expect(cards.last).to_contain_text("Low")
    expect(page.locator(".tile .title").first).to_contain_text(f"Presence · {ODD}")
    cards.first.get_by_role("button", name="Acknowledge").click()
    page.get_by_label("Your name").fill("Li")
    page.locator("dialog").get_by_role("button", name="Acknowledge").click()
    expect(cards.last).to_contain_text("Acknowledged: Li")
    assert room.waiting() == (True, ["wall", "bolt"])
    page.get_by_role("link", name="History").click()
    expect(page.locator("tbody tr")).to_contain_text(f"Presence · {ODD} · Li")


def test_a_report_gives_each_class_and_the_time_that_a_rule_could_not_tell(tmp_path):
    def lasting(alarm, seconds):
        end = {"time_us": alarm.time_us + seconds * SECOND, "subject": alarm.subject, "clears": alarm.id}
        return [alarm, identify(Event(camera="belt", kind=alarm.kind, state="STATE_CLEARED", **end))]

    events = lasting(cannot_tell("count", "too_few_frames"), 90) + lasting(presence("bolt", 0), 60)
    events += lasting(presence(ODD, 30), 60)
    answer = Details(alarm="presence", label=ODD, who="Li", raised_us=START + 30 * SECOND)
    with closing(Store(open_sqlite(tmp_path / "seamwatch.sqlite"))) as store:
        store.add([*events, action("belt", "acknowledged", START + 42 * SECOND, answer)], None)
    seamwatch("report", tmp_path, "--out", tmp_path, "--since", "2023-11-14T22:00Z", "--until", "2023-11-14T23:00Z")
    sheet = next(tmp_path.glob("*.csv")).read_text(encoding="utf-8-sig").splitlines()
    figures = {(item, measure): value for _, _, item, measure, value in csv.reader(sheet)}
    wanted = {
        ("count", "too_few_frames_minutes"): "1.5",
        ("presence", "raised"): "2",
        ("presence", "active_minutes"): "1.5",
        ("presence.bolt", "acknowledged"): "0",
        (f"presence.{ODD}", "median_response_seconds"): "12.0",
    }
    assert {key: figures[key] for key in wanted} == wanted
    page = next(tmp_path.glob("*.html")).read_text()
    assert REASONS["too_few_frames"] in page and "of which &lt;i&gt;a/b" in page

"""Each rule's state in the API, SCADA, the console and `run`'s summary."""

import threading
from contextlib import ExitStack

import grpc
import pytest
from box_belts import Lump, observe
from control_rooms import DRIVE_INPUT
from helpers import read_summary, refusal, write_sequence, write_site
from playwright.sync_api import expect
from posted_boards import Room, cannot_tell

from devtools.process import wait_until
from seamwatch.rule_reasons import REASONS
from seamwatch.rule_states import RULES
from seamwatch.settings import CameraSettings, RuleSettings
from seamwatch.site import load_site
from seamwatch.times import SECOND, now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.events_pb2 import Details, Event
from seamwatch.v1.frames_pb2 import DRIVE_STOPPED
from seamwatch.v1.status_pb2 import RuleStatus, StageFault
from seamwatch_cli.commands.run import run
from seamwatch_cli.one_process.summary import announce
from seamwatch_gateway.tags import TAGS, class_tags, tags_of
from seamwatch_rules.journal import Journal
from seamwatch_rules.memory import Memory
from seamwatch_rules.resettling import resettle
from seamwatch_rules.rules import Rules

RETENTION_STATE, PRESENCE_STATE = 60, 76
WORKING, LEARNING, CANNOT_TELL = RuleStatus.STATE_WORKING, RuleStatus.STATE_LEARNING, RuleStatus.STATE_CANNOT_TELL
MIXED_STATES = [
    RuleStatus(rule="retention", state=LEARNING, reason="new_view"),
    RuleStatus(rule="blockage", state=CANNOT_TELL, reason="no_texture"),
    RuleStatus(rule="presence", state=WORKING),
]


@pytest.fixture
def room(tmp_path):
    with ExitStack() as running:
        yield Room(tmp_path, running)


def states(status):
    return {each.rule: (each.state, each.reason) for each in status.rules}


def test_every_rule_has_a_state_and_no_two_tags_share_a_place():
    assert sorted(RULES) == sorted(RuleSettings.model_fields)
    places = [
        (tag.register + word, each)
        for tag in (*TAGS, *class_tags(tuple(map(str, range(20)))))
        if tag.register is not None
        for word in range(1 + (tag.type == "UInt32"))
        for each in (range(16) if tag.bit is None else [tag.bit])
    ]
    assert len(places) == len(set(places)) and max(places) < (100, 0) and max(each for _, each in places) == 15


@pytest.mark.parametrize("trouble", ["stale", "fault", "QUALITY_OFFLINE", "QUALITY_UNKNOWN"])
def test_no_rule_works_without_frames(room, trouble):
    room.post(rules=MIXED_STATES, quality=trouble if trouble.isupper() else "QUALITY_GOOD")
    if trouble == "fault":
        room.board.post_fault(StageFault(camera="belt", text="no model"), now_us())
    belt, crew = room.board.statuses(now_us() + 7200 * SECOND * (trouble == "stale"))
    lost = (CANNOT_TELL, "no_picture")
    assert states(belt) == dict.fromkeys(["retention", "blockage", "presence", "camera_blind", "camera_moved"], lost)
    assert states(crew) == {"mask": lost, "camera_blind": lost}


def test_a_camera_with_a_rule_that_cannot_tell_is_uncertain_and_an_ended_recording_keeps_its_states(room):
    room.post(rules=MIXED_STATES)
    room.post(rules=MIXED_STATES[::2], camera="crew")
    assert room.api.ListActiveAlarms(api.CamerasRequest()).uncertain_cameras == ["belt"]
    room.post(rules=MIXED_STATES, quality="QUALITY_ENDED")
    assert room.board.statuses(now_us() + 7200 * SECOND)[0].rules == MIXED_STATES


def test_rules_states_in_opc_ua_and_modbus_until_the_api_is_lost(room):
    room.post(rules=[*MIXED_STATES, RuleStatus(rule="camera_moved", state=CANNOT_TELL, reason="of_a_later_release")])
    gateway = room.gateway()

    def readings():
        tags = (f"Rules.{rule}.{part}" for rule in ("blockage", "presence") for part in ("State", "Reason"))
        return [gateway.hmi.reading("belt", tag) for tag in tags]

    block = gateway.plc.block(1)
    assert block[RETENTION_STATE:66] == [2, 2, 3, 4, 0, 0]
    assert block[PRESENCE_STATE:82] == [1, 0, 0, 0, 3, 65535]
    wait_until(lambda: readings() == [(value, "Good") for value in (3, 4, 1, 0)])
    room.server.stop(None)
    wait_until(lambda: readings() == [(value, "Good") for value in (3, 1, 3, 1)])
    assert gateway.plc.block(1)[PRESENCE_STATE:78] == [3, 1]


def test_a_camera_that_watches_for_jams_has_the_belts_tags_and_takes_the_drives_state(room):
    belt, crew = ({tag.name for tag in tags_of(camera)} for camera in room.site.cameras)
    assert {"Belt", "Drive", "Alarms.belt_stopped.Active", "Inputs.Drive"} <= belt - crew
    assert not {"Alarms.belt_slow.Active", "Rules.belt.State"} & belt and "Rules.camera_moved.State" not in crew
    assert room.gateway().plc.write(1, DRIVE_INPUT, 2) == 0
    assert room.inputs.drive("belt", now_us()) == DRIVE_STOPPED
    with pytest.raises(grpc.RpcError, match="FAILED_PRECONDITION"):
        room.api.ReportDrive(api.DriveReport(camera="crew", drive=DRIVE_STOPPED))
    site = write_site(room.file.parent, {"source": "x", "rules": {"mask": {}}, "inputs": "drive"})
    assert "or `speed_advice` for its `drive` input" in refusal("tags", site)


@pytest.mark.parametrize(("left", "still_open"), [("blockage", ["belt_stopped"]), ("mask", [])])
def test_a_stopped_belt_stays_an_alarm_while_any_rule_watches_the_belt(left, still_open):
    memory = Memory()
    journal = Journal(Event(), memory.alarms)
    for kind in ("belt_stopped", "belt_slow"):
        journal.raise_alarm(kind, "", Details())
    resettle(memory, CameraSettings(rules={"belt": {}}), CameraSettings(rules={left: {}}), journal)
    assert [alarm.kind for alarm in memory.alarms] == still_open


def test_the_console_says_which_rules_do_not_work_and_why(room):
    room.post([cannot_tell("blockage", "no_texture"), cannot_tell("count", "too_few_frames", 1)], rules=MIXED_STATES)
    room.post(rules=MIXED_STATES[2:], camera="crew")
    page = room.page()
    line, card = page.locator(".tile .rules").first, page.locator(".alarm")
    expect(line).to_contain_text("Retention: learning · not enough of this view has been seen yet")
    expect(line).to_contain_text("Blockage: cannot tell · the belt shows too little texture")
    expect(line).not_to_contain_text("Presence")
    expect(page.locator(".tile .rules").last).to_be_hidden()
    expect(card.locator("h3")).to_contain_text("Cannot tell")
    expect(card).to_contain_text("Blockage · the belt shows too little texture")
    expect(card).to_contain_text("Count · too few frames a second for this speed")
    expect(page.locator("aside")).to_contain_text("alarms may be missing: belt")

    page.get_by_role("button", name="中文").click()
    expect(card).to_contain_text("堵塞检测 · 皮带纹理太少")
    keys = [*REASONS, *(f"rule_{rule}" for rule in RULES), "rule_working"]
    script = "async (keys) => { const { word } = await import('./words.js'); return keys.filter((k) => word(k) == k); }"
    assert page.evaluate(script, keys) == []


def test_a_runs_summary_gives_each_rules_last_state(tmp_path, monkeypatch, capsys):
    def with_states(rules, usual=Rules.status):
        status = usual(rules)
        del status.rules[:]
        status.rules.extend(MIXED_STATES)
        return status

    monkeypatch.setattr(Rules, "status", with_states)
    monkeypatch.setattr("seamwatch_cli.commands.run.stop_on_signals", threading.Event)
    source = write_sequence(tmp_path / "sequence", observe([Lump([(0, 99, 99), (1, 400, 99)])], 1))
    site = write_site(tmp_path, {"source": source}, {"id": "gone", "source": "gone.mp4", "rules": {"mask": {}}})
    assert run(load_site(site), tmp_path, annotate=False, replace=False) == 1
    cameras = read_summary(tmp_path)["cameras"]
    assert cameras["belt"]["rules"] == {
        "retention": {"state": "learning", "reason": "new_view"},
        "blockage": {"state": "cannot_tell", "reason": "no_texture"},
        "presence": {"state": "working", "reason": None},
    }
    assert cameras["gone"]["rules"]["mask"] == {"state": "cannot_tell", "reason": "no_picture"}
    announce(cannot_tell("count", "too_few_frames"))
    printed = capsys.readouterr().out.splitlines()
    assert [line for line in printed if line.startswith("On ")] == [
        f"On belt, retention had not finished learning: {REASONS['new_view']}.",
        f"On belt, blockage could not tell: {REASONS['no_texture']}.",
        f"On gone, mask, camera_blind, camera_moved could not tell: {REASONS['no_picture']}.",
    ]
    assert printed[-1].endswith("belt  cannot_tell raised count (too_few_frames)")

"""One process on live cameras, as SCADA and a PLC meet it."""

import csv
import io
from contextlib import ExitStack, closing
from types import SimpleNamespace

import av
import cv2
import grpc
import numpy as np
import pytest
from asyncua import ua
from conftest import film
from control_rooms import (
    ACKNOWLEDGE_INPUT,
    ACTIVE,
    ADVICE,
    BELT,
    DRIVE,
    DRIVE_INPUT,
    HEARTBEAT,
    JAM,
    NEEDS_ACTION,
    QUALITY,
    SHELVED,
    TEST,
    Plc,
    bit,
    dusty_clip,
    scada,
    stopping_clip,
)
from helpers import SEAMWATCH, read_events, refusal, seamwatch, write_site
from pymodbus.exceptions import ModbusException

from devtools.process import Process, free_port, wait_until
from seamwatch.client import Client
from seamwatch.site import load_site
from seamwatch.v1 import api_pb2 as api
from seamwatch_cli.commands.certificates import write_certificates
from seamwatch_cli.simulator.camera import looping_camera

READ, OPERATE = "read-0123456789abcdef", "operate-0123456789abcdef"
RULES = {
    "retention": {},
    "blockage": {},
    "belt": {"start_seconds": 0.2},
    "speed_advice": {"seconds": 1, "empty_seconds": 1},
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    clips = {"jam": film(JAM, folder / "jam.mp4"), "dusty": dusty_clip(folder), "=stops": stopping_clip(folder)}
    opcua, modbus = free_port(), free_port()
    write_certificates([], folder)
    users = [{"name": "scada", "password": "s3cret", "operate": True}, {"name": "historian", "password": "h1story"}]
    with ExitStack() as running:
        cameras = [
            {"id": name, "source": running.enter_context(looping_camera(clip)), "slot": slot, "rules": RULES}
            for slot, (name, clip) in enumerate(clips.items(), 1)
        ]
        cameras[0]["inputs"], cameras[2]["inputs"] = ["acknowledge"], ["drive"]
        site = write_site(
            folder,
            *cameras,
            drive_report_seconds=2,
            evidence={"before_seconds": 2, "after_seconds": 1},
            api={"listen": f"127.0.0.1:{free_port()}", "read_token": READ, "operate_token": OPERATE},
            console={"listen": f"127.0.0.1:{free_port()}"},
            gateway={
                "opcua": {
                    "listen": f"127.0.0.1:{opcua}",
                    "certificate": "opcua.der",
                    "key": "opcua.key",
                    "users": users,
                },
                "modbus": {"listen": f"127.0.0.1:{modbus}", "readers": "127.0.0.2", "writers": "127.0.0.1"},
            },
        )
        run = running.enter_context(Process([SEAMWATCH, "run", site, "--out", folder], folder / "run.log", opcua))
        client = running.enter_context(closing(Client(load_site(site))))
        hmi = running.enter_context(scada(opcua, "scada", "s3cret", folder))
        yield SimpleNamespace(**locals(), plc=Plc(modbus))


def shown(room, camera, kind):
    [status] = room.client.api.ListCameras(api.CamerasRequest(cameras=[camera]), metadata=room.client.to_read).cameras
    return next((each for each in status.annunciations if each.kind == kind), None)


def next_jam(room):
    before = room.plc.block(1)[42]
    wait_until(lambda: room.plc.block(1)[42] > before)
    return shown(room, "jam", "blockage")


def test_a_jam_arrives_is_acknowledged_and_clears(room):
    jam, block = next_jam(room), room.plc.block(1)
    assert (jam.needs_action, jam.priority, shown(room, "jam", "retention").covered) == (True, jam.PRIORITY_HIGH, True)
    assert (block[QUALITY], block[ACTIVE], block[NEEDS_ACTION]) == (
        1,
        bit("blockage") | bit("retention"),
        bit("blockage"),
    )
    wait_until(lambda: room.hmi.reading("jam", "Alarms.blockage.Active") == (True, "Good"))
    raised = room.hmi.read("jam", "Alarms.blockage.Active").SourceTimestamp
    assert raised.timestamp() == pytest.approx(jam.latest.time_us / 1e6, abs=1e-3)

    assert room.hmi.write("jam", "Inputs.Acknowledge", bit("blockage")) == "Good"
    assert shown(room, "jam", "blockage").acknowledgement.details.who == "OPC UA scada"
    wait_until(lambda: room.plc.block(1)[NEEDS_ACTION] == 0 and room.plc.block(1)[ACTIVE])
    wait_until(lambda: not room.plc.block(1)[ACTIVE] & bit("blockage"))
    wait_until(lambda: room.hmi.reading("jam", "Alarms.blockage.Active") == (False, "Good"))
    assert room.plc.block(1)[HEARTBEAT] > block[HEARTBEAT]

    def evidence(clip):
        asked = api.EvidenceRequest(event_id=jam.latest.id, clip=clip)
        return b"".join(chunk.data for chunk in room.client.api.GetEvidence(asked, metadata=room.client.to_read))

    red, green, _ = cv2.imdecode(np.frombuffer(evidence(clip=False), np.uint8), cv2.IMREAD_COLOR_RGB).T.astype(int)
    assert (red - green > 120).sum() > 500
    with av.open(io.BytesIO(evidence(clip=True))) as clip, av.open(room.clips["jam"]) as source:
        sent = {frame.to_ndarray().tobytes() for frame in source.decode(video=0)}
        frames = list(clip.decode(video=0))
    assert all(frame.to_ndarray().tobytes() in sent for frame in frames)
    assert 2.9 < frames[-1].time < 5.2

    assert next_jam(room).needs_action
    assert room.plc.write(1, ACKNOWLEDGE_INPUT, 0xFFFF) == 0
    assert [e["who"] for e in read_events(room.folder, "acknowledged") if e["alarm"] == "blockage"] == [
        "OPC UA scada",
        "Modbus 127.0.0.1",
    ]


def test_a_blinded_camera_gives_bad_quality_and_unknown_advice(room):
    seen = set()

    def watch():
        block = room.plc.block(2)
        seen.add((block[QUALITY], block[ADVICE]))
        return block[ACTIVE] & bit("camera_blind") and block[QUALITY] == 6 and (1, 2) in seen

    wait_until(watch)
    assert {advice for quality, advice in seen if quality != 1} == {0}
    assert 1 not in {advice for _, advice in seen}
    tags = ("Quality", "Advice", "LumpsInView", "Alarms.blockage.Active", "Alarms.camera_blind.Active")
    bad = (None, "BadSensorFailure")
    wanted = [(6, "Good"), (0, "UncertainSubNormal"), bad, bad, (True, "Good")]
    wait_until(lambda: [room.hmi.reading("dusty", tag) for tag in tags] == wanted)


def test_a_planned_stop_raises_nothing_until_its_report_goes_stale(room):
    def reporting_a_stop(belt):
        assert room.plc.write(3, DRIVE_INPUT, 2) == 0
        return room.plc.block(3)[BELT : DRIVE + 1 : 2] == [belt, 2]

    wait_until(lambda: reporting_a_stop(belt=1))
    sequences = room.plc.block(3)[40:60]
    wait_until(lambda: reporting_a_stop(belt=2))
    wait_until(lambda: reporting_a_stop(belt=1))
    assert room.plc.block(3)[40:60] == sequences
    wait_until(lambda: room.plc.block(3)[ACTIVE] == bit("belt_stopped") and room.plc.block(3)[DRIVE] == 0)
    assert [e for e in read_events(room.folder, "retention") if e["camera"] == "=stops"] == []


def test_a_write_without_the_right_is_refused(room):
    asked = api.AlarmAction(camera="jam", kind="blockage", who="Li", why="x", seconds=5)
    stub = room.client.api
    for call, request in [
        *((c, asked) for c in (stub.Acknowledge, stub.Shelve, stub.Unshelve, stub.RaiseTestAlarm)),
        (stub.ReportDrive, api.DriveReport(camera="jam")),
    ]:
        with pytest.raises(grpc.RpcError, match="PERMISSION_DENIED"):
            call(request, metadata=room.client.to_read)

    reader = Plc(room.modbus, "127.0.0.2")
    assert (reader.block(0)[0], reader.write(3, DRIVE_INPUT, 2)) == (1, 1)
    with pytest.raises((ModbusException, ConnectionError)):
        Plc(room.modbus, "127.0.0.3").block(0)
    writes = [(3, QUALITY, 1), (1, DRIVE_INPUT, 2), (9, DRIVE_INPUT, 2), (3, DRIVE_INPUT, 7)]
    assert [room.plc.write(*write) for write in writes] == [2, 2, 2, 3]
    assert room.plc.client.write_coil(0, True).exception_code == 1

    with scada(room.opcua, "historian", "h1story", room.folder) as historian:
        assert historian.write("=stops", "Inputs.Drive", 2) == "BadUserAccessDenied"
    writes = [("Quality", 1), ("Inputs.Drive", 7), ("Inputs.Drive", "2", ua.VariantType.String)]
    assert [room.hmi.write("=stops", *write) for write in writes] == [
        "BadNotWritable",
        "BadOutOfRange",
        "BadTypeMismatch",
    ]
    for login in [
        ("admin", "admin", room.folder),
        ("scada", "wrong", room.folder),
        (None, None, room.folder),
        ("scada", "s3cret"),
    ]:
        with pytest.raises(ua.UaError), scada(room.opcua, *login):
            pass


def test_a_test_alarm_is_marked_and_ends_and_the_tag_list_is_true(room):
    seamwatch("test-alarm", room.site, "--camera", "dusty", "--kind", "blockage", "--seconds", 2, "--who", "Li")
    wait_until(lambda: room.plc.block(2)[TEST] == bit("blockage") == room.plc.block(2)[ACTIVE] & bit("blockage"))
    wait_until(lambda: room.plc.block(2)[TEST] == 0 == room.plc.block(2)[ACTIVE] & bit("blockage"))
    assert [(e["alarm"], e["who"], e["test"]) for e in read_events(room.folder, "test_alarm")] == [
        ("blockage", "Li", True)
    ]
    assert "no camera 'nope'" in refusal("test-alarm", room.site, "--camera", "nope")

    rows = list(csv.DictReader(seamwatch("tags", room.site).stdout.lstrip("\ufeff").splitlines()))
    assert {row["camera"] for row in rows} == {"jam", "dusty", "'=stops"}
    assert [room.hmi.client.get_node(r["opcua_node"]).read_browse_name().Name for r in rows] == [r["tag"] for r in rows]
    [row] = [row for row in rows if (row["camera"], row["tag"]) == ("dusty", "Alarms.blockage.Test")]
    assert (int(row["modbus_address"]), 1 << int(row["modbus_bit"])) == (200 + TEST, bit("blockage"))


def test_a_shelving_outlasts_a_restart(room):
    asked = api.AlarmAction(camera="jam", kind="blockage", who="Li", why="Clearing the chute", seconds=600)
    room.client.api.Shelve(asked, metadata=room.client.to_operate)
    assert room.run.stop() == 0
    room.run.start()
    block = wait_until(lambda: (block := Plc(room.modbus).block(1))[SHELVED] and block)
    assert (block[SHELVED], block[NEEDS_ACTION] & bit("blockage")) == (bit("blockage"), 0)
    assert "Traceback" not in room.run.log.read_text()


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"gateway": {"opcua": {"listen": "0.0.0.0:4840"}}}, "needs `users`, a `certificate`"),
        ({"gateway": {"modbus": {"listen": "0.0.0.0:5020"}}}, "needs its `readers` or `writers`"),
        ({"console": {"listen": "0.0.0.0:7480"}}, "needs `tls` and a token"),
    ],
)
def test_beyond_loopback_nothing_starts_open(tmp_path, section, message):
    site = write_site(tmp_path, {"source": "x", "slot": 1}, **section)
    assert message in seamwatch("serve", *section, site, status=1).stderr

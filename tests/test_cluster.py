"""The five services as separate processes, on real servers."""

import signal
import subprocess
import time
import urllib.request
from contextlib import closing

import grpc
import pytest
from box_belts import ALL_RULES
from control_rooms import ACTIVE, DRIVE, DRIVE_INPUT, NEEDS_ACTION, QUALITY, Plc, bit, scada
from helpers import START_TIME, read_events, seamwatch, write_site
from kafka import TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from devtools.chaos import SHORT, run_chaos
from devtools.cluster import SERVICES, Cluster, Listener, log_lines
from devtools.process import free_port, is_listening, wait_until
from devtools.programs import program
from seamwatch.cluster.clients import Clients
from seamwatch.cluster.lookup import Lookup
from seamwatch.cluster.topics import Topics
from seamwatch.site import load_site
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch.v1.status_pb2 import CameraStatus


def by_id(events):
    return sorted(events, key=lambda event: event["id"])


def metrics_of(cluster, service):
    samples = []
    for replica in cluster.running(service):
        address = replica.command[replica.command.index("--metrics") + 1]
        with urllib.request.urlopen(f"http://{address}/metrics") as page:
            samples += [s for family in text_string_to_metric_families(page.read().decode()) for s in family.samples]
    return lambda name: sum(sample.value for sample in samples if sample.name == f"seamwatch_{name}")


def test_the_cluster_stores_what_one_process_does_and_a_restart_adds_nothing(tmp_path, servers, encodings):
    cameras = [
        {"id": f"{name} 皮带", "source": str(clip), "start_time": START_TIME, "rules": ALL_RULES}
        for name, clip in encodings.items()
    ]
    with Cluster(servers, tmp_path, cameras, batch_size=1) as cluster:
        stored = cluster.start(detector=2, tracker=2, ingest=2).finish()
        seamwatch("run", cluster.site, "--out", tmp_path)
        assert by_id(stored) == by_id(read_events(tmp_path))
        assert {(e["camera"], e["kind"]) for e in stored} == {(c["id"], kind) for c in cameras for kind in ALL_RULES}
        for service in ("ingest", "detector"):
            wait_until(lambda service=service: len({cluster.holder(service, camera["id"]) for camera in cameras}) == 2)
        detectors = metrics_of(cluster, "detector")
        assert detectors("batch_size_count") >= 4 * 525
        assert detectors("stage_cpu_seconds_total") > 0
        assert seamwatch("events", cluster.site, "--format", "jsonl").stdout.count("\n") == len(stored)

        replicas = cluster.running()
        assert [replica.stop() for replica in replicas] == [0] * len(replicas)
        for replica in replicas:
            assert len(log_lines(replica)) == len(replica.log.read_text().splitlines())
            assert log_lines(replica)[-1]["message"] == "stopped"
            assert not any("traceback" in line for line in log_lines(replica))
        assert cluster.start().finish() == stored
        assert metrics_of(cluster, "detector")("frames_total") == 0


def test_a_wrong_model_marks_only_its_camera_and_mending_it_loses_nothing(tmp_path, servers, flow_clip):
    cameras = [
        {"id": model, "source": str(flow_clip), "model": model, "rules": ALL_RULES} for model in ("lumps", "lumbs")
    ]
    with Cluster(servers, tmp_path, cameras) as cluster:
        checked = seamwatch("check", cluster.site, "--out", tmp_path, status=1)
        assert all(line in checked.stdout for line in ["Kafka: 1 brokers", "Redis: answers", "PostgreSQL: version 17"])
        assert checked.stderr.startswith("seamwatch: lumbs: model")
        cluster.start()
        wait_until(lambda: qualities(cluster) == {"lumps": "ENDED", "lumbs": "FAULT"})
        assert cluster.statuses()[1].fault.startswith("detector: model")
        cameras[1]["model"] = "lumps"
        cluster.save_site()
        assert sorted(event["camera"] for event in cluster.finish()) == ["lumbs"] * 3 + ["lumps"] * 3


def test_check_names_each_server_that_is_away(tmp_path, flow_clip):
    nowhere = f"127.0.0.1:{free_port()}"
    cluster = {"kafka": {"servers": nowhere}, "redis": f"redis://:hunter2@{nowhere}", "trackers": nowhere}
    site = write_site(
        tmp_path, {"source": flow_clip}, cluster={**cluster, "database": f"postgresql://u:hunter2@{nowhere}/x"}
    )
    complaints = seamwatch("check", site, "--out", tmp_path, status=1).stderr
    assert [line.split(": ")[1] for line in complaints.splitlines()] == ["Kafka", "Redis", "PostgreSQL"]
    assert "hunter2" not in complaints


@pytest.mark.timeout(900)
def test_chaos_loses_and_doubles_nothing(tmp_path, servers, encodings):
    outcome = run_chaos(servers, tmp_path, encodings, laps=3, plan=lambda _: SHORT, seed=1)
    assert outcome.is_clean, outcome
    assert outcome.faults_while_flowing >= len(SHORT) / 2


@pytest.fixture
def live(tmp_path, servers, rtsp, flow_clip):
    """A belt that flows and one that is stuck, and two cameras that cannot work."""
    cameras = [
        {"id": "flow", "source": rtsp.url("flow"), "rules": ALL_RULES},
        {"id": "stuck", "source": rtsp.url("stuck"), "name": "Tail drum"},
        {"id": "locked", "source": rtsp.url("flow", "hunter2")},
        {"id": "lost", "source": "no-such-file.mp4"},
    ]
    cameras[0] |= {"slot": 1, "inputs": "drive", "rules": {**ALL_RULES, "belt": {}}}
    cameras[1] |= {"slot": 2, "inputs": "acknowledge"}
    gateway = {"modbus": {"listen": f"127.0.0.1:{free_port()}", "writers": "127.0.0.1"}}
    gateway["opcua"] = {"listen": f"127.0.0.1:{free_port()}"}
    with rtsp.camera(flow_clip, "flow"), Cluster(servers, tmp_path, cameras, max_lag=6, gateway=gateway) as cluster:
        cluster.add("gateway")
        yield cluster.start()


def qualities(cluster):
    return {status.camera: CameraStatus.Quality.Name(status.quality)[8:] for status in cluster.statuses()}


def test_live_cameras_through_outages(live, servers, rtsp, stuck_clip):
    listener = Listener(live)
    wait_until(lambda: qualities(live) == {"flow": "GOOD", "stuck": "OFFLINE", "locked": "OFFLINE", "lost": "FAULT"})
    assert [status.fault[-12:] for status in live.statuses()[2:]] == [" or password", "le or folder"]

    ports = {name: int(server["listen"].split(":")[1]) for name, server in live.settings["gateway"].items()}
    wait_until(lambda: is_listening(ports["opcua"]))
    plc, hmi = Plc(ports["modbus"]), live.enter_context(scada(ports["opcua"]))
    wait_until(lambda: plc.write(1, DRIVE_INPUT, 1) == 0 and plc.block(1)[DRIVE] == 1)
    [picture] = wait_until(lambda: live.api.GetPictures(api.PicturesRequest(cameras=["flow"])).pictures)
    assert (picture.jpeg[:2], picture.detections.labels) == (b"\xff\xd8", ["lump"])

    # An alarm reaches SCADA with PostgreSQL down, and is stored when it returns.
    servers.postgres.stop(signal.SIGINT)
    with rtsp.camera(stuck_clip, "stuck"):
        try:
            watching = live.api.WatchCameras(api.CamerasRequest(cameras=["stuck"]), timeout=60)
            status = next(reply.cameras[0] for reply in watching if reply.cameras[0].lumps_retained)
            assert (status.name, [alarm.kind for alarm in status.alarms]) == ("Tail drum", ["retention"])
            active = live.api.ListActiveAlarms(api.CamerasRequest())
            assert status.alarms[0] in active.alarms
            assert {"locked", "lost"} <= set(active.uncertain_cameras)
            with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
                live.api.GetTotals(api.TotalsRequest())
            wait_until(lambda: plc.block(2)[NEEDS_ACTION] & bit("retention"))
            wait_until(lambda: hmi.reading("stuck", "Alarms.retention.Active") == (True, "Good"))
            assert hmi.write("stuck", "Inputs.Acknowledge", bit("retention")) == "Good"
            wait_until(lambda: not plc.block(2)[NEEDS_ACTION] & bit("retention"))
            wait_until((live.folder / f"evidence/{status.alarms[0].id}.mp4").exists)
        finally:
            servers.postgres.start()
        wait_until(lambda: status.alarms[0] in [stored.event for _, stored in listener.received])
        assert [action["who"] for action in wait_until(lambda: live.events("acknowledged"))] == ["OPC UA anonymous"]

        # With the API frozen, values turn bad, and an open alarm does not seem to clear.
        [storage] = live.running("storage")
        storage.send(signal.SIGSTOP)
        wait_until(lambda: hmi.reading("stuck", "LumpsRetained") == (None, "BadNoCommunication"))
        assert hmi.reading("stuck", "Alarms.retention.Active") == (True, "UncertainLastUsableValue")
        assert (plc.block(0)[0], plc.block(2)[QUALITY], plc.block(2)[ACTIVE]) == (0, 0, bit("retention"))
        storage.send(signal.SIGCONT)

        # A detector that falls past max_lag shows as stale, then jumps and records the gap. The alarm holds.
        [detector] = live.running("detector")
        detector.send(signal.SIGSTOP)
        wait_until(lambda: qualities(live)["flow"] == "STALE")
        time.sleep(9)
        detector.send(signal.SIGCONT)
        wait_until(lambda: any(gap["camera"] == "flow" and gap["seconds"] > 6 for gap in live.events("gap")))
        wait_until(lambda: qualities(live)["flow"] == qualities(live)["stuck"] == "GOOD")
        assert [event["state"] for event in live.events("retention")] == ["raised"]
    assert metrics_of(live, "rules")("gap_seconds_total") > 6
    assert metrics_of(live, "tracker")("lag_seconds") != 0

    assert (
        "0 missing, 0 extra, 0 altered"
        in seamwatch("replay", live.site, "--camera", "flow", "--from", "detections").stdout
    )
    everything = [replica.log.read_bytes() for service in SERVICES for replica in live.replicas[service]]
    everything += [str(live.statuses()).encode(), str(listener.received).encode(), *raw_records(live)]
    everything += [
        subprocess.run(
            [program("pg_dump"), live.settings["cluster"]["database"]], capture_output=True, check=True
        ).stdout
    ]
    assert b"camera_offline" in everything[-1]
    assert len(everything) > 1000
    assert not any(password in text for text in everything for password in (b"hunter2", b"c0al!seam", b"c0al%21"))


def raw_records(cluster):
    site = load_site(cluster.site)
    with closing(Clients(site).consumer()) as consumer:
        parts = [TopicPartition(topic, 0) for topic in consumer.topics() if topic.startswith(site.cluster.kafka.prefix)]
        consumer.assign(parts)
        consumer.seek_to_beginning()
        ends = consumer.end_offsets(parts)
        while any(consumer.position(part) < ends[part] for part in parts):
            yield from (repr(record).encode() for records in consumer.poll(500).values() for record in records)


def test_a_live_camera_loses_no_frame_to_a_broker_restart_or_a_stray_record(tmp_path, servers, rtsp, flow_clip):
    cameras = [{"id": "flow", "source": rtsp.url("flow"), "rules": ALL_RULES}]
    with rtsp.camera(flow_clip, "flow"), Cluster(servers, tmp_path, cameras) as cluster:
        cluster.start()
        wait_until(lambda: cluster.events("count"))
        site = load_site(cluster.site)
        topic = Topics(site).frames("flow")
        with closing(Clients(site).producer(0)) as producer:
            producer.send(topic, b"stray").get(30)
        servers.kafka.kill()
        wait_until(lambda: cluster.all_are(CameraStatus.QUALITY_STALE))
        servers.kafka.start()
        wait_until(lambda: cluster.all_are(CameraStatus.QUALITY_GOOD), 90)
        with closing(Lookup(Clients(site))) as lookup:
            numbers = [entry.body.number for entry in lookup.read(topic, FrameRecord, lookup.extent(topic))]
        assert numbers == list(range(1, len(numbers) + 1))
        assert cluster.events("gap") == []


def test_cameras_and_detectors_come_and_go_with_no_gap(tmp_path, servers, rtsp, flow_clip, stuck_clip):
    """It is in this file so that it never shares the cores with the chaos run, which would starve its cameras."""
    flows = [{"id": f"flow-{n}", "source": rtsp.url("flow"), "rules": ALL_RULES} for n in range(2)]
    stuck, leaving = (
        {"id": name, "source": rtsp.url("stuck"), "rules": {"retention": {}}} for name in ("stuck", "leaving")
    )
    cameras = [*flows, stuck]
    with (
        rtsp.camera(flow_clip, "flow"),
        rtsp.camera(stuck_clip, "stuck"),
        Cluster(servers, tmp_path, cameras) as cluster,
    ):

        def settle(retentions):
            wait_until(lambda: len(cluster.events("retention")) >= retentions)
            assert len(cluster.events("retention")) == retentions
            wait_until(lambda: cluster.all_are(CameraStatus.QUALITY_GOOD) and len(cluster.statuses()) == len(cameras))

        cluster.start()
        settle(1)
        cluster.site.write_text("cameras: [{id: typo}]")
        wait_until(lambda: all("keeping the site file" in replica.log.read_text() for replica in cluster.running()))
        cameras.append(leaving)
        cluster.save_site()
        settle(2)

        extras = [cluster.add("detector") for _ in range(2)]
        wait_until(lambda: len({cluster.holder("detector", camera["id"]) for camera in cameras}) == 3)
        settle(2)
        assert [replica.stop() for replica in extras] == [0, 0]

        stuck["rules"] = {"blockage": {}}
        cameras.remove(leaving)
        cluster.save_site()
        settle(4)
        clears = {e["camera"]: e["reason"] for e in cluster.events("retention") if e["state"] == "cleared"}
        assert clears == {"stuck": "rule_removed", "leaving": "camera_removed"}
        stopped_at = 1e6 * time.time()
        wait_until(lambda: all(status.frame_time_us > stopped_at for status in cluster.statuses()))
        assert cluster.events("gap") == []
        for service in ("ingest", "tracker", "rules"):
            assert not any("traceback" in line for line in log_lines(cluster.running(service)[0]))
        taken = [
            line["camera"] for line in log_lines(cluster.running("ingest")[0]) if line["message"] == "took the camera"
        ]
        assert sorted(taken) == ["flow-0", "flow-1", "leaving", "stuck"]
        assert (
            "0 missing, 0 extra, 0 altered"
            in seamwatch("replay", cluster.site, "--camera", "stuck", "--from", "frames").stdout
        )

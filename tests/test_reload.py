"""The site file changes, and detectors come and go, under live cameras."""

import math
import threading
import time

from box_belts import ALL_RULES
from helpers import seamwatch, write_site

from devtools.cluster import Cluster, log_lines
from devtools.process import wait_until
from seamwatch.cluster.scheduler import Scheduler, sleep
from seamwatch.site_watch import SiteWatch
from seamwatch.v1.status_pb2 import CameraStatus


def test_a_changed_file_is_taken_only_when_it_is_whole_and_right(tmp_path):
    site = write_site(tmp_path, {"id": "a", "source": "x"})
    watch = SiteWatch(site)

    def cameras_after_a_look():
        watch.look()
        return list(watch.site.by_id)

    write_site(tmp_path, {"id": "b", "source": "x"})
    assert cameras_after_a_look() == ["a"]
    write_site(tmp_path, {"id": "b", "source": "x"}, {"id": "c", "source": "x"}, batch_size=3)
    assert [cameras_after_a_look(), cameras_after_a_look(), watch.site.batch_size] == [["a"], ["b", "c"], 8]
    for spoil in (lambda: site.write_text("cameras: ["), site.unlink):
        spoil()
        assert [cameras_after_a_look(), cameras_after_a_look(), watch.is_current] == [["b", "c"], ["b", "c"], False]


def test_a_camera_that_blocks_or_fails_holds_up_no_other():
    scheduler, gate, done, closed = Scheduler(1), threading.Event(), [], []

    def blocked(task):
        done.append((yield from task.aside(gate.wait)))

    def failing(_):
        yield 1 / 0

    def waiting(_):
        try:
            yield from sleep(0.01)
            done.append("slept")
            yield math.inf
            done.append("woken")
            yield math.inf
        finally:
            closed.append(True)

    *_, task = map(scheduler.start, [blocked, failing, waiting])
    wait_until(lambda: done == ["slept"])
    task.wake()
    wait_until(lambda: done == ["slept", "woken"])
    gate.set()
    task.stop()
    wait_until(lambda: done == ["slept", "woken", True] and closed)


def test_cameras_and_detectors_come_and_go_with_no_gap(tmp_path, servers, rtsp, flow_clip, stuck_clip):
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

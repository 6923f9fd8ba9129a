"""`seamwatch run` on a real RTSP server."""

import signal
import threading

import pytest
from helpers import SEAMWATCH, ingest, read_events, read_summary, refusal, seamwatch, write_site

from devtools.cameras import PASSWORD
from devtools.clips import encode
from devtools.process import Process, wait_until
from seamwatch_ingest.live_feed import Backlog


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def watch(site, out):
    return Process([SEAMWATCH, "run", site, "--out", out], site.with_name("run.log"))


def test_a_camera_that_is_killed_frozen_or_restarted_recovers_by_itself(tmp_path, out, rtsp, flow_clip):
    def counts_again():
        before = len(read_events(out, "count"))
        wait_until(lambda: len(read_events(out, "count")) > before)

    with (
        rtsp.camera(flow_clip, "belt") as camera,
        watch(write_site(tmp_path, {"source": rtsp.url("belt")}), out) as run,
    ):
        counts_again()
        for harm, mend in [
            (camera.kill, camera.start),
            (lambda: rtsp.send(signal.SIGSTOP), lambda: rtsp.send(signal.SIGCONT)),
            (rtsp.kill, rtsp.start),
        ]:
            alarms = len(read_events(out, "camera_offline", "raised"))
            harm()
            wait_until(lambda alarms=alarms: len(read_events(out, "camera_offline", "raised")) > alarms)
            mend()
            counts_again()
        assert run.stop() == 0
    states = [event["state"] for event in read_events(out, "camera_offline")]
    assert states[-6:] == ["raised", "cleared"] * 3
    assert len(read_events(out, "gap")) >= 3
    assert read_events(out, "retention") == []
    assert not any(b"c0al" in path.read_bytes() for path in [run.log, *out.rglob("*.*")])


def test_cameras_that_send_b_frames_are_counted_with_no_gap(tmp_path, out, rtsp, flow_clip):
    names = ["b-frames", "open-gop"]
    site = write_site(tmp_path, *({"id": name, "source": rtsp.url(name)} for name in names))
    h264, h265 = (rtsp.camera(encode(flow_clip, tmp_path / f"{name}.mp4", name), name) for name in names)
    with h264, h265, watch(site, out) as run:
        wait_until(lambda: all([e["camera"] for e in read_events(out, "count")].count(name) >= 4 for name in names))
        assert run.stop() == 0
    assert read_events(out, "gap") == []
    assert {event["direction"] for event in read_events(out, "count")} == {"forward"}


def test_a_wrong_password_is_one_message_that_does_not_repeat_it(tmp_path, out, rtsp, flow_clip):
    with rtsp.camera(flow_clip, "belt"):
        message = refusal("run", rtsp.url("belt", "hunter2"), "--out", out)
        assert message == "seamwatch: camera: the camera refused the user name or password"
        assert not any(b"hunter2" in path.read_bytes() for path in out.rglob("*") if path.is_file())
        assert [event["kind"] for event in read_events(out)] == ["camera_offline"]
        site = write_site(tmp_path, {"id": "wrong", "source": rtsp.url("belt", "x")}, {"source": rtsp.url("belt")})
        checked = seamwatch("check", site, "--out", out, status=1)
        assert "wrong: the camera refused" in checked.stderr
        assert "belt: 640x360 at 25" in checked.stdout
        assert PASSWORD not in checked.stdout
        with watch(site, out) as run:
            wait_until(lambda: read_events(out, "count") and "refused" in run.log.read_text())
            assert run.stop() == 1


def test_a_crash_resumes_the_open_alarm_and_a_removed_camera_closes_it(tmp_path, out, rtsp, stuck_clip, flow_clip):
    site = write_site(tmp_path, {"source": rtsp.url("belt")})
    with rtsp.camera(stuck_clip, "belt"):
        with watch(site, out):
            [alarm] = wait_until(lambda: read_events(out, "retention"))
            assert "another run is writing" in refusal("run", site, "--out", out)
        gaps = len(read_events(out, "gap"))
        with watch(site, out) as run:
            wait_until(lambda: len(read_events(out, "gap")) > gaps)
            threading.Event().wait(4)  # Long enough for a forgotten stall to be raised again, or to clear as unseen.
            assert run.stop() == 0
    assert read_events(out, "retention") == read_summary(out)["cameras"]["belt"]["active_alarms"] == [alarm]
    seamwatch("run", write_site(tmp_path, {"id": "other", "source": flow_clip}), "--out", out)
    assert read_events(out, "retention")[1]["reason"] == "camera_removed"


@pytest.mark.parametrize("keyframes", [True, False])
def test_packets_that_the_decoder_cannot_keep_up_with_are_dropped(flow_clip, keyframes):
    records = [record for record in ingest(flow_clip)[:140] if keyframes or not record.HasField("stamp")]
    backlog = Backlog(patience=1)
    for record in records:
        backlog.put(record, record.time_us / 1e6)
        assert len(backlog) <= 2.5 * 25 + 1
    assert backlog.take().HasField("stamp") == keyframes

"""`seamwatch run` and the commands around it, on recordings."""

import csv
import io
import os
import signal

import av
import numpy as np
import pytest
from box_belts import ALL_RULES, line_across, observe, passing, sticking
from conftest import film
from helpers import (
    SEAMWATCH,
    START_TIME,
    read_events,
    read_summary,
    refusal,
    remux,
    seamwatch,
    write_sequence,
    write_site,
)
from PIL import Image

from devtools.process import Process, wait_until
from seamwatch_cli.simulator.belt import View
from seamwatch_cli.simulator.story import STALL_AND_JAM, Ride, Story


def decisions(events):
    return [(event["kind"], event["state"], event["offset"]) for event in events]


@pytest.fixture
def sequence(tmp_path):
    """One lump passes, and another is still stuck at the end."""
    return write_sequence(tmp_path / "sequence", observe([passing(2, y=100), sticking(2, 99)], 5))


def test_the_demo_finds_what_was_staged(tmp_path):
    printed = seamwatch("demo", "--out", tmp_path).stdout
    stalls = [ride for ride in STALL_AND_JAM.rides if ride.stuck_for]
    raised, cleared = (
        [e["offset"] for e in read_events(tmp_path, "retention", state)] for state in ("raised", "cleared")
    )
    assert raised == [pytest.approx(ride.arrives + 1.8, abs=0.3) for ride in stalls]
    assert cleared == [pytest.approx(ride.arrives + ride.stuck_for + 1.1, abs=0.3) for ride in stalls]
    assert [event["state"] for event in read_events(tmp_path, "blockage")] == ["raised", "cleared"]
    assert read_summary(tmp_path)["cameras"]["demo-belt"]["count"] == {"forward": 10, "backward": 0}
    assert "blockage raised" in printed
    with av.open(str(tmp_path / "demo-belt.annotated.mp4")) as video:
        pictures = (frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0))
        red = [(picture[..., 0] - picture[..., 1] > 120).sum() for picture in pictures]
    assert len(red) == STALL_AND_JAM.frames
    assert red[25] == 0
    assert red[15 * 25] > 500


@pytest.mark.parametrize(
    ("view", "seed"), [(View((640, 360), 285, 0.55, 0.25), 11), (View((640, 360), 160, 0.7, -0.15), 12)], ids=str
)
def test_belts_that_the_model_never_saw(tmp_path, view, seed):
    rides = (Ride(1.2, 0.2), Ride(2, -0.2, along=-0.3, stuck_for=3), Ride(3, 0.2), Ride(4, 0.22))
    clip = film(Story(rides, 7.5, view, speed=1.2, fps=15, seed=seed), tmp_path / "clip.mp4")
    rules = {**ALL_RULES, "count": {"line": line_across(np.radians(view.heading))}}
    seamwatch("run", write_site(tmp_path, {"source": clip, "rules": rules}), "--out", tmp_path)
    assert [event["direction"] for event in read_events(tmp_path, "count")] == ["forward"] * 4
    raised, cleared = (event["offset"] for event in read_events(tmp_path, "retention"))
    assert (raised, cleared) == (pytest.approx(3.8, abs=0.4), pytest.approx(6.35, abs=0.5))


def test_a_video_alone_is_watched_for_retention(tmp_path, stuck_clip):
    seamwatch("run", stuck_clip, cwd=tmp_path)
    [alarm] = read_events(tmp_path / "out")
    assert (alarm["camera"], alarm["kind"]) == ("stuck", "retention")
    assert read_summary(tmp_path / "out")["cameras"]["stuck"]["active_alarms"] == [alarm]


def test_a_file_name_that_is_not_utf8_runs(tmp_path, stuck_clip):
    path = tmp_path / os.fsdecode("皮带5.mp4".encode("gbk"))
    path.write_bytes(stuck_clip.read_bytes())
    seamwatch("run", path, "--out", tmp_path)
    assert len(read_events(tmp_path, "retention")) == 1


def test_a_line_that_a_crash_cut_short_is_written_again(tmp_path, sequence):
    seamwatch("run", sequence, "--out", tmp_path)
    whole = (tmp_path / "events.jsonl").read_bytes()
    (tmp_path / "events.jsonl").write_bytes(whole[:-20])
    seamwatch("run", sequence, "--out", tmp_path)
    assert (tmp_path / "events.jsonl").read_bytes() == whole


def test_an_event_line(tmp_path, sequence):
    seamwatch("run", write_site(tmp_path, {"source": sequence, "start_time": START_TIME}), "--out", tmp_path)
    [count] = read_events(tmp_path, "count")
    assert (count["time"], count["offset"], count["state"]) == ("2026-02-28T22:00:02.066667Z", 2.066667, None)
    assert (count["direction"], count["label"], len(count["id"])) == ("forward", "object", 32)


def test_bad_cameras_stop_no_other(tmp_path, flow_clip):
    whole = remux(flow_clip, tmp_path / "whole.mp4", muxer={"movflags": "faststart"}, laps=2).read_bytes()
    (tmp_path / "cut.mp4").write_bytes(whole[: len(whole) * 6 // 10])
    cameras = [
        {"id": "missing", "source": "nothing.mp4"},
        {"id": "model", "source": flow_clip, "model": "lumbs"},
        {"id": "cut", "source": "cut.mp4"},
        {"id": "good", "source": "whole.mp4"},
    ]
    complaints = seamwatch("run", write_site(tmp_path, *cameras), "--out", tmp_path, status=1).stderr.splitlines()
    assert [line.split(": ")[1] for line in complaints] == ["missing", "model", "cut"]
    summary = read_summary(tmp_path)["cameras"]
    assert [(camera["status"], camera["count"]["forward"]) for camera in summary.values()] == [
        ("failed", 0),
        ("failed", 0),
        ("failed", 3),
        ("finished", 6),
    ]


def test_a_mistyped_url_does_not_show_its_password(tmp_path):
    assert "hunter2" not in refusal("run", "rtsp:/viewer:hunter2@127.0.0.1", "--out", tmp_path)
    assert "hunter2" not in (tmp_path / "summary.json").read_text()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_was_stopped_is_completed_by_the_next_with_nothing_doubled(tmp_path, demo_clip, number):
    site, out = write_site(tmp_path, {"source": demo_clip}), tmp_path / "out"
    with Process([SEAMWATCH, "run", site, "--out", out], tmp_path / "log") as first:
        wait_until(lambda: read_events(out, "retention"))
        assert first.stop(number) != 0
    early = read_events(out)
    seamwatch("run", site, "--out", out)
    seamwatch("run", site, "--out", tmp_path / "undisturbed")
    assert read_events(out)[: len(early)] == early
    assert len(early) < len(read_events(out))
    assert decisions(read_events(out)) == decisions(read_events(tmp_path / "undisturbed"))


def test_another_recording_keeps_the_totals_and_closes_open_alarms(tmp_path, sequence):
    site = write_site(tmp_path, {"source": sequence})
    seamwatch("run", site, "--out", tmp_path)
    write_sequence(sequence, observe([passing(2), passing(3)], 5))
    seamwatch("run", site, "--out", tmp_path)
    raised, cleared = read_events(tmp_path, "retention")
    assert (cleared["clears"], cleared["reason"]) == (raised["id"], "source_changed")
    assert read_summary(tmp_path)["cameras"]["belt"]["count"]["forward"] == 3


def test_other_settings_replace_a_recordings_events_only_when_asked(tmp_path, sequence):
    seamwatch("run", write_site(tmp_path, {"source": sequence}), "--out", tmp_path)
    before = read_events(tmp_path)
    site = write_site(tmp_path, {"source": sequence, "rules": {"retention": {"seconds": 1}}})
    assert "--replace" in refusal("run", site, "--out", tmp_path)
    assert read_events(tmp_path) == before
    seamwatch("run", site, "--out", tmp_path, "--replace")
    assert decisions(read_events(tmp_path)) == [("retention", "raised", pytest.approx(3, abs=0.15))]


def test_a_damaged_database_is_named_and_nothing_is_overwritten(tmp_path, sequence):
    (tmp_path / "seamwatch.sqlite").write_text("not a database, but long enough to have a header")
    (tmp_path / "events.jsonl").write_text("{}\n")
    assert "seamwatch.sqlite cannot be used" in refusal("run", sequence, "--out", tmp_path)
    assert (tmp_path / "events.jsonl").read_text() == "{}\n"


def test_events_are_filtered_and_names_stay_text(tmp_path, sequence):
    names = ['=HYPERLINK("x")', "[red]五部'; DROP TABLE events;--[/b]"]
    site = write_site(tmp_path, *({"id": name, "source": sequence, "start_time": START_TIME} for name in names))
    assert names[1] in seamwatch("run", site, "--out", tmp_path, "--annotate").stdout
    sheet = seamwatch("events", tmp_path, "--format", "csv", "--kind", "count").stdout
    assert sorted(row["camera"] for row in csv.DictReader(io.StringIO(sheet))) == ["'" + names[0], names[1]]
    for options in (["--active"], ["--since", "2026-03-01T06:00:03+08:00"]):
        [_, row] = seamwatch("events", tmp_path, "--camera", names[1], *options).stdout.splitlines()
        assert "retention" in row
    assert "needs a time zone" in refusal("events", tmp_path, "--until", "2026-03-01")
    assert len(list(tmp_path.glob("*.annotated.mp4"))) == 2


def test_a_name_that_the_terminal_cannot_show_stops_nothing(tmp_path, sequence, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    seamwatch("run", write_site(tmp_path, {"id": "五部", "source": sequence}), "--out", tmp_path)
    assert {event["camera"] for event in read_events(tmp_path)} == {"五部"}


def test_track_writes_motchallenge_rows_with_no_look_ahead(tmp_path):
    observations = list(observe([passing(1, y=100), passing(2)], 4, jitter=0))
    rows = {}
    for frames in (60, 120):
        seamwatch("track", write_sequence(tmp_path / f"{frames}", observations[:frames]), "--out", tmp_path / "t.txt")
        rows[frames] = np.loadtxt(tmp_path / "t.txt", delimiter=",")
    assert np.array_equal(rows[60], rows[120][rows[120][:, 0] <= 60])
    assert rows[60][rows[60][:, 0] == 31][:, 2:6].max(axis=0) == pytest.approx([590, 320, 100, 80], abs=1)
    assert set(rows[120][:, 1]) == {1, 2}


def test_check_tries_each_camera_and_saves_a_snapshot(tmp_path, flow_clip):
    zone = [[0, 0], [0.3, 0], [0.3, 1]]
    cameras = [
        {"source": flow_clip},
        {"id": "gone", "source": "x.mp4"},
        {"id": "aside", "source": flow_clip, "zone": zone},
    ]
    done = seamwatch("check", write_site(tmp_path, *cameras), "--out", tmp_path, status=1)
    assert "belt: 640x360 at 25 frames a second, H264" in done.stdout
    assert "gone: " in done.stderr
    assert "aside: the count line lies outside the zone" in done.stderr
    middle = np.array(Image.open(tmp_path / "belt.snapshot.jpg"), int)[165:195]
    yellow = middle[..., :2].min(axis=2) - middle[..., 2] > 60
    assert yellow[:, 325:360].sum() > 20 > yellow[:, 280:315].sum(), "the forward arrow points right"

"""Cameras that send JPEG pictures over HTTP, with no timestamps."""

import io
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice

import av
import numpy as np
import pytest
from helpers import (
    SEAMWATCH,
    decode,
    number_of,
    numbered_pictures,
    read_events,
    read_summary,
    seamwatch,
    write_site,
    write_video,
)
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from devtools.cameras import http_camera
from devtools.process import Process, wait_until
from seamwatch.errors import SeamwatchError
from seamwatch.images import jpeg
from seamwatch.times import SECOND, now_us
from seamwatch.v1.frames_pb2 import Packet
from seamwatch_cli.simulator.camera import looping_camera
from seamwatch_ingest.arrivals import timed_by_arrival
from seamwatch_ingest.jpeg_stream import jpeg_pieces
from seamwatch_ingest.live import connect
from seamwatch_ingest.stamper import Piece, Stamper, StreamTiming

PICTURES = [jpeg(picture) for picture in numbered_pictures(55)]
HEADER = b"Content-Type: image/jpeg\r\n"
LAYOUTS = {
    "by the book": lambda data: b"--frame\r\n%bContent-Length: %d\r\n\r\n%b\r\n" % (HEADER, len(data), data),
    "no length": lambda data: b"--frame\r\n%b\r\n%b\r\n" % (HEADER, data),
    "wrong length": lambda data: b"frame\n%bContent-Length: 9\n\n%b" % (HEADER, data),
    "no first boundary": lambda data: b"%bContent-Length: %d\r\n\r\n%b\r\n--frame\r\n" % (HEADER, len(data), data),
    "no first header": lambda data: b"%b\r\n--frame\r\n%b\r\n" % (data, HEADER),
    "no end marker": lambda data: b"--frame\r\n%b\r\n%b\r\n" % (HEADER, data[:-2]),
    "end to end": lambda data: data,
}


def camera(fps, layout="by the book"):
    return http_camera(list(map(LAYOUTS[layout], PICTURES)), fps)


def test_every_layout_gives_every_picture():
    def numbers(layout):
        stamper = Stamper("{}", None)
        with camera(20, layout) as url, connect(url, 25) as (timing, pieces):
            stamper.begin(timing)
            return [number_of(d.frame) for d in decode([stamper.frame(p, now_us()) for p in islice(pieces, 6)])]

    with ThreadPoolExecutor(len(LAYOUTS)) as pool:
        steps = {layout: (np.diff(found) % 55).tolist() for layout, found in zip(LAYOUTS, pool.map(numbers, LAYOUTS))}
    assert steps == {layout: [1] * 5 for layout in LAYOUTS}


def test_check_gives_the_true_rate_and_run_finds_no_gap(tmp_path):
    rates, out = {"one": 1, "five": 5, "stated": 5, "thirty": 30}, tmp_path / "out"
    with ExitStack() as running:
        cameras = {name: {"id": name, "source": running.enter_context(camera(fps))} for name, fps in rates.items()}
        cameras["stated"]["fps"] = 5
        site = write_site(tmp_path, *cameras.values())
        reported = re.findall(r"(\w+): 96x64 at ([\d.]+) frames", seamwatch("check", site, "--out", out).stdout)
        assert {name: float(fps) for name, fps in reported} == pytest.approx(rates, rel=0.1)
        with Process([SEAMWATCH, "run", site, "--out", out], tmp_path / "run.log") as run:
            wait_until((out / "events.jsonl").exists)
            time.sleep(12)  # A wrong rate would have put capture time 2 s behind twice over.
            assert run.stop() == 0
    assert [event for event in read_events(out) if event["kind"] in ("gap", "camera_offline")] == []
    assert all(read_summary(out)["cameras"][name]["frames"] > 3 * min(fps, 5) for name, fps in rates.items())


def test_raw_video_that_states_no_rate_is_timed_by_its_arrival():
    encoder = av.CodecContext.create("libx265", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 384, 256, "yuv420p"
    encoder.options = {"x265-params": "vui-timing-info=0:bframes=0:keyint=5:log-level=none:pools=none"}
    noise = np.random.default_rng(0).integers(0, 255, (5, 256, 384, 3), np.uint8)
    packets = [p for frame in [*map(av.VideoFrame.from_ndarray, noise), None] for p in encoder.encode(frame)]
    with http_camera(list(map(bytes, packets)), 15, "video/H265") as url, connect(url, 25) as (timing, _):
        assert timing.interval_us == pytest.approx(SECOND / 15, rel=0.15)


def test_a_transport_stream_keeps_its_own_timestamps(tmp_path):
    clip = write_video(tmp_path / "a.mp4", numbered_pictures(50), options={"bf": "0"})
    with looping_camera(clip) as url, connect(url, 5) as (timing, pieces):
        assert timing.interval_us == 40_000
        assert np.diff([piece.pts_us for piece in islice(pieces, 5)]).tolist() == [40_000] * 4


def test_a_camera_that_freezes_does_not_block(monkeypatch):
    monkeypatch.setattr("seamwatch_ingest.live.READ_SECONDS", 0.2)
    with camera(0.2) as url, pytest.raises(SeamwatchError, match="does not answer"), connect(url, 25) as (_, pieces):
        list(pieces)


@given(st.integers(1, 900))
def test_pictures_are_found_however_the_bytes_are_cut(size):
    progressive = io.BytesIO()
    Image.new("RGB", (32, 32)).save(progressive, "jpeg", progressive=True, comment=PICTURES[0])
    pictures = [PICTURES[1], progressive.getvalue(), PICTURES[2]]
    data = b"".join(map(LAYOUTS["no length"], pictures))
    pieces = jpeg_pieces(data[start : start + size] for start in range(0, len(data), size))
    assert [piece.body.data for piece in pieces] == pictures


@pytest.mark.parametrize("start", [b"#EXTM3U\n", b"G@\x11\x10", b"\0\0\0\x18ftyp", b"text " * 2000])
def test_other_streams_are_left_to_ffmpeg(start):
    assert jpeg_pieces(iter([start, b"\1", PICTURES[0]])) is None


def test_a_picture_that_never_ends_is_dropped_and_a_huge_one_is_refused():
    pieces = jpeg_pieces(iter([PICTURES[0][:-2], *[bytes(2**20)] * 20, PICTURES[1]]))
    assert [piece.body.data for piece in pieces] == [b"", PICTURES[1]]
    with pytest.raises(SeamwatchError, match="over the limit"):
        next(jpeg_pieces(iter([PICTURES[0].replace(b"\x08\x00\x40\x00\x60", b"\x08\x40\x00\x60\x00")])))


def capture_times(arrivals):
    pieces = ((Piece(Packet(data=b"%d" % index), None), int(arrival)) for index, arrival in enumerate(arrivals))
    timing, timed = timed_by_arrival(StreamTiming(40_000), pieces)
    stamper = Stamper("{}", None)
    stamper.begin(timing)
    records = [stamper.frame(piece, int(arrivals[int(piece.body.data)])) for piece in timed]
    assert not any(record.clock_step_us for record in records)
    return timing.interval_us, np.array([record.time_us for record in records])


@pytest.mark.parametrize("fps", range(1, 31))
def test_a_steady_camera_has_steady_times_through_jitter_and_a_burst_at_the_start(fps):
    captured = np.maximum(np.arange(600) * SECOND / fps, 3 * SECOND)
    arrivals = 1000 * SECOND + captured + np.random.default_rng(fps).uniform(0, 30_000, 600) * (captured > 3 * SECOND)
    interval, times = capture_times(arrivals)
    assert interval == pytest.approx(SECOND / fps, rel=0.04)
    assert np.abs(np.diff(times) - SECOND / fps).max() < 10_000 + 0.02 * SECOND / fps
    assert np.abs(times - arrivals[-len(times) :]).max() < 50_000


@pytest.mark.parametrize(("before", "after"), [(30, 1), (1, 30), (25, 5)])
def test_a_camera_that_changes_its_rate_is_followed(before, after):
    arrivals = 1000 * SECOND + np.cumsum([SECOND / before] * 100 + [SECOND / after] * 900)
    _, times = capture_times(arrivals)
    assert np.abs(times - arrivals[-len(times) :]).max() < SECOND / 4
    assert np.diff(times[-100:]) == pytest.approx(SECOND / after, rel=0.03)

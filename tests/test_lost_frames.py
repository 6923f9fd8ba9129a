"""A frame that never reached ingest is a gap, with all that it spoils. A variable frame rate is none."""

from fractions import Fraction
from itertools import islice, pairwise

import av
import numpy as np
import pytest
from helpers import START_US, decode, ingest, number_of, numbered_pictures, write_video

from devtools.cameras import PASSWORD
from devtools.clips import lose_frames
from devtools.process import wait_until
from seamwatch_detector.h264_headers import H264Headers
from seamwatch_ingest.live import connect
from seamwatch_ingest.stamper import Stamper

GOP, FRAMES, STEP = 12, 55, 40_000
ENCODINGS = [
    ("x264", "bframes=0"),
    ("x264", "bframes=0:slices=3:weightp=2"),
    ("x264", "bframes=3"),
    ("x264", "bframes=3:open-gop=1"),
    ("x264", "bframes=2:b-pyramid=none:interlaced=1:cqm=jvt"),
    ("x265", "bframes=0:open-gop=0"),
    ("x265", "bframes=0:open-gop=1"),
    ("x265", "bframes=3:open-gop=0"),
    ("x265", "bframes=3:open-gop=1"),
    ("x265", "bframes=3:temporal-layers=2"),
]


def settings(encoder, params):
    quiet = ":log-level=none:pools=none" * (encoder == "x265")
    return f"lib{encoder}", {"g": str(GOP), f"{encoder}-params": f"scenecut=0:qp=10:b-adapt=0:{params}{quiet}"}


def pictures(decoded):
    return {(d.observation.time_us - START_US) // STEP: d.frame.to_ndarray().tobytes() for d in decoded if d.frame}


def gaps(decoded):
    return [(d.observation.time_us - START_US) // STEP for d in decoded if d.observation.gap]


@pytest.mark.parametrize(("encoder", "params"), ENCODINGS)
def test_whichever_frame_is_lost_there_is_one_gap_and_no_wrong_picture(tmp_path, encoder, params):
    clip = write_video(tmp_path / "a.mp4", numbered_pictures(FRAMES), *settings(encoder, params))
    whole = pictures(decode(ingest(clip)))
    assert list(whole) == list(range(FRAMES))
    for lost in range(GOP, 3 * GOP):
        decoded = decode(ingest(lose_frames(clip, tmp_path / "b.mp4", {lost})))
        shown = pictures(decoded)
        assert shown.items() <= whole.items(), lost
        [(before, after)] = [(a, b) for a, b in pairwise([*shown, FRAMES]) if b - a > 1]
        assert gaps(decoded) == [after], lost
        assert lost - 4 <= before < lost < after <= lost + GOP + 2


@pytest.mark.parametrize("encoder", ["x264", "x265"])
@pytest.mark.parametrize("name", ["b.mp4", "b.ts", "b.mkv"])
def test_each_loss_is_a_gap_of_its_own(tmp_path, encoder, name):
    clip = write_video(tmp_path / "a.mp4", numbered_pictures(FRAMES), *settings(encoder, "bframes=0:open-gop=0"))
    decoded = decode(ingest(lose_frames(clip, tmp_path / name, {14, 15, 16, 34, 35, 41, 50})))
    assert list(pictures(decoded)) == [*range(14), *range(24, 34), *range(36, 41), 48, 49]
    assert gaps(decoded) == [24, 36, 48, 54]


@pytest.mark.parametrize(("encoder", "params"), ENCODINGS)
def test_a_variable_frame_rate_is_no_gap(tmp_path, encoder, params):
    rng = np.random.default_rng(0)
    times = np.cumsum([0, *rng.choice([1, 2, 3, 5], 239, p=[0.7, 0.1, 0.1, 0.1])]).tolist()
    codec, options = settings(encoder, params)
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream(codec, rate=25, options=options, width=96, height=64)
        for time, picture in zip(times, [*numbered_pictures(40)] * 6):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    decoded = decode(ingest(tmp_path / "a.mp4"))
    assert (list(pictures(decoded)), gaps(decoded)) == (times, [])


@pytest.mark.parametrize("encoder", ["x264", "x265"])
def test_a_frame_that_is_lost_over_rtsp_is_a_gap(tmp_path, rtsp, encoder):
    clip = write_video(tmp_path / "a.mp4", numbered_pictures(2 * GOP), *settings(encoder, "bframes=0:open-gop=0"))
    stamper = Stamper("{}", None)
    with rtsp.camera(lose_frames(clip, tmp_path / "b.mp4", {5}), "lossy"):
        wait_until(lambda: rtsp.times_published("lossy"))
        with connect(rtsp.url("lossy", PASSWORD.replace("#", "%23")), 25) as (timing, pieces):
            stamper.begin(timing)
            records = [stamper.frame(piece, START_US + n * STEP) for n, piece in enumerate(islice(pieces, 60))]
    shown = [(number_of(d.frame), d.observation.gap) for d in decode(filter(None, records))]
    lap = [(number, "bad_packet" * (number == GOP)) for number in [*range(5), *range(GOP, 2 * GOP)]]
    assert shown[shown.index((0, "")) :][: len(lap)] == lap


def nal(header, bits):
    bits = bits.replace(" ", "") + "1"
    return b"\0\0\1" + bytes([header]) + int(bits + "0" * (-len(bits) % 8), 2).to_bytes((len(bits) + 7) // 8)


def losses(slices, may_skip_numbers=0):
    """Say which P slices follow a loss. No encoder at hand writes fields, resets or skips, so these are bit by bit."""
    sps = nal(0x67, f"01001101 00000000 00011110 1 1 011 010 {may_skip_numbers} 1 1 0")
    headers = H264Headers()
    headers.read(sps + nal(0x68, "1 1 0 0 1 1 1 0 00 1 1 1 0 0 0") + nal(0x65, "1 011 1 0000 0 1 0 0"))
    return [number for number, *rest in slices if headers.read(p_slice(number, *rest)).lacks_reference]


def p_slice(number, field="0", marking="0"):
    return nal(0x41, f"1 1 1 {number % 16:04b} {field} 0 0 {marking}")


def test_the_two_fields_of_a_frame_share_its_number():
    assert losses([(number, field) for number in (1, 2, 3, 5) for field in ("10", "11")]) == [5]


def test_a_picture_may_start_the_numbers_again():
    assert losses([(1,), (2,), (3, "0", "1 00110 1"), (1,), (2,), (3,), (5,)]) == [5]


def test_skipped_numbers_are_a_loss_unless_the_stream_declares_them_and_has_the_habit():
    assert losses([(number,) for number in range(2, 40, 2)], may_skip_numbers=1) == []
    assert losses([(number,) for number in range(1, 40) if number != 30], may_skip_numbers=1) == [31]

"""From files to decoded frames, through the records that the cluster would carry."""

import re
import wave

import av
import cv2
import numpy as np
import pytest
from box_belts import observe, passing
from helpers import START_US, decode, ingest, number_of, numbered_pictures, remux, write_sequence, write_video
from PIL import Image

from seamwatch.errors import SeamwatchError
from seamwatch.orientation import UPRIGHT
from seamwatch.v1.frames_pb2 import FrameRecord, Packet
from seamwatch_detector.pixels import Pixels
from seamwatch_ingest.video_file import VideoFile

B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:scenecut=0:qp=10"}
OPEN_GOP = {"x265-params": "bframes=3:b-adapt=0:open-gop=1:scenecut=0:qp=10:log-level=none:pools=none"}
NO_TIMING = {"x265-params": OPEN_GOP["x265-params"] + ":vui-timing-info=0"}
FINE = {"qmin": "2", "qmax": "2"}


def frames_of(decoded):
    return [(number_of(d.frame), d.observation.time_us - START_US) for d in decoded if d.frame]


def evenly(numbers):
    return [(number, number * 40_000) for number in numbers]


@pytest.mark.parametrize(
    ("name", "codec", "options", "carried"),
    [
        ("a.mp4", "libx264", B_FRAMES, Packet.CODEC_H264),
        ("a.mkv", "libx264", B_FRAMES, Packet.CODEC_H264),
        ("a.ts", "libx264", B_FRAMES, Packet.CODEC_H264),
        ("a.flv", "libx264", B_FRAMES, Packet.CODEC_H264),
        ("a.avi", "libx264", B_FRAMES, Packet.CODEC_H264),
        ("a.h264", "libx264", B_FRAMES, Packet.CODEC_H264),
        ("a.mov", "libx265", OPEN_GOP, Packet.CODEC_H265),
        ("a.hevc", "libx265", OPEN_GOP, Packet.CODEC_H265),
        ("a.avi", "mjpeg", FINE, Packet.CODEC_JPEG),
        ("a.avi", "mpeg4", FINE, Packet.CODEC_JPEG),
        ("a.mpg", "mpeg2video", {**FINE, "bf": "2"}, Packet.CODEC_JPEG),
        ("皮带 100%d:5.webm", "libvpx-vp9", {"lossless": "1"}, Packet.CODEC_JPEG),
    ],
)
def test_every_frame_comes_out_once_in_order_and_on_time(tmp_path, name, codec, options, carried):
    pixels = "yuvj422p" if codec == "mjpeg" else "yuv420p"
    records = ingest(write_video(tmp_path / name, numbered_pictures(35), codec, options, pix_fmt=pixels))
    decoded = decode(records)
    assert frames_of(decoded) == evenly(range(35))
    assert {record.packet.codec for record in records[:-1]} == {carried}
    assert not decoded[-1].observation.end.fault
    assert not any(d.observation.gap for d in decoded)


@pytest.mark.parametrize(
    ("name", "codec", "options", "step"),
    [
        ("a.mjpeg", "mjpeg", FINE, 125_000),
        ("a.hevc", "libx265", NO_TIMING, 125_000),
        ("a.hevc", "libx265", OPEN_GOP, 40_000),
        ("a.h264", "libx264", B_FRAMES, 40_000),
        ("a.avi", "mjpeg", FINE, 40_000),
    ],
)
def test_fps_is_the_rate_of_a_file_that_states_none(tmp_path, name, codec, options, step):
    pixels = "yuvj422p" if codec == "mjpeg" else "yuv420p"
    path = write_video(tmp_path / name, numbered_pictures(25), codec, options, pix_fmt=pixels)
    assert frames_of(decode(ingest(path, fps=8))) == [(number, number * step) for number in range(25)]
    signatures = {VideoFile(path, fps).signature() for fps in (8, 25)}
    assert len(signatures) == (1 if step == 40_000 else 2)


def test_raw_h264_without_timing_plays_at_fps(tmp_path):
    path = write_video(tmp_path / "a.h264", numbered_pictures(25), options={"profile": "baseline", "qp": "10"})
    sps_without_vui = bytes.fromhex("6742c00ad9062640")
    path.write_bytes(re.sub(rb"(?s)(?<=\0\0\x01)\x67.*?(?=\0\0\0\x01)", lambda _: sps_without_vui, path.read_bytes()))
    assert frames_of(decode(ingest(path, fps=8))) == [(number, number * 125_000) for number in range(25)]


@pytest.mark.parametrize("kind", [".jpg", ".png"])
def test_pictures_end_to_end_play_at_fps(tmp_path, kind):
    (path := tmp_path / "dump").write_bytes(b"".join(cv2.imencode(kind, p)[1].tobytes() for p in numbered_pictures(9)))
    decoded = decode(ingest(path, fps=0.5))
    assert frames_of(decoded) == [(number, number * 2_000_000) for number in range(9)]
    assert not decoded[-1].observation.end.fault


def test_packets_pass_through_as_the_camera_encoded_them(tmp_path):
    path = write_video(tmp_path / "a.ts", numbered_pictures(20))
    with av.open(str(path)) as container:
        originals = [bytes(packet) for packet in container.demux() if packet.size]
    assert all(record.packet.data.endswith(data) for record, data in zip(ingest(path)[:-1], originals, strict=True))


def test_b_frames_that_were_stamped_in_decoding_order_are_put_right(tmp_path):
    path = remux(write_video(tmp_path / "a.mp4", numbered_pictures(35), options=B_FRAMES), tmp_path / "b.mp4")
    assert frames_of(decode(ingest(path))) == evenly(range(35))


def test_frames_that_an_edit_list_hides_are_not_analysed(tmp_path):
    source = write_video(tmp_path / "a.mp4", numbered_pictures(30), options={"bf": "0", "qp": "10"})
    path = remux(source, tmp_path / "b.mp4", lambda _, seconds: seconds - 0.2)
    assert frames_of(decode(ingest(path))) == [(number + 5, time) for number, time in evenly(range(25))]


@pytest.mark.parametrize(("codec", "options"), [("libx264", B_FRAMES), ("libx265", OPEN_GOP)])
def test_a_restart_from_an_earlier_keyframe_gives_the_same_frames(tmp_path, codec, options):
    records = ingest(write_video(tmp_path / "a.mp4", numbered_pictures(45), codec, options))
    second_keyframe = [index for index, record in enumerate(records) if record.HasField("stamp")][1]
    decoded = decode(records[second_keyframe:], after_us=START_US + 17 * 40_000)
    assert frames_of(decoded) == evenly(range(18, 45))
    assert not any(d.observation.gap for d in decoded)


@pytest.mark.parametrize(
    ("harm", "reason"), [("lost", "skipped"), ("emptied", "bad_packet"), ("garbled", "bad_packet")]
)
def test_a_bad_packet_is_a_gap_to_the_next_keyframe(tmp_path, harm, reason):
    options = {"x264-params": "bframes=0:scenecut=0:qp=10"}
    records = ingest(write_video(tmp_path / "a.mp4", numbered_pictures(30), options=options))
    if harm == "lost":
        del records[14]
    else:
        records[14].packet.data = b"\0\0\1\x41" + b"\0\xff" * 20 if harm == "garbled" else b""
    decoded = decode(records)
    assert frames_of(decoded) == evenly([*range(14), *range(20, 30)])
    assert [(number_of(d.frame), d.observation.gap) for d in decoded if d.observation.gap] == [(20, reason)]


def test_a_live_camera_whose_packets_cannot_be_decoded_is_offline():
    noise = Packet(codec=Packet.CODEC_H264, data=b"\0\0\1\x65\0\xff\0")
    records = [FrameRecord(number=n, time_us=START_US + n * 10**6, stamp={}, packet=noise) for n in range(1, 30)]
    [offline] = decode(records)
    assert offline.observation.no_video.fault == "the camera's video cannot be decoded"


def test_a_folder_of_huge_pictures_names_the_limit(tmp_path):
    Image.new("L", (8000, 5000)).save(tmp_path / "1.jpg")
    assert "1.jpg is over the limit" in decode(ingest(tmp_path))[-1].observation.end.fault


def test_a_pause_in_a_recording_is_kept(tmp_path):
    source = write_video(tmp_path / "a.mp4", numbered_pictures(20), options={"bf": "0", "qp": "10"})
    decoded = decode(ingest(remux(source, tmp_path / "b.mkv", lambda index, seconds: seconds + 60 * (index >= 10))))
    assert frames_of(decoded)[9:11] == [(9, 360_000), (10, 60_400_000)]


def test_joined_transport_streams_play_on(tmp_path):
    path = write_video(tmp_path / "a.ts", numbered_pictures(30), options=B_FRAMES)
    path.write_bytes(path.read_bytes() * 2)
    frames = frames_of(decode(ingest(path)))
    assert frames[-30:] == [(number, time + 1_200_000) for number, time in evenly(range(30))]


@pytest.mark.parametrize("pixels", ["yuv420p", "yuvj420p", "yuvj422p", "yuv444p", "yuv420p10le", "nv12", "gray"])
def test_scaling_from_the_planes_gives_the_colours_that_ffmpeg_does(pixels):
    smooth = cv2.resize(np.random.default_rng(0).integers(30, 220, (4, 5, 3), np.uint8), (642, 362))
    frame = av.VideoFrame.from_ndarray(smooth, format="rgb24").reformat(format=pixels)
    expected = cv2.resize(frame.to_ndarray(format="rgb24"), (160, 90), interpolation=cv2.INTER_AREA)
    assert np.abs(Pixels(frame, UPRIGHT).rgb((160, 90)).astype(int) - expected).mean() < 2


@pytest.mark.parametrize(
    ("name", "muxer"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {}), ("a.flv", {})]
)
def test_a_file_that_is_cut_off_gives_its_frames_and_says_so(tmp_path, flow_clip, name, muxer):
    path = remux(remux(flow_clip, tmp_path / "a.ts"), tmp_path / name, muxer=muxer)
    assert not ingest(path)[-1].end.fault
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    *frames, end = ingest(path)
    assert 30 < len(frames) < 120
    assert "is cut off" in end.end.fault


def sound(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000))


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.mp4", lambda path: None, "no such file"),
        ("a.mp4", lambda path: path.touch(), "is empty"),
        ("a.mp4", lambda path: path.write_text("<html>404</html>"), "is not a video"),
        ("a.txt", lambda path: path.write_text("shift notes\n" * 500), "holds no video"),
        ("a.wav", sound, "holds no video"),
        ("folder", lambda path: path.mkdir(), "holds no pictures"),
        (
            "a.y4m",
            lambda path: path.write_text("YUV4MPEG2 W9000 H9000 F25:1\nFRAME\n"),
            "over the limit of 35 megapixels",
        ),
    ],
)
def test_what_is_no_recording_is_refused(tmp_path, name, make, message):
    make(tmp_path / name)
    with pytest.raises(SeamwatchError, match=message):
        ingest(tmp_path / name)


def test_a_folder_plays_in_natural_order_at_its_rate_and_names_a_damaged_picture(tmp_path):
    for number, picture in enumerate(numbered_pictures(12)):
        Image.fromarray(picture).save(tmp_path / f"frame{number}.{['jpg', 'PNG', 'bmp'][number % 3]}")
    (tmp_path / "frame6.jpg").write_bytes(b"")
    (tmp_path / "._frame1.jpg").write_text("made by macOS")
    decoded = decode(ingest(tmp_path, fps=5))
    assert frames_of(decoded) == [(number, number * 200_000) for number in range(12) if number != 6]
    assert "frame6.jpg is not a picture" in decoded[-1].observation.end.fault


@pytest.fixture
def sequence(tmp_path):
    return write_sequence(tmp_path, observe([passing(1)], 2))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n".join(reversed(text.splitlines())) + "\n\n,,,,,,\n",
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", ").replace("\n", ",-1,-1,-1\n"),
    ],
)
def test_detections_as_people_save_them_read_the_same(sequence, resave):
    clean, path = ingest(sequence), sequence / "det" / "det.txt"
    path.write_bytes(resave(path.read_text()).encode())
    assert ingest(sequence) == clean


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1;-1;5,5;5;9;9;1\n", "line 1: expected numbers, written like 12.5"),
        ("1,-1,5,5,9,9,1\n1,-1,1,010,5,9,9,1\n", "line 2: 8 values, where the lines before have 7"),
        ("1,-1,5,5,9,9,1\n2,-1,5,5", "line 2: expected numbers"),
        ("1,-1,nan,5,9,9,1\n", "line 1: the box is not finite"),
        ("0,-1,5,5,9,9,1\n", "frame 0 is not among the 1 to 60"),
        ("3,-1,5,5,9,9,1\n" * 501, "frame 3 has 501 boxes, over the limit of 500"),
        ("", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_detections_are_named_by_line(sequence, rows, message):
    (sequence / "det" / "det.txt").write_text(rows)
    with pytest.raises(SeamwatchError, match=message):
        ingest(sequence)


def test_a_sequence_with_a_model_plays_its_pictures(sequence):
    (sequence / "img1").mkdir()
    for number, picture in enumerate(numbered_pictures(3)):
        Image.fromarray(picture).save(sequence / "img1" / f"{number + 1:06}.jpg")
    assert frames_of(decode(ingest(sequence, model="lumps"))) == [(0, 0), (1, 33_333), (2, 66_667)]

"""Runs the product as its users do, and makes small files for it."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import yaml
from box_belts import ALL_RULES, HEIGHT, WIDTH

from seamwatch.site import Camera
from seamwatch.v1.frames_pb2 import Recording
from seamwatch_detector.decoder import Decoder
from seamwatch_ingest.recordings import open_recording, read_records
from seamwatch_ingest.stamper import Stamper

SEAMWATCH = Path(sys.executable).with_name("seamwatch")
START_TIME = "2026-03-01T06:00:00+08:00"
START_US = 1_772_316_000_000_000


def seamwatch(*arguments, status=0, **options):
    done = subprocess.run([SEAMWATCH, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def refusal(*arguments, **options):
    """Return the one line with which the command fails."""
    [line] = seamwatch(*arguments, status=1, **options).stderr.splitlines()
    return line


def write_site(folder, *cameras, name="site.yaml", **settings):
    filled = [{"id": "belt", "rules": ALL_RULES, **camera, "source": str(camera["source"])} for camera in cameras]
    (folder / name).write_text(yaml.safe_dump({"cameras": filled, **settings}, allow_unicode=True), encoding="utf-8")
    return folder / name


def read_events(out, kind=None, state=...):
    path = out / "events.jsonl"
    lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
    return [e for e in map(json.loads, lines) if kind in (None, e["kind"]) and state in (..., e["state"])]


def read_summary(out):
    return json.loads((out / "summary.json").read_text(encoding="utf-8"))


def write_sequence(folder, observations, fps=30):
    observations = list(observations)
    (folder / "det").mkdir(parents=True, exist_ok=True)
    facts = f"frameRate={fps}\nseqLength={len(observations)}\nimWidth={WIDTH}\nimHeight={HEIGHT}\n"
    (folder / "seqinfo.ini").write_text(f"[Sequence]\n{facts}")
    with (folder / "det" / "det.txt").open("w") as lines:
        for frame, observation in enumerate(observations, 1):
            boxes = np.reshape(observation.detections.boxes, (-1, 4)) * ([WIDTH, HEIGHT] * 2)
            for (left, top, right, bottom), score in zip(boxes, observation.detections.scores):
                lines.write(f"{frame},-1,{left:.1f},{top:.1f},{right - left:.1f},{bottom - top:.1f},{score:.2f}\n")
    return folder


def numbered_pictures(count, size=(96, 64)):
    """Pictures whose grey gives their number, under a moving bar that gives an encoder something to predict."""
    for number in range(count):
        picture = np.full((size[1], size[0], 3), 20 + 4 * number, np.uint8)
        picture[:8, number : number + 16] = 255
        yield picture


def number_of(frame):
    return round((float(np.median(frame.to_ndarray(format="rgb24"))) - 19.5) / 4)  # Conversions round down.


def write_video(path, pictures, codec="libx264", options=None, muxer=None, pix_fmt="yuv420p", matrix=None):
    pictures = list(pictures)
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=25, options={"g": "10", **(options or {})})
        stream.height, stream.width, _ = pictures[0].shape
        stream.pix_fmt = pix_fmt
        stream.set_display_matrix(matrix)
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode(None))
    return path


def remux(source, path, retime=lambda index, seconds: seconds, muxer=None, laps=1):
    """Copy the packets into another container, with other timestamps if need be."""
    with av.open(str(source)) as reader, av.open(str(path), "w", options=muxer or {}) as writer:
        video = reader.streams.video[0]
        stream = writer.add_stream_from_template(video)
        packets = [(bytes(p), p.is_keyframe) for p in reader.demux(video) if p.size]
        for index, (data, keyframe) in enumerate(packets * laps):
            packet = av.Packet(data)
            packet.pts = packet.dts = round(1000 * retime(index, index / 25))
            packet.stream, packet.time_base, packet.is_keyframe, packet.duration = (
                stream,
                Fraction(1, 1000),
                keyframe,
                40,
            )
            writer.mux(packet)
    return path


def ingest(path, **camera):
    camera = Camera(id="belt", source=str(path), **camera)
    stamper = Stamper(camera.settings_json(), Recording(fingerprint="test", start_us=START_US))
    return list(read_records(open_recording(path, camera), stamper))


def decode(records, after_us=0):
    decoder = Decoder(after_us)
    return [decoded for record in records for decoded in decoder.push(record)]

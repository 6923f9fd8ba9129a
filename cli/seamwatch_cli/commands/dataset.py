"""`seamwatch dataset`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from seamwatch.errors import SeamwatchError
from seamwatch.hardware import Device
from seamwatch.images import jpeg
from seamwatch.letterbox import at_most
from seamwatch.orientation import UPRIGHT
from seamwatch.site import Camera
from seamwatch.v1.frames_pb2 import Recording
from seamwatch_cli.terminal import complain, progress_bars, say
from seamwatch_detector.decoder import Decoded, Decoder
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model import Model
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.pixels import Pixels
from seamwatch_ingest.recordings import open_recording, read_records
from seamwatch_ingest.stamper import Stamper
from seamwatch_training.prelabelling import THUMBNAIL, Candidates, choose_frames, voc_xml

LONGEST_SIDE = 1920


def dataset(videos: list[Path], out: Path, frames: int, model_name: str, device: Device) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SeamwatchError(f"{out} is not empty, and labels in it could be overwritten: choose another --out")
    model, videos = ModelStore(Path(), device).get(model_name), list({v.resolve(): v for v in videos}.values())
    chosen, written = choose_frames([_survey(video) for video in videos], frames), {"train": 0, "val": 0}
    for index, (video, splits) in enumerate(zip(videos, chosen)):
        name = re.sub(r"[^\w-]", "_", video.stem)[:50]
        for decoded in _frames(video, "cutting"):
            if split := splits.get(time_us := decoded.observation.time_us):
                _write(decoded, model, out / split / f"{index + 1}-{name}-{time_us // 1000:09d}")
                written[split] += 1
    (out / "classes.txt").write_text("".join(f"{label}\n" for label in model.labels), encoding="utf-8")
    fewer = " The footage holds no more that differ." if sum(written.values()) < frames else ""
    say(f"{written['train']} frames in {out / 'train'} and {written['val']} in {out / 'val'}.{fewer}")
    say("Their boxes are model-labelled guesses. Correct every frame in LabelImg before `seamwatch train`.")


def _survey(video: Path) -> Candidates:
    candidates = Candidates()
    for decoded in _frames(video, "surveying"):
        if fault := decoded.observation.end.fault:
            complain(f"{fault}; using what could be read")
        if decoded.frame and candidates.wants(decoded.observation.time_us):
            candidates.add(decoded.observation.time_us, Pixels(decoded.frame, UPRIGHT).rgb(THUMBNAIL))
    if not len(candidates):
        raise SeamwatchError(f"{video} holds no frame that can be decoded")
    return candidates


def _frames(video: Path, doing: str) -> Iterator[Decoded]:
    camera = Camera(id="footage", source=".", model="any")  # With a model, a MOTChallenge folder gives its pictures.
    source, decoder = open_recording(video, camera), Decoder()
    records = read_records(source, Stamper("", Recording(start_us=1)))  # A time of 0 stands for none.
    with progress_bars() as bars:
        for record in bars.track(records, source.frames or None, description=f"{doing} {video.name}"):
            yield from decoder.push(record)


def _write(decoded: Decoded, model: Model, stem: Path) -> None:
    assert decoded.pixels
    picture = decoded.pixels.rgb(at_most(decoded.pixels.size, LONGEST_SIDE))
    [found] = detect([Fitted.still(picture, model)], model.threshold)
    names = [model.labels[label] for label in found.classes]
    stem.parent.mkdir(parents=True, exist_ok=True)
    (image := stem.with_suffix(".jpg")).write_bytes(jpeg(picture, quality=95))
    boxes = np.reshape(found.boxes, (-1, 4))
    stem.with_suffix(".xml").write_bytes(voc_xml(image.name, (found.width, found.height), boxes, names))

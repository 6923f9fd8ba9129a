"""The bundled `masks` model on the test split, and the `mask` rule on a video that pans over all its photographs."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import SEAMWATCH, folders, output_of
from devtools.cluster import Cluster
from devtools.servers import running_servers
from seamwatch.geometry import iou, sizes
from seamwatch.images import read_image
from seamwatch_cli.video_writer import VideoWriter
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model_store import ModelStore
from seamwatch_training.datasets import Sample, read_dataset
from seamwatch_training.scoring import LOWEST_SCORE, score

RENAMES = {"with_mask": "mask", "without_mask": "no_mask", "mask_weared_incorrect": "mask_incorrect"}
WIDTH, HEIGHT, FPS, PIXELS_A_FRAME = 1280, 720, 8, 40
PHOTO_HEIGHT, SPACE = 600, 120
CLEAR_PIXELS = 40
"""A face this high in the video is at least about 18 pixels high in its photograph."""
NOISE = np.random.default_rng(0)

CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as it is": lambda picture: picture,
    "at 25% of the light, with noise": lambda picture: 0.25 * picture + NOISE.normal(0, 2, (*picture.shape[:2], 1)),
    "grey": lambda picture: picture.mean(axis=2, keepdims=True).repeat(3, axis=2),
    "half hidden by dust": lambda picture: 0.5 * picture + 70,
}


def main() -> None:
    model = ModelStore(Path(), "cpu").get("masks")
    samples = getattr(read_dataset(folders()[0] / "masks", RENAMES, model.labels), os.environ.get("SPLIT", "test"))

    def found_in(picture: np.ndarray, min_score: float):
        return detect([Fitted.still(np.clip(picture, 0, 255).astype(np.uint8), model)], min_score)[0]

    for title, change in CHANGES.items():
        _, classes = score(
            samples, [found_in(change(read_image(s.image)), LOWEST_SCORE) for s in samples], model.labels
        )
        print(f"{title}: AP50", {label: round(100 * each.ap50, 1) for label, each in classes.items()}, flush=True)
    for pixels in (16, 24, 48, 200, 500):
        right = []
        for sample in samples:
            picture, box, label = largest_face_at(sample, pixels)
            found = found_in(picture, model.threshold)
            matches = iou(box[None], np.reshape(found.boxes, (-1, 4)))[0] > 0.4
            right.append(label in np.array(found.classes)[matches])
        print(f"largest face at {pixels} px of 720: {100 * np.mean(right):.0f}% found and rightly classed", flush=True)
    with tempfile.TemporaryDirectory() as work:
        pan(samples, model.labels, Path(work))


def largest_face_at(sample: Sample, pixels: int) -> tuple[np.ndarray, np.ndarray, int]:
    picture = read_image(sample.image)
    boxes = sample.boxes * (picture.shape[1::-1] * 2)
    box = boxes[index := sizes(boxes)[:, 1].argmax()]
    scale = pixels / (box[3] - box[1])
    picture = cv2.GaussianBlur(picture, (0, 0), 0.4 / scale) if scale < 1 else picture
    shift = np.array([WIDTH, HEIGHT]) / 2 - scale * (box[:2] + box[2:]) / 2
    placed = cv2.warpAffine(picture, np.c_[scale * np.eye(2), shift], (WIDTH, HEIGHT), borderValue=(60, 60, 60))
    return placed, (scale * box + np.tile(shift, 2)) / ((WIDTH, HEIGHT) * 2), sample.classes[index]


def pan(samples: list[Sample], labels: tuple[str, ...], work: Path) -> None:
    boxes = film(samples, work / "pan.mp4")
    names = np.array(labels)[np.concatenate([sample.classes for sample in samples])]
    camera = {"id": "pan", "source": str(work / "pan.mp4"), "start_time": "2026-03-01T06:00:00Z", "rules": {"mask": {}}}
    with running_servers() as servers, Cluster(servers, work, [camera], batch_size=1) as cluster:
        output_of(SEAMWATCH, "run", cluster.site, "--out", work)
        events = [json.loads(line) for line in (work / "events.jsonl").read_text().splitlines()]
        alarms: Counter[int] = Counter()
        for event in (event for event in events if event["kind"] == "mask" and event["state"] == "raised"):
            shift = PIXELS_A_FRAME * round(FPS * event["offset"])
            overlaps = iou(np.array([event["box"]]) * ((WIDTH, HEIGHT) * 2) + (shift, 0, shift, 0), boxes)[0]
            alarms[int(overlaps.argmax()) if overlaps.max() > 0.1 else -1] += 1
        clear = sizes(boxes)[:, 1] >= CLEAR_PIXELS
        for name in labels:
            for title, chosen in (("clear", clear), ("small", ~clear)):
                faces = Counter(alarms[face] for face in np.flatnonzero(chosen & (names == name)))
                print(f"{title} {name}: faces by their number of alarms {dict(sorted(faces.items()))}")
        print(f"alarms on nothing labelled: {alarms[-1]}; kinds: {Counter(e['kind'] for e in events)}", flush=True)
        stored = cluster.start().finish(1800)
        print("the cluster stored the same events:", {e["id"]: e for e in stored} == {e["id"]: e for e in events})


def film(samples: list[Sample], path: Path) -> np.ndarray:
    """Set the photographs side by side, and return every face's box on that strip."""
    parts, boxes, left, top = [np.full((HEIGHT, WIDTH, 3), 60, np.uint8)], [], WIDTH, (HEIGHT - PHOTO_HEIGHT) // 2
    for sample in samples:
        picture = read_image(sample.image)
        width = round(picture.shape[1] * PHOTO_HEIGHT / picture.shape[0])
        picture = cv2.resize(picture, (width, PHOTO_HEIGHT), interpolation=cv2.INTER_CUBIC)
        parts.append(np.pad(picture, [(top, top), (0, SPACE), (0, 0)], constant_values=60))
        boxes.append(sample.boxes * ((width, PHOTO_HEIGHT) * 2) + (left, top, left, top))
        left += width + SPACE
    strip = np.hstack([*parts, parts[0][:, : WIDTH // 2]])
    with closing(VideoWriter(path, (WIDTH, HEIGHT), FPS)) as writer:
        for frame, x in enumerate(range(0, strip.shape[1] - WIDTH, PIXELS_A_FRAME)):
            writer.add(np.ascontiguousarray(strip[:, x : x + WIDTH]), frame / FPS)
    return np.vstack(boxes)


if __name__ == "__main__":
    main()

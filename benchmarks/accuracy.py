"""The bundled `lumps` model on the test split: as it is, and as other cameras would show it."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import PEER_PYTHON, SEAMWATCH, folders, output_of

Change = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def square(picture: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.resize(picture, (704, 576)), boxes


CHANGES: dict[str, Change] = {
    "upside down": lambda picture, boxes: (picture[::-1, ::-1], boxes * (-1, -1, 1, 1) + (1, 1, 0, 0)),
    "on its side": lambda picture, boxes: (picture.transpose(1, 0, 2), boxes[:, [1, 0, 3, 2]]),
    "squeezed to 704x576": square,
    "grey, at 40% of the light": lambda picture, boxes: (0.4 * picture.mean(axis=2), boxes),
    "half hidden by dust": lambda picture, boxes: (0.5 * picture + 80, boxes),
}


def share_with_a_lump(masks: Path, work: Path) -> float:
    stems = (masks / "ImageSets/Main/test.txt").read_text().split()
    output_of(SEAMWATCH, "detect", *(masks / f"JPEGImages/{stem}.jpg" for stem in stems), "--out", work / "boxes.jsonl")
    return np.mean([bool(json.loads(line)["boxes"]) for line in (work / "boxes.jsonl").read_text().splitlines()])


def main() -> None:
    data, tools = folders()
    images, labels = (data / "lumps" / kind / "test" for kind in ("images", "labels"))

    def score(images: Path, labels: Path, work: Path) -> str:
        output_of(SEAMWATCH, "detect", images, "--min-score", 0.001, "--out", work / "boxes.jsonl")
        return output_of(PEER_PYTHON, tools / "score_boxes.py", labels, work / "boxes.jsonl").strip()

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        print(f"{'as it is':<28}{score(images, labels, work)}")
        for title, change in CHANGES.items():
            for label in labels.glob("*.txt"):
                rows = np.array([line.split()[1:] for line in label.read_text().splitlines()], float).reshape(-1, 4)
                picture, boxes = change(cv2.imread(str(images / f"{label.stem}.jpg")), rows)
                cv2.imwrite(str(work / f"{label.stem}.bmp"), picture.astype(np.uint8))
                np.savetxt(work / label.name, np.c_[np.zeros(len(boxes)), boxes], fmt="%g")
            print(f"{title:<28}{score(work, work, work)}")
        print(f"A lump is found in {share_with_a_lump(data / 'masks', work):.0%} of the test photographs of people")


if __name__ == "__main__":
    main()

"""`seamwatch explain`."""

from pathlib import Path

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.drawing import WHITE, draw_detections, draw_text
from seamwatch.errors import SeamwatchError
from seamwatch.images import gather_images, jpeg, read_image
from seamwatch.letterbox import Letterbox, shrink
from seamwatch.settings import CameraSettings
from seamwatch_cli.terminal import progress_bars, say
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model_store import ModelStore
from seamwatch_training import explanation
from seamwatch_training.networks import recipe_for
from seamwatch_training.weights import load_matching, read_weights

PANEL = (640, 640)
COLUMNS = 3


def explain(paths: list[Path], name: str, label: str | None, out: Path) -> None:
    images, store = gather_images(paths), ModelStore(Path(), "cpu")
    model, (info, weights) = store.get(name), read_weights(store.find(name))
    if label not in (None, *info.labels):
        raise SeamwatchError(f"the model has no class {label!r}; it has {', '.join(info.labels)}")
    network = recipe_for(info.arch).build(len(info.labels), False)
    load_matching(network, weights)
    out.mkdir(parents=True, exist_ok=True)
    with progress_bars() as bars:
        for number, image in enumerate(bars.track(images, description="explaining"), 1):
            fitted = Fitted.still(picture := read_image(image), model)
            picture = shrink(picture, Letterbox.of(fitted.letterbox.picture, PANEL).fitted)
            maps = explanation.explain(
                network, fitted.picture, info.threshold, info.labels.index(label) if label else None
            )
            heat = cv2.addWeighted(picture, 0.5, _coloured(maps.grad_cam, fitted.letterbox, picture), 0.5, 0)
            draw_detections(picture, detect([fitted])[0], CameraSettings())
            panels = {"detections": picture, "Grad-CAM": heat} | {
                f"stride {stride}": _coloured(plane, fitted.letterbox, picture)
                for stride, plane in maps.features.items()
            }
            (out / f"{number}-{image.stem[:60]}.jpg").write_bytes(jpeg(_sheet(panels)))
    say(f"{len(images)} sheets written to {out}")


def _coloured(plane: Floats, letterbox: Letterbox, like: Picture) -> Picture:
    (left, top), (width, height) = letterbox.margin, letterbox.fitted
    levels = cv2.resize(plane[top : top + height, left : left + width], like.shape[1::-1])
    return cv2.cvtColor(cv2.applyColorMap((255 * levels).astype(np.uint8), cv2.COLORMAP_TURBO), cv2.COLOR_BGR2RGB)


def _sheet(panels: dict[str, Picture]) -> Picture:
    for title, panel in panels.items():
        draw_text(panel, title, (0, 0), WHITE)
    cells = list(panels.values())
    cells += [np.zeros_like(cells[0])] * (-len(cells) % COLUMNS)
    return np.vstack([np.hstack(cells[first : first + COLUMNS]) for first in range(0, len(cells), COLUMNS)])

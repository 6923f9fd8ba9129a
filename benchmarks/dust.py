"""What dehazing and enhancement cost, and what they gain on the lumps data under simulated dust."""

import shutil
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import folders, use_one_core
from benchmarks.models import scores, trained
from seamwatch.enhancement import dehaze, fuzzy_contrast
from seamwatch.images import jpeg, list_images, read_image
from seamwatch.letterbox import shrink

EPOCHS = 2
VARIANTS = {"raw": (), "dehazed": ("--dehaze",), "both": ("--dehaze", "--enhance")}


def dusty(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Uneven dust lets 15% to 45% of the light through, and the camera adds its noise afterwards."""
    through = cv2.resize(rng.uniform(0.15, 0.45, (4, 6)).astype(np.float32), picture.shape[1::-1])[..., None]
    noise = 3 * rng.standard_normal((*picture.shape[:2], 1), np.float32)
    return np.clip(picture * through + rng.uniform(110, 190) * (1 - through) + noise, 0, 255).astype(np.uint8)


def main() -> None:
    use_one_core()
    cv2.setNumThreads(0)
    lumps, rng = folders()[0] / "lumps", np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        data = Path(name)
        shutil.copyfile(lumps / "data.yaml", data / "data.yaml")
        (data / "labels").symlink_to(lumps / "labels")
        for split in ("train", "val", "test"):
            (data / "images" / split).mkdir(parents=True)
            for image in list_images(lumps / "images" / split):
                (data / image.relative_to(lumps)).write_bytes(jpeg(dusty(read_image(image), rng)))
        models = {"as bundled": "lumps"} | {
            title: trained(f"dust-{title}", data, "--from", "lumps", "--epochs", EPOCHS, *options)[0]
            for title, options in VARIANTS.items()
        }
        for title, model in models.items():
            print(title, scores(model, data)["all"], flush=True)
        pictures = [shrink(read_image(image), (320, 180)) for image in list_images(data / "images/test")]
    for step in (dehaze, fuzzy_contrast):
        started = time.process_time()
        for picture in pictures:
            step(picture)
        print(f"{step.__name__}: {1000 * (time.process_time() - started) / len(pictures):.2f} ms")


if __name__ == "__main__":
    main()

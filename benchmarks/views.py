"""How `train` carries over to a new camera: it learns one view of the lumps data, and is tested on the other."""

import tempfile
from pathlib import Path

from benchmarks.common import folders
from benchmarks.models import scores, trained

PICTURES_SEEN, SIZE = 14_400, "224x128"


def linked(files: list[Path], folder: Path) -> Path:
    folder.mkdir(parents=True)
    for file in files:
        (folder / file.name).symlink_to(file)
    return folder


def one_view(lumps: Path, view: str, folder: Path) -> Path:
    for part in lumps.glob("*/*"):
        linked(list(part.glob(f"{view}-*")), folder / part.relative_to(lumps))
    (folder / "data.yaml").write_text((lumps / "data.yaml").read_text())
    return folder


def main() -> None:
    data = folders()[0]
    with tempfile.TemporaryDirectory() as name:
        views = {view: one_view(data / "lumps", view, Path(name, view)) for view in "ab"}
        photographs = (data / "masks/ImageSets/Main/train.txt").read_text().split()
        backgrounds = linked([data / f"masks/JPEGImages/{stem}.jpg" for stem in photographs], Path(name, "photographs"))
        for view, folder in views.items():
            real = len(list(folder.glob("images/train/*")))
            options = ["--size", SIZE, "--epochs", PICTURES_SEEN / (real + real // 2), "--simulated", real // 2]
            model, _ = trained(f"view-{view}", folder, *options, "--background", backgrounds)
            for tested, pictures in views.items():
                print(f"trained on {view}, tested on {tested}:", scores(model, pictures)["all"], flush=True)


if __name__ == "__main__":
    main()

"""Input at and past each limit on files, under a cap on memory and time."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.common import SEAMWATCH, memory_mb
from seamwatch.control_settings import LAST_SLOT
from seamwatch.limits import MAX_BOXES, MAX_SEQUENCE_FRAMES
from seamwatch_training.datasets.folder import MAX_FILES

MEMORY_BYTES, CPU_SECONDS = 2 * 2**30, 300
Command = list[object]


def picture(width: int, height: int, work: Path) -> Command:
    cv2.imwrite(str(work / "a.png"), np.zeros((height, width), np.uint8))
    return ["detect", work / "a.png", "--out", work / "boxes.jsonl"]


def video(width: int, height: int, work: Path) -> Command:
    with av.open(str(work / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast"}, width=width, height=height)
        for _ in range(30):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((height, width), np.uint8), "gray")))
        container.mux(stream.encode(None))
    return ["run", work / "a.mp4", "--out", work / "out"]


def heavy_frame(work: Path) -> Command:
    cv2.imwrite(str(work / "1.bmp"), np.random.default_rng(0).integers(0, 256, (4000, 6000, 3), np.uint8))
    return ["run", work, "--out", work / "out"]


def sequence(frames: int, boxes: int, work: Path) -> Command:
    """The boxes stand in the first hundred frames."""
    (work / "det").mkdir()
    (work / "seqinfo.ini").write_text(f"[Sequence]\nframeRate=25\nseqLength={frames}\nimWidth=1920\nimHeight=1080\n")
    rows = (f"{f},-1,{n % 25 * 75},{n // 25 * 50},60,40,0.9\n" for f in range(1, 101) for n in range(boxes))
    (work / "det/det.txt").write_text("".join(rows))
    return ["track", work, "--out", work / "tracks.txt"]


def site(text: str, work: Path) -> Command:
    (work / "site.yaml").write_text(text)
    return ["tags", work / "site.yaml"]


def cameras(count: int, slot: int = 1) -> str:
    more = "".join(f"- {{id: c{number:06}, source: v.mp4}}\n" for number in range(1, count))
    return (
        f"gateway: {{modbus: {{listen: '127.0.0.1:5020'}}}}\ncameras:\n- {{id: c, source: v.mp4, slot: {slot}}}\n{more}"
    )


def aliases() -> str:
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20))


def many_files(work: Path) -> Command:
    for number in range(MAX_FILES + 1):
        if number % 50_000:
            os.link(work / f"{number - 1}.jpg", work / f"{number}.jpg")
        else:  # A file may have only so many names.
            (work / f"{number}.jpg").touch()
    return ["evaluate", work, "--out", work / "out"]


TRIALS: dict[str, Callable[[Path], Command]] = {
    "A picture of 8192x4320": partial(picture, 8192, 4320),
    "A picture of 30000x30000": partial(picture, 30_000, 30_000),
    "A video of 8192x4320": partial(video, 8192, 4320),
    "A video of 8192x4336": partial(video, 8192, 4336),
    "A frame of over 16 MB": heavy_frame,
    "500 boxes a frame": partial(sequence, 100, MAX_BOXES),
    "501 boxes a frame": partial(sequence, 100, MAX_BOXES + 1),
    "10 million frames": partial(sequence, MAX_SEQUENCE_FRAMES, 1),
    "One frame more": partial(sequence, MAX_SEQUENCE_FRAMES + 1, 1),
    "A site file just under 1 MB": partial(site, cameras(33_000)),
    "A site file just over": partial(site, cameras(34_000)),
    "A site file of nested aliases": partial(site, aliases()),
    "The last Modbus slot": partial(site, cameras(1, LAST_SLOT)),
    "One slot further": partial(site, cameras(1, LAST_SLOT + 1)),
    "A data set of over a million files": many_files,
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def attempt(command: Command, log: Path) -> str:
    with log.open("w") as errors:
        child = subprocess.Popen(
            [SEAMWATCH, *map(str, command)], stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=cap
        )
    peak_mb = 0.0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        # The child's own figure would start from this process's, which has just held the input.
        with suppress(IndexError):
            peak_mb = memory_mb(child.pid, "VmHWM")
        time.sleep(0.05)
    status, seconds = os.waitstatus_to_exitcode(ended[1]), ended[2].ru_utime + ended[2].ru_stime
    return f"exit {status}, {seconds:.1f} s, {peak_mb:.0f} MB. {log.read_text().strip()[-200:]}"


def main() -> None:
    for title, prepare in TRIALS.items():
        with tempfile.TemporaryDirectory() as work:
            print(f"{title}: {attempt(prepare(Path(work)), Path(work) / 'errors')}", flush=True)


if __name__ == "__main__":
    main()

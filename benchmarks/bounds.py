"""Memory over a clip and one ten times as long, and live cameras' delay when one core has far too many."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.common import SEAMWATCH, folders, live_cameras, memory_mb, summary_in, write_site
from devtools.clips import repeat
from devtools.process import Process

OVERLOAD_SECONDS = 60


def peak_memory(clip: Path, laps: int, work: Path) -> None:
    site = write_site(work, [repeat(clip, work / "long.mp4", laps)])
    child = subprocess.Popen([SEAMWATCH, "run", site, "--out", work / f"{laps}"], stdout=subprocess.DEVNULL)
    usage = os.wait4(child.pid, 0)[2]
    print(f"{summary_in(work / f'{laps}')['frames']} frames: peak memory {usage.ru_maxrss / 1000:.0f} MB")


def overload(clip: Path, cameras: int, work: Path) -> None:
    out = work / f"live-{cameras}"
    out.mkdir()
    with live_cameras(clip, 1, out) as [camera]:
        site = write_site(work, [camera["source"]] * cameras)
        with Process(["taskset", "-c", 0, SEAMWATCH, "run", site, "--out", out], work / "run.log") as run:
            time.sleep(OVERLOAD_SECONDS)
            memory = memory_mb(run.pid, "VmHWM")
            run.stop()
    each = summary_in(out)["cameras"].values()
    frames, delay = [camera["frames"] for camera in each], max(camera["longest_delay_seconds"] for camera in each)
    gaps = sum(camera["events"].get("gap", 0) for camera in each)
    print(
        f"{cameras} live for {OVERLOAD_SECONDS} s on one core: longest delay {delay:.2f} s, "
        f"{min(frames)} to {max(frames)} frames analysed each, {gaps} gaps, peak memory {memory:.0f} MB"
    )


def main() -> None:
    clip = folders()[0] / "belt-720p.mp4"
    with tempfile.TemporaryDirectory() as work:
        for laps in (1, 10):
            peak_memory(clip, laps, Path(work))
        for cameras in (1, 8, 24):
            overload(clip, cameras, Path(work))


if __name__ == "__main__":
    main()

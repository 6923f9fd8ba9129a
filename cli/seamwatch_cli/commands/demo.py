"""`seamwatch demo`."""

import threading
import webbrowser
from pathlib import Path

from seamwatch.errors import SeamwatchError
from seamwatch.site import Camera, Site, load_site
from seamwatch_cli.commands.run import run
from seamwatch_cli.simulator.camera import looping_camera
from seamwatch_cli.simulator.story import STALL_AND_JAM
from seamwatch_cli.terminal import progress_bars, say

SITE_FILE = """\
# The demo's site file. Copy it, and point it at a camera of your own.
cameras:
  - id: demo-belt
    source: demo-belt.mp4
    model: lumps
    rules:
      retention: {}
      blockage: {}
      count: {line: [[0.5, 0], [0.5, 1]]}
"""
LIVE_CAMERA = {
    "id": "demo-belt",
    "name": "Simulated belt",
    "calibration": {
        "points": [[0.266, 0.083], [0.266, 0.917], [0.716, 0.885], [0.716, 0.115]],
        "width_mm": 800,
        "length_mm": 800,
    },
    "rules": {
        **{rule: {} for rule in ("retention", "blockage", "belt", "speed_advice", "size")},
        "count": {"line": [[0.5, 0], [0.5, 1]]},
    },
}


def demo(out: Path, *, annotate: bool) -> int:
    site_path = write_demo_site(out)
    status = run(load_site(site_path), out, annotate=annotate, replace=True)
    if annotate:
        say(f"Watch {out / 'demo-belt.annotated.mp4'}")
    return status


def live_demo(out: Path) -> int:
    clip = write_demo_site(out).with_name("demo-belt.mp4")
    with looping_camera(clip) as url:
        camera = Camera.model_validate({**LIVE_CAMERA, "source": url})
        return run(Site(cameras=(camera,)), out / "live", annotate=False, replace=False, on_console=_open_browser)


def _open_browser(url: str) -> None:
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # A text browser would not return.


def write_demo_site(out: Path) -> Path:
    site_path, story = out / "demo-site.yaml", STALL_AND_JAM
    if site_path.exists() and site_path.read_text(encoding="utf-8") != SITE_FILE:
        raise SeamwatchError(f"{site_path} has been changed, and the demo would overwrite it: choose another --out")
    out.mkdir(parents=True, exist_ok=True)
    say(f"Simulating {story.seconds:g} s of a belt with {len(story.rides)} lumps: one stalls, and then three jam.")
    # Filming again could give other bytes, and so a second recording whose counts add to the first's.
    if not site_path.exists() or not (out / "demo-belt.mp4").exists():
        with progress_bars() as bars:
            for _ in bars.track(story.film(out / "demo-belt.mp4"), story.frames, description="drawing"):
                pass
        site_path.write_text(SITE_FILE, encoding="utf-8")
    return site_path

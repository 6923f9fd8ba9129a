"""`seamwatch check`."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

from seamwatch.errors import SeamwatchError, describe
from seamwatch.site import Site
from seamwatch_cli.commands.check_camera import Findings, check_camera
from seamwatch_cli.commands.check_servers import server_probes
from seamwatch_cli.terminal import complain, progress_bars, say
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.runtime import require_devices

CHECKS_AT_ONCE = 8
STORED_EVENT_BYTES = 1100
"""In the database with its indexes, and in events.jsonl."""
TRACKS_GIGABYTES_A_DAY = 2.5
"""For a busy belt at 25 frames a second, with its checkpoints."""


def check(site: Site, out: Path, seconds: float) -> int:
    cv2.setNumThreads(0)
    require_devices(site)
    models, faults, findings = ModelStore.of(site), 0, []
    out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(CHECKS_AT_ONCE) as pool, progress_bars() as bars:
        checks = [(camera.id, pool.submit(check_camera, site, camera, models, out, seconds)) for camera in site.cameras]
        checks += [(name, pool.submit(_check_server, site, probe)) for name, probe in server_probes(site).items()]
        for name, outcome in bars.track(checks, description="checking"):
            try:
                say(f"{name}: " + "\n  ".join(outcome.result().lines))
                findings.append(outcome.result())
            except (SeamwatchError, OSError) as error:
                complain(f"{name}: {describe(error)}")
                faults += 1
    say(_disk_estimate(site, [each.video_bytes_a_second for each in findings], out))
    doubts = sum(each.rules_not_working for each in findings)
    ready = f"It can run, but {doubts} of the rules above are not working yet." if doubts else "Ready to run."
    say(f"{faults} of {len(checks)} checks failed." if faults else ready)
    return int(faults > 0)


def _disk_estimate(site: Site, video_bytes_a_second: list[float], out: Path) -> str:
    events = f"{len(site.cameras) * 86_400 * STORED_EVENT_BYTES / 1e6:,.0f} MB a day at an event a second a camera"
    events += f"; up to {site.evidence.gigabytes:g} GB of evidence" * site.evidence.enabled
    if "cluster" not in site.model_fields_set:
        return f"Disk: {events}; {shutil.disk_usage(out).free / 1e9:,.0f} GB is free."
    kafka = site.cluster.kafka
    frames = sum(min(kafka.frames_gigabytes, 3600 * kafka.frames_hours * rate / 1e9) for rate in video_bytes_a_second)
    tracks = len(site.cameras) * min(kafka.tracks_gigabytes, kafka.tracks_days * TRACKS_GIGABYTES_A_DAY)
    topics = f"{frames:,.0f} GB of video and about {tracks:,.0f} GB of tracks"
    return f"Disk: in each Kafka replica, {topics}; in PostgreSQL, {events}."


def _check_server(site: Site, probe: Callable[[Site], str]) -> Findings:
    return Findings([probe(site)])

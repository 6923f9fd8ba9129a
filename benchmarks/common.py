"""What the benchmarks share."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from devtools.cameras import PASSWORD, RtspServer
from devtools.process import wait_until

SEAMWATCH = Path(sys.executable).with_name("seamwatch")
PEER_PYTHON = Path(__file__).parents[1] / ".peers" / "bin" / "python"
BELT_RULES = {"retention": {}, "blockage": {}, "count": {"line": [[0, 0.5], [1, 0.5]]}}
ALL_RULES = {**BELT_RULES, "belt": {}, "speed_advice": {}, "size": {"oversize": 10_000}}
CALIBRATION = {"points": [[0.2, 0.9], [0.6, 0.9], [0.7, 0.2], [0.55, 0.2]], "width_mm": 1200, "length_mm": 4000}


def folders() -> tuple[Path, Path]:
    """Return the data folder and the tools folder."""
    data, tools = (Path(argument).resolve() for argument in sys.argv[1:3])
    if not data.is_dir():
        sys.exit(f"{data} is no folder: run with DATA=folder. docs/benchmarks.md says what it must hold.")
    return data, tools


def use_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def write_site(folder: Path, sources: list[object], rules: object = BELT_RULES, **settings: object) -> Path:
    cameras = [{"id": f"belt-{n}", "source": str(source), "rules": rules} for n, source in enumerate(sources, 1)]
    (folder / "site.yaml").write_text(yaml.safe_dump({"device": "cpu", "cameras": cameras, **settings}))
    return folder / "site.yaml"


def summary_in(out: Path) -> dict[str, Any]:
    return json.loads((out / "summary.json").read_text())


def memory_mb(pid: int, measure: str = "VmRSS") -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{measure}:")[1].split()[0]) / 1000


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def live_cameras(clip: Path, count: int, folder: Path) -> Iterator[list[dict[str, Any]]]:
    """Play the clip to a real RTSP server once for each camera, and give their site-file entries."""
    os.environ["CAMERA_PASSWORD"] = PASSWORD
    with ExitStack() as running:
        server = running.enter_context(RtspServer(folder))
        for number in range(count):
            running.enter_context(server.camera(clip, f"belt{number}"))
            wait_until(partial(server.times_published, f"belt{number}"))
        yield [{"id": f"belt-{n}", "source": server.url(f"belt{n}"), "rules": BELT_RULES} for n in range(count)]

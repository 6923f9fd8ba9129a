"""10, 100 and 500 cameras of recorded detections through the real servers: each service's cost a camera."""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.common import SEAMWATCH, cpu_seconds, memory_mb, output_of
from devtools.cluster import SERVICES, Cluster
from devtools.process import Process, free_port, wait_until
from devtools.servers import running_servers
from seamwatch.v1.status_pb2 import CameraStatus

FPS, FRAMES = 10, 100
RULES = {"retention": {}, "blockage": {}, "count": {"line": [[0.5, 0], [0.5, 1]]}}


def write_belt(folder: Path) -> Path:
    """A lump passes every second, and one sticks for a while."""
    (folder / "det").mkdir(parents=True)
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nframeRate={FPS}\nseqLength={FRAMES}\nimWidth=1280\nimHeight=720\n"
    )
    boxes = [(frame, 40 * (frame % FPS) + 400 * lump, 200) for frame in range(FRAMES) for lump in range(3)]
    boxes += [(frame, 300, 500) for frame in range(30, 80)]
    (folder / "det/det.txt").write_text(
        "".join(f"{frame + 1},-1,{x},{y},100,80,0.9\n" for frame, x, y in sorted(boxes))
    )
    return folder


def reading(process: Process) -> tuple[float, float, int, int]:
    """CPU seconds, peak memory, threads and sockets."""
    sockets = sum("socket" in os.path.realpath(link) for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return (
        cpu_seconds(process.pid),
        memory_mb(process.pid, "VmHWM"),
        len(os.listdir(f"/proc/{process.pid}/task")),
        sockets,
    )


def measure(count: int, work: Path) -> None:
    def camera(name: str) -> dict[str, object]:
        return {"id": name, "source": str(belt), "start_time": "2026-03-01T06:00:00Z", "rules": RULES}

    belt = write_belt(work / "belt")
    cameras, gateway = [camera("first")], {"opcua": {"listen": f"127.0.0.1:{free_port()}"}}
    with running_servers() as servers, Cluster(servers, work, cameras, gateway=gateway) as cluster:
        output_of(SEAMWATCH, "run", cluster.site, "--out", work)
        expected = [json.loads(line) for line in (work / "events.jsonl").read_text().splitlines()]
        cluster.add("gateway")
        cluster.start().finish()
        processes = {service: cluster.running(service)[0] for service in (*SERVICES, "gateway")} | {
            "Kafka": servers.kafka
        }
        # The cameras join a running cluster, so that no start-up is shared out among them.
        before, began = {name: reading(process) for name, process in processes.items()}, time.monotonic()
        cameras += [camera(f"belt-{number}") for number in range(count)]
        cluster.save_site()

        def has_ended() -> bool:
            time.sleep(1)
            return sum(status.quality == CameraStatus.QUALITY_ENDED for status in cluster.statuses()) == len(cameras)

        wait_until(has_ended, 1800)
        print(f"{count} cameras, {count * FRAMES} frames in {time.monotonic() - began:.0f} s")
        for name, process in processes.items():
            (cpu, memory, threads, sockets), (cpu_before, memory_before, *_) = reading(process), before[name]
            print(
                f"  {name:<9} a camera: {1000 * (cpu - cpu_before) / count:6.0f} ms,"
                f" {(memory - memory_before) / count:5.2f} MB;"
                f" in all: {memory:4.0f} MB, {threads} threads, {sockets} sockets"
            )
        found = Counter((e["camera"], e["kind"], e["state"], e["time"], e.get("track")) for e in cluster.finish())
        wanted = Counter((c["id"], e["kind"], e["state"], e["time"], e.get("track")) for c in cameras for e in expected)
        print(
            f"  events: {wanted.total()} expected, {(wanted - found).total()} lost, {(found - wanted).total()} extra",
            flush=True,
        )


def main() -> None:
    for count in list(map(int, sys.argv[1:])) or (10, 100, 500):
        with tempfile.TemporaryDirectory() as work:
            measure(count, Path(work))


if __name__ == "__main__":
    main()

"""Four live cameras through the five services: delay, CPU time, Kafka's bytes, and recovery from a kill."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.common import BELT_RULES, SEAMWATCH, cpu_seconds, folders, live_cameras, output_of, summary_in
from devtools.clips import repeat
from devtools.cluster import SERVICES, Cluster, Listener
from devtools.process import Process, wait_until
from devtools.servers import Servers, running_servers
from seamwatch.cluster.topics import Topics
from seamwatch.site import load_site
from seamwatch.times import SECOND, now_us
from seamwatch.v1.status_pb2 import CameraStatus

SETTLE_SECONDS, STEADY_SECONDS, ONE_PROCESS_SECONDS = 20, 150, 45
KILLS = 3
JPEG_QUALITY = 85


def cpu_a_frame(cluster: Cluster, processes: dict[str, Process], seconds: float) -> dict[str, float]:
    def reading() -> tuple[int, np.ndarray]:
        frames = sum(status.heartbeat for status in cluster.statuses())
        return frames, np.array([cpu_seconds(process.pid) for process in processes.values()])

    frames_before, before = reading()
    time.sleep(seconds)
    frames, after = reading()
    print(f"  {(frames - frames_before) / seconds:.1f} frames a second analysed")
    return dict(zip(processes, (1000 * (after - before) / (frames - frames_before)).round(2).tolist()))


def settle(cluster: Cluster, seconds: float = SETTLE_SECONDS) -> None:
    wait_until(lambda: cluster.all_are(CameraStatus.QUALITY_GOOD))
    time.sleep(seconds)


def one_process(cluster: Cluster) -> float:
    with Process([SEAMWATCH, "run", cluster.site, "--out", cluster.folder / "out"], cluster.folder / "run.log") as run:
        settle(cluster, 5)
        return cpu_a_frame(cluster, {"run": run}, ONE_PROCESS_SECONDS)["run"]


def steady(cluster: Cluster, alone: float) -> None:
    listener = Listener(cluster.start())
    settle(cluster)
    first, servers = len(listener.received), cluster.servers
    processes = {service: cluster.running(service)[0] for service in SERVICES} | {"(Kafka)": servers.kafka}
    spent = cpu_a_frame(cluster, processes, STEADY_SECONDS)
    total = sum(spent[service] for service in SERVICES)
    print(f"CPU ms a frame: {spent}; five services {total:.2f}, one process {alone:.2f}, ratio {total / alone:.2f}")
    delays = [1000 * at - stored.event.time_us / 1000 for at, stored in listener.received[first:]]
    median, p99, most = np.percentile(delays, [50, 99, 100])
    print(f"Capture to client, {len(delays)} events: median {median:.0f} ms, p99 {p99:.0f} ms, longest {most:.0f} ms")


def kafka_bytes(cluster: Cluster, clip: Path) -> None:
    status, topics = cluster.statuses()[0], Topics(load_site(cluster.site))
    kinds: dict[str, Callable[[str], str]] = {
        "frames": topics.frames,
        "tracks": topics.tracks,
        "checkpoints": topics.checkpoints,
    }
    for kind, topic_of in kinds.items():
        size = sum(
            path.stat().st_size for path in (cluster.servers.kafka.data / f"{topic_of(status.camera)}-0").glob("*.log")
        )
        print(f"Kafka's {kind}: {size / status.heartbeat:.0f} bytes a frame")
    with av.open(str(clip)) as video:
        pictures = (frame.to_ndarray(format="bgr24") for frame in video.decode(video=0))
        sizes = [
            len(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]) for picture in pictures
        ]
    print(f"A JPEG at quality {JPEG_QUALITY}: {np.mean(sizes):.0f} bytes a frame")


def recovery(cluster: Cluster, service: str) -> float:
    """Kill the replica that holds a camera while another stands by. Time until every camera is current again."""
    cluster.add(service)
    settle(cluster, 12)
    cluster.holder(service, "belt-0").kill()
    killed = now_us()
    wait_until(lambda: all(s.frame_time_us > killed and s.quality == s.QUALITY_GOOD for s in cluster.statuses()))
    return round((now_us() - killed) / SECOND, 1)


def on_recordings(servers: Servers, clip: Path, folder: Path) -> None:
    """The same comparison at full speed, where batches are full and caches warm."""
    long_clip = str(repeat(clip, folder / "long.mp4", 4))
    with Cluster(
        servers, folder, [{"id": f"belt-{n}", "source": long_clip, "rules": BELT_RULES} for n in range(4)]
    ) as cluster:
        output_of(SEAMWATCH, "run", cluster.site, "--out", folder)
        alone = summary_in(folder)["cpu_ms_a_frame"]["total"]
        settle(cluster.start(), 3)
        total = sum(cpu_a_frame(cluster, {service: cluster.running(service)[0] for service in SERVICES}, 25).values())
    print(f"On recordings: five services {total:.2f}, one process {alone:.2f}, ratio {total / alone:.2f}")


def main() -> None:
    clip = folders()[0] / "belt-720p.mp4"
    with (
        tempfile.TemporaryDirectory() as name,
        running_servers() as servers,
        live_cameras(clip, 4, Path(name)) as cameras,
        Cluster(servers, Path(name), cameras) as cluster,
    ):
        steady(cluster, one_process(cluster))
        kafka_bytes(cluster, clip)
        for service in ("tracker", "detector"):
            print(f"Recovery from a killed {service}: {[recovery(cluster, service) for _ in range(KILLS)]} s")
        print(f"Gaps: {len(cluster.events('gap'))}")
    with tempfile.TemporaryDirectory() as name, running_servers() as servers:
        on_recordings(servers, clip, Path(name))


if __name__ == "__main__":
    main()

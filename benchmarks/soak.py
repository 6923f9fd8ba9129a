"""Two live cameras through the cluster for half an hour: each service's memory, and whether any frame was missed."""

import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.common import ALL_RULES, CALIBRATION, folders, live_cameras, memory_mb
from devtools.cluster import CLIENTS, SERVICES, Cluster, Listener
from devtools.process import free_port, wait_until
from devtools.servers import running_servers
from seamwatch.v1.status_pb2 import CameraStatus

MINUTES, SETTLED_AFTER = 30, 5
FPS = 25


def soak(cluster: Cluster) -> None:
    processes = {service: cluster.running(service)[0] for service in (*SERVICES, *CLIENTS)}
    listener, first, readings = Listener(cluster), cluster.statuses(), []
    for minute in range(1, MINUTES + 1):
        time.sleep(60)
        # Only its own pages: the system drops idle ones of libraries, which could hide a leak.
        readings.append([round(memory_mb(process.pid, "RssAnon"), 1) for process in processes.values()])
        print(minute, dict(zip(processes, readings[-1])), flush=True)
    for name, memory in zip(processes, np.array(readings[SETTLED_AFTER - 1 :]).T):
        growth = 60 * np.polyfit(np.arange(len(memory)), memory, 1)[0]
        print(f"{name:<9} {memory[0]:.0f} MB at minute {SETTLED_AFTER}, {memory[-1]:.0f} last; {growth:+.1f} an hour")
    for before, after in zip(first, cluster.statuses()):
        sent = FPS * (after.frame_time_us - before.frame_time_us) / 1e6
        print(f"{after.camera}: {after.heartbeat - before.heartbeat} frames analysed, in the time of {sent:.0f}")
    print(f"Stored: {dict(Counter(event['kind'] for event in cluster.events()))}; streamed: {len(listener.received)}")
    print(f"Gaps: {len(cluster.events('gap'))}")


def main() -> None:
    gateway = {"opcua": {"listen": f"127.0.0.1:{free_port()}"}}
    with (
        tempfile.TemporaryDirectory() as name,
        running_servers() as servers,
        live_cameras(folders()[0] / "belt-720p.mp4", 2, Path(name)) as plain,
    ):
        cameras = [{**camera, "rules": ALL_RULES, "calibration": CALIBRATION} for camera in plain]
        with Cluster(servers, Path(name), cameras, gateway=gateway) as cluster:
            cluster.start()
            for client in CLIENTS:
                cluster.add(client)
            wait_until(lambda: cluster.all_are(CameraStatus.QUALITY_GOOD), 120)
            soak(cluster)


if __name__ == "__main__":
    main()

"""Each service's memory while Kafka is down for five minutes under four live cameras."""

import tempfile
import time
from pathlib import Path

from benchmarks.common import folders, live_cameras, memory_mb
from devtools.cluster import SERVICES, Cluster
from devtools.process import wait_until
from devtools.servers import running_servers
from seamwatch.v1.status_pb2 import CameraStatus

MINUTES = 5


def peaks(cluster: Cluster, seconds: int) -> str:
    most = dict.fromkeys(SERVICES, 0.0)
    for _ in range(seconds):
        time.sleep(1)
        most = {service: max(most[service], memory_mb(cluster.running(service)[0].pid)) for service in SERVICES}
    return ", ".join(f"{service} {megabytes:.0f}" for service, megabytes in most.items())


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as name,
        running_servers() as servers,
        live_cameras(folders()[0] / "belt-720p.mp4", 4, Path(name)) as cameras,
        Cluster(servers, Path(name), cameras) as cluster,
    ):
        cluster.start()
        wait_until(lambda: cluster.all_are(CameraStatus.QUALITY_GOOD))
        print(f"Peak MB before: {peaks(cluster, 20)}", flush=True)
        servers.kafka.kill()
        for minute in range(1, MINUTES + 1):
            print(f"Minute {minute}: {peaks(cluster, 60)}", flush=True)
        servers.kafka.start()
        began = time.monotonic()
        wait_until(lambda: cluster.all_are(CameraStatus.QUALITY_GOOD), 300)
        print(f"Current again {time.monotonic() - began:.0f} s after Kafka's return: {peaks(cluster, 5)}")
        print("Gaps:", [(gap["camera"], gap["reason"], round(gap["seconds"])) for gap in cluster.events("gap")])


if __name__ == "__main__":
    main()

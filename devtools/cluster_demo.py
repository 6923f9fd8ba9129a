"""`make cluster-demo`: the demo's video through all five services, on real servers."""

import shutil
import subprocess
from pathlib import Path

import yaml

from devtools.cluster import Cluster, Listener
from devtools.servers import running_servers
from seamwatch_cli.commands.demo import write_demo_site
from seamwatch_cli.one_process.summary import announce

OUT = Path("out/cluster-demo").resolve()


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    cameras = yaml.safe_load(write_demo_site(OUT).read_text())["cameras"]
    print("Starting Kafka, PostgreSQL and Redis, then ingest, detector, tracker, rules and storage.")
    with running_servers() as servers, Cluster(servers, OUT, cameras) as cluster:
        listener = Listener(cluster.start())
        stored = cluster.finish()
        for _, received in listener.received:
            announce(received.event)
        [status] = cluster.statuses()
        print(f"{status.heartbeat} frames, {status.forward} lumps forward, {len(stored)} events in PostgreSQL.")
        subprocess.run(
            [*cluster.command, "replay", cluster.site, "--camera", status.camera, "--from", "frames"], check=True
        )
    print(f"The services' logs are in {OUT}")


if __name__ == "__main__":
    main()

"""Writes a small sample of every stored format to tests/stored/VERSION. Run it once for each release."""

import base64
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from kafka import TopicPartition
from torch import nn

from devtools.cluster import SEAMWATCH, Cluster
from devtools.process import wait_until
from devtools.programs import program
from devtools.servers import running_servers
from seamwatch import __version__
from seamwatch.cluster.clients import Clients
from seamwatch.model_info import ModelInfo
from seamwatch.site import load_site
from seamwatch.v1 import api_pb2 as api
from seamwatch_cli.commands.demo import LIVE_CAMERA
from seamwatch_cli.simulator.belt import View
from seamwatch_cli.simulator.story import Ride, Story
from seamwatch_training.export import export
from seamwatch_training.networks.anchor_free_head import AnchorFreeHead
from seamwatch_training.networks.backbones import Backbone
from seamwatch_training.networks.blocks import convolution
from seamwatch_training.networks.detector import Detector

PREFIX = "stored"
STALLS = [Ride(1.2 + 0.3 * n, across, along=0.6 - 0.2 * n, stuck_for=99) for n, across in enumerate((0, 0.28, -0.28))]
STORY = Story((Ride(0.6, 0.1), *STALLS), seconds=6, view=View((320, 180), belt_width=0.8), fps=12.5, seed=3)
CAMERA = {**LIVE_CAMERA, "id": "belt", "source": "belt.mp4", "start_time": "2026-03-01T05:59:55Z"}
"""Checkpoints fall on whole minutes, so there is one in the middle of the jam."""


def write_cluster(work: Path, out: Path) -> None:
    with running_servers() as servers, Cluster(servers, work, [CAMERA]) as cluster:
        cluster.settings["cluster"]["kafka"]["prefix"] = PREFIX
        cluster.save_site()
        cluster.start().finish()
        cluster.api.Acknowledge(api.AlarmAction(camera="belt", kind="blockage", who="Control room"))
        cluster.api.ReportDrive(api.DriveReport(camera="belt", drive="DRIVE_RUNNING"))
        wait_until(lambda: cluster.events("acknowledged"))
        for service in cluster.running():
            service.stop()
        (out / "topics.json.gz").write_bytes(gzip.compress(json.dumps(_records(cluster)).encode(), mtime=0))
        dump = [program("pg_dump"), "--no-owner", "--inserts", cluster.settings["cluster"]["database"]]
        (out / "postgresql.sql").write_bytes(subprocess.run(dump, check=True, capture_output=True).stdout)
        (out / "stored-events.json").write_text(json.dumps(cluster.events(), indent=1) + "\n")
        subprocess.run([*SEAMWATCH, "run", cluster.site, "--out", work / "run"], check=True)


def _records(cluster: Cluster) -> dict[str, list[dict[str, object]]]:
    """Each topic's records from offset 0, with their headers."""
    with closing(Clients(load_site(cluster.site)).consumer(auto_offset_reset="earliest")) as consumer:
        topics: dict[str, list[dict[str, object]]] = {t: [] for t in sorted(consumer.topics()) if t.startswith(PREFIX)}
        consumer.assign([TopicPartition(topic, 0) for topic in topics])
        while batches := consumer.poll(3000):
            for record in (record for batch in batches.values() for record in batch):
                headers = {name: value.decode() for name, value in record.headers}
                topics[record.topic].append({"headers": headers, "value": base64.b64encode(record.value).decode()})
    return topics


def write_model(path: Path) -> None:
    """An untrained network of a few kilobytes, with a model's real input, output and metadata."""
    network = Detector(Backbone([convolution(3, 4, 9, 8)], (4,)), nn.Identity(), AnchorFreeHead(4, 2, stride=8))
    info = ModelInfo(
        arch="sample",
        labels=("coal", "矸石"),
        input_size=(96, 64),
        preprocessing=("dehaze", "enhance", "letterbox"),
        threshold=0.4,
        training_data="none",
        upright=True,
    )
    export(network, info, path)


def main() -> None:
    out = Path(__file__).parents[1] / "tests" / "stored" / __version__
    if out.exists():
        sys.exit(f"{out} exists, and a release's samples never change")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (made := work / "made").mkdir()
        list(STORY.film(work / "belt.mp4"))
        write_cluster(work, made)
        write_model(made / "model.onnx")
        shutil.copytree(work / "run", made / "run", ignore=shutil.ignore_patterns(".lock", "summary.json", "evidence"))
        shutil.copytree(made, out)


if __name__ == "__main__":
    main()

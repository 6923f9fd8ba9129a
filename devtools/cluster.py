"""The services as separate processes on this machine."""

import json
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self

import grpc
import yaml
from sqlalchemy.exc import DBAPIError

from devtools.process import Process, free_port, wait_until
from devtools.servers import Servers
from seamwatch.events import event_line
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.api_pb2_grpc import SeamwatchStub
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_storage.database import open_postgresql
from seamwatch_storage.store import Store

SERVICES = ("storage", "rules", "tracker", "detector", "ingest")
CLIENTS = ("gateway", "console")
SEAMWATCH = (sys.executable, "-m", "seamwatch_cli")
MOST_TRACKERS = 3


class Cluster(ExitStack):
    def __init__(self, servers: Servers, folder: Path, cameras: list[dict[str, Any]], **settings: Any) -> None:
        super().__init__()
        self.servers, self.folder, self.site = servers, folder, folder / "site.yaml"
        self.command: tuple[str, ...] = SEAMWATCH
        self.replicas: dict[str, list[Process]] = {service: [] for service in (*SERVICES, *CLIENTS)}
        self.settings = {
            "cameras": cameras,
            "device": "cpu",
            "api": {"listen": f"127.0.0.1:{free_port()}"},
            "console": {"listen": f"127.0.0.1:{free_port()}"},
            "cluster": servers.new_cluster(f"site-{time.time_ns()}"),
            **settings,
        }
        self.settings["cluster"]["trackers"] = [f"127.0.0.1:{free_port()}" for _ in range(MOST_TRACKERS)]
        self.save_site()
        quick = [("grpc.max_reconnect_backoff_ms", 500), ("grpc.enable_http_proxy", 0)]
        self.api = SeamwatchStub(self.enter_context(grpc.insecure_channel(self.settings["api"]["listen"], quick)))
        self.store = self.enter_context(closing(Store(open_postgresql(self.settings["cluster"]["database"]))))

    def save_site(self) -> None:
        self.site.write_text(yaml.safe_dump(self.settings, allow_unicode=True), encoding="utf-8")

    def start(self, **counts: int) -> Self:
        for service in SERVICES:
            for _ in range(counts.get(service, 1)):
                self.add(service)
        return self

    def add(self, service: str) -> Process:
        """Start one more replica, in the place of one that has stopped if there is one."""
        replicas = self.replicas[service]
        if stopped := [replica for replica in replicas if not replica.is_running]:
            return stopped[0].start()
        command = [*self.command, "serve", service, self.site, "--metrics", f"127.0.0.1:{free_port()}"]
        if service == "tracker":
            command += ["--listen", self.settings["cluster"]["trackers"][len(replicas)]]
        elif service == "storage" and replicas:
            command += ["--listen", f"127.0.0.1:{free_port()}"]
        replicas.append(
            Process(command, self.folder / f"{service}-{len(replicas) + 1}.log", cwd=Path(__file__).parents[1])
        )
        return self.enter_context(replicas[-1])

    def running(self, service: str | None = None) -> list[Process]:
        return [
            replica
            for name in self.replicas
            if service in (None, name)
            for replica in self.replicas[name]
            if replica.is_running
        ]

    def holder(self, service: str, camera: str) -> Process:
        """Return the replica that took the camera last."""
        takings = [
            (line["time"], index)
            for index, replica in enumerate(self.replicas[service])
            for line in log_lines(replica)
            if line["message"] == "took the camera" and line["camera"] == camera
        ]
        return self.replicas[service][max(takings, default=("", 0))[1]]

    def statuses(self) -> list[CameraStatus]:
        with suppress(grpc.RpcError):
            return list(self.api.ListCameras(api.CamerasRequest(), timeout=2).cameras)
        return []

    def all_are(self, quality: int) -> bool:
        return {status.quality for status in self.statuses()} == {quality}

    def events(self, kind: str | None = None) -> list[dict[str, Any]]:
        with suppress(DBAPIError):
            return [event_line(event) for event in self.store.events() if kind in (None, event.kind)]
        return []

    def finish(self, seconds: float = 300) -> list[dict[str, Any]]:
        """Wait until every recording has ended and its events have settled in the database."""
        wait_until(
            lambda: self.all_are(CameraStatus.QUALITY_ENDED), seconds, f"the recordings to end; see {self.folder}"
        )
        counted = sum(status.forward + status.backward for status in self.statuses())
        with suppress(TimeoutError):  # The caller's comparison says what is missing.
            wait_until(lambda: len(self.events("count")) >= counted, 30)
        time.sleep(1)
        return self.events()


class Listener(threading.Thread):
    """A client that follows the event stream, and resumes from its cursor whenever the stream breaks."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(daemon=True)
        self._api, self._closed = cluster.api, False
        self.received: list[tuple[float, api.StoredEvent]] = []
        cluster.callback(setattr, self, "_closed", True)
        self.start()

    def run(self) -> None:
        cursor = 0
        while not self._closed:
            with suppress(grpc.RpcError, ValueError):
                for stored in self._api.StreamEvents(api.StreamEventsRequest(after_cursor=cursor)):
                    cursor = stored.cursor
                    if stored.HasField("event"):
                        self.received.append((time.time(), stored))
            time.sleep(0.2)


def log_lines(replica: Process) -> list[dict[str, Any]]:
    return [json.loads(line) for line in replica.log.read_text().split("\n")[:-1] if line.startswith("{")]

"""The history page and a shift's totals with a million stored events, through the console and the API."""

import statistics
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from sqlalchemy import Engine

from devtools.cluster import Cluster
from devtools.process import is_listening, wait_until
from devtools.servers import running_servers
from seamwatch.inputs import Inputs
from seamwatch.server_settings import host_and_port
from seamwatch.site import load_site
from seamwatch.times import SECOND, now_us
from seamwatch.v1 import api_pb2 as api
from seamwatch_storage.api import Backing, start_api
from seamwatch_storage.board import Board
from seamwatch_storage.database import migrate, open_postgresql, open_sqlite
from seamwatch_storage.evidence.folder import EvidenceFolder
from seamwatch_storage.gallery import Gallery
from seamwatch_storage.schema import events
from seamwatch_storage.store import Store

EVENTS, CAMERAS, DAYS = 1_000_000, 24, 7
SHARES = {"count": 0.6, "size": 0.38, "retention": 0.0199, "blockage": 0.0001}
ALARMS = "".join(f"kind={kind}&" for kind in ("retention", "blockage", "belt_stopped", "acknowledged", "shelved"))


def rows(first: int, count: int, end_us: int) -> Iterator[dict[str, object]]:
    rng = np.random.default_rng(first)
    for number, kind in enumerate(rng.choice(list(SHARES), count, p=list(SHARES.values())).tolist(), first):
        size = {"millimetres": 30 + number % 397, "value": "large"} if kind == "size" else {}
        yield {
            "id": rng.bytes(16).hex(),
            "camera": f"belt-{number % CAMERAS}",
            "kind": kind,
            "state": None if kind in ("count", "size") else "raised",
            "time_us": end_us - (EVENTS - number) * (DAYS * 86_400 * SECOND // EVENTS),
            "subject": f"track-{number}",
            "direction": "forward" if kind == "count" else None,
            "label": "lump",
            "details": {"track": number, "box": [0.4766, 0.0833, 0.5547, 0.1944], **size},
            "versions": {"software": "0.1.0", "model": "9c1e44a07b52", "settings": "d41a7730be16"},
        }


def measure(name: str, engine: Engine, cluster: Cluster) -> None:
    end_us, site = now_us(), load_site(cluster.site)
    for first in range(0, EVENTS, 20_000):
        with engine.begin() as connection:
            connection.execute(events.insert(), list(rows(first, 20_000, end_us)))
    tell = Inputs(10).post
    backing = Backing(Store(engine), Board(site), Gallery(tell), EvidenceFolder(Path(), site.evidence), print, tell)
    server = start_api(site, site.api.listen, backing)
    wait_until(cluster.statuses)
    shift = {"since": {"seconds": end_us // SECOND - 32 * 3600}, "until": {"seconds": end_us // SECOND - 24 * 3600}}

    def page(path: str) -> Callable[[], object]:
        return lambda: urllib.request.urlopen(f"http://{site.console.listen}/api/{path}").read()

    time.sleep(2)
    for title, ask in {
        "history, alarms and actions": page(f"events?{ALARMS}"),
        "history, everything": page("events"),
        "history, one camera's blockages": page("events?camera=belt-3&kind=blockage"),
        "history, a kind with no events": page("events?kind=mask"),
        "a shift's totals": lambda: cluster.api.GetTotals(api.TotalsRequest(**shift)),
        "a shift's totals, one camera": lambda: cluster.api.GetTotals(api.TotalsRequest(cameras=["belt-3"], **shift)),
        "the charts of 8 hours": page("trends?hours=8"),
    }.items():
        times = []
        for _ in range(7):
            began = time.perf_counter()
            ask()
            times.append(1000 * (time.perf_counter() - began))
        print(f"{name}: {title}: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms", flush=True)
    server.stop(None).wait()


def main() -> None:
    cameras = [{"id": f"belt-{number}", "source": "unused"} for number in range(CAMERAS)]
    with (
        tempfile.TemporaryDirectory() as name,
        running_servers() as servers,
        Cluster(servers, Path(name), cameras) as cluster,
    ):
        cluster.add("console")
        wait_until(lambda: is_listening(host_and_port(cluster.settings["console"]["listen"])[1]))
        measure("SQLite", open_sqlite(Path(name) / "events.sqlite"), cluster)
        migrate(engine := open_postgresql(cluster.settings["cluster"]["database"]))
        measure("PostgreSQL", engine, cluster)


if __name__ == "__main__":
    main()

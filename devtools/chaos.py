"""`make chaos`: harms the cluster while recordings flow, and compares its events with an undisturbed run's."""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import redis

from devtools.clips import four_encodings, repeat
from devtools.cluster import MOST_TRACKERS, SEAMWATCH, SERVICES, Cluster, Listener
from devtools.process import Process, wait_until
from devtools.servers import Servers, running_servers
from seamwatch.cluster.clients import Clients
from seamwatch.cluster.topics import Topics
from seamwatch.site import load_site
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_cli.commands.demo import write_demo_site

RULES = {"retention": {}, "blockage": {}, "count": {"line": [[0.5, 0], [0.5, 1]]}}
FREEZE_SECONDS = {"tracker": 6, "detector": 9}
"""Long enough for another replica to take the cameras over."""
SHORT = ["kill ingest", "freeze tracker", "garbage", "kill rules", "kill detector", "restart Kafka", "wipe Redis"]
SHORT += ["kill tracker", "kill storage", "restart PostgreSQL"]


class Faults:
    def __init__(self, cluster: Cluster, rng: random.Random) -> None:
        self._cluster, self._rng, servers = cluster, rng, cluster.servers
        self.by_name: dict[str, Callable[[], object]] = {
            **{f"kill {service}": partial(self._kill, service) for service in SERVICES},
            **{f"freeze {service}": partial(self._freeze, service) for service in FREEZE_SECONDS},
            "restart Kafka": partial(self._restart, servers.kafka),
            "restart PostgreSQL": partial(self._restart, servers.postgres),
            "wipe Redis": redis.Redis(port=servers.redis.port, host="127.0.0.1").flushall,
            "add replicas": self._add,
            "remove replicas": self._remove,
            "garbage": self._garbage,
        }

    def _busy(self, service: str) -> Process:
        flowing = [status.camera for status in self._cluster.statuses() if status.quality != CameraStatus.QUALITY_ENDED]
        holder = self._cluster.holder(service, self._rng.choice(flowing or [""]))
        return holder if holder.is_running else self._cluster.running(service)[0]

    def _kill(self, service: str) -> None:
        self._restart(self._busy(service))

    def _restart(self, process: Process) -> None:
        process.kill()
        time.sleep(self._rng.uniform(0.2, 2))
        process.start()

    def _freeze(self, service: str) -> None:
        replica = self._busy(service)
        replica.send(signal.SIGSTOP)
        time.sleep(FREEZE_SECONDS[service])
        replica.send(signal.SIGCONT)

    def _add(self) -> None:
        for service in self._rng.sample(SERVICES, 3):
            if len(self._cluster.running(service)) < MOST_TRACKERS:
                self._cluster.add(service)

    def _remove(self) -> None:
        for service in SERVICES:
            if len(running := self._cluster.running(service)) > (2 if service in FREEZE_SECONDS else 1):
                # The client knows only the first storage's address.
                (running[-1] if service == "storage" else self._rng.choice(running)).stop()

    def _garbage(self) -> None:
        site = load_site(self._cluster.site)
        topics, camera = Topics(site), self._rng.choice(site.cameras).id
        with closing(Clients(site).producer(0)) as producer:
            for topic in (
                topics.frames(camera),
                topics.tracks(camera),
                topics.checkpoints(camera),
                topics.events,
                topics.status,
            ):
                producer.send(topic, self._rng.randbytes(200)).get(60)


@dataclass(frozen=True)
class Outcome:
    faults_while_flowing: int
    expected: int
    lost: int
    extra: int
    streamed_wrongly: int
    """Events that the streaming client saw never, or more than once."""

    @property
    def is_clean(self) -> bool:
        return self.expected > 0 and not (self.lost or self.extra or self.streamed_wrongly)


def run_chaos(
    servers: Servers,
    folder: Path,
    clips: dict[str, Path],
    laps: int,
    plan: Callable[[list[str]], list[str]],
    seed: int,
    *,
    fenced: bool = True,
) -> Outcome:
    cameras = [
        {
            "id": name,
            "source": str(repeat(clip, folder / f"long-{name}.mp4", laps)),
            "start_time": "2026-03-01T06:00:00Z",
            "rules": RULES,
        }
        for name, clip in clips.items()
    ]
    with Cluster(servers, folder, cameras, batch_size=1) as cluster:
        subprocess.run([*SEAMWATCH, "run", cluster.site, "--out", folder], check=True, stdout=subprocess.DEVNULL)
        undisturbed = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
        frames = json.loads((folder / "summary.json").read_text())["frames"]
        cluster.command = SEAMWATCH if fenced else (sys.executable, "-m", "devtools.unfenced")
        listener, faults = Listener(cluster.start(detector=2, tracker=2)), Faults(cluster, random.Random(seed))
        flowing, analysed = 0, 0
        for name in plan(list(faults.by_name)):
            analysed = wait_until(partial(_progress_past, cluster, min(analysed + 50, frames - 1)), 180, "progress")
            flowing += analysed < frames
            print(f"at frame {analysed} of {frames}: {name}", flush=True)
            faults.by_name[name]()
        stored = cluster.finish(900)
        with suppress(TimeoutError):
            wait_until(lambda: len(listener.received) >= len(stored), 15)
    wanted, found = (Counter(json.dumps(event, sort_keys=True) for event in run) for run in (undisturbed, stored))
    streamed = Counter(received.event.id for _, received in listener.received)
    wrongly = sum(streamed[event_id] != 1 for event_id in {event["id"] for event in stored} | streamed.keys())
    return Outcome(flowing, len(undisturbed), (wanted - found).total(), (found - wanted).total(), wrongly)


def _progress_past(cluster: Cluster, frames: int) -> int:
    analysed = sum(status.heartbeat for status in cluster.statuses())
    return analysed if analysed > frames else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="of all 13 kinds of fault, each in a random order")
    parser.add_argument("--unfenced", action="store_true", help="switch fencing off: the run should then fail")
    options = parser.parse_args()
    rng = random.Random(options.seed)

    def plan(names: list[str]) -> list[str]:
        return [name for _ in range(options.rounds) for name in rng.sample(names, len(names))]

    folder = Path(tempfile.mkdtemp(prefix="seamwatch-chaos-"))
    clips = four_encodings(write_demo_site(folder).with_name("demo-belt.mp4"))
    with running_servers() as servers:
        outcome = run_chaos(servers, folder, clips, 4 * options.rounds, plan, options.seed, fenced=not options.unfenced)
    print(f"{outcome}\nThe services' logs are in {folder}")
    sys.exit(0 if outcome.is_clean and outcome.faults_while_flowing >= 10 * options.rounds else 1)


if __name__ == "__main__":
    main()

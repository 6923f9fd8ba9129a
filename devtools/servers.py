"""Apache Kafka, PostgreSQL and Redis on loopback, with their data in a temporary folder.

`python -m devtools.servers` starts them and prints the site file's `cluster` section.
"""

import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
import yaml

from devtools.process import Process, free_port
from devtools.programs import IS_ROOT, kafka_libraries, program
from seamwatch_cli.commands.certificates import write_certificates
from seamwatch_cli.signals import stop_on_signals

KAFKA_USER, KAFKA_PASSWORD = "seamwatch", "broker-secret-1"


class Kafka(Process):
    """One node in KRaft mode. `secure_port` wants TLS and SASL."""

    def __init__(self, folder: Path) -> None:
        port, controller, self.secure_port = free_port(), free_port(), free_port()
        self.tls, self.data = folder / "tls", folder / "kafka"
        write_certificates([], self.tls)
        (self.tls / "both.pem").write_text(
            (self.tls / "server.key").read_text() + (self.tls / "server.pem").read_text()
        )
        login = (
            f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{KAFKA_USER}="{KAFKA_PASSWORD}";'
        )
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://127.0.0.1:{port},SASL_SSL://127.0.0.1:{self.secure_port},CONTROLLER://127.0.0.1:{controller}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.tls / "both.pem",
            "log.dirs": self.data,
            "log.cleaner.dedupe.buffer.size": 2**22,
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 500,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,
        }
        properties = folder / "kafka.properties"
        properties.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        # The quick compiler alone: a short-lived broker never repays the optimising one.
        java = [
            program("java"),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{kafka_libraries()}/*",
        ]
        java.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
        formatting = ["kafka.tools.StorageTool", "format", "-t", "c2VhbXdhdGNoLWxvY2FsMQ", "-c", properties]
        subprocess.run([*java, *formatting], check=True, capture_output=True)
        super().__init__([*java, "kafka.Kafka", properties], folder / "kafka.log", port)


class Postgres(Process):
    def __init__(self, folder: Path) -> None:
        data, port = folder / "postgres", free_port()
        data.mkdir()
        owner: dict[str, Any] = {"cwd": data}
        if IS_ROOT:
            owner["user"] = "nobody"
            folder.chmod(0o711)
            shutil.chown(data, "nobody")
        initialise = [
            program("initdb"),
            "-U",
            "seamwatch",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
            data,
        ]
        subprocess.run(initialise, check=True, capture_output=True, **owner)
        command = [program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__(command, folder / "postgres.log", port, **owner)

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://seamwatch@127.0.0.1:{self.port}/{database}"

    def is_ready(self) -> bool:
        return subprocess.run([program("pg_isready"), "-q", "-d", self.url()], check=False).returncode == 0

    def kill(self) -> int | None:
        """An immediate shutdown, which needs crash recovery. SIGKILL would leave its children holding the files."""
        return self.stop(signal.SIGQUIT)


class Redis(Process):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
        super().__init__(command, folder / "redis.log", port)


@dataclass
class Servers:
    kafka: Kafka
    postgres: Postgres
    redis: Redis

    def new_cluster(self, name: str) -> dict[str, Any]:
        """Return a `cluster` section with topics and a database of its own."""
        with psycopg.connect(self.postgres.url(), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        return {
            "kafka": {"servers": [f"127.0.0.1:{self.kafka.port}"], "prefix": name},
            "redis": f"redis://127.0.0.1:{self.redis.port}",
            "database": self.postgres.url(name),
        }


@contextmanager
def running_servers() -> Iterator[Servers]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="seamwatch-servers-")))
        servers = Servers(Kafka(folder), Postgres(folder), Redis(folder))
        for server in (servers.kafka, servers.postgres, servers.redis):
            stack.enter_context(server)
        yield servers


if __name__ == "__main__":
    stop = stop_on_signals()
    with running_servers() as desk:
        print(
            yaml.safe_dump({"cluster": desk.new_cluster("seamwatch")}),
            "# Ctrl-C stops them and deletes their data.",
            sep="",
        )
        stop.wait()

"""The site file's sections on servers: the API, TLS and the cluster."""

import ipaddress
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from seamwatch.settings import Section


def check_address(address: str) -> str:
    parts = re.fullmatch(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):(\d{1,5})", address)
    if not parts or not 0 < int(parts[1]) < 2**16:
        raise ValueError("should be a host and a port, such as 127.0.0.1:7400")
    return address


def host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def is_loopback(address: str) -> bool:
    host = host_and_port(address)[0]
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def reachable(listen: str) -> str:
    """Return where this host finds its own server."""
    host, port = host_and_port(listen)
    return f"localhost:{port}" if host in ("0.0.0.0", "::") else listen


Address = Annotated[str, AfterValidator(check_address)]
Addresses = Annotated[
    tuple[Address, ...],
    BeforeValidator(lambda given: re.split(r"\s*,\s*", given) if isinstance(given, str) else given),
    Field(min_length=1),
]


class TlsSettings(Section):
    """Paths of PEM files."""

    certificate: str | None = None
    key: str | None = None
    authority: str | None = None


class ApiSettings(Section):
    listen: Address = "127.0.0.1:7400"
    address: Address | None = None
    """Where the gateway, the console and commands find it, if not at `listen`."""
    read_token: str | None = Field(None, repr=False)
    operate_token: str | None = Field(None, repr=False)


class SaslSettings(Section):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    user: str
    password: str = Field(repr=False)


class KafkaSettings(Section):
    servers: Addresses = ("127.0.0.1:9092",)
    prefix: str = Field("seamwatch", pattern=r"^[A-Za-z0-9-]{1,60}$")
    replicas: int | None = Field(None, ge=1)
    tls: TlsSettings | None = None
    sasl: SaslSettings | None = None
    frames_hours: float = Field(48, gt=0)
    frames_gigabytes: float = Field(100, gt=0)
    tracks_days: float = Field(45, gt=0)
    tracks_gigabytes: float = Field(120, gt=0)


class ClusterSettings(Section):
    kafka: KafkaSettings = KafkaSettings()
    redis: str = Field("redis://127.0.0.1:6379", repr=False)
    database: str = Field("postgresql://127.0.0.1/seamwatch", repr=False)
    trackers: Addresses = ("127.0.0.1:7401",)
    tracker_token: str | None = Field(None, repr=False)

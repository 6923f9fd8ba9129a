"""The topics: their names, and their lifetimes. Each has one partition."""

import hashlib
import re
from contextlib import closing

from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import TopicAlreadyExistsError, for_code

from seamwatch.cluster.clients import MAX_RECORD_BYTES, Clients
from seamwatch.site import Site

HOUR_MS = 3_600_000
TOPICS_A_REQUEST = 200
"""Kafka refuses a request that makes over 10,000 records, and a topic makes nine."""


class Topics:
    def __init__(self, site: Site) -> None:
        self._kafka = site.cluster.kafka
        self.events, self.actions, self.status, self.inputs, self.pictures = (
            f"{self._kafka.prefix}.{name}" for name in ("events", "actions", "status", "inputs", "pictures")
        )

    def frames(self, camera: str) -> str:
        return self._of("frames", camera)

    def tracks(self, camera: str) -> str:
        return self._of("tracks", camera)

    def checkpoints(self, camera: str) -> str:
        return self._of("checkpoints", camera)

    def used_by(self, service: str, site: Site) -> list[str]:
        own = [self.tracks, self.checkpoints] if service in ("tracker", "rules") else [self.frames]
        shared = [self.events, self.actions, self.status, self.inputs, self.pictures]
        return shared + [topic_of(camera.id) for topic_of in own for camera in site.cameras]

    def group(self, service: str) -> str:
        return f"{self._kafka.prefix}.{service}"

    def make(self, clients: Clients, site: Site, *, only_missing: bool = False) -> None:
        """Create the topics that are missing, and give all the site file's lifetimes."""
        lifetimes = self._lifetimes(site)
        layout = {"num_partitions": 1, "replication_factor": self._kafka.replicas or -1}
        with closing(clients.admin()) as admin:
            existing = set(admin.list_topics())
            for names in _in_parts(lifetimes.keys() - existing):
                missing = {name: {**layout, "configs": lifetimes[name]} for name in names}
                for made in admin.create_topics(missing, raise_errors=False)["topics"]:
                    if made["error_code"] not in (0, TopicAlreadyExistsError.errno):
                        raise for_code(made["error_code"])(made["error_message"])
            for names in [] if only_missing else _in_parts(existing & lifetimes.keys()):
                changes = [ConfigResource(ConfigResourceType.TOPIC, name, lifetimes[name]) for name in names]
                admin.alter_configs(changes, raise_on_unknown=False)

    def _lifetimes(self, site: Site) -> dict[str, dict[str, str]]:
        kafka = self._kafka
        frames = _lifetime(kafka.frames_hours, kafka.frames_gigabytes)
        tracks = _lifetime(24 * kafka.tracks_days, kafka.tracks_gigabytes)
        lifetimes = {self.events: tracks, self.actions: tracks, self.pictures: _lifetime(hours=0.1, gigabytes=1)}
        lifetimes |= dict.fromkeys([self.status, self.inputs], _lifetime(hours=1, gigabytes=1))
        for camera in site.cameras:
            lifetimes |= {
                self.frames(camera.id): frames,
                self.tracks(camera.id): tracks,
                self.checkpoints(camera.id): tracks,
            }
        return lifetimes

    def _of(self, kind: str, camera: str) -> str:
        """Kafka allows few characters, so any other ID is told apart by a hash."""
        safe = re.sub(r"[^a-z0-9-]", "-", camera.lower())
        suffix = "" if safe == camera else "." + hashlib.sha256(camera.encode()).hexdigest()[:12]
        return f"{self._kafka.prefix}.{kind}.{safe}{suffix}"


def _in_parts(names: set[str]) -> list[list[str]]:
    ordered = sorted(names)
    return [ordered[first : first + TOPICS_A_REQUEST] for first in range(0, len(ordered), TOPICS_A_REQUEST)]


def _lifetime(hours: float, gigabytes: float) -> dict[str, str]:
    """Kafka deletes whole segments, so they are kept to a small part of the lifetime."""
    settings = {
        "retention.ms": hours * HOUR_MS,
        "retention.bytes": gigabytes * 1e9,
        "segment.ms": max(600_000, hours * HOUR_MS / 48),
        "segment.bytes": min(2**30, max(2 * MAX_RECORD_BYTES, gigabytes * 1e9 / 16)),
        "max.message.bytes": MAX_RECORD_BYTES,
    }
    # Uncompressed, so that no record needs a codec that the readers lack.
    return {"cleanup.policy": "delete", "compression.type": "uncompressed"} | {
        name: str(round(value)) for name, value in settings.items()
    }

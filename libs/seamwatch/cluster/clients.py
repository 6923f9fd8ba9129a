"""Kafka clients with Seamwatch's settings."""

import logging
import ssl
import time
from collections.abc import Collection
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.cluster import ClusterMetadata

from seamwatch.errors import SeamwatchError
from seamwatch.limits import MAX_PACKET_BYTES
from seamwatch.site import Site
from seamwatch.variables import expand_variables

MAX_RECORD_BYTES = MAX_PACKET_BYTES + 2**20
NEVER_MS = 2**31 - 1
REST_SECONDS_A_TOPIC = 0.0001
"""The library walks all of a client's topics in each turn. Resting in proportion keeps a camera's share even."""
_DATA_CLIENT = {"allow_auto_create_topics": False, "metrics_enabled": False}

# It logs every retry. The services say what failed, once for each attempt of their own.
logging.getLogger("kafka").setLevel(logging.CRITICAL)


def kafka_trouble(error: Exception) -> str:
    # A refused login or certificate reaches us only as a failure to bootstrap.
    hint = ": check that Kafka runs there, and its `tls` and `sasl` settings" if "bootstrap" in str(error) else ""
    return f"Kafka: {error}{hint}"


def _learn(metadata: ClusterMetadata, topics: Collection[str]) -> None:
    """Left alone, a client asks about all its topics for each new one, and ten times a second while one lacks."""
    metadata.config["retry_backoff_ms"] = 100 + len(topics)
    metadata.set_topics(topics)


class Consumer(KafkaConsumer):  # type: ignore[misc]
    def learn(self, topics: Collection[str]) -> None:
        _learn(self._cluster, topics)


class Producer(KafkaProducer):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._rest_seconds = 0.0
        self._take_turn, self._sender.run_once = self._sender.run_once, self._rest_and_take_turn

    def learn(self, topics: Collection[str]) -> None:
        _learn(self._metadata, topics)
        self._rest_seconds = REST_SECONDS_A_TOPIC * len(topics) / 2  # A request and its reply take a turn each.

    def _rest_and_take_turn(self) -> None:
        time.sleep(self._rest_seconds)
        self._take_turn()

    def _partition(self, *_: object, **__: object) -> int:
        """Every topic has one. The library's own check lists all topics for each record."""
        return 0


class Clients:
    def __init__(self, site: Site) -> None:
        kafka = site.cluster.kafka
        self._common: dict[str, Any] = {
            "bootstrap_servers": list(kafka.servers),
            "client_id": "seamwatch",
            "security_protocol": ("SASL_" if kafka.sasl else "") + ("SSL" if kafka.tls else "PLAINTEXT"),
            "bootstrap_timeout_ms": 5000,
            "request_timeout_ms": 15_000,
            "reconnect_backoff_max_ms": 1000,
        }
        if tls := kafka.tls:
            try:
                context = ssl.create_default_context(cafile=site.path(tls.authority) if tls.authority else None)
                if tls.certificate:
                    context.load_cert_chain(site.path(tls.certificate), site.path(tls.key or tls.certificate), "")
            except OSError as error:
                raise SeamwatchError(f"Kafka's `tls` files cannot be read: {error.strerror}") from None
            self._common["ssl_context"] = context
        if sasl := kafka.sasl:
            self._common["sasl_mechanism"] = sasl.mechanism
            self._common["sasl_plain_username"] = expand_variables(sasl.user)
            self._common["sasl_plain_password"] = expand_variables(sasl.password)

    def admin(self) -> KafkaAdminClient:
        return KafkaAdminClient(**self._common)

    def consumer(self, **options: Any) -> Consumer:
        defaults = {"enable_auto_commit": False, "auto_offset_reset": "none"}
        return Consumer(**(self._common | _DATA_CLIENT | defaults | options))

    def producer(self, linger_ms: int) -> Producer:
        return Producer(
            **self._common,
            **_DATA_CLIENT,
            linger_ms=linger_ms,
            batch_size=2**18,
            max_request_size=MAX_RECORD_BYTES,
            max_block_ms=5000,
            # A record that expired while a later one arrived would leave a hole. Writers bound what they queue.
            delivery_timeout_ms=NEVER_MS,
        )

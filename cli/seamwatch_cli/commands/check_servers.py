"""The part of `seamwatch check` that tries the servers which a site file names. It changes nothing on them."""

from collections.abc import Callable
from contextlib import closing, suppress

import grpc
from kafka.errors import KafkaError
from sqlalchemy.exc import DBAPIError

from seamwatch.cluster.clients import Clients, kafka_trouble
from seamwatch.errors import SeamwatchError
from seamwatch.rpc import open_channel, server_security
from seamwatch.site import Site
from seamwatch.variables import expand_variables
from seamwatch_cli.extras import needing_extra
from seamwatch_storage.database import open_postgresql, trouble
from seamwatch_tracker.cache import CheckpointCache


def server_probes(site: Site) -> dict[str, Callable[[Site], str]]:
    probes: dict[str, Callable[[Site], str]] = {}
    if {"api", "tls"} & site.model_fields_set:
        probes["API"] = _api
    if "console" in site.model_fields_set:
        probes["console"] = _console
    if site.gateway:
        probes["gateway"] = _gateway
    if "cluster" in site.model_fields_set:
        probes |= {"Kafka": _kafka, "Redis": _redis, "PostgreSQL": _postgresql, "trackers": _trackers}
    return probes


def _api(site: Site) -> str:
    tokens, credentials = server_security(site, site.api.listen, [site.api.read_token, site.api.operate_token])
    return f"will listen on {site.api.listen}, {'with' if credentials else 'without'} TLS, with {len(tokens)} tokens"


def _console(site: Site) -> str:
    tokens, _ = server_security(site, site.console.listen, [site.api.read_token, site.api.operate_token])
    return f"will listen on {site.console.listen}, {'with' if tokens else 'without'} a login"


def _gateway(site: Site) -> str:
    with needing_extra("gateway"):
        from seamwatch_gateway.modbus import require_safe
        from seamwatch_gateway.opcua_access import Users

    assert site.gateway
    if site.gateway.opcua:
        Users(site, site.gateway.opcua)
    if site.gateway.modbus:
        require_safe(site, site.gateway.modbus)
    return " and ".join(f"{name} will listen on {server.listen}" for name, server in site.gateway if server)


def _kafka(site: Site) -> str:
    try:
        with closing(Clients(site).admin()) as admin:
            return f"{len(admin.describe_cluster()['brokers'])} brokers"
    except KafkaError as error:
        raise SeamwatchError(kafka_trouble(error).removeprefix("Kafka: ")) from None


def _redis(site: Site) -> str:
    CheckpointCache(expand_variables(site.cluster.redis)).ping()
    return "answers"


def _postgresql(site: Site) -> str:
    engine = open_postgresql(expand_variables(site.cluster.database))
    try:
        with engine.connect() as connection:
            return f"version {connection.exec_driver_sql('SHOW server_version').scalar()}"
    except DBAPIError as error:
        raise SeamwatchError(trouble(error).removeprefix("PostgreSQL: ")) from None
    finally:
        engine.dispose()


def _trackers(site: Site) -> str:
    """None need be running yet, so only their settings can fail."""
    answering = 0
    for address in site.cluster.trackers:
        server_security(site, address, [site.cluster.tracker_token])
        with open_channel(site, address) as channel, suppress(grpc.FutureTimeoutError):
            grpc.channel_ready_future(channel).result(timeout=1)
            answering += 1
    return f"{answering} of {len(site.cluster.trackers)} are running"

"""gRPC servers and channels. Beyond loopback, a server wants TLS and a token or does not start."""

import hmac
import ssl
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from seamwatch.errors import PortTakenError, SeamwatchError
from seamwatch.server_settings import is_loopback
from seamwatch.site import Site
from seamwatch.variables import expand_variables

SHORTEST_TOKEN = 16
MAX_MESSAGE_BYTES = 64 * 2**20

_SERVER_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Or two servers share a port in silence.
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.keepalive_time_ms", 10_000),  # Frees the streams of a client that has vanished.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    ("grpc.http2.max_pings_without_data", 0),
]
_CHANNEL_OPTIONS = [
    ("grpc.lb_policy_name", "round_robin"),  # Over the addresses of one name, such as a headless Service.
    ("grpc.enable_http_proxy", 0),
    # These find a frozen server in about three seconds, where TCP would take minutes.
    ("grpc.keepalive_time_ms", 1000),
    ("grpc.keepalive_timeout_ms", 2000),
    ("grpc.http2.ping_timeout_ms", 2000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.min_reconnect_backoff_ms", 1500),
    ("grpc.initial_reconnect_backoff_ms", 250),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
]


def make_server(site: Site, address: str, tokens: Iterable[str | None], calls: int) -> grpc.Server:
    """Return a bound server with the health service, which alone needs no token. It takes `calls` at once."""
    accepted, credentials = server_security(site, address, tokens)
    server = grpc.server(
        ThreadPoolExecutor(calls),
        interceptors=[_TokenCheck(accepted)] if accepted else [],
        options=_SERVER_OPTIONS,
        maximum_concurrent_rpcs=calls,
    )
    healthy = health.HealthServicer()
    healthy.set("", health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(healthy, server)
    try:
        server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
    except RuntimeError:
        raise PortTakenError(address) from None
    return server


def server_security(
    site: Site, address: str, tokens: Iterable[str | None]
) -> tuple[list[str], grpc.ServerCredentials | None]:
    """Return the headers that a server accepts, and its TLS credentials."""
    accepted = [bearer(token) for token in tokens if token is not None]
    if not is_loopback(address) and not (accepted and site.tls):
        raise SeamwatchError(
            f"listening on {address}, beyond loopback, needs `tls` and a token in the site file. "
            "`seamwatch certificates` makes the TLS files"
        )
    return accepted, _server_credentials(site)


def open_channel(site: Site, address: str) -> grpc.Channel:
    if site.tls is None:
        if not is_loopback(address):
            raise SeamwatchError(f"reaching {address}, beyond loopback, needs `tls` in the site file")
        return grpc.insecure_channel(address, _CHANNEL_OPTIONS)
    authority = site.path(site.tls.authority).read_bytes() if site.tls.authority else None
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(authority), _CHANNEL_OPTIONS)


def bearer(written_token: str) -> str:
    """Return the `authorization` header for a token as the site file gives it."""
    token = expand_variables(written_token).strip()
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise SeamwatchError(f"a token needs at least {SHORTEST_TOKEN} printable ASCII characters")
    return f"Bearer {token}"


def headers_for(token: str | None) -> tuple[tuple[str, str], ...]:
    return (("authorization", bearer(token)),) if token else ()


def presents(metadata: Iterable[Any], accepted: list[str]) -> bool:
    given = str(dict(metadata).get("authorization", "")).encode()
    return any(hmac.compare_digest(given, header.encode()) for header in accepted)


def _server_credentials(site: Site) -> grpc.ServerCredentials | None:
    if site.tls is None:
        return None
    if not site.tls.certificate or not site.tls.key:
        raise SeamwatchError("`tls` needs a `certificate` and a `key`")
    certificate, key = site.path(site.tls.certificate), site.path(site.tls.key)
    pair = key.read_bytes(), certificate.read_bytes()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise SeamwatchError(f"{certificate} and {key} are not a certificate and its unencrypted key, in PEM") from None
    return grpc.ssl_server_credentials([pair])


class _TokenCheck(grpc.ServerInterceptor):
    def __init__(self, accepted: list[str]) -> None:
        self._accepted = accepted

    def intercept_service(self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails) -> Any:
        is_probe = handler_call_details.method == f"/{health.SERVICE_NAME}/Check"
        if is_probe or presents(handler_call_details.invocation_metadata, self._accepted):
            return continuation(handler_call_details)
        return grpc.stream_stream_rpc_method_handler(_refuse)


def _refuse(_: object, context: grpc.ServicerContext) -> Any:
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "send a valid token in the header `authorization: Bearer TOKEN`")

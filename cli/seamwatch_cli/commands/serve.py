"""`seamwatch serve`."""

import importlib
from contextlib import suppress

import prometheus_client

from seamwatch import __version__
from seamwatch.cluster.logs import log, log_as_json
from seamwatch.cluster.writers import StoppedError
from seamwatch.errors import SeamwatchError
from seamwatch.server_settings import check_address
from seamwatch.site import Site
from seamwatch_cli.signals import stop_on_signals

LISTENERS = ("tracker", "storage")


def serve(service: str, site: Site, listen: str | None, metrics: str | None) -> None:
    stop = stop_on_signals()
    if listen and service not in LISTENERS:
        raise SeamwatchError(f"--listen is for {' and '.join(LISTENERS)}; {service} listens on no port")
    options = {"listen": _address("--listen", listen)} if listen else {}
    if metrics:
        host, _, port = _address("--metrics", metrics).rpartition(":")
        try:
            prometheus_client.start_http_server(int(port), host.strip("[]"))
        except OSError as error:
            raise SeamwatchError(f"cannot serve metrics on {metrics}: {error.strerror}") from None
    log_as_json(service)
    log.info("Seamwatch %s is starting", __version__)
    with suppress(StoppedError):
        importlib.import_module(f"seamwatch_{service}.service").serve(site, stop, **options)
    log.info("stopped")


def _address(option: str, address: str) -> str:
    try:
        return check_address(address)
    except ValueError as fault:
        raise SeamwatchError(f"{option} {fault}") from None

"""`seamwatch serve`."""

import importlib
import threading
from contextlib import suppress

from seamwatch import __version__
from seamwatch.cluster.logs import log, log_as_json
from seamwatch.cluster.metrics import SITE_FILE_CURRENT
from seamwatch.cluster.probes import serve_probes
from seamwatch.cluster.writers import StoppedError
from seamwatch.errors import SeamwatchError
from seamwatch.server_settings import check_address
from seamwatch.site_watch import SiteWatch
from seamwatch_cli.extras import needing_extra
from seamwatch_cli.signals import stop_on_signals

LISTENERS = ("tracker", "storage", "console")


def serve(service: str, watch: SiteWatch, listen: str | None, metrics: str | None) -> None:
    stop = stop_on_signals()
    if listen and service not in LISTENERS:
        raise SeamwatchError(f"--listen is for {', '.join(LISTENERS)}")
    options = {"listen": _address("--listen", listen)} if listen else {}
    if metrics:
        serve_probes(_address("--metrics", metrics))
    SITE_FILE_CURRENT.set_function(lambda: watch.is_current)
    log_as_json(service)
    log.info("Seamwatch %s is starting", __version__)
    with needing_extra("gateway"):
        module = importlib.import_module(f"seamwatch_{service}.service")
    threading.Thread(target=watch.follow, args=[stop], daemon=True).start()
    with suppress(StoppedError):
        module.serve(watch, stop, **options)
    log.info("stopped")


def _address(option: str, address: str) -> str:
    try:
        return check_address(address)
    except ValueError as fault:
        raise SeamwatchError(f"{option} {fault}") from None

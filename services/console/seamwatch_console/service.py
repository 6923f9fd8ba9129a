"""The console as a service. Beyond loopback it wants TLS and a token, as the API does."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import uvicorn

from seamwatch.client import Client
from seamwatch.cluster import metrics
from seamwatch.errors import PortTakenError
from seamwatch.rpc import server_security
from seamwatch.server_settings import host_and_port, reachable
from seamwatch.site import Site
from seamwatch.site_watch import SiteWatch
from seamwatch_console.app import make_app


def serve(watch: SiteWatch, stop: threading.Event, listen: str | None = None) -> None:
    with serving_console(lambda: watch.site, listen):
        metrics.READY.set()
        stop.wait()


def console_url(site: Site) -> str:
    return f"{'https' if site.tls else 'http'}://{reachable(site.console.listen)}/"


@contextmanager
def serving_console(current: Callable[[], Site], listen: str | None = None) -> Iterator[None]:
    site = current()
    address = listen or site.console.listen
    server_security(site, address, [site.api.read_token, site.api.operate_token])
    try:
        bound = socket.create_server(
            host_and_port(address), family=socket.AF_INET6 if "[" in address else socket.AF_INET
        )
    except OSError:
        raise PortTakenError(address) from None
    with bound, closing(Client(site)) as client:
        config = uvicorn.Config(
            make_app(current, client),
            ssl_certfile=site.path(site.tls.certificate or "") if site.tls else None,
            ssl_keyfile=site.path(site.tls.key or "") if site.tls else None,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[bound]], daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(3)

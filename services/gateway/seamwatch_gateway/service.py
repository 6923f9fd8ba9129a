"""The gateway as a service. A fault in it ends the process, so that no client goes on reading old values as good."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AsyncExitStack, closing, contextmanager

from seamwatch.client import Client
from seamwatch.cluster import metrics
from seamwatch.cluster.logs import log
from seamwatch.errors import SeamwatchError
from seamwatch.site import Site
from seamwatch.site_watch import SiteWatch
from seamwatch_gateway.feed import Feed
from seamwatch_gateway.modbus import serving_modbus
from seamwatch_gateway.opcua import TICK_SECONDS, serving_opcua

for library in ("asyncua", "pymodbus"):  # They log every refused client, some with the request's contents.
    logging.getLogger(library).setLevel(logging.CRITICAL)


def serve(watch: SiteWatch, stop: threading.Event) -> None:
    asyncio.run(_serve(lambda: watch.site, stop, metrics.READY.set))


@contextmanager
def serving_gateway(site: Site) -> Iterator[None]:
    """Run beside the pipeline, from when both servers listen."""
    stop, listening = threading.Event(), Future[None]()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(asyncio.run, _serve(lambda: site, stop, lambda: listening.set_result(None)))
        try:
            for first in wait([running, listening], return_when=FIRST_COMPLETED).done:
                first.result()
            running.add_done_callback(_report_failure)
            yield
        finally:
            stop.set()
        running.result()


def _report_failure(done: Future[None]) -> None:
    if done.exception():
        log.error("the gateway has failed", exc_info=done.exception())


async def _serve(current: Callable[[], Site], stop: threading.Event, on_listening: Callable[[], None]) -> None:
    if (settings := current().gateway) is None:
        raise SeamwatchError("the site file has no `gateway` section")
    async with AsyncExitStack() as running:
        feed = Feed(running.enter_context(closing(Client(current()))))
        if settings.modbus:
            await running.enter_async_context(serving_modbus(settings.modbus, current, feed))
        nodes = (
            await running.enter_async_context(serving_opcua(settings.opcua, current, feed)) if settings.opcua else None
        )
        threading.Thread(target=feed.follow, args=[stop], daemon=True).start()
        on_listening()
        while not stop.is_set():
            if nodes:
                await nodes.refresh(current())
            await asyncio.sleep(TICK_SECONDS)

"""The API, as `seamwatch run` serves it on live cameras."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from seamwatch.site import Site
from seamwatch_cli.terminal import say
from seamwatch_storage.board import Board
from seamwatch_storage.store import Store


@contextmanager
def serving_api(site: Site, store: Store, board: Board) -> Iterator[None]:
    # gRPC is slow to import, and recordings do not need it.
    from seamwatch.rpc import PortTakenError
    from seamwatch_storage.api import start_api

    with ExitStack() as running:
        try:
            running.callback(start_api(site, site.api.listen, store, board).stop, None)
            say(f"Watching, with the API on {site.api.listen}. Stop with Ctrl-C.")
        except PortTakenError:
            if "api" in site.model_fields_set:
                raise
            say(f"Watching, with no API: {site.api.listen} is taken, so set `api.listen`. Stop with Ctrl-C.")
        yield

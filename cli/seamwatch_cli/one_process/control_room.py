"""What `seamwatch run` keeps for the control room, and the servers that it starts on live cameras."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from sqlalchemy.exc import DBAPIError

from seamwatch.errors import PortTakenError, SeamwatchError
from seamwatch.inputs import Inputs
from seamwatch.site import Site
from seamwatch.v1.events_pb2 import Event
from seamwatch_cli.extras import needing_extra
from seamwatch_cli.one_process.results import Results
from seamwatch_cli.terminal import complain, say
from seamwatch_storage.board import Board
from seamwatch_storage.evidence.collector import Collector
from seamwatch_storage.evidence.folder import EvidenceFolder
from seamwatch_storage.evidence.recent_footage import RecentFootage
from seamwatch_storage.gallery import Gallery

COLLECT_SECONDS = 0.25


class ControlRoom:
    def __init__(self, site: Site, results: Results) -> None:
        self._site, self._results, settings = site, results, site.evidence
        self.board, self.inputs = Board(site), Inputs(site.drive_report_seconds)
        self.gallery = Gallery(self.inputs.post)
        self.footage = RecentFootage(settings.before_seconds + settings.after_seconds)
        folder = site.path(settings.folder) if settings.folder else results.folder / "evidence"
        self._evidence = EvidenceFolder(folder, settings)
        self.collector = Collector(self._evidence, self.footage, settings, complain)
        results.listeners.append(lambda event: self.collector.note(event, time.time()))

    @contextmanager
    def serving(self, on_console: Callable[[str], object] | None) -> Iterator[None]:
        self.board.recall(self._results.store.open_alarms(), self._results.store.latest_actions())
        done = threading.Event()
        with ExitStack() as running:
            running.enter_context(ThreadPoolExecutor(1)).submit(self._collect_until, done)
            running.callback(done.set)
            if self._unless_taken("api", lambda: self._start_api(running)):
                self._start_clients(running, on_console)
            say("Watching. Stop with Ctrl-C.")
            yield

    def _start_api(self, running: ExitStack) -> None:
        from seamwatch_storage.api import Backing, start_api  # Recordings need no server, and gRPC is slow to import.

        backing = Backing(self._results.store, self.board, self.gallery, self._evidence, self._record, self.inputs.post)
        running.callback(start_api(self._site, self._site.api.listen, backing).stop, None)

    def _start_clients(self, running: ExitStack, on_console: Callable[[str], object] | None) -> None:
        from seamwatch_console.service import console_url, serving_console

        site = self._site
        if self._unless_taken("console", lambda: running.enter_context(serving_console(lambda: site))):
            say(f"The console is at {console_url(site)}, and the API on {site.api.listen}.")
            if on_console:
                on_console(console_url(site))
        if site.gateway:
            with needing_extra("gateway"):
                from seamwatch_gateway.service import serving_gateway

            running.enter_context(serving_gateway(site))

    def _unless_taken(self, section: str, start: Callable[[], object]) -> bool:
        """A second run on one computer goes without the default ports, but a port that was asked for must be had."""
        try:
            start()
        except PortTakenError:
            if self._site.model_fields_set & ({"api", "console", "gateway"} if section == "api" else {section}):
                raise
            say(f"There is no {section}: {getattr(self._site, section).listen} is taken, so set `{section}.listen`.")
            return False
        return True

    def _record(self, action: Event) -> None:
        try:
            self._results.add([action], None)
        except (DBAPIError, OSError):
            raise SeamwatchError("the database cannot be written") from None

    def _collect_until(self, done: threading.Event) -> None:
        while not done.wait(COLLECT_SECONDS):
            self.collector.work(time.time())

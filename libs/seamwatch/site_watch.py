"""Follows the site file while a service runs."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from seamwatch.cluster.logs import log
from seamwatch.errors import SeamwatchError
from seamwatch.hardware import Device
from seamwatch.limits import MAX_SITE_FILE_BYTES
from seamwatch.site import Site, load_site

LOOK_SECONDS = 1
LIVE_SETTINGS = ("cameras", "priorities", "time_zone", "shifts")
"""The others decide connections and ports, and apply at the next start."""


class SiteWatch:
    def __init__(self, path: Path, device: Device | None = None) -> None:
        self._path, self._device = path, device
        self._tried = self._seen = self._content()
        self.site = load_site(path).on(device)
        self.is_current = True
        self.listeners: list[Callable[[Site], None]] = []

    def follow(self, stop: threading.Event) -> None:
        while not stop.wait(LOOK_SECONDS):
            self.look()

    def look(self) -> None:
        """Take a file that is the same twice running: half of one may be valid, and lack most of its cameras."""
        before, self._seen = self._seen, self._content()
        if self._seen != before or self._seen == self._tried:
            return
        try:
            changed = load_site(self._path).on(self._device)
        except SeamwatchError as fault:
            self._tried, self.is_current = self._seen, False
            log.error("%s; keeping the site file as it was", fault)
            return
        if self._content() == self._seen:
            self._tried, self.is_current = self._seen, True
            self._adopt(changed)

    def _adopt(self, changed: Site) -> None:
        site = self.site.model_copy(update={name: getattr(changed, name) for name in LIVE_SETTINGS})
        if waiting := [name for name, value in site if value != getattr(changed, name)]:
            log.warning("the changes to %s apply only after a restart", ", ".join(waiting))
        self.site = site
        log.info("took the changed site file, with %d cameras", len(site.cameras))
        for listener in self.listeners:
            listener(site)

    def _content(self) -> bytes | None:
        with suppress(OSError), self._path.open("rb") as file:
            return file.read(2 * MAX_SITE_FILE_BYTES)
        return None

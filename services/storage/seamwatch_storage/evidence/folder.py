"""The folder of evidence. A file's name is its alarm's ID, and it expires by age and by the folder's size."""

import os
import re
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from seamwatch.control_settings import EvidenceSettings
from seamwatch.errors import SeamwatchError

PICTURE, CLIP = ".jpg", ".mp4"
LEAST_FREE_BYTES = 500e6
"""The disk may hold the database too, which matters more."""
DAY = 86_400
_OWN_FILE = re.compile(r"[0-9a-f]{32}\.(jpg|mp4|part)")


class EvidenceFolder:
    def __init__(self, path: Path, settings: EvidenceSettings) -> None:
        self.path, self._settings = path, settings
        self._bytes = 0

    def find(self, event_id: str, suffix: str) -> Path | None:
        name = event_id + suffix
        return self.path / name if _OWN_FILE.fullmatch(name) and (self.path / name).is_file() else None

    def write(self, event_id: str, suffix: str, write: Callable[[Path], object], now: float) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self.path).free < LEAST_FREE_BYTES:
            raise SeamwatchError(f"{self.path} has under {LEAST_FREE_BYTES / 1e6:.0f} MB free")
        unfinished = self.path / f"{uuid.uuid4().hex}.part"  # Replicas may share the folder.
        try:
            write(unfinished)
            self._bytes += unfinished.stat().st_size
            unfinished.replace(self.path / (event_id + suffix))
        finally:
            unfinished.unlink(missing_ok=True)
        if self._bytes > self._settings.gigabytes * 1e9:
            self.expire(now)

    def expire(self, now: float) -> None:
        files = []
        with suppress(FileNotFoundError):
            for entry in os.scandir(self.path):
                if _OWN_FILE.fullmatch(entry.name):
                    with suppress(FileNotFoundError):
                        files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        self._bytes, most = sum(size for _, size, _ in files), self._settings.gigabytes * 1e9
        # Once over, it makes some room, or every new file would need another search.
        target = 0.95 * most if self._bytes > most else most
        for written, size, path in sorted(files):
            if self._bytes <= target and now - written < self._settings.days * DAY:
                break
            Path(path).unlink(missing_ok=True)
            self._bytes -= size

"""Writes a command's output file so that a failure leaves the one that was there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from seamwatch.errors import SeamwatchError


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    if path.is_dir():
        raise SeamwatchError(f"{path} is a folder, and --out wants a file")
    if path.is_symlink() or (path.exists() and not path.is_file()):  # Such as /dev/stdout, which must not be replaced.
        with path.open("w", encoding="utf-8") as file:
            yield file
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(path.name + ".part")
    try:
        with unfinished.open("w", encoding="utf-8") as file:
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)

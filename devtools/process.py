"""A child process that can be killed, frozen and started again."""

import ctypes
import itertools
import random
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

Result = TypeVar("Result")

_PRCTL = getattr(ctypes.CDLL(None), "prctl", None)
_SET_PARENT_DEATH_SIGNAL = 1
_PORTS = itertools.cycle(random.SystemRandom().sample(range(10_000, 32_000), 22_000))
"""Below those that the system hands out, one of which a connection could take before its server starts."""


def free_port() -> int:
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_PORTS))):
            return port


def wait_until(condition: Callable[[], Result], seconds: float = 60, what: object = "") -> Result:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"not within {seconds} s: {what or condition}")
        time.sleep(0.05)
    return result


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _die_with_parent() -> None:
    """Leave no server behind when a test run is killed."""
    if _PRCTL:
        _PRCTL(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


class Process:
    def __init__(self, command: Sequence[object], log: Path, port: int | None = None, **options: Any) -> None:
        self.command, self.log, self.port, self._options = [str(part) for part in command], log, port, options
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._child
        return self._child.pid

    @property
    def is_running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self, *, wait: bool = True) -> Self:
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=_die_with_parent,
                **self._options,
            )
        if wait:
            self.wait_until_ready()
        return self

    def wait_until_ready(self) -> None:
        if self.port:
            wait_until(lambda: self.is_ready() or not self.is_running, 120, self.log)
            if not self.is_running:
                raise RuntimeError(f"{self.command[0]} did not start:\n{self.log.read_text()[-3000:]}")

    def is_ready(self) -> bool:
        return self.port is not None and is_listening(self.port)

    def send(self, number: int) -> None:
        if self._child:
            self._child.send_signal(number)

    def wait(self, seconds: float = 60) -> int | None:
        return self._child.wait(seconds) if self._child else None

    def stop(self, number: int = signal.SIGTERM) -> int | None:
        self.send(number)
        self.send(signal.SIGCONT)
        try:
            return self.wait(30)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int | None:
        return self.stop(signal.SIGKILL)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()

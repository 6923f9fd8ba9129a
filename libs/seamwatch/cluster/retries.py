"""Trying again, with a pause that grows, and a log that does not repeat itself."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from kafka.errors import KafkaError

from seamwatch.cluster.clients import kafka_trouble
from seamwatch.cluster.logs import log
from seamwatch.cluster.scheduler import Steps, sleep
from seamwatch.cluster.writers import DisplacedError, StoppedError
from seamwatch.errors import SeamwatchError, describe

Result = TypeVar("Result")

FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 0.1, 2.0
REPEAT_LOG_SECONDS = 60


class PassingError(SeamwatchError):
    """A server or another replica is away. That is no fault of the camera."""


def retrying(
    attempt: Callable[[], Steps[Result]],
    stop: threading.Event,
    camera: str = "",
    on_fault: Callable[[str], None] | None = None,
) -> Steps[Result]:
    """Repeat until the attempt returns. Raise `StoppedError` if told to stop first."""
    pause, logged, logged_at = FIRST_RETRY_SECONDS, "", 0.0
    while not stop.is_set():
        began = time.monotonic()
        try:
            return (yield from attempt())
        except StoppedError:
            break
        except Exception as error:
            text = kafka_trouble(error) if isinstance(error, KafkaError) else describe(error)
            if not stop.is_set() and (text != logged or began > logged_at + REPEAT_LOG_SECONDS):
                expected = isinstance(error, KafkaError | SeamwatchError | OSError)
                log.warning("%s; trying again", text, extra={"camera": camera}, exc_info=not expected)
                logged, logged_at = text, began
            if on_fault and not isinstance(error, KafkaError | PassingError | DisplacedError):
                on_fault(text)
        pause = FIRST_RETRY_SECONDS if time.monotonic() - began > 10 else min(1.5 * pause, LAST_RETRY_SECONDS)
        if not stop.is_set():
            yield from sleep(pause)
    raise StoppedError


def keep_trying(attempt: Callable[[], Result], stop: threading.Event) -> Result:
    """The same, on a thread of one's own."""

    def at_once() -> Steps[Result]:
        yield from ()
        return attempt()

    pauses = retrying(at_once, stop)
    try:
        while not stop.wait(next(pauses)):
            pass
    except StopIteration as done:
        return done.value
    raise StoppedError

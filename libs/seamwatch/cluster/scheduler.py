"""Runs any number of cameras on a few threads.

A camera's work is a generator. Where it would wait, it yields the most seconds to wait for, and is resumed then or as
soon as it is woken. What must block, such as a request to Kafka, goes `aside`, where it holds up no other camera.
"""

import heapq
import itertools
import math
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from seamwatch.cluster.logs import log

Result = TypeVar("Result")
Steps = Generator[float, None, Result]

ASIDE_THREADS = 4
FIRST_POLL_SECONDS, LAST_POLL_SECONDS = 0.01, 0.25


def until(condition: Callable[[], object]) -> Steps[None]:
    pause = FIRST_POLL_SECONDS
    while not condition():
        yield pause
        pause = min(2 * pause, LAST_POLL_SECONDS)


def sleep(seconds: float) -> Steps[None]:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        yield left


class Task:
    def __init__(self, scheduler: "Scheduler", work: Callable[["Task"], Steps[None]]) -> None:
        self._scheduler = scheduler
        self.stopping, self.ended = threading.Event(), threading.Event()
        self.steps = work(self)
        self.due = math.inf
        self.running_since: float | None = None

    def wake(self) -> None:
        self._scheduler.resume(self, 0)

    def stop(self) -> None:
        """Its generator is closed at its next yield."""
        self.stopping.set()
        self.wake()

    def aside(self, blocking: Callable[[], Result]) -> Steps[Result]:
        future = self._scheduler.aside.submit(blocking)
        future.add_done_callback(lambda _: self.wake())
        try:
            while not future.done():
                yield LAST_POLL_SECONDS * 20
        finally:
            future.cancel()
        return future.result()


class Scheduler:
    def __init__(self, threads: int) -> None:
        self.aside = ThreadPoolExecutor(ASIDE_THREADS)
        self._queue: list[tuple[float, int, Task]] = []
        """An entry whose time is no longer its task's is void."""
        self._order = itertools.count()
        self._changed = threading.Condition()
        for _ in range(threads):
            threading.Thread(target=self._work, daemon=True).start()

    def start(self, work: Callable[[Task], Steps[None]]) -> Task:
        (task := Task(self, work)).wake()
        return task

    def resume(self, task: Task, seconds: float) -> None:
        with self._changed:
            if (due := time.monotonic() + seconds) < task.due:
                task.due = due
                self._enqueue(task)

    def _enqueue(self, task: Task) -> None:
        if task.running_since is None and not task.ended.is_set():
            heapq.heappush(self._queue, (task.due, next(self._order), task))
            self._changed.notify()

    def _work(self) -> None:
        while True:
            task, seconds = self._take(), None
            try:
                seconds = task.steps.close() if task.stopping.is_set() else next(task.steps, None)  # type: ignore[func-returns-value]
            except Exception:
                log.exception("a camera's task has failed")
            with self._changed:
                if seconds is None:
                    task.ended.set()
                task.running_since, task.due = None, min(task.due, time.monotonic() + (seconds or 0))
                self._enqueue(task)

    def _take(self) -> Task:
        with self._changed:
            while True:
                due, _, task = self._queue[0] if self._queue else (math.inf, 0, None)
                if task and (due != task.due or task.running_since is not None):
                    heapq.heappop(self._queue)
                elif task and due <= (now := time.monotonic()):
                    heapq.heappop(self._queue)
                    task.due, task.running_since = math.inf, now
                    return task
                else:
                    self._changed.wait(min(60, due - time.monotonic()))

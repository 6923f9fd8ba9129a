"""The site file changes under running cameras, and one camera holds up no other."""

import math
import threading

from helpers import write_site

from devtools.process import wait_until
from seamwatch.cluster.scheduler import Scheduler, sleep
from seamwatch.site_watch import SiteWatch


def test_a_changed_file_is_taken_only_when_it_is_whole_and_right(tmp_path):
    site = write_site(tmp_path, {"id": "a", "source": "x"})
    watch = SiteWatch(site)

    def cameras_after_a_look():
        watch.look()
        return list(watch.site.by_id)

    write_site(tmp_path, {"id": "b", "source": "x"})
    assert cameras_after_a_look() == ["a"]
    write_site(tmp_path, {"id": "b", "source": "x"}, {"id": "c", "source": "x"}, batch_size=3)
    assert [cameras_after_a_look(), cameras_after_a_look(), watch.site.batch_size] == [["a"], ["b", "c"], 8]
    for spoil in (lambda: site.write_text("cameras: ["), site.unlink):
        spoil()
        assert [cameras_after_a_look(), cameras_after_a_look(), watch.is_current] == [["b", "c"], ["b", "c"], False]


def test_a_camera_that_blocks_or_fails_holds_up_no_other():
    scheduler, gate, done, closed = Scheduler(1), threading.Event(), [], []

    def blocked(task):
        done.append((yield from task.aside(gate.wait)))

    def failing(_):
        yield 1 / 0

    def waiting(_):
        try:
            yield from sleep(0.01)
            done.append("slept")
            yield math.inf
            done.append("woken")
            yield math.inf
        finally:
            closed.append(True)

    *_, task = map(scheduler.start, [blocked, failing, waiting])
    wait_until(lambda: done == ["slept"])
    task.wake()
    wait_until(lambda: done == ["slept", "woken"])
    gate.set()
    task.stop()
    wait_until(lambda: done == ["slept", "woken", True] and closed)

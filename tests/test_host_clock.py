"""A host clock that is briefly wrong does no harm, and a true step is followed."""

import threading
import time
from itertools import pairwise

import pytest
from helpers import START_US, numbered_pictures

from devtools.cameras import http_camera
from devtools.process import free_port, wait_until
from seamwatch.images import jpeg
from seamwatch.times import SECOND, now_us
from seamwatch_ingest import live
from seamwatch_ingest.host_clock import HostClock
from seamwatch_ingest.stamper import Stamper

DAY, STEP = 86_400 * SECOND, 100_000


def errors(wrong_by):
    """Return how far from the true time each reading is over a minute, by tenths of a second."""
    elapsed = 0
    clock = HostClock(lambda: START_US + elapsed + wrong_by(elapsed / SECOND), lambda: elapsed)
    found = {}
    for elapsed in range(round(clock.seconds_to_settle() * SECOND), 60 * SECOND, STEP):
        found[elapsed / SECOND] = clock.now_us() - START_US - elapsed
    return found


@pytest.mark.parametrize("error", [DAY, -DAY, 3 * SECOND])
@pytest.mark.parametrize(("since", "until"), [(5, 5.4), (5, 14.9), (30, 30.1)])
def test_a_brief_fault_is_passed_over(error, since, until):
    assert set(errors(lambda seconds: error * (since <= seconds < until)).values()) == {0}


@pytest.mark.parametrize(("since", "until"), [(0, 0.4), (0, 1.9), (1.9, 2.3), (1, 9)])
def test_so_is_a_clock_that_is_ahead_as_the_process_starts(since, until):
    assert set(errors(lambda seconds: DAY * (since <= seconds < until)).values()) == {0}


def test_faults_that_recur_do_not_add_up_to_a_step():
    assert set(errors(lambda seconds: DAY * (seconds % 5 > 1)).values()) == {0}


@pytest.mark.parametrize("step", [DAY, -DAY, 3 * SECOND])
def test_a_true_step_is_followed_after_ten_seconds(step):
    found = errors(lambda seconds: step * (seconds >= 20))
    assert found == {seconds: step * (seconds >= 30) for seconds in found}


def test_drift_is_followed_at_once():
    assert errors(lambda seconds: round(seconds * 50_000))[59] == 59 * 50_000


@pytest.mark.parametrize("state", ["streaming", "connecting", "offline"])
def test_a_live_cameras_times_stay_true_while_the_clock_is_a_day_ahead(monkeypatch, state):
    records, stop, true_time = [], threading.Event(), time.time_ns
    clock = HostClock()
    monkeypatch.setattr(clock, "seconds_to_settle", lambda: 0)
    monkeypatch.setattr(live, "HOST_CLOCK", clock)
    monkeypatch.setattr(live, "SILENCE_SECONDS", 0)
    with http_camera([jpeg(picture) for picture in numbered_pictures(5)], 25) as url:
        source = f"http://127.0.0.1:{free_port()}/" if state == "offline" else url
        camera = live.LiveCamera(source, 25, Stamper("{}", None), records.append)
        thread = threading.Thread(target=camera.run, args=[stop], kwargs={"give_up_on_login": False})

        def more_records():
            wanted = len(records) + 3
            wait_until(lambda: (state == "offline" and camera.tick()) or len(records) >= wanted)

        began = now_us()
        thread.start()
        try:
            if state != "connecting":
                more_records()
            with monkeypatch.context() as fault:
                fault.setattr(time, "time_ns", lambda: true_time() + 1000 * DAY)
                more_records()
            more_records()
        finally:
            stop.set()
            thread.join()
    times = [record.time_us for record in records]
    assert all(a < b for a, b in pairwise([began, *times, now_us() + SECOND]))
    assert not any(record.clock_step_us for record in records)

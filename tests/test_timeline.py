from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seamwatch.times import SECOND
from seamwatch_ingest.timeline import Timeline

STEP = 40_000
HOST = 1000 * SECOND


def place(stamps, arrivals=None, reorders=False, **options):
    timeline = Timeline(last=0)
    timeline.restart(STEP, reorders=reorders, **options)
    if arrivals is None:
        timeline.pin(stamps[0], HOST)
    placed = [
        timeline.place(pts, keyframe=index == 0, arrival=None if arrivals is None else int(arrivals[index]))
        for index, pts in enumerate(stamps)
    ]
    return np.array(placed), timeline


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([0, 1, 3, 4], [0, 1, 3, 4]),
        ([None, None, None], [0, 1, 2]),
        ([None, 7, 8], [0, 1, 2]),
        ([0, None, 2, 3], [0, 1, 2, 3]),
        ([0, 0, 2, 2, 4], [0, 1, 2, 3, 4]),
        ([5, 5, 5, 6, 7], [0, 1, 2, 3, 4]),
        ([900, 901, 0, 1], [0, 1, 2, 3]),
        ([0, 1, 90_000, 90_001], [0, 1, 2, 3]),
    ],
)
def test_timestamps_that_jump_repeat_or_are_missing(frames, expected):
    times, _ = place([frame and frame * STEP for frame in frames], longest_jump=10 * SECOND)
    assert times.tolist() == [HOST + frame * STEP for frame in expected]


@given(st.lists(st.none() | st.integers(-(10**10), 10**10), min_size=2, max_size=40), st.booleans())
def test_time_rises_whatever_the_timestamps(stamps, live):
    times, _ = place(stamps, [HOST + index * STEP for index in range(len(stamps))] if live else None)
    assert all(a < b for a, b in pairwise(times))


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_b_frames_keep_their_display_order_while_the_clock_is_followed(seed, run):
    rng = np.random.default_rng(seed)
    order = [0]
    while len(order) < 200:
        order += [len(order) + run, *(len(order) + rng.permutation(run))]
    arrivals = HOST + np.arange(len(order)) * STEP + rng.exponential(30_000, len(order))
    times, _ = place([int(frame) * STEP for frame in order], arrivals, reorders=True)
    assert np.diff(times[np.argsort(order)]) == pytest.approx(STEP, rel=0.2)


@pytest.mark.parametrize("camera_rate", [0.999, 1.001, 0.5, 1.5])
def test_a_camera_whose_clock_runs_wrong_stays_near_the_hosts(camera_rate):
    arrivals = HOST + np.arange(20_000) * STEP
    times, timeline = place([round(frame * STEP * camera_rate) for frame in range(20_000)], arrivals)
    assert np.abs(times - arrivals).max() < (SECOND if abs(camera_rate - 1) > 0.1 else 1000)
    assert timeline.take_clock_step() == 0


def test_network_jitter_does_not_reach_capture_time():
    arrivals = HOST + np.maximum.accumulate(np.arange(500) * STEP + np.random.default_rng(0).uniform(0, 200_000, 500))
    times, _ = place([frame * STEP for frame in range(500)], arrivals)
    assert np.diff(times) == pytest.approx(STEP, rel=0.021)


@pytest.mark.parametrize("step", [3600 * SECOND, -3600 * SECOND])
def test_a_step_of_the_hosts_clock_is_recorded_and_leaves_the_frame_rate(step):
    arrivals = HOST * 10 + np.arange(100) * STEP + step * (np.arange(100) >= 50)
    times, timeline = place([frame * STEP for frame in range(100)], arrivals)
    assert timeline.take_clock_step() == step
    assert np.diff(times[50:]) == pytest.approx(STEP, rel=0.021)

"""The rules that read the picture: belt, speed advice, size and the camera's health."""

import numpy as np
import pytest
from box_belts import START, Lump, judge, observe, times
from hypothesis import given, settings
from hypothesis import strategies as st
from picture_belts import SPEED, Rig, during, riding, story, watch, with_clock

from seamwatch.settings import Calibration
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event, RulesState
from seamwatch.v1.frames_pb2 import DRIVE_RUNNING, DRIVE_STOPPED
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_rules.plane import Plane
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker

CLEARED = Event.STATE_CLEARED
BELT = {"retention": {}, "blockage": {}, "belt": {}}
SEEDS = range(6)


def stopping(*spans):
    return during(*spans, value=0, otherwise=1)


def pile(until=99):
    return lambda time, _: [(0, across) for across in (-0.3, 0, 0.3) if time < until]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stopped_belt_is_one_alarm_and_no_retention(seed):
    def flickering(time, picture):
        return with_clock(time, picture * (1 + 0.05 * np.sin(40 * time)))

    events = judge(Rig(seed, stopping((4, 11)), spoil=flickering).observe(14, riding(), rules=BELT))
    assert story(events) == ["belt_stopped", "belt_stopped belt_running"]
    assert [(event.time_us - START) / SECOND for event in events] == pytest.approx([6.2, 12.2], abs=0.4)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jam_on_a_running_belt_is_a_blockage_even_if_scada_says_stopped(seed):
    events = judge(Rig(seed, drive=lambda _: DRIVE_STOPPED).observe(4, pile(), rules=BELT))
    assert story(events) == ["retention"] * 3 + ["blockage"]


@pytest.mark.parametrize(
    ("drive", "alarms"),
    [
        (during((4, 99), value=DRIVE_STOPPED, otherwise=DRIVE_RUNNING), {}),
        (lambda _: DRIVE_RUNNING, {"belt_stopped drive_running": 6.2}),
        (during((0, 9), value=DRIVE_STOPPED), {"belt_stopped": 9}),
        (during((0, 6), value=DRIVE_STOPPED, otherwise=DRIVE_RUNNING), {"belt_stopped drive_running": 16}),
    ],
    ids=["planned", "slipping", "stale report", "failed start"],
)
def test_the_drives_report(drive, alarms):
    events = judge(Rig(1, stopping((4, 99)), drive=drive).observe(17, riding(), rules=BELT))
    assert dict(zip(story(events), times(events, "belt_stopped"), strict=True)) == pytest.approx(alarms, abs=0.4)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_belts_speed_and_a_slow_belt(seed):
    rig, tracker, rules = Rig(seed, during((5, 12), value=0.4, otherwise=1)), Tracker(), Rules("belt")
    events, speeds = [], []
    for observation in rig.observe(14, rules=BELT, calibration=rig.calibration(width_mm=1200)):
        events += rules.update(tracker.update(observation))
        speeds.append(rules.status().belt_metres_a_second)
    assert story(events) == ["belt_slow", "belt_slow speed_restored"]
    assert [np.median(speeds[20:50]), np.median(speeds[60:110])] == pytest.approx([1.2 * SPEED, 0.48 * SPEED], rel=0.05)


@pytest.mark.parametrize("seed", SEEDS)
def test_advice_follows_the_lumps_and_only_an_empty_belt_means_stop(seed):
    def lumps(time, travelled):
        return riding(0.3)(time, travelled) if time < 5 else []

    rules = {"belt": {"empty_seconds": 3}, "speed_advice": {"empty_seconds": 5}}
    events = judge(Rig(seed, bare=during((15, 22))).observe(25, lumps, rules=rules))
    assert story(events) == [
        "speed_advice high",
        "speed_advice low",
        "belt_empty",
        "speed_advice stop",
        "speed_advice low",
        "belt_empty belt_loaded",
    ]
    assert events[3].time_us >= START + 20 * SECOND


def test_thin_dust_is_not_an_empty_belt():
    rig = Rig(spoil=lambda time, picture: picture if time < 5 else 0.35 * picture + 90)
    assert story(
        judge(rig.observe(12, rules={"belt": {"empty_seconds": 2}, "speed_advice": {"empty_seconds": 2}}))
    ) == ["speed_advice low"]


def test_a_buried_jam_clears_once_the_conveyor_is_seen_empty():
    events = judge(Rig(bare=during((8, 99))).observe(16, pile(until=8), rules=BELT))
    assert [each for each in story(events) if each.startswith("blockage")] == ["blockage", "blockage conveyor_empty"]
    assert 9 < times(events, "blockage", CLEARED)[0] < 14


@pytest.mark.parametrize(
    ("reason", "change"),
    [
        ("dust_or_cover", lambda picture: 0.08 * picture + 150),
        (
            "dark",
            lambda picture: 0.03 * picture + np.random.default_rng(int(picture.sum())).normal(5, 1, picture.shape),
        ),
    ],
)
def test_a_blind_camera_clears_nothing_and_gives_no_advice(reason, change):
    blind = during((5, 13))
    rig = Rig(spoil=lambda time, picture: with_clock(time, change(picture) if blind(time) else picture))
    tracker, rules, events = Tracker(), Rules("belt"), []
    for observation in rig.observe(19, pile(), hidden=blind, rules={**BELT, "speed_advice": {"empty_seconds": 1}}):
        events += rules.update(tracker.update(observation))
        if 5.3 < (observation.time_us - START) / SECOND < 13:
            assert (rules.status().quality, rules.status().advice) == (CameraStatus.QUALITY_BLIND, 0)
    assert story(events)[4:] == [
        "speed_advice low",
        "speed_advice unknown",
        f"camera_blind {reason}",
        "camera_blind picture_returned",
        "speed_advice low",
    ]


def test_a_frozen_picture_is_blind_and_a_still_scene_is_not():
    kept = {}
    frozen = Rig(spoil=lambda time, picture: with_clock(time, kept.setdefault(min(time, 3), picture)))
    assert story(judge(frozen.observe(10, rules={}))) == ["camera_blind frozen"]
    assert judge(Rig(pace=lambda _: 0).observe(10, rules={})) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_camera_that_is_knocked_aside(seed):
    rig = Rig(
        seed,
        spoil=lambda time, picture: with_clock(time, np.roll(picture, (8, 16), (0, 1)) if 8 < time < 16 else picture),
    )
    events, states = watch(rig.observe(20, riding(), rules={}))
    if rig.on_belt.mean() > 0.75:
        assert (events, states[-1]["camera_moved"]) == ([], "no_landmarks")
    else:
        assert story(events) == ["camera_moved", "camera_moved view_restored"]
        assert 10 < times(events, "camera_moved")[0] < 14


@pytest.mark.parametrize("seed", SEEDS)
def test_a_knock_shows_in_a_scene_where_nothing_moves(seed):
    rig = Rig(seed, lambda _: 0, spoil=lambda time, picture: np.roll(picture, (8, 16), (0, 1)) if time > 8 else picture)
    assert story(judge(rig.observe(14, rules={}))) == ["camera_moved"]


@pytest.mark.parametrize("seed", SEEDS)
def test_light_a_passer_by_and_a_belt_that_jogs_move_no_camera(seed):
    def busy(time, picture):
        picture = (
            picture * (0.5 if time > 12 else 1) * np.linspace(1, 1.5 if time > 7 else 1, picture.shape[1])[:, None]
        )
        picture[30:, 20 : 80 if 9 < time < 17 else 20] = 30
        return picture

    assert judge(Rig(seed, stopping((0, 7), (9, 99)), spoil=busy).observe(20, riding(), rules={})) == []


def test_a_belt_that_fills_the_picture_may_stop_anywhere():
    assert judge(Rig(1, stopping((0, 7), (17, 99))).observe(25, rules={})) == []


def test_a_snapshot_at_any_frame_changes_nothing():
    rig = Rig(2, stopping((5, 9)), during((11, 14)), lambda time, picture: picture * (0.02 if time > 15 else 1))
    rules = {**BELT, "speed_advice": {"empty_seconds": 2}, "size": {"oversize": 150}, "presence": {"labels": "lump"}}
    tracker, steady, restarted, events = Tracker(), Rules("belt"), Rules("belt"), []
    for record in map(tracker.update, rig.observe(18, riding(), rules=rules, calibration=rig.calibration())):
        restarted = Rules("belt", RulesState.FromString(restarted.save().SerializeToString()))
        events += (expected := steady.update(record))
        assert restarted.update(record) == expected
    assert restarted.save() == steady.save()
    assert {"belt_stopped", "size", "oversize", "camera_blind", "speed_advice"} <= {event.kind for event in events}


def pinhole(tilt, height):
    """Return where a camera that looks down the belt sees a place on it, in pixels, and its pixels a millimetre."""

    def project(across, along):
        depth = height / np.cos(tilt) + along * np.sin(tilt)
        return np.array([640 + 900 * across / depth, 360 - 900 * along * np.cos(tilt) / depth]), 900 / depth

    corners = [project(*place)[0] / (1280, 720) for place in [(-400, -400), (400, -400), (400, 600), (-400, 600)]]
    return project, {"points": np.array(corners).tolist(), "width_mm": 800, "length_mm": 1000}


@settings(max_examples=25)
@given(st.floats(0, 1), st.floats(1800, 3000), st.floats(-300, 300), st.sampled_from([60, 90, 140, 250, 420]))
def test_a_lumps_size_is_right_wherever_it_is_in_the_perspective(tilt, height, across, millimetres):
    project, calibration = pinhole(tilt, height)

    class Ball(Lump):
        def box(self, time):
            centre, scale = project(across, 1400 - 700 * time)
            return np.r_[centre - scale * millimetres / 2, centre + scale * millimetres / 2] if time < 3 else None

    events = judge(observe([Ball([])], 6.5, fps=25, jitter=0.3, rules={"size": {}}, calibration=calibration))
    [size] = [event.details for event in events if event.kind == "size"]
    assert (size.millimetres, size.value) == (
        pytest.approx(millimetres, rel=0.06),
        "medium" if millimetres <= 100 else "large",
    )
    assert [e.details.reason for e in events if e.kind == "oversize"] == ["", "passed"] * (millimetres > 300)


def test_a_calibration_must_be_a_convex_figure_and_ends_at_its_horizon():
    with pytest.raises(ValueError, match="in order around it"):
        Calibration(points=[[0, 0], [1, 1], [1, 0], [0, 1]], width_mm=10, length_mm=10)
    plane = Plane(Calibration(points=[[0, 1], [1, 1], [0.6, 0.6], [0.4, 0.6]], width_mm=800, length_mm=900))
    assert plane.millimetres(np.array([[0.6, 0.6]]))[0] == pytest.approx([800, 900])
    assert np.isnan(plane.scale(0.5, 0.4, 1))

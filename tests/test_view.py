"""What the view must tell apart, and what the rules say when it cannot."""

import cv2
import numpy as np
import pytest
from box_belts import ALL_RULES, START, Lump, counts, judge, observe, passing, stamp_for, sticking, times
from picture_belts import FPS, Rig, during, riding, story, watch

from seamwatch.site import Camera
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch.view_sample import LOOK_BACK
from seamwatch_cli.one_process.saved_views import SavedView
from seamwatch_detector.view_sampler import ViewSampler
from seamwatch_rules.baseline import Baseline
from seamwatch_rules.rules import Rules
from seamwatch_rules.view.thresholds import UNABLE_SECONDS
from seamwatch_tracker.tracker import Tracker

JAMS = {"retention": {}, "blockage": {}}
SEEDS = range(4)


def sticks(at):
    """A lump that rides in and sticks in the middle of the picture."""
    return lambda time, _: [(0.6 * min(0, time - at), 0)]


def count_line(rig):
    ends = [rig.belt.project(0, across)[0] / rig.belt.view.size for across in (-0.5, 0.5)]
    return {"count": {"line": np.clip(ends, 0, 1).round(3).tolist()}}


@pytest.mark.parametrize("seed", SEEDS)
def test_what_sticks_is_retained_though_the_model_never_sees_it(seed):
    events = judge(Rig(seed).observe(10, sticks(6), hidden=lambda _: True, rules=JAMS))
    assert story(events) == ["retention"]
    assert 7.3 < times(events, "retention")[0] < 10


@pytest.mark.parametrize("seed", SEEDS)
def test_a_lump_beside_the_belt_is_no_retention(seed):
    assert judge(Rig(seed).observe(9, lambda *_: [(0, -0.68), (0, 0.68)], rules=JAMS)) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stop_on_fine_coal_is_raised_without_naming_the_belt_rule(seed):
    rig = Rig(seed, during((5, 99), value=0, otherwise=1))
    assert story(judge(rig.observe(9, rules=JAMS))) == ["belt_stopped"]


@pytest.mark.parametrize("seed", SEEDS)
def test_too_few_frames_are_a_gap_and_never_a_wrong_count(seed):
    rig = Rig(seed, lambda _: 2)
    events, states = watch(rig.observe(20, riding(0.5), fps=2, rules=count_line(rig)))
    assert (counts(events), states[-1]["count"]) == ((0, 0), "too_few_frames")
    assert "gap too_few_frames" in story(events)


def test_a_model_that_sees_nothing_is_found_out_and_raises_an_alarm():
    rig, blind_for = Rig(1), UNABLE_SECONDS + 15  # Its lumps are pale, so the picture shows what the model misses.
    events, states = watch(rig.observe(blind_for + 45, riding(), during((0, blind_for)), rules=count_line(rig)))
    assert states[30 * FPS]["count"] == "model_sees_nothing"
    [raised] = [event for event in events if event.details.rule == "count"]
    [cleared] = [event for event in events if event.clears == raised.id]
    assert story([raised, cleared]) == ["cannot_tell model_sees_nothing", "cannot_tell rule_working"]
    assert states[-1]["count"] == ""


def test_a_view_in_which_nothing_moves_cannot_tell_a_jam():
    events, states = watch(Rig(pace=lambda _: 0).observe(12, rules=JAMS))
    assert (events, states[FPS]["retention"], states[-1]["retention"]) == ([], "new_view", "no_motion")


def test_a_camera_that_sends_each_picture_three_times_gives_the_same_counts():
    rig, kept = Rig(), {}
    rules = JAMS | count_line(rig)
    plain = judge(rig.observe(8, riding(), fps=8, rules=rules))

    def repeating(frames):
        for number, frame in enumerate(frames):
            yield kept.setdefault(number // 3, frame)

    frames = rig.frames
    rig.frames = lambda *arguments: repeating(frames(*arguments))
    assert story(judge(rig.observe(8, riding(), fps=24, rules=rules))) == story(plain) == ["count"] * len(plain)
    assert len(plain) > 4


def test_a_picture_that_fades_slowly_is_blind_in_the_end():
    rig = Rig(spoil=lambda time, picture: 120 + (picture - 120) * max(0.05, 1 - time / 400))
    assert story(judge(rig.observe(420, fps=1, rules={}))) == ["camera_blind dust_or_cover"]


def test_a_belt_that_slows_gradually_is_slow_in_the_end():
    events = judge(Rig(pace=lambda time: 1 - time / 100).observe(60, rules={"belt": {}}))
    assert story(events) == ["belt_slow"]
    assert 40 < times(events, "belt_slow")[0] < 58


def test_a_baseline_forgets_nothing_in_hours():
    baseline = Baseline()
    for value in np.linspace(10, 1, 4 * 3600 * 3):
        baseline.learn(value)
    assert baseline.best == pytest.approx(10, rel=0.02)


@pytest.mark.parametrize("seed", SEEDS)
def test_dust_over_the_belt_alone_is_not_an_empty_belt(seed):
    over_belt = Rig(seed).on_belt
    rig = Rig(seed, spoil=lambda time, picture: np.where(over_belt & (time > 6), 0.06 * picture + 135, picture))
    events = judge(rig.observe(14, rules={"belt": {"empty_seconds": 2}, "speed_advice": {"empty_seconds": 2}}))
    assert not {"belt_empty", "speed_advice stop"} & set(story(events))
    assert "speed_advice low" in story(events)


def test_people_who_stand_still_are_no_blockage():
    people = [Lump([(0, x, 360), (9, x, 360)], label="person") for x in (300, 600, 900)]
    assert judge(observe(people, 6)) == []


def test_a_buried_blockage_is_not_cleared_from_the_far_side():
    pile = [sticking(2, 99, x, 120, hidden=[(6, 99)]) for x in (250, 400, 550)]
    events = judge(observe([*pile, passing(12, y=620), passing(18, y=120)], 21))
    [cleared] = times(events, "blockage", Event.STATE_CLEARED)
    assert cleared > 16


def test_a_change_of_the_pictures_shape_disturbs_nothing():
    observations = list(observe([sticking(2, 99, y=150), *(passing(at, 500) for at in (3, 5.05, 7))], 9))
    for observation in observations[150:]:
        observation.detections.width = 960
    events = judge(observations)
    assert (story([e for e in events if e.kind != "count"]), counts(events)) == (["retention"], (3, 0))


def test_a_track_from_before_a_restart_takes_no_new_lump():
    before = list(observe([passing(1.5)], 2, live=True, rules=ALL_RULES))
    after = list(observe([Lump([(0, 590, 360), (0.4, 600, 360), (2, 1100, 360)])], 2, live=True, rules=ALL_RULES))
    for observation in after:
        observation.time_us += 10 * SECOND
    events = judge(before + after)
    assert counts(events) == (2, 0)
    assert [event.time_us for event in events if event.kind == "gap"] == [START + 10 * SECOND]


def test_a_jam_that_covers_most_of_the_flow_grows_into_a_blockage():
    def slabs(time, _):
        return [(place + 0.6 * min(0, time - at), 0) for place, at in [(0.6, 4), (0, 6.5), (-0.6, 9)]]

    events = judge(Rig(5, radius=0.28).observe(14, slabs, rules=JAMS))
    assert story(events) == ["retention"] * 3 + ["blockage"]


def test_a_detector_that_starts_a_look_back_earlier_logs_the_same():
    frames = [(round(time * SECOND), cv2.resize(picture[..., 1], (160, 90))) for time, picture, _ in Rig().frames(7)]

    def logged(since_us):
        sampler = ViewSampler()
        for time_us, grey in frames:
            if time_us >= since_us:
                observation = Observation(time_us=START + time_us, stamp=stamp_for(JAMS))
                sampler.add(observation, grey, keyframe=time_us % SECOND == 0)
                if time_us >= 5 * SECOND:
                    yield observation

    whole = list(logged(0))
    assert list(logged(5 * SECOND - LOOK_BACK)) == whole
    assert sum(bool(observation.view.shifts) for observation in whole) == 8


def test_a_live_cameras_view_outlasts_a_restart(tmp_path):
    observations = list(Rig().observe(10, sticks(6), hidden=lambda _: True, live=True, rules=JAMS))
    tracker, rules, saved = Tracker(), Rules("belt"), SavedView(tmp_path, Camera(id="belt", source="rtsp://belt"))
    for observation in observations[:65]:
        rules.update(tracker.update(observation))
    saved.save(rules, now=True)
    restarted = Rules("belt", rules.save(with_view=False))
    saved.restore(restarted)
    assert story([event for each in observations[65:] for event in restarted.update(tracker.update(each))]) == [
        "retention"
    ]

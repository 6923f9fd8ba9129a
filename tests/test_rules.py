import pytest
from box_belts import START, Lump, counts, judge, observe, passing, random_belt, stamp_for, sticking, times
from hypothesis import given, settings
from hypothesis import strategies as st

from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event, RulesState
from seamwatch.v1.frames_pb2 import NoVideo
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker

CLEARED = Event.STATE_CLEARED
HOLD = 50 / 30


def reasons(events, kind):
    return [event.details.reason for event in events if event.kind == kind and event.state == CLEARED]


def pile(until=10, **more):
    return [sticking(2 + index, until, x=560 - 130 * index, **more) for index in range(3)]


@pytest.mark.parametrize("seed", range(24))
def test_any_belt_gives_its_count_and_one_alarm_a_stall(seed):
    observations, lumps, stalls = random_belt(seed, stalls=seed % 4)
    events = judge(observations)
    assert counts(events) == (lumps, 0)
    assert times(events, "retention") == [pytest.approx(at + HOLD + 0.45, abs=0.65) for at, _ in stalls]
    assert times(events, "retention", CLEARED) == [pytest.approx(until + 2, abs=1.4) for _, until in stalls]
    assert len(times(events, "blockage")) == len(times(events, "blockage", CLEARED)) == (len(stalls) == 3)


@settings(max_examples=25)
@given(st.sampled_from([5, 12, 25, 60]), st.floats(0, 4), st.integers(0, 999))
def test_jitter_neither_hides_a_stall_nor_fakes_one(fps, jitter, seed):
    creeping = Lump([(0, 300, 100), (9, 372, 100)])
    events = judge(observe([sticking(1, 99, size=(160, 130)), creeping], 9, fps=fps, jitter=jitter, seed=seed))
    [alarm] = events
    assert 1 + HOLD - 0.25 < times(events, "retention")[0] < 1 + 3.1 * HOLD
    assert alarm.details.box[1] > 0.3


@pytest.mark.parametrize(("pause", "alarms"), [(1.0, 0), (1.5, 0), (1.8, 1)])
def test_a_pause_must_last_the_rules_time(pause, alarms):
    assert len(times(judge(observe([sticking(2, 2 + pause)], 6)), "retention")) == alarms


def test_a_lump_that_goes_and_comes_back_is_not_still():
    swaying = Lump([(step * 0.8, 400 + 40 * (step % 2), 300) for step in range(12)])
    assert judge(observe([swaying], 8)) == []


def test_a_lump_that_creeps_slower_than_the_rule_stays_one_alarm():
    events = judge(observe([Lump([(0, 300, 300), (60, 390, 300)])], 60, fps=10))
    assert (len(times(events, "retention")), reasons(events, "retention")) == (1, [])


@pytest.mark.parametrize("hidden", [[(3, 5.5)], [(5, 7.5), (8.5, 11)]])
def test_a_stall_outlives_its_track(hidden):
    events = judge(observe([sticking(2, 13, hidden=hidden)], 17))
    assert len(times(events, "retention")) == 1
    assert times(events, "retention", CLEARED) == [pytest.approx(14.1, abs=0.2)]
    assert reasons(events, "retention") == ["moved_on"]


def test_lumps_that_pass_over_a_stall_neither_clear_it_nor_keep_it():
    flow = [passing(1 + 0.7 * index, y=370) for index in range(22)]
    events = judge(observe([sticking(2, 99, hidden=[(9, 99)]), *flow], 16))
    assert len(times(events, "retention")) == 1
    assert times(events, "retention", CLEARED) == [pytest.approx(11, abs=1.1)]


def test_a_lifted_lump_clears_as_unseen():
    events = judge(observe([sticking(2, 99, hidden=[(6, 99)])], 11))
    assert times(events, "retention", CLEARED) == [pytest.approx(9, abs=0.1)]
    assert reasons(events, "retention") == ["unseen"]
    assert events[1].clears == events[0].id


def test_a_mark_with_only_weak_boxes_raises_nothing():
    mark = [Lump([(0, 400, 300), (0.2, 400, 300)]), Lump([(0.21, 400, 300), (9, 400, 300)], score=0.3)]
    assert judge(observe(mark, 9)) == []


@pytest.mark.parametrize(("frames_in_ten", "alarms"), [(3, 0), (5, 1), (7, 1)])
def test_a_box_that_only_flickers_is_no_stall_but_an_often_missed_lump_is(frames_in_ten, alarms):
    hidden = [((ten + frames_in_ten - 0.5) / 30, (ten + 9.5) / 30) for ten in range(0, 300, 10)]
    assert len(times(judge(observe([Lump([(0, 400, 300), (10, 400, 300)], hidden=hidden)], 10)), "retention")) == alarms


def test_two_boxes_on_one_lump_are_one_stall():
    events = judge(observe([sticking(2, 99, size=(200, 160)), sticking(2, 99, x=440, size=(90, 80))], 6))
    assert len(times(events, "retention")) == 1


def test_only_the_zone_is_watched():
    lumps = [sticking(2, 99, y=100), passing(2, y=220), passing(2, y=600)]
    events = judge(observe(lumps, 6, zone=[[0, 0.5], [1, 0.5], [1, 1], [0, 1]]))
    assert [(event.kind, event.details.box[1] > 0.5) for event in events] == [("count", True)]


def test_a_blockage_needs_three_and_clears_when_they_move_on():
    events = judge(observe(pile(), 14))
    assert times(events, "blockage") == times(events, "retention")[2:]
    assert times(events, "blockage", CLEARED) == [pytest.approx(11.1, abs=0.2)]
    assert times(judge(observe(pile()[:2], 14)), "blockage") == []


def test_a_buried_jam_stays_a_blockage_until_flow_passes_it():
    joins_the_pile = sticking(14, 99, x=190, hidden=[(14.3, 99)])
    events = judge(observe([*pile(99, hidden=[(8, 99)]), joins_the_pile, passing(20)], 24))
    assert reasons(events, "retention") == ["unseen"] * 3
    assert times(events, "blockage", CLEARED) == [pytest.approx(19, abs=0.5)]


def test_a_jam_that_reappears_is_the_same_blockage():
    events = judge(observe(pile(20, hidden=[(8, 13)]), 24))
    assert len(times(events, "blockage")) == 1
    assert times(events, "blockage", CLEARED) == [pytest.approx(21.1, abs=0.2)]


def test_a_blockage_needs_no_retention_rule():
    assert [event.kind for event in judge(observe(pile(), 14, rules={"blockage": {}}))] == ["blockage"] * 2


@pytest.mark.parametrize(
    ("line", "lump", "expected"),
    [
        ([[0.5, 0], [0.5, 1]], passing(2), (1, 0)),
        ([[0.5, 1], [0.5, 0]], passing(2), (0, 1)),
        ([[0, 0.5], [1, 0.5]], Lump([(0, 600, 700), (2, 600, 50)]), (1, 0)),
        ([[0.5, 0], [0.5, 0.3]], passing(2), (0, 0)),
        ([[0.5, 0], [0.5, 1]], Lump([(0, 300, 300), (2, 900, 300), (4, 300, 300)]), (1, 1)),
        ([[0.5, 0], [0.5, 1]], Lump([(0, 300, 300), (1, 645, 300), (2, 300, 300)]), (0, 0)),
        ([[0.5, 0], [0.5, 1]], Lump([(0, 625, 300), (1, 1200, 300)]), (1, 0)),
        ([[0.5, 0], [0.5, 1]], sticking(2, 8, x=640), (1, 0)),
        ([[0.5, 0], [0.5, 1]], sticking(2, 8, x=640, hidden=[(3, 5.6)]), (1, 0)),
        ([[0.5, 0], [0.5, 1]], passing(2, hidden=[(1.6, 2.4)]), (1, 0)),
        ([[0.98, 0], [0.98, 1]], passing(3, size=(300, 200)), (1, 0)),
        ([[0.03, 0], [0.03, 1]], passing(3, size=(300, 200)), (1, 0)),
    ],
    ids=[
        "right",
        "left",
        "up",
        "beside",
        "back",
        "touch",
        "late-start",
        "stall",
        "new-track",
        "unseen",
        "exit-edge",
        "entry-edge",
    ],
)
def test_crossings(line, lump, expected):
    assert counts(judge(observe([lump], 11, jitter=2, rules={"count": {"line": line}}))) == expected


def test_time_in_a_gap_counts_towards_no_timer_and_clears_nothing():
    observations = list(observe([Lump([(0, 400, 300), (99, 400, 300)])], 40))
    kept = observations[:30] + observations[300:360] + observations[1100:]
    kept[30].gap = "no_video"
    kept[30:30] = [Observation(time_us=START + 5 * SECOND, no_video=NoVideo(fault="unplugged"))]
    events = judge(kept)
    assert [(event.kind, event.state) for event in events] == [
        ("camera_offline", Event.STATE_RAISED),
        ("camera_offline", CLEARED),
        ("gap", 0),
        ("retention", Event.STATE_RAISED),
        ("gap", 0),
    ]
    assert [events[2].details.reason, events[4].details.reason] == ["no_video", "no_frames"]
    assert events[2].details.seconds == pytest.approx(9, abs=0.05)
    assert times(events, "retention") == [pytest.approx(10.8, abs=0.1)]


def test_new_settings_keep_open_alarms_unless_their_rule_is_gone():
    observations = list(observe(pile(99), 10))
    for observation in observations[250:]:
        observation.stamp.CopyFrom(stamp_for({"retention": {"seconds": 2}}))
    events = judge(observations)
    assert (reasons(events, "blockage"), reasons(events, "retention")) == (["rule_removed"], [])
    assert len(times(events, "retention")) == 3


@pytest.mark.parametrize("seed", [3, 7])
def test_restored_rules_go_on_exactly(seed):
    observations = list(random_belt(seed, stalls=3)[0])
    tracker, rules, events = Tracker(), Rules("belt"), []
    for observation in observations:
        rules = Rules("belt", RulesState.FromString(rules.save().SerializeToString()))
        events += rules.update(tracker.update(observation))
    assert events == judge(observations)
    assert len({event.id for event in events}) == len(events) > 20


def test_the_memory_does_not_grow():
    tracker, rules, sizes = Tracker(), Rules("belt"), []
    for observation in observe([sticking(2, 999, y=100), *(passing(at) for at in range(2, 100))], 100, fps=10):
        rules.update(tracker.update(observation))
        sizes.append(rules.save().ByteSize())
    assert max(sizes[-100:]) < 1.1 * max(sizes[200:300])

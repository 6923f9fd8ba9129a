"""The rules on classes: mask, gangue and presence."""

import pytest
from box_belts import Lump, counts, judge, observe, passing, times
from helpers import read_events, refusal, seamwatch, write_site
from hypothesis import given, settings
from hypothesis import strategies as st

from seamwatch.v1.events_pb2 import Event

CLEARED = Event.STATE_CLEARED
MASK = {"mask": {}}


def face(label, x=400, y=300, until=99, **more):
    return Lump([(0, x, y), (until, x + 10 * until, y)], **{"size": (50, 60), "label": label, **more})


@settings(max_examples=20)
@given(st.sampled_from([5, 12, 30]), st.floats(0, 0.15), st.integers(0, 999))
def test_each_bare_face_is_one_alarm_and_a_masked_one_none(fps, misses, seed):
    faces = [face("no_mask", 200), face("mask", 290), face("mask_incorrect", 380), face("no_mask", 470)]
    events = judge(observe(faces, 8, fps=fps, misses=misses, seed=seed, rules=MASK))
    assert [e.details.label for e in sorted(events, key=lambda e: e.details.box[0])] == [
        "no_mask",
        "mask_incorrect",
        "no_mask",
    ]
    assert all(2 <= time < 4 for time in times(events, "mask"))


@pytest.mark.parametrize(
    "unknown",
    [
        face("no_mask", size=(12, 14)),
        face("no_mask", y=705),
        face("no_mask", until=1.5),
        face("no_mask", hidden=[(second + 0.3, second + 1) for second in range(9)]),
        face(lambda time: "no_mask" if time % 1 < 0.35 else "mask"),
    ],
    ids=["tiny", "cut off", "brief", "mostly hidden", "misread now and then"],
)
def test_an_unclear_face_is_no_violation(unknown):
    assert judge(observe([unknown], 8, jitter=0.3, rules=MASK)) == []


def test_one_alarm_lasts_through_a_new_track_until_the_mask_is_on():
    person = face(lambda time: "no_mask" if time < 10 else "mask", hidden=[(4, 7)])
    raised, cleared = judge(observe([person], 14, rules=MASK))
    assert (cleared.clears, cleared.details.reason) == (raised.id, "mask_on")
    assert times([cleared], "mask", CLEARED) == [pytest.approx(11.7, abs=0.3)]


def test_a_face_that_leaves_clears_its_alarm():
    events = judge(observe([face("no_mask", until=3)], 9, rules=MASK))
    assert (events[1].details.reason, times(events, "mask", CLEARED)) == ("unseen", [pytest.approx(8, abs=0.1)])


def test_gangue_follows_the_rocks_share_of_the_area():
    def stream(label, begin, end, y, size):
        return [Lump([(at, 100, y), (at + 1, 1100, y)], size=size, label=label) for at in range(begin, end)]

    lumps = stream("coal", 0, 40, 200, (100, 100)) + stream("gangue", 8, 16, 500, (50, 50))
    events = judge(observe(lumps + stream("gangue", 16, 26, 500, (200, 200)), 48, fps=10, rules={"gangue": {}}))
    states = [event.details.value for event in events if event.kind == "gangue_state"]
    assert states == ["coal", "mixed", "gangue", "mixed", "coal", "unknown"]
    raised, cleared = (event for event in events if event.kind == "gangue")
    assert 16 < times(events, "gangue")[0] < 17.5
    assert (raised.details.share, cleared.details.reason) == (pytest.approx(0.33, abs=0.04), "below_limit")


def test_presence_wants_its_class_in_the_zone_and_people_are_not_lumps():
    lumps = [passing(3), passing(3, y=650, label="bolt"), passing(8, label="bolt"), face("person", 900, 150, until=5)]
    rules = {"presence": {"labels": ["bolt", "person"]}, "count": {"line": [[0.5, 0], [0.5, 1]]}}
    zone = [[0, 0], [1, 0], [1, 0.7], [0, 0.7]]
    events = judge(observe(lumps, 14, false_boxes=0.3, rules=rules, zone=zone, lump_labels="lump"))
    alarms = [(e.subject, e.details.reason) for e in events if e.kind == "presence"]
    assert alarms == [("person", ""), ("bolt", ""), ("person", "unseen"), ("bolt", "unseen")]
    assert counts(events) == (1, 0)


def test_a_rule_on_a_class_that_the_model_lacks_is_refused(tmp_path, flow_clip):
    site = write_site(tmp_path, {"source": flow_clip, "rules": {"presence": {"labels": "person"}}})
    assert "`presence` needs the class 'person', but model lumps finds lump" in refusal("run", site, "--out", tmp_path)


def test_the_mask_rule_brings_its_own_model_which_sees_no_face_on_a_belt(tmp_path, stuck_clip):
    site = write_site(tmp_path, {"source": stuck_clip, "rules": MASK})
    assert "finding mask, mask_incorrect, no_mask" in seamwatch("check", site, "--out", tmp_path).stdout
    seamwatch("run", site, "--out", tmp_path)
    assert read_events(tmp_path) == []

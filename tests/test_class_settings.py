"""`min_score`, `min_size`, what counts as material, and one `presence` alarm an object."""

import numpy as np
import pytest
from box_belts import ALL_RULES, Lump, counts, judge, observe, passing, sticking, times
from helpers import decode, ingest, read_summary, refusal, seamwatch, write_sequence, write_site

from seamwatch.errors import SeamwatchError
from seamwatch.settings import CameraSettings
from seamwatch.site import load_site
from seamwatch_detector.detector import complete, prepare
from seamwatch_detector.model_store import ModelStore
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker

WATCHING = {"presence": {"labels": ["bolt", "person"]}}
MIXED = [
    passing(3, 100, score=0.3),
    passing(3, 250, score=0.6),
    passing(3, 400, score=0.7, label="coal"),
    passing(3, 550, size=(30, 30)),
    passing(3, 650, size=(90, 20), label="bolt"),
]


def standing(label, x=400, **more):
    return Lump([(0, x, 300), (99, x, 300)], label=label, **more)


def raised(events, kind="presence"):
    return [event.subject for event in events if event.kind == kind and not event.clears]


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ({}, [250, 400, 550, 650]),
        ({"min_score": 0.25}, [100, 250, 400, 550, 650]),
        ({"min_score": 0.7}, [400, 550, 650]),
        ({"min_size": 0.1}, [250, 400, 650]),
        ({"min_score": 0.9, "classes": {"lump": {"min_score": 0.25}}}, [100, 250, 550]),
        ({"min_size": 0.2, "classes": {"bolt": {"min_size": 0}, "coal": {"min_score": 0.1}}}, [650]),
        ({"lump_labels": []}, []),
    ],
)
def test_limits_of_a_camera_and_of_a_class_choose_what_is_counted(settings, rows):
    events = judge(observe(MIXED, 6, jitter=0.2, **settings))
    assert sorted(round(360 * (e.details.box[1] + e.details.box[3]), -1) for e in events) == rows


@pytest.mark.parametrize(
    ("kind", "label"), [("retention", "lump"), ("presence", "bolt"), ("mask", "no_mask"), ("gangue", "gangue")]
)
def test_limits_act_on_every_rule(kind, label):
    def alarms(score, **limits):
        rules = {kind: {"labels": label} if kind == "presence" else {}}
        thing = sticking(1, 9, label=label, score=score, speed=600)
        return len(times(judge(observe([thing], 8, fps=10, rules=rules, classes={label: limits})), kind))

    assert [alarms(0.6), alarms(0.6, min_score=0.7), alarms(0.6, min_size=0.2)] == [1, 0, 0]
    assert [alarms(0.3), alarms(0.3, min_score=0.25)] == [0, 1]


def test_a_tracker_keeps_its_limits_through_a_checkpoint():
    tracker, tracked = Tracker(), set()
    for index, observation in enumerate(observe(MIXED, 4, fps=10, min_size=0.1)):
        if index:
            observation.ClearField("stamp")
        tracker = Tracker(tracker.save())
        tracked |= set(tracker.update(observation).tracks.ids)
    assert len(tracked) == 3


def test_the_detector_reports_weaker_boxes_for_a_lower_min_score_and_no_fewer_for_a_higher(flow_clip, tmp_path):
    models = ModelStore(tmp_path, "cpu")

    def scores(**settings):
        jobs = [prepare(each, models.for_settings) for each in decode(ingest(flow_clip, **settings))[30:130:10]]
        complete(jobs)
        return np.concatenate([job.observation.detections.scores for job in jobs])

    usual, floor = scores(), 0.4 * models.get("lumps").threshold
    assert scores(classes={"lump": {"min_score": 0.01}}).min() < floor <= usual.min()
    assert scores(min_score=0.99).tolist() == usual.tolist()
    with pytest.raises(SeamwatchError, match="`classes` needs the class 'bolt', but model lumps finds lump"):
        scores(classes={"bolt": {"min_score": 0.7}})


def test_limits_act_on_recorded_detections(tmp_path):
    source = write_sequence(tmp_path / "sequence", observe(MIXED, 6))
    cameras = [{"id": "low", "min_score": 0.25}, {"id": "large", "classes": {"object": {"min_size": 0.1}}}]
    seamwatch("run", write_site(tmp_path, *({"source": source, **each} for each in cameras)), "--out", tmp_path)
    counted = {camera: each["count"]["forward"] for camera, each in read_summary(tmp_path)["cameras"].items()}
    assert counted == {"low": 5, "large": 3}
    site = write_site(tmp_path, {"source": source, "classes": {"lump": {"min_size": 0.1}}})
    assert "needs the class 'lump', but a file of detections finds object" in refusal("run", site, "--out", tmp_path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classes: {bolt: {min_scor: 0.7}}", "unknown key `min_scor`. The nearest known key is `min_score`"),
        ("classes: [bolt]", "`classes` should hold `key: value` lines"),
        ("classes: {bolt: 0.7}", "`bolt` should hold `key: value` lines"),
        ("min_score: 70", "`min_score` should be less than or equal to 1"),
        ("min_size: 40", "`min_size` should be a fraction of the picture, from 0 to 1, and not pixels"),
    ],
)
def test_a_mistake_in_the_limits_is_named(tmp_path, line, message):
    (tmp_path / "site.yaml").write_text(f"cameras:\n- id: a\n  source: x\n  {line}\n")
    with pytest.raises(SeamwatchError, match=f"line 4: {message}"):
        load_site(tmp_path / "site.yaml")


def test_the_order_of_classes_changes_nothing():
    classes = [("bolt", {"min_score": 0.7}), ("coal", {"min_size": 0.1})]
    one, other = CameraSettings(classes=dict(classes)), CameraSettings(classes=dict(classes[::-1]))
    assert one.settings_json() == other.settings_json()
    assert {one, other, CameraSettings.from_stamp(one.settings_json())} == {one}


def test_people_and_what_they_wear_are_not_material_unless_listed():
    people = [
        "person",
        "PERSON",
        "Workers",
        "no_mask",
        "NO-Hardhat",
        "nohelmet",
        "safetyVest",
        "coal miner",
        "未戴安全帽",
    ]
    load = ["lump", "manganese", "chat", "bolt", "object", "矸石", "0"]
    assert list(filter(CameraSettings().is_material, people + load)) == load
    assert list(filter(CameraSettings(lump_labels="person").is_material, people + load)) == ["person"]


def test_a_presence_class_is_material_only_if_it_is_a_kind_of_load():
    labels = ["bolt", "Besucher", "lump", "big_rock", "大块", "shale"]
    settings = CameraSettings(rules={"presence": {"labels": labels}, "gangue": {"labels": "shale"}})
    assert list(filter(settings.is_material, labels)) == ["lump", "big_rock", "大块", "shale"]


def test_three_people_who_stand_are_no_blockage_and_three_watched_lumps_are():
    def kinds(label, **rules):
        three = [sticking(1, 9, x, y, 600, label=label) for x, y in [(300, 200), (400, 350), (500, 500)]]
        return {event.kind for event in judge(observe(three, 6, fps=10, rules=ALL_RULES | rules))}

    assert kinds("person") == set()
    assert kinds("person", **WATCHING) == {"presence"}
    assert kinds("lump", presence={"labels": "lump"}) == {"presence", "retention", "blockage"}


@pytest.mark.parametrize("period", [0.07, 0.2, 0.5, 2, 5])
def test_an_object_whose_class_flickers_is_one_alarm(period):
    thing = standing(lambda time: "bolt" if time % period < 0.4 * period else "person")
    events = judge(observe([thing], 15, rules=WATCHING))
    assert [event.clears for event in events] == [""]


def test_a_lump_that_is_misread_for_a_moment_is_no_alarm_and_is_counted():
    lump = passing(3, label=lambda time: "bolt" if 2.5 < time < 2.9 else "lump")
    events = judge(observe([lump], 6, rules=ALL_RULES | WATCHING))
    assert (raised(events), counts(events)) == ([], (1, 0))


def test_a_person_who_was_first_read_as_a_bolt_is_not_hidden_for_good():
    events = judge(observe([standing(lambda time: "bolt" if time < 0.4 else "person")], 8, rules=WATCHING))
    assert [(e.subject, e.details.reason) for e in events] == [("bolt", ""), ("person", ""), ("bolt", "unseen")]


def test_each_class_has_its_own_alarm_and_sequence():
    tracker, rules = Tracker(), Rules("belt")
    for observation in observe([standing("bolt", hidden=[(1, 6)]), standing("person", 800)], 7, rules=WATCHING):
        rules.update(tracker.update(observation))
    [whole] = Rules("belt", rules.save()).status().annunciations
    assert (whole.sequence, {each.label: each.sequence for each in whole.classes}) == (3, {"bolt": 2, "person": 1})

"""Random scenes are repeatable and their truth is what is drawn, and the scorer judges events by it."""

import json
from itertools import islice

import av
import numpy as np
import pytest

from benchmarks.scoring import score
from seamwatch_cli.simulator.filming import film, pictures
from seamwatch_cli.simulator.layout import SIZE, in_view
from seamwatch_cli.simulator.scene import TROUBLES, Scene
from seamwatch_cli.simulator.truth import truth_of

SMALL = (160, 90)


def greys(scene, size=SMALL):
    times, frames = zip(*((time, picture[..., 1].astype(float)) for time, picture in pictures(scene, size)))
    return np.array(times), np.array(frames)


def test_a_scene_is_a_function_of_its_seed():
    def made(seed):
        scene = Scene(seed, "jam", TROUBLES)
        return truth_of(scene), np.array([picture for _, picture in islice(pictures(scene, SMALL), 6)]).tobytes()

    first, other, again = made(1), made(2), made(1)
    assert first == again
    assert first[0] != other[0] and first[1] != other[1]


def test_a_clip_holds_the_pictures_with_their_repeats(tmp_path):
    scene = Scene(3, "flow", ["repeats", "clock"], seconds=1)
    film(scene, tmp_path)
    assert json.loads((tmp_path / "truth.json").read_text()) == truth_of(scene)
    with av.open(tmp_path / "clip.mp4") as clip:
        decoded = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]
    drawn = list(pictures(scene))
    assert [time for time, _ in decoded] == pytest.approx([time for time, _ in drawn], abs=1e-3)
    assert np.abs(decoded[-1][1].astype(int) - drawn[-1][1]).mean() < 5
    assert len({picture.tobytes() for _, picture in drawn}) == len(scene.times) < len(drawn)


def test_a_stuck_object_is_drawn_in_its_box_for_its_time():
    scene = Scene(2, "jam", ["fine"], seconds=16)
    jams = truth_of(scene)["jams"]
    scene.things = [thing for thing in scene.things if thing.stuck]
    times, drawn = greys(scene)
    scene.things = []
    objects = np.abs(drawn - greys(scene)[1])
    for jam in jams:
        left, top, right, bottom = np.rint(np.array(jam["box"]) * (SMALL * 2)).astype(int)
        covered = (objects[:, top:bottom, left:right] > 3).mean(axis=(1, 2))
        assert covered[(jam["from"] < times) & (times < jam["until"])].min() > 0.25
        assert covered[0] == covered[-1] == 0


def test_the_picture_stands_still_during_a_stop_and_only_then():
    scene = Scene(6, "stop", ["fills_view"], seconds=16)
    (stop,) = truth_of(scene)["stops"]
    times, drawn = greys(scene)
    change = np.abs(np.diff(drawn, axis=0)).mean(axis=(1, 2))
    standing = (stop["from"] < times[:-1]) & (times[1:] < stop["until"])
    running = (times[1:] < stop["from"] - 1) | (stop["until"] + 1 < times[:-1])
    assert 2 * change[standing].max() < change[running].min()


def test_each_crossing_is_a_lump_drawn_going_forward_over_the_line():
    scene = Scene(5, "flow", ["smooth"], seconds=8)
    truth = truth_of(scene)
    times, drawn = greys(scene)
    start, end = np.array(truth["line"]) * SMALL
    x, y = np.clip(np.linspace(start, end, 60), 0, np.array(SMALL) - 1).astype(int).T
    on_line = np.abs(drawn - np.median(drawn, axis=0))[:, y, x].max(axis=1) > 12
    assert truth["crossings"]
    assert all(on_line[np.abs(times - each["time"]).argmin()] for each in truth["crossings"])
    assert all(any(each["from"] < time < each["until"] for each in truth["crossings"]) for time in times[on_line])
    right, down = end - start
    heading = np.radians(truth["details"]["heading"])
    assert np.dot([down, -right], [np.cos(heading), np.sin(heading)]) > 0


@pytest.mark.parametrize("seed", range(20))
def test_the_truth_is_beyond_dispute(seed):
    scene = Scene(seed)
    truth = truth_of(scene)
    assert (bool(truth["jams"]), bool(truth["stops"])) == (scene.plot == "jam", scene.plot == "stop")
    for span, least in [(jam, 6) for jam in truth["jams"]] + [(stop, 5) for stop in truth["stops"]]:
        assert span["from"] >= 5 and span["from"] + least <= span["until"] <= truth["seconds"] - 3.5
    for jam in truth["jams"]:
        assert in_view(np.reshape(jam["box"], (2, 2)) * SIZE, 14).all()
    for lump in (thing for thing in scene.things if thing.shape.endswith("lump")):
        assert np.abs(lump.along[[0, -1]]).min() >= 1.5 * lump.length
        assert not lump.along[0] < 0 < lump.along[-1] or in_view(lump.centres).sum() >= 6


@pytest.mark.parametrize("forced", [{"plot": "flood"}, {"troubles": ["rain"]}, {"plot": "jam", "seconds": 8}])
def test_a_scene_that_cannot_be_is_refused(forced):
    with pytest.raises(ValueError, match=r"no such|at least"):
        Scene(0, **forced)


LEFT, RIGHT, BOTH = [0.1, 0.1, 0.2, 0.2], [0.2, 0.1, 0.3, 0.2], [0.1, 0.1, 0.3, 0.2]
NOTHING = {"jams": [], "stops": [], "crossings": []}
TWO_JAMS = {**NOTHING, "jams": [{"from": 5, "until": 14, "box": box, "shape": "slab"} for box in (LEFT, RIGHT)]}


def alarm(kind, offset, box=None):
    return {"kind": kind, "state": "raised", "offset": offset, "box": box}


def count(offset, direction="forward"):
    return {"kind": "count", "state": None, "offset": offset, "direction": direction}


@pytest.mark.parametrize(
    ("alarms", "in_time", "false"),
    [
        ([(7, BOTH), (8, LEFT)], 2, 0),
        ([(7, BOTH)], 1, 0),
        ([(7, LEFT), (9.5, RIGHT)], 1, 0),
        ([(7, LEFT), (8, LEFT)], 1, 1),
        ([(3, LEFT), (16, RIGHT), (7, [0.5, 0.5, 0.6, 0.6])], 0, 3),
    ],
)
def test_one_retention_stands_for_one_stuck_object(alarms, in_time, false):
    scored = score(TWO_JAMS, [alarm("retention", *each) for each in alarms])
    assert (scored.jams_in_time, len(scored.false_alarms)) == (in_time, false)
    assert bool(scored.faults()) == (in_time < 2 or false > 0)


def test_other_alarms_are_false_unless_the_truth_has_their_cause():
    kinds = ["blockage", "belt_stopped", "belt_slow", "belt_empty", "camera_blind", "camera_moved"]
    assert len(score(TWO_JAMS, [alarm(kind, 8) for kind in kinds]).false_alarms) == len(kinds)
    assert not score({**NOTHING, "jams": TWO_JAMS["jams"][:1] * 3}, [alarm("blockage", 8)]).false_alarms
    assert not score(NOTHING, [{**alarm("belt_slow", 8), "state": "cleared"}]).faults()


def test_a_missed_stop_is_excused_only_by_retention_being_unable():
    truth = {**NOTHING, "stops": [{"from": 5, "until": 11}]}
    assert not score(truth, [alarm("belt_stopped", 7)]).faults()
    assert score(truth, [alarm("belt_stopped", 14)], {"count": {"no_texture": 3}}).stops_missed_while_working == 1
    excused = score(truth, [], {"retention": {"no_texture": 3}})
    assert excused.missed_stops and not excused.stops_missed_while_working


@pytest.mark.parametrize(
    ("counts", "wrong"),
    [
        ([count(2.1), count(6.1)], False),
        ([count(2.1), count(6.1), count(6.4)], False),
        ([count(2.1)], True),
        ([count(2.1), count(2.3)], True),
        ([count(2.1), count(6.1, "backward")], True),
        ([count(2.1), count(6.1), count(12)], True),
    ],
)
def test_each_lump_counts_once_and_a_foreign_shape_may(counts, wrong):
    crossings = [
        {"time": time, "from": time - 0.3, "until": time + 0.3, "direction": "forward", "kind": kind}
        for time, kind in [(2, "lump"), (6, "lump"), (6.2, "foreign")]
    ]
    assert score({**NOTHING, "crossings": crossings}, counts).wrong_count_while_working == wrong
    assert not score(
        {**NOTHING, "crossings": crossings}, counts, {"count": {"few_frames": 9}}
    ).wrong_count_while_working
    assert not score({**NOTHING, "crossings": None}, counts).wrong_count

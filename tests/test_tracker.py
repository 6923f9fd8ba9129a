import numpy as np
import pytest
from box_belts import WIDTH, Lump, observe, passing, random_belt, sticking

from seamwatch.errors import SeamwatchError
from seamwatch.v1.tracks_pb2 import TrackerState
from seamwatch_tracker.tracker import Tracker


def track(observations):
    tracker = Tracker()
    return [tracker.update(observation) for observation in observations]


def ids(records):
    return {track_id for record in records for track_id in record.tracks.ids}


def test_a_track_is_confirmed_by_its_third_box_and_tells_where_it_began():
    records = track(observe([Lump([(0, 200, 300), (1, 500, 300)])], 0.2, jitter=0))
    assert [list(record.tracks.ids) for record in records[:4]] == [[], [], [1], [1]]
    assert records[2].tracks.confirmed[0].first_box[0] * WIDTH == pytest.approx(150)


@pytest.mark.parametrize(
    ("lump", "fps"),
    [
        (passing(1.5, speed=1500, size=(30, 30)), 25),
        (passing(3), 5),
        (passing(3, hidden=[(2.5, 3.3)]), 30),
        (sticking(1, 4, speed=900), 25),
        (sticking(2, 6, hidden=[(3, 4.5)]), 25),
        (Lump([(0, 100, 300), (2, 900, 300), (4, 100, 300)]), 25),
    ],
    ids=["faster than its width", "5 fps", "unseen", "stops and starts", "unseen while stuck", "reverses"],
)
def test_one_lump_keeps_one_track(lump, fps):
    assert ids(track(observe([lump], 8, fps=fps))) == {1}


def test_uneven_time_steps_are_used_as_they_are():
    frames = list(observe([passing(1, speed=900, size=(50, 50))], 2, fps=100))
    chosen = np.cumsum(np.random.default_rng(0).choice([1, 2, 3, 14], 36))
    assert ids(track(frames[index] for index in chosen if index < len(frames))) == {1}


def test_weak_boxes_continue_a_track_and_start_none():
    fading = [passing(2, hidden=[(1, 9)]), passing(2, hidden=[(0, 1)], score=0.3)]
    records = track(observe([*fading, passing(2, y=100, score=0.3)], 3.5))
    assert ids(records) == {1}
    assert records[-1].tracks.detections[0] >= 0


def test_stray_boxes_make_almost_no_tracks():
    assert len(ids(track(observe([], 60, false_boxes=0.2)))) <= 3


def test_a_track_that_was_lost_far_off_does_not_take_the_next_lump():
    gone = Lump([(0, 900, 100), (1, 900, 100), (1.3, 1100, 100)], size=(90, 70))
    later = Lump([(2.8, 200, 600), (4, 700, 600)], size=(90, 70))
    assert ids(track(observe([gone, later], 4))) == {1, 2}


def test_appearance_tells_apart_two_lumps_that_swap_places_unseen():
    hidden = [(1, 2)]
    lumps = [
        Lump([(0, x, 300), (1, x, 300), (2, 1230 - x, 300), (3, 1230 - x, 300)], hidden=hidden) for x in (600, 630)
    ]
    looks = np.eye(2, 48, dtype=np.int8) * 127
    observations = list(observe(lumps, 3, jitter=0))
    for index, observation in enumerate(observations):
        on_right = np.array(observation.detections.boxes[::4]) * WIDTH > 565
        observation.detections.appearance = looks[(on_right ^ (index >= 45)).astype(int)].tobytes()
    records = track(observations)
    before, after = (dict(zip(record.tracks.ids, record.tracks.boxes[::4])) for record in (records[25], records[-1]))
    assert min(before, key=before.get) == max(after, key=after.get)


def test_a_tracks_class_is_the_one_most_often_given():
    observations = list(observe([passing(1)], 1))
    for index, observation in enumerate(observations):
        observation.detections.labels.append("rock")
        observation.detections.classes[0] = int(index % 3 > 0)
    assert track(observations[:28])[-1].tracks.classes == [1]


@pytest.mark.parametrize("seed", range(4))
def test_a_restored_tracker_goes_on_exactly(seed):
    observations = list(random_belt(seed, stalls=2)[0])
    for observation in observations:
        observation.detections.appearance = np.random.default_rng(seed).bytes(48 * len(observation.detections.scores))
    tracker, records = Tracker(), []
    for observation in observations:
        tracker = Tracker(TrackerState.FromString(tracker.save().SerializeToString()))
        records.append(tracker.update(observation))
    assert records == track(observations)


def test_the_state_does_not_grow():
    tracker = Tracker()
    for observation in observe([passing(at) for at in range(2, 60)], 66, fps=10, false_boxes=0.3):
        tracker.update(observation)
    assert tracker.save().ByteSize() < 3000


def test_a_later_format_is_refused():
    with pytest.raises(SeamwatchError, match="later Seamwatch"):
        Tracker(TrackerState(format=99))

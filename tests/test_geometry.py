import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seamwatch.geometry import inside, iou
from seamwatch.letterbox import Letterbox, input_size_for, shrink
from seamwatch.suppression import best_boxes
from seamwatch_tracker.table import overlaps

seeds = st.integers(0, 2**32)


def random_boxes(rng, count):
    corner = rng.integers(0, 30, (count, 2))
    return np.c_[corner, corner + rng.integers(1, 20, (count, 2))]


@given(seeds)
def test_iou_is_the_share_of_common_pixels(seed):
    boxes = random_boxes(np.random.default_rng(seed), 4)
    masks = np.zeros((4, 50, 50), bool)
    for mask, (left, top, right, bottom) in zip(masks, boxes):
        mask[top:bottom, left:right] = True
    counted = np.array([[(a & b).sum() / (a | b).sum() for b in masks] for a in masks])
    by_centre = np.c_[(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]].T
    assert iou(boxes * 1.0, boxes * 1.0) == pytest.approx(counted)
    assert overlaps(by_centre, by_centre) == pytest.approx(counted)


@given(seeds)
def test_inside_agrees_with_opencv_on_any_polygon(seed):
    rng = np.random.default_rng(seed)
    polygon, points = rng.random((rng.integers(3, 9), 2), dtype=np.float32), rng.random((40, 2))
    assert inside(points, polygon).tolist() == [cv2.pointPolygonTest(polygon, point, False) > 0 for point in points]


@given(st.integers(65, 2001), st.integers(65, 1203), seeds)
def test_a_patch_maps_back_to_where_it_was_at_any_picture_size(width, height, seed):
    box = np.round(
        np.random.default_rng(seed).uniform((0.1, 0.1, 0.6, 0.6), (0.4, 0.4, 0.9, 0.9)) * ((width, height) * 2)
    )
    picture = np.zeros((height, width, 3), np.uint8)
    picture[int(box[1]) : int(box[3]), int(box[0]) : int(box[2]), 0] = 255
    letterbox = Letterbox.of((width, height), input_size_for((width, height), (320, 192)))
    fitted = letterbox.pad(shrink(picture, letterbox.fitted)).astype(float)
    moments = cv2.moments(fitted[..., 0] - fitted[..., 1])
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    mapped = letterbox.to_fractions(np.tile(centre, 2)[None])[0, :2]
    error = (mapped - (box[:2] + box[2:]) / 2 / (width, height)) * letterbox.fitted
    assert np.abs(error).max() < 0.3


@pytest.mark.parametrize(
    ("picture", "expected"),
    [((1280, 720), (320, 192)), ((720, 1280), (192, 320)), ((640, 480), (288, 224)), ((8000, 2), (640, 32))],
)
def test_the_input_takes_the_pictures_shape(picture, expected):
    assert input_size_for(picture, (320, 192)) == expected


def test_guesses_at_one_object_merge_whatever_their_class():
    guesses = np.array(
        [[50, 50, 20, 20, 0.9, 0], [52, 50, 20, 20, 0, 0.8], [150, 50, 20, 20, 0, 0.6], [250, 50, 20, 20, 0.1, 0]]
    )
    boxes, scores, classes = best_boxes(guesses.T, 0.3, limit=10)
    assert (scores.tolist(), classes.tolist()) == ([0.9, 0.6], [0, 1])
    assert 40 < boxes[0, 0] < 41
    assert boxes[1] == pytest.approx([140, 40, 160, 60])


def test_only_the_best_boxes_within_the_limit_are_kept_and_none_that_is_not_finite():
    guesses = np.array([[30.0 * n, 10, 20, 20, n / 10] for n in range(1, 9)] + [[np.nan, 10, 20, 20, 0.95]])
    assert best_boxes(guesses.T, 0.05, limit=3)[1].tolist() == [0.8, 0.7, 0.6]

"""Random scenes with random troubles, through `seamwatch run` with default settings."""

import json

import numpy as np
import pytest
from helpers import read_events, read_summary, seamwatch, write_site
from PIL import Image

from benchmarks.scoring import overlap, score
from seamwatch_cli.simulator.filming import film
from seamwatch_cli.simulator.scene import Scene

SEEDS = range(12)
JAMS = {"retention": {}, "blockage": {}}


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    for seed in SEEDS:
        film(Scene(seed), folder / str(seed))
    cameras = [{"id": f"seed-{seed}", "source": folder / f"{seed}/clip.mp4", "rules": JAMS} for seed in SEEDS]
    seamwatch("run", write_site(folder, *cameras, evidence={"enabled": False}), "--out", folder / "out")
    return folder


@pytest.mark.parametrize("seed", SEEDS)
def test_jams_and_stops_are_raised_and_nothing_else(scenes, seed):
    truth, camera = json.loads((scenes / f"{seed}/truth.json").read_text()), f"seed-{seed}"
    events = [event for event in read_events(scenes / "out") if event["camera"] == camera]
    result = score(truth, events, read_summary(scenes / "out")["cameras"][camera]["unable"])
    assert (result.false_alarms, result.stops_missed_while_working) == ([], 0)
    missed = [jam for jam, _ in result.missed_jams]
    raised = [jam for jam in truth["jams"] if jam not in missed]
    # Objects that touch may share one alarm.
    assert [jam for jam in missed if not any(overlap(jam["box"], other["box"]) for other in raised)] == []


def test_check_gives_each_rules_verdict_and_draws_the_view(tmp_path):
    for name, troubles in [("plain", []), ("filled", ["fills_view"])]:
        film(Scene(0, "flow", troubles, seconds=12), tmp_path / name)
    cameras = [{"id": name, "source": tmp_path / name / "clip.mp4", "rules": JAMS} for name in ("plain", "filled")]
    plain, filled = seamwatch("check", write_site(tmp_path, *cameras), "--out", tmp_path).stdout.split("\nfilled: ", 1)
    assert "retention: working" in plain
    assert "camera_moved: working" in plain
    assert "retention: working" in filled
    assert "camera_moved: cannot tell, since" in filled
    pictures = [np.array(Image.open(tmp_path / f"{name}.view.jpg"), int) for name in ("plain", "filled")]
    green = [(picture[..., 1] - picture[..., [0, 2]].max(axis=2) > 20).mean() for picture in pictures]
    assert 0.03 < green[0] < green[1]

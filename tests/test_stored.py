"""What each release stored must open in this one. Never change a sample to make a test pass: write a migration."""

import base64
import gzip
import json
import shutil
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import decode, read_events, seamwatch

from devtools.cluster import Cluster
from devtools.process import wait_until
from devtools.programs import program
from seamwatch import __version__
from seamwatch.cluster.clients import Clients
from seamwatch.cluster.lookup import Lookup
from seamwatch.cluster.topics import Topics
from seamwatch.events import event_line
from seamwatch.site import load_site
from seamwatch.v1.checkpoints_pb2 import Checkpoint
from seamwatch.v1.events_pb2 import Event, RulesState
from seamwatch.v1.frames_pb2 import DRIVE_RUNNING, FrameRecord
from seamwatch.v1.inputs_pb2 import Input
from seamwatch.v1.status_pb2 import StatusReport
from seamwatch.v1.tracks_pb2 import TrackerState, TrackRecord
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model_store import ModelStore
from seamwatch_rules.rules import Rules
from seamwatch_storage.database import migrate, open_postgresql, open_sqlite
from seamwatch_storage.store import Store
from seamwatch_tracker.tracker import Tracker
from seamwatch_training.weights import read_weights

RELEASES = sorted((Path(__file__).parent / "stored").iterdir())
FRAMES, CROSSINGS, JAM = 75, 3, {"retention": 3, "blockage": 1}
KINDS = {
    "frames.belt": FrameRecord,
    "tracks.belt": TrackRecord,
    "checkpoints.belt": Checkpoint,
    "events": Event,
    "actions": Event,
    "status": StatusReport,
    "inputs": Input,
}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def sample(request):
    return request.param


@pytest.fixture(scope="module")
def restored(sample, servers, tmp_path_factory):
    """The release's database and topics in real servers, with no service running."""
    with Cluster(servers, tmp_path_factory.mktemp("stored"), [{"id": "belt", "source": "belt.mp4"}]) as cluster:
        site = load_site(cluster.site)
        load = [program("psql"), "-q", "-v", "ON_ERROR_STOP=1", "-f", sample / "postgresql.sql", site.cluster.database]
        subprocess.run(load, check=True, capture_output=True)
        migrate(open_postgresql(site.cluster.database))
        Topics(site).make(Clients(site), site)
        with closing(Clients(site).producer(0)) as producer:
            for name, records in saved_topics(sample).items():
                for record in records:
                    headers = [(key, value.encode()) for key, value in record["headers"].items()]
                    producer.send(
                        f"{site.cluster.kafka.prefix}.{name}", base64.b64decode(record["value"]), headers=headers
                    )
        yield cluster


@pytest.fixture(scope="module")
def log(restored):
    site = load_site(restored.site)
    with closing(Lookup(Clients(site))) as lookup:
        topics = {name: f"{site.cluster.kafka.prefix}.{name}" for name in KINDS}
        return {name: list(lookup.read(topic, KINDS[name], lookup.extent(topic))) for name, topic in topics.items()}


def saved_topics(sample):
    topics = json.loads(gzip.decompress((sample / "topics.json.gz").read_bytes()))
    return {name.removeprefix("stored."): records for name, records in topics.items()}


def stored_events(sample):
    return json.loads((sample / "stored-events.json").read_text())


def open_kinds(alarms):
    return Counter(alarm.kind for alarm in alarms if alarm.kind in JAM)


def test_this_version_has_its_samples():
    assert __version__ in [folder.name for folder in RELEASES]


def test_postgresql_gives_every_event_whole(sample, restored):
    assert restored.events() == stored_events(sample)
    assert open_kinds(restored.store.open_alarms()) == JAM
    assert [action.details.who for action in restored.store.latest_actions()] == ["Control room"] * 2


def test_every_record_still_counts_and_has_no_field_that_is_unknown(sample, log):
    for name, entries in log.items():
        assert len(entries) == sum("mark" not in record["headers"] for record in saved_topics(sample)[name]) > 0
        for entry in entries:
            known = KINDS[name].FromString(entry.value)
            known.DiscardUnknownFields()
            assert known == entry.body


def test_the_records_mean_what_they_did(sample, log):
    assert sum(decoded.frame is not None for decoded in decode(entry.body for entry in log["frames.belt"])) == FRAMES
    events = [event_line(entry.body) for entry in log["events"] + log["actions"]]
    assert sorted(events, key=lambda e: e["id"]) == sorted(stored_events(sample), key=lambda e: e["id"])
    assert log["status"][-1].body.status.forward == CROSSINGS
    assert log["inputs"][-1].body.drive == DRIVE_RUNNING


def test_the_checkpoints_go_on_in_the_middle_of_a_jam(log):
    saved, tracks = [entry.body for entry in log["checkpoints.belt"]], log["tracks.belt"]
    of_tracker, of_rules = ([each for each in saved if each.HasField(stage)][-2] for stage in ("tracker", "rules"))
    tracker, rules = Tracker(of_tracker.tracker), Rules("belt", of_rules.rules)
    rest = [entry.body for entry in tracks if entry.offset > of_rules.position.offset]
    assert len(rest) > 10 and of_tracker.position == of_rules.position
    assert open_kinds(rules.status().alarms) == JAM
    for record in rest:
        assert tracker.update(record.observation).tracks.ids == record.tracks.ids
        assert not [event for event in rules.update(record) if event.kind in JAM]
    assert (rules.status().forward, rules.status().heartbeat) == (CROSSINGS, FRAMES)


def test_the_services_start_on_it_and_an_audit_matches(sample, restored):
    assert "0 missing, 0 extra, 0 altered" in seamwatch("replay", restored.site, "--camera", "belt").stdout
    for service in ("storage", "rules"):
        restored.add(service)
    wait_until(lambda: [status.forward for status in restored.statuses()] == [CROSSINGS])
    blockage = next(shown for shown in restored.statuses()[0].annunciations if shown.kind == "blockage")
    assert blockage.open and not blockage.needs_action
    assert restored.events() == stored_events(sample)


def test_a_runs_folder_opens_with_its_events_and_state(sample, tmp_path):
    folder = shutil.copytree(sample / "run", tmp_path / "run")
    printed = seamwatch("events", folder, "--format", "jsonl").stdout
    assert list(map(json.loads, printed.splitlines())) == read_events(sample / "run")
    seamwatch("report", folder, "--out", tmp_path)
    with closing(Store(open_sqlite(folder / "seamwatch.sqlite"))) as store:
        [progress] = store.progress()
    assert Tracker(TrackerState.FromString(progress.tracker_state)).time_us == progress.time_us
    status = Rules("belt", RulesState.FromString(progress.rules_state)).status()
    assert (open_kinds(status.alarms), status.forward) == (JAM, CROSSINGS)


def test_a_model_runs_as_its_metadata_says(sample):
    model = ModelStore(sample, "cpu").get("model.onnx")
    assert (model.labels, model.threshold) == (("coal", "矸石"), 0.4)
    assert model.preprocessing == ("dehaze", "enhance", "letterbox")
    fitted = Fitted.still(np.full((200, 300, 3), 90, np.uint8), model)
    assert fitted.letterbox.padded == (96, 64)
    assert detect([fitted], min_score=0)[0].scores
    info, weights = read_weights(sample / "model.onnx")
    assert info.upright and weights["head.output.weight"].shape == (6, 4, 1, 1)

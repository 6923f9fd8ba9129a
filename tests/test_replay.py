"""Audits of a recording that went through the cluster: 84 s, so that it passes checkpoints of both stages."""

import hashlib
import json
from contextlib import closing

import av
import psycopg
import pytest
import yaml
from box_belts import ALL_RULES
from helpers import START_TIME, refusal, seamwatch, write_site
from kafka import TopicPartition

from devtools.clips import repeat
from devtools.cluster import Cluster
from seamwatch.cluster.clients import Clients
from seamwatch.cluster.topics import Topics
from seamwatch.errors import SeamwatchError
from seamwatch.settings import CameraSettings
from seamwatch.site import load_site
from seamwatch_cli.audit.history import require_motion

SINCE, UNTIL = "2026-02-28T22:01:06Z", "2026-02-28T22:01:19Z"
"""From the middle of a stall to the middle of a jam."""
MIDDLE = ["--camera", "belt", "--since", SINCE, "--until", UNTIL]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, servers, encodings):
    folder = tmp_path_factory.mktemp("replay")
    clip = repeat(encodings["open-gop"], folder / "long.mp4", 4)
    camera = {"id": "belt", "source": str(clip), "start_time": START_TIME, "rules": ALL_RULES}
    with Cluster(servers, folder, [camera], batch_size=1) as running:
        running.start().finish()
        for replica in running.running():
            replica.kill()
        yield running


def in_middle(cluster):
    return [event for event in cluster.events() if SINCE[:-1] <= event["time"] < UNTIL[:-1]]


def topic_ends(cluster):
    site = load_site(cluster.site)
    with closing(Clients(site).consumer()) as consumer:
        return consumer.end_offsets(
            [TopicPartition(t, 0) for t in consumer.topics() if t.startswith(site.cluster.kafka.prefix)]
        )


@pytest.mark.parametrize("source", ["tracks", "detections", "frames"])
def test_a_replay_from_the_middle_matches_exactly_and_writes_nothing(cluster, source):
    before, events = topic_ends(cluster), in_middle(cluster)
    printed = seamwatch("replay", cluster.site, *MIDDLE, "--from", source).stdout
    assert {event["kind"] for event in events} == {"count", "retention", "blockage"}
    assert printed.splitlines()[-1] == f"{len(events)} matched, 0 missing, 0 extra, 0 altered"
    assert topic_ends(cluster) == before


def test_other_thresholds_show_what_they_would_have_raised(cluster):
    patient = {"id": "belt", "source": "x", "rules": {**ALL_RULES, "blockage": {"lumps": 4}}}
    (cluster.folder / "other.yaml").write_text(yaml.safe_dump({"cameras": [patient]}))
    printed = seamwatch(
        "replay", cluster.site, "--camera", "belt", "--settings", cluster.folder / "other.yaml", status=1
    ).stdout
    assert "blockage: 4 stored, 0 with these settings" in printed
    assert "retention: 16 stored, 16 with these settings" in printed
    assert printed.count("would not have") == 8


def test_other_limits_on_boxes_are_tracked_anew(cluster):
    def replay(**limits):
        other = write_site(cluster.folder, {"source": "x", **limits}, name="limits.yaml")
        return seamwatch("replay", cluster.site, *MIDDLE, "--settings", other, status=1)

    printed = replay(classes={"lump": {"min_size": 0.9}}).stdout
    counted = sum(event["kind"] == "count" for event in in_middle(cluster))
    assert "from detections" in printed
    assert f"count: {counted} stored, 0 with these settings" in printed
    assert "the logged model finds lump" in replay(classes={"lumps": {"min_size": 0.9}}).stderr


def test_an_export_holds_the_cameras_own_pictures_with_checksums(cluster, tmp_path):
    seamwatch("replay", cluster.site, *MIDDLE, "--export", tmp_path)
    sums = dict(reversed(line.split()) for line in (tmp_path / "SHA256SUMS").read_text().splitlines())
    assert sorted(sums) == ["events.jsonl", "replayed.jsonl", "report.txt", "settings.json", "video.mp4"]
    assert all(hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() == digest for name, digest in sums.items())
    assert [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()] == in_middle(cluster)
    [settings] = json.loads((tmp_path / "settings.json").read_text())
    assert settings["version"] == in_middle(cluster)[0]["versions"]["settings"]
    with av.open(str(tmp_path / "video.mp4")) as exported, av.open(str(cluster.folder / "long.mp4")) as original:
        pictures = {hash(frame.to_ndarray().tobytes()) for frame in exported.decode(video=0)}
        wanted = [hash(frame.to_ndarray().tobytes()) for frame in original.decode(video=0) if 66 <= frame.time < 79]
    assert set(wanted) <= pictures
    assert len(pictures) < len(wanted) + 100
    assert "is not empty" in refusal("replay", cluster.site, *MIDDLE, "--export", tmp_path)


def test_a_range_with_nothing_in_it_is_no_match(cluster):
    assert "nothing was tracked" in refusal("replay", cluster.site, "--camera", "belt", "--since", "2026-03-02T00:00Z")
    assert "Kafka has no topic" in refusal("replay", cluster.site, "--camera", "blet")


def test_an_event_that_was_altered_deleted_or_added_is_reported(cluster):
    altered, deleted, copied = [event["id"] for event in in_middle(cluster) if event["kind"] == "count"][:3]
    with psycopg.connect(cluster.settings["cluster"]["database"], autocommit=True) as database:
        database.execute("CREATE TEMPORARY TABLE kept AS TABLE events")
        database.execute("UPDATE events SET direction = 'backward' WHERE id = %s", [altered])
        database.execute("DELETE FROM events WHERE id = %s", [deleted])
        columns = "camera, kind, subject, time_us, details, versions"
        database.execute(
            f"INSERT INTO events (id, {columns}) SELECT 'forged', {columns} FROM events WHERE id = %s", [copied]
        )
        try:
            printed = seamwatch("replay", cluster.site, *MIDDLE, status=1).stdout
        finally:
            database.execute("DELETE FROM events; INSERT INTO events TABLE kept")
    assert f"{altered}: direction is 'backward' and should be 'forward'" in printed
    assert f"{deleted}: recomputed, but not in the database" in printed
    assert "forged: in the database, but not recomputed" in printed


def test_what_has_expired_is_said_and_the_rest_still_replays(cluster):
    """Last in this file, since it cannot be undone."""
    site = load_site(cluster.site)
    with closing(Clients(site).admin()) as admin:
        admin.delete_records(
            {TopicPartition(Topics(site).tracks("belt"), 0): 1000, TopicPartition(Topics(site).frames("belt"), 0): 1900}
        )
    assert "has expired: give a --since after 2026-02-28T22:01:00" in refusal(
        "replay", cluster.site, "--camera", "belt"
    )
    assert "frames that this range needs have expired" in refusal("replay", cluster.site, *MIDDLE, "--from", "frames")
    seamwatch("replay", cluster.site, *MIDDLE, "--from", "detections")


def test_a_first_rule_on_material_needs_the_frames():
    masks, jams = (CameraSettings(rules={rule: {}}).settings_json() for rule in ("mask", "retention"))
    require_motion(jams, masks)
    with pytest.raises(SeamwatchError, match="add --from frames"):
        require_motion(masks, jams)

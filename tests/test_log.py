"""Fencing, topics and lookups, on a real broker."""

import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import KafkaError

from devtools.process import wait_until
from devtools.servers import KAFKA_PASSWORD, KAFKA_USER
from seamwatch.cluster.checkpoints import latest_checkpoint
from seamwatch.cluster.clients import Clients
from seamwatch.cluster.membership import Membership
from seamwatch.cluster.replica import Replica
from seamwatch.cluster.topics import Topics
from seamwatch.cluster.writers import DisplacedError, Owner, Writer
from seamwatch.limits import MAX_PACKET_BYTES
from seamwatch.site import Site
from seamwatch.v1.checkpoints_pb2 import Checkpoint, Position
from seamwatch.v1.events_pb2 import RulesState
from seamwatch.v1.frames_pb2 import FrameRecord, Packet
from seamwatch.v1.tracks_pb2 import TrackRecord

NEVER = threading.Event()


def site_on(servers, prefix=None, **kafka):
    own = {"servers": f"127.0.0.1:{servers.kafka.port}", "prefix": prefix or f"log-{time.time_ns()}"}
    return Site(cameras=[{"id": "五部 belt", "source": "x"}], cluster={"kafka": own | kafka})


@pytest.fixture
def replica(servers):
    with Replica(SimpleNamespace(site=site_on(servers), listeners=[]), "test", NEVER) as connected:
        yield connected


@pytest.fixture
def topic(replica):
    return replica.topics.frames("五部 belt")


def write(owner, *numbers):
    for number in numbers:
        owner.append(FrameRecord(number=number, time_us=10 * number).SerializeToString())
    owner.flush()


def numbers_in(replica, topic):
    return [entry.body.number for entry in replica.lookup.read(topic, FrameRecord, replica.lookup.extent(topic))]


def test_a_writer_that_was_taken_over_learns_it_and_nothing_more_of_it_counts(replica, topic):
    old = Owner(replica.producer, NEVER, topic)
    write(old, 1, 2)
    new = Owner(replica.producer, NEVER, topic)
    with pytest.raises(DisplacedError):
        write(old, 103, 104, 105)
    with pytest.raises(DisplacedError):
        write(new, 3)
    write(Owner(replica.producer, NEVER, topic), 3, 4)
    assert old.sent == 5
    assert numbers_in(replica, topic) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("value", "headers"),
    [
        (b"\x08\x63", []),
        (b"\xff\xff", [("offset", b"2")]),
        (b"\x08\x63", [("offset", b"x" * 9000)]),
        (b"\x08\x63", [("crc32", b"1")]),
    ],
)
def test_garbage_does_not_count(replica, topic, value, headers):
    write(Owner(replica.producer, NEVER, topic), 1)
    replica.producer.send(topic, value, headers=headers).get(30)
    assert numbers_in(replica, topic) == [1]


def test_the_largest_packet_fits(replica, topic):
    owner = Owner(replica.producer, NEVER, topic)
    owner.append(FrameRecord(number=1, packet=Packet(data=bytes(MAX_PACKET_BYTES))).SerializeToString())
    owner.flush()
    with replica.follower().follow(topic, FrameRecord, 1) as subscription:
        assert len(subscription.take(30)[0].body.packet.data) == MAX_PACKET_BYTES


def test_places_are_found_by_capture_time_and_from_the_end(replica, topic):
    for first in (1, 301, 601):
        write(Owner(replica.producer, NEVER, topic), *range(first, first + 300))
    lookup = replica.lookup
    earlier = lookup.before(topic, FrameRecord, lambda record: record.time_us, 4005)
    assert lookup.last(topic, FrameRecord, earlier).body.number == 400
    assert lookup.last(topic, FrameRecord, lookup.extent(topic), lambda record: record.number < 9).body.number == 8


def test_a_slow_reader_gets_every_record_once(replica, topic):
    write(Owner(replica.producer, NEVER, topic), *range(1, 3001))
    numbers = []
    with replica.follower().follow(topic, FrameRecord, 0) as subscription:
        while len(numbers) < 3000:
            time.sleep(0.3)
            batch = subscription.take(30)
            assert 0 < len(batch) < 1000
            numbers += [entry.body.number for entry in batch]
    assert numbers == list(range(1, 3001))


def test_a_checkpoint_from_another_life_of_the_topic_is_passed_over(replica):
    tracks, lookup = replica.topics.tracks("五部 belt"), replica.lookup
    owner, writer = Owner(replica.producer, NEVER, tracks), Writer(replica.producer, NEVER)
    owner.append(TrackRecord(observation={"time_us": 5}).SerializeToString())
    owner.flush()
    true = lookup.last(tracks, TrackRecord, lookup.extent(tracks)).position
    for position in (true, Position(offset=true.offset, checksum=1), Position(offset=99)):
        saved = Checkpoint(position=position, rules=RulesState(time_us=5))
        writer.send(replica.topics.checkpoints("五部 belt"), saved.SerializeToString())
    writer.flush()
    assert latest_checkpoint(lookup, replica.topics, "五部 belt", "rules", lookup.extent(tracks)).position == true


def test_topics_get_their_lifetimes_and_follow_the_site_file(servers, replica, topic):
    def lifetime(name):
        with closing(replica.clients.admin()) as admin:
            configs = admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])["topic"][name]
        return int(configs["retention.ms"]["value"]) / 3_600_000, int(configs["retention.bytes"]["value"]) / 1e9

    assert [lifetime(topic), lifetime(replica.topics.tracks("五部 belt"))] == [(48, 100), (45 * 24, 120)]
    changed = site_on(servers, replica.site.cluster.kafka.prefix, frames_hours=6)
    Topics(changed).make(replica.clients, changed)
    wait_until(lambda: lifetime(topic) == (6, 100))


def test_topics_are_made_in_parts(servers, monkeypatch):
    monkeypatch.setattr("seamwatch.cluster.topics.TOPICS_A_REQUEST", 3)
    site = site_on(servers)
    Topics(site).make(Clients(site), site)
    with closing(Clients(site).admin()) as admin:
        wait_until(lambda: sum(name.startswith(site.cluster.kafka.prefix) for name in admin.list_topics()) == 8)


def test_ids_that_look_alike_get_topics_of_their_own(replica):
    assert len({replica.topics.frames(camera) for camera in ["a-b", "a_b", "a.b", "A-b", "甲", "乙"]}) == 6


def test_kafka_over_tls_and_sasl(servers, monkeypatch):
    kafka = servers.kafka
    secure = {
        "tls": {"authority": str(kafka.tls / "authority.pem")},
        "sasl": {"mechanism": "PLAIN", "user": KAFKA_USER, "password": "${SECRET}"},
    }
    site = Site(
        cameras=[{"id": "a", "source": "x"}], cluster={"kafka": {"servers": f"127.0.0.1:{kafka.secure_port}", **secure}}
    )
    monkeypatch.setenv("SECRET", KAFKA_PASSWORD)
    with Replica(SimpleNamespace(site=site, listeners=[]), "test", NEVER) as replica:
        write(Owner(replica.producer, NEVER, replica.topics.frames("a")), 7)
        assert numbers_in(replica, replica.topics.frames("a")) == [7]
    monkeypatch.setenv("SECRET", "hunter2")
    with pytest.raises(KafkaError) as refused:
        Topics(site).make(Clients(site), site)
    assert "hunter2" not in str(refused.value)


def test_cameras_are_shared_out_though_joining_outlasts_a_poll(servers):
    section = servers.new_cluster(f"slow-{time.time_ns()}")
    site = Site(cameras=[{"id": name, "source": "x"} for name in "ab"], cluster=section)
    clients, topics = Clients(site), Topics(site)
    topics.make(clients, site)
    with closing(Membership(clients, topics.group("detector"))) as membership:
        membership.subscribe([topics.frames("a")])
        wait_until(lambda: membership.poll(0.5), 20)
        membership.subscribe(both := {topics.frames("a"), topics.frames("b")})
        for _ in range(8):
            membership.poll(0.0002)
            time.sleep(0.4)
        assert wait_until(lambda: membership.poll(0.5) == both, 15)

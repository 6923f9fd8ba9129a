"""Finds the checkpoint from which a tracker, the rules or a replay can go on."""

from collections.abc import Iterator
from typing import Literal

from seamwatch.cluster.lookup import Lookup
from seamwatch.cluster.topics import Topics
from seamwatch.v1.checkpoints_pb2 import Checkpoint
from seamwatch.v1.tracks_pb2 import TrackRecord

Stage = Literal["tracker", "rules"]


def time_of(checkpoint: Checkpoint) -> int:
    return checkpoint.tracker.time_us or checkpoint.rules.time_us


def latest_checkpoint(
    lookup: Lookup, topics: Topics, camera: str, stage: Stage, tracks: range, before_us: int | None = None
) -> Checkpoint | None:
    """Return the stage's last checkpoint within these offsets of `tracks`, or before them."""
    return next(
        (
            checkpoint
            for checkpoint in _newest_first(lookup, topics.checkpoints(camera), before_us)
            if checkpoint.HasField(stage)
            and lookup.holds(topics.tracks(camera), TrackRecord, checkpoint.position, tracks)
        ),
        None,
    )


def offsets_after(checkpoint: Checkpoint | None, tracks: range) -> range:
    return range(max(tracks.start, checkpoint.position.offset + 1), tracks.stop) if checkpoint else tracks


def _newest_first(lookup: Lookup, topic: str, before_us: int | None) -> Iterator[Checkpoint]:
    offsets = lookup.extent(topic) if before_us is None else lookup.before(topic, Checkpoint, time_of, before_us)
    for entry in lookup.backwards(topic, Checkpoint, offsets):
        if before_us is None or time_of(entry.body) < before_us:
            yield entry.body

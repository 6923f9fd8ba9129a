"""Records as readers see them, and the rule that says which ones count.

A writer puts in each record's header the offset at which it should land. A record counts only if it landed there.
A mark, or anything else from another writer, shifts all of the old writer's later records, and so voids them.
"""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from google.protobuf.message import DecodeError, Message

from seamwatch.cluster import metrics
from seamwatch.v1.checkpoints_pb2 import Position

Body = TypeVar("Body", bound=Message)

EXPECTED_OFFSET = "offset"
MARK = "mark"
CHECKSUM = "crc32"
"""Marks a record as Seamwatch's own in the topics that have many writers."""


class Entry(NamedTuple, Generic[Body]):
    offset: int
    value: bytes
    body: Body

    @property
    def position(self) -> Position:
        return position_of(self.offset, self.value)


def position_of(offset: int, value: bytes) -> Position:
    return Position(offset=offset, checksum=zlib.crc32(value))


def landed_as_expected(expected: int, actual: int) -> bool:
    return expected == actual


def shared_headers(value: bytes) -> list[tuple[str, bytes]]:
    return [(CHECKSUM, b"%d" % zlib.crc32(value))]


def entries(records: Iterable[Any], kind: type[Body]) -> Iterator[Entry[Body]]:
    """Keep those of Kafka's records that count."""
    for record in records:
        if body := _read(record, kind):
            yield Entry(record.offset, record.value, body)
        elif MARK not in dict(record.headers):
            metrics.IGNORED.inc()


def _read(record: Any, kind: type[Body]) -> Body | None:
    if not record.value:
        return None
    expected = dict(record.headers).get(EXPECTED_OFFSET) or b""
    counts = expected[:19].isdigit() and landed_as_expected(int(expected[:19]), record.offset)
    try:
        return kind.FromString(record.value) if counts or record.headers == shared_headers(record.value) else None
    except DecodeError:
        return None

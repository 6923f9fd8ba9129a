"""The tables. A change here needs a migration in migrations/versions."""

from sqlalchemy import JSON, BigInteger, Column, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()

events = Table(
    "events",
    metadata,
    # Rises in commit order, so a reader can go on from one and miss nothing.
    Column("cursor", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False),
    Column("camera", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text),
    Column("time_us", BigInteger, nullable=False),
    Column("subject", Text, nullable=False),
    Column("clears", Text),
    Column("direction", Text),
    Column("label", Text),
    Column("details", JSON, nullable=False),
    Column("recording", Text),
    Column("recording_start_us", BigInteger),
    Column("versions", JSON, nullable=False),
    Index("events_id", "id", unique=True),
    Index("events_clears", "clears", unique=True),
    Index("events_time", "time_us", "cursor"),
    Index("events_camera_time", "camera", "time_us"),
    Index("events_totals", "kind", "camera", "time_us", "direction", "label"),
    Index("events_kind_time", "kind", "time_us", "cursor"),
    Index("events_state", "state"),
    sqlite_autoincrement=True,
)

# How far storage has read the `events` topic. Written in the same transaction as the events up to there.
positions = Table(
    "positions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("last_offset", BigInteger, nullable=False),
    Column("checksum", BigInteger, nullable=False),
)

# How far `seamwatch run` got with each source. Written in the same transaction as the events up to there.
progress = Table(
    "progress",
    metadata,
    Column("camera", Text, primary_key=True),
    Column("recording", Text, primary_key=True),
    Column("start_us", BigInteger, nullable=False),
    Column("time_us", BigInteger, nullable=False),
    Column("analysis", Text, nullable=False),
    Column("tracker_state", LargeBinary, nullable=False),
    Column("rules_state", LargeBinary, nullable=False),
)

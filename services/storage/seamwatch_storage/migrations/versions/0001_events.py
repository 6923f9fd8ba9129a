"""Events, and how far each source and topic has been read."""

import sqlalchemy as sql
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "events",
        sql.Column("cursor", sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True),
        *(sql.Column(name, sql.Text, nullable=False) for name in ("id", "camera", "kind", "subject")),
        *(sql.Column(name, sql.Text) for name in ("state", "clears", "direction", "label", "recording")),
        sql.Column("time_us", sql.BigInteger, nullable=False),
        sql.Column("recording_start_us", sql.BigInteger),
        *(sql.Column(name, sql.JSON, nullable=False) for name in ("details", "versions")),
        sqlite_autoincrement=True,
    )
    op.create_index("events_id", "events", ["id"], unique=True)
    op.create_index("events_clears", "events", ["clears"], unique=True)
    op.create_index("events_time", "events", ["time_us", "cursor"])
    op.create_index("events_camera_time", "events", ["camera", "time_us"])
    op.create_index("events_totals", "events", ["kind", "camera", "time_us", "direction", "label"])
    op.create_index("events_state", "events", ["state"])
    op.create_table(
        "positions",
        sql.Column("topic", sql.Text, primary_key=True),
        *(sql.Column(name, sql.BigInteger, nullable=False) for name in ("last_offset", "checksum")),
    )
    op.create_table(
        "progress",
        *(sql.Column(name, sql.Text, primary_key=True) for name in ("camera", "recording")),
        *(sql.Column(name, sql.BigInteger, nullable=False) for name in ("start_us", "time_us")),
        sql.Column("analysis", sql.Text, nullable=False),
        *(sql.Column(name, sql.LargeBinary, nullable=False) for name in ("tracker_state", "rules_state")),
    )

"""An index for the newest events of a rare kind."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_index("events_kind_time", "events", ["kind", "time_us", "cursor"])

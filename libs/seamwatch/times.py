"""Times are whole microseconds since 1970, UTC, so that they compare and hash exactly."""

import time
from datetime import UTC, datetime, timedelta

SECOND = 1_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now_us() -> int:
    return time.time_ns() // 1000


def to_us(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def from_us(time_us: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time_us)


def rfc3339(time_us: int) -> str:
    return from_us(time_us).isoformat(timespec="microseconds").replace("+00:00", "Z")


def parse_time(text: str) -> datetime:
    """Read an ISO 8601 time. One without a zone is refused, since a guess would shift every event by hours."""
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        raise ValueError("should be a time such as 2026-03-01T06:00:00+08:00") from None
    if moment.tzinfo is None:
        raise ValueError(f"needs a time zone, as in {moment.isoformat()}+08:00 or {moment.isoformat()}Z")
    return moment

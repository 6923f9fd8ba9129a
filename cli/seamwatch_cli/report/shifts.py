"""Which shift a moment belongs to."""

from datetime import datetime, timedelta

from seamwatch.control_settings import Calendar
from seamwatch.times import from_us, to_us


def shift_around(calendar: Calendar, time_us: int) -> tuple[int, int]:
    """Shifts follow the wall clock, so one is an hour longer or shorter when the clocks change."""
    today = from_us(time_us).astimezone(calendar.zone).date()
    days = (today + timedelta(days=days) for days in (-1, 0, 1))
    starts = [to_us(datetime.combine(day, start, calendar.zone)) for day in days for start in calendar.shifts]
    return max(start for start in starts if start <= time_us), min(start for start in starts if start > time_us)

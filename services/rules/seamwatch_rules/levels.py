"""Sorts a value into steps, with hysteresis."""

from bisect import bisect
from collections.abc import Sequence

FALL_BACK = 0.75
"""A step is left downwards only under this share of its lower bound."""


def step_of(value: float, bounds: Sequence[float], before: int | None) -> int:
    """Return how many of the rising bounds the value has passed."""
    return max(bisect(bounds, value), min(before or 0, bisect(bounds, value / FALL_BACK)))

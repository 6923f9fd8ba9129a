"""Sorts lumps' sizes into round steps, for the console's chart and the report's."""

from collections.abc import Iterable

STEPS = (5, 10, 25, 50, 100, 250)
MOST_BARS = 24


def size_histogram(sizes: Iterable[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """Take millimetres with their numbers of lumps. Return each bar's lower bound and lumps; the last has no end."""
    sizes = list(sizes)
    largest = max((millimetres for millimetres, _ in sizes), default=-1)
    step = next((step for step in STEPS if largest < step * MOST_BARS), STEPS[-1])
    lumps = [0] * min(MOST_BARS, largest // step + 1)
    for millimetres, count in sizes:
        lumps[min(millimetres // step, MOST_BARS - 1)] += count
    return [index * step for index in range(len(lumps))], lumps

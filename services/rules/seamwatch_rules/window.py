"""Means over the last few seconds, in bounded memory and alike at any frame rate."""

from dataclasses import dataclass, field

BINS = 20


@dataclass
class Window:
    bins: list[list[float]] = field(default_factory=list)
    """Each holds its length in seconds, then each value's integral over that time."""
    seconds: float = 0

    def add(self, step: float, values: tuple[float, ...], length: float) -> None:
        if not self.bins or self.bins[-1][0] >= length / BINS:
            self.bins.append([0.0] * (1 + len(values)))
        self.bins[-1] = [total + step * value for total, value in zip(self.bins[-1], (1, *values))]
        self.seconds += step
        while self.seconds - self.bins[0][0] >= length:
            self.seconds -= self.bins.pop(0)[0]

    def is_full(self, length: float) -> bool:
        return self.seconds >= length - 1e-4

    def means(self) -> list[float]:
        seconds, *totals = map(sum, zip(*self.bins))
        return [total / seconds if seconds else 0 for total in totals]

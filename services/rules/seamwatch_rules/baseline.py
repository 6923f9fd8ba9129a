"""What a camera usually shows."""

from dataclasses import dataclass

MEMORY = 2400
"""Samples: about ten minutes."""
SETTLED = 20


@dataclass
class Baseline:
    mean: float = 0
    samples: int = 0
    best: float = 0
    """The highest that the mean has been, so that a gradual loss never becomes normal."""

    def learn(self, sample: float) -> None:
        self.samples = min(MEMORY, self.samples + 1)
        self.mean += (sample - self.mean) / self.samples
        self.best = self.mean if self.samples <= SETTLED else max(self.best, self.mean)

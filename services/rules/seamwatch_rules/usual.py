"""What a camera usually shows."""

from dataclasses import dataclass

MEMORY = 2400
"""Samples: about ten minutes."""


@dataclass
class Usual:
    value: float = 0
    samples: int = 0

    def learn(self, sample: float) -> None:
        self.samples = min(MEMORY, self.samples + 1)
        self.value += (sample - self.value) / self.samples

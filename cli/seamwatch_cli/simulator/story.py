"""A belt over time: lumps ride it, and some stick for a while."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seamwatch_cli.simulator.belt import Belt, Placed, View
from seamwatch_cli.video_writer import VideoWriter

REACH = 3.0
"""In belt widths from the middle of the picture: lumps further off are not drawn."""


@dataclass(frozen=True)
class Ride:
    """One lump's journey. It is at `along` at the time `arrives`, and stays there for `stuck_for` seconds."""

    arrives: float
    across: float
    along: float = 0.0
    stuck_for: float = 0.0

    def place(self, time: float, speed: float) -> float:
        return self.along + speed * (min(0, time - self.arrives) + max(0, time - self.arrives - self.stuck_for))


@dataclass(frozen=True)
class Story:
    rides: tuple[Ride, ...]
    seconds: float
    view: View = View()
    speed: float = 0.8
    """In belt widths a second."""
    fps: float = 25
    seed: int = 0

    @property
    def frames(self) -> int:
        return round(self.seconds * self.fps)

    def film(self, path: Path) -> Iterator[int]:
        """Write the video, giving each frame's number as it is done."""
        rng = np.random.default_rng(self.seed)
        belt = Belt(self.view, rng)
        lumps = [(ride, belt.new_lump(rng.uniform(1.2, 2)), rng.uniform(0.135, 0.16)) for ride in self.rides]
        with closing(VideoWriter(path, self.view.size, self.fps)) as writer:
            for frame in range(self.frames):
                time = frame / self.fps
                placed = [Placed(lump, ride.place(time, self.speed), ride.across, size) for ride, lump, size in lumps]
                picture, _ = belt.draw(self.speed * time, [lump for lump in placed if abs(lump.along) < REACH])
                writer.add(picture, time)
                yield frame


STALL_AND_JAM = Story(
    rides=(
        Ride(arrives=1.5, across=0.1),
        Ride(arrives=2.6, across=-0.2, along=-0.45, stuck_for=4),
        Ride(arrives=4.2, across=0.2),
        Ride(arrives=5.6, across=0.24),
        Ride(arrives=8.6, across=-0.05),
        Ride(arrives=10.5, across=0.0, along=0.65, stuck_for=6.5),
        Ride(arrives=11.5, across=0.26, along=0.45, stuck_for=5.7),
        Ride(arrives=12.5, across=-0.26, along=0.42, stuck_for=4.9),
        Ride(arrives=18.4, across=0.05),
        Ride(arrives=19.4, across=-0.15),
    ),
    seconds=21,
    view=View(belt_width=0.8),
    seed=3,
)

"""A random conveyor scene with random troubles. It is a pure function of its seed and of what is forced."""

import zlib
from collections.abc import Callable, Collection, Set

import numpy as np

from seamwatch.arrays import Floats
from seamwatch_cli.simulator.cast import Cast
from seamwatch_cli.simulator.layout import HEIGHT, WIDTH, Layout
from seamwatch_cli.simulator.light import Dust, Flicker, Lamps, moments
from seamwatch_cli.simulator.materials import Materials
from seamwatch_cli.simulator.optics import Clock, Shake
from seamwatch_cli.simulator.people import Person
from seamwatch_cli.simulator.plot import LEAST_SECONDS, Drive

TROUBLES = {
    "fills_view": 0.1,
    "smooth": 0.18,
    "fine": 0.18,
    "slow_far": 0.17,
    "perspective": 0.22,
    "shake": 0.22,
    "flicker": 0.2,
    "lamps": 0.22,
    "dust": 0.2,
    "repeats": 0.18,
    "clock": 0.25,
    "spillage": 0.22,
    "people": 0.2,
}
"""The chance of each."""
PLOTS = {"flow": 0.3, "jam": 0.5, "stop": 0.2}
FRAME_RATES = {8: 0.17, 10: 0.25, 12: 0.17, 12.5: 0.08, 15: 0.2, 20: 0.06, 25: 0.07}
LEAST_DISTINCT_RATE = 5

MakeMaterials = Callable[[np.random.Generator, Layout, Set[str]], Materials]


class Scene:
    def __init__(
        self,
        seed: int,
        plot: str | None = None,
        troubles: Collection[str] | None = None,
        seconds: float | None = None,
        materials: MakeMaterials = Materials,
    ) -> None:
        self.seed = seed
        self.plot = plot or str(self.rng("plot").choice(list(PLOTS), p=list(PLOTS.values())))
        if troubles is None:
            troubles = [name for name, chance in TROUBLES.items() if self.rng(f"has {name}").random() < chance]
        self.troubles = set(troubles)
        seconds = seconds or self.rng("length").uniform(19, 21)
        if unknown := (self.troubles - TROUBLES.keys()) | ({self.plot} - PLOTS.keys()):
            raise ValueError(f"no such trouble or plot: {', '.join(sorted(unknown))}")
        if seconds < (least := 1 if self.plot == "flow" else LEAST_SECONDS):
            raise ValueError(f"a {self.plot} scene needs at least {least:g} s")

        self.fps, self.repeats = self._frame_rate()
        self.frames = round(seconds * self.fps)
        self.seconds = self.frames / self.fps
        self.times = np.arange(0, self.frames, self.repeats) / self.fps
        rng = self.rng("camera")
        self.exposure, self.crf = 1 / (60 * 8 ** rng.random()), int(rng.integers(20, 31))

        self.layout = Layout.random(self.rng("layout"), self.troubles)
        self.materials = materials(self.rng("materials"), self.layout, self.troubles)
        self.drive = Drive.random(self.rng("drive"), self.layout, self.troubles, self.times, self.plot == "stop")
        cast = Cast(self.rng("cast"), self.layout, self.materials, self.drive, self.troubles)
        if self.plot == "jam":
            cast.add_jam()
        if "spillage" in self.troubles:
            cast.add_spillage()
        cast.add_load()
        self.things = sorted(cast.things, key=lambda thing: thing.layer)
        if not any(thing.spilt for thing in self.things):  # Nothing beside the belt is in view.
            self.troubles.discard("spillage")

        self.people = self._people() if "people" in self.troubles else []
        self.lamps = Lamps(self.rng("lamps"), seconds) if "lamps" in self.troubles else None
        self.dust = Dust(self.rng("dust"), seconds) if "dust" in self.troubles else None
        self.flicker = Flicker(self.rng("flicker")) if "flicker" in self.troubles else None
        self.shake = Shake(self.rng("shake")) if "shake" in self.troubles else None
        self.clock = self._clock() if "clock" in self.troubles else None

    @classmethod
    def long_flow(cls, seed: int, seconds: float = 180) -> "Scene":
        """Ordinary flow, through which lamps, dust, people and falling lumps recur."""
        return cls(seed, "flow", seconds=seconds)

    def rng(self, purpose: str) -> np.random.Generator:
        """Each part draws from its own stream, so forcing one leaves the others as they were."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def stuck_boxes(self) -> list[Floats]:
        """Return, in pixels, where each of the things that stick comes to rest."""
        return [thing.box(int(np.searchsorted(self.times, thing.stuck[0]))) for thing in self.things if thing.stuck]

    def _frame_rate(self) -> tuple[float, int]:
        rng = self.rng("frame rate")
        fps = float(rng.choice(list(FRAME_RATES), p=list(FRAME_RATES.values())))
        if "repeats" not in self.troubles:
            return fps, 1
        repeats = int(rng.choice([2, 3, 4, 5], p=[0.5, 0.25, 0.12, 0.13]))
        return max(fps, LEAST_DISTINCT_RATE * repeats), repeats

    def _people(self) -> list[Person]:
        rng = self.rng("people")
        keep_clear = [box[[[0, 1], [2, 1], [2, 3], [0, 3]]] for box in self.stuck_boxes()]
        line, margin = self.layout.count_line() * (WIDTH, HEIGHT), np.diff(self.layout.project([0, 0.02], 0)[0], axis=0)
        keep_clear.append(np.r_[line + margin, line[::-1] - margin])
        passing = moments(rng, self.seconds, int(rng.integers(1, 3)))
        return [Person.random(rng, self.layout, time, keep_clear) for time in passing]

    def _clock(self) -> Clock:
        """It may lie over the belt, but hides nothing that is stuck."""
        rng, stuck = self.rng("clock"), self.stuck_boxes()
        for _ in range(50):
            clock = Clock(rng)
            if not any((a[:2] < b[2:]).all() and (b[:2] < a[2:]).all() for a in clock.boxes() for b in stuck):
                break
        return clock

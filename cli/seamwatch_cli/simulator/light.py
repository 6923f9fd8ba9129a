"""What changes a scene's brightness: lamps, dust and mains flicker. Each acts in place on a frame's luma."""

import cv2
import numpy as np

from seamwatch.arrays import Floats
from seamwatch_cli.simulator.layout import HEIGHT, SIZE, WIDTH, direction
from seamwatch_cli.simulator.textures import clouds

EPISODE = 20
"""In a long scene, each passing trouble recurs about this often, in seconds."""
LEAST_CONTRAST = 0.34


def moments(rng: np.random.Generator, seconds: float, each_episode: int = 1) -> Floats:
    """Return times spread through the scene."""
    count = max(1, round(seconds / EPISODE)) * each_episode
    return (np.arange(count) + rng.uniform(0.12, 0.88, count)) * seconds / count


class Lamps:
    """One lamp with a pool of light, glare and shadows. It switches, or the whole light steps or fades."""

    def __init__(self, rng: np.random.Generator, seconds: float) -> None:
        (x, y), radius = rng.uniform(0.15, 0.85, 2) * SIZE, rng.uniform(0.3, 0.8) * HEIGHT
        rows, columns = np.ogrid[:HEIGHT, :WIDTH]
        distance = (((columns - x) ** 2 + (rows - y) ** 2) / radius**2).astype(np.float32)
        lit = np.ones((HEIGHT, WIDTH), np.float32)
        for _ in range(rng.integers(1, 4)):
            through, reach = rng.normal((x, y), radius / 2), direction(rng.uniform(0, np.pi)) * WIDTH
            start, end = np.array([through - reach, through + reach], int).tolist()
            cv2.line(lit, start, end, (0.1,), int(rng.integers(8, 40)))
        self._pool = rng.uniform(0.4, 1.1) * np.exp(-distance) * cv2.GaussianBlur(lit, (0, 0), rng.uniform(1.5, 5))
        self._glare = rng.uniform(0, 70) * np.exp(-np.minimum(distance * rng.uniform(6, 25), 30))
        lamp, level = float(rng.integers(2)), 1.0
        states = [(0.0, lamp, level)]
        for time in moments(rng, seconds, int(rng.integers(1, 3))):
            time, takes = max(time, states[-1][0]), 1e-3
            states.append((time, lamp, level))
            if rng.random() < 0.55:
                lamp = 1 - lamp
            else:
                level = rng.uniform(0.5, 0.75) if level > 0.9 else rng.uniform(1, 1.3)
                takes = rng.choice([takes, rng.uniform(0.5, 3)])
            states.append((time + takes, lamp, level))
        self._times, self._lamp, self._level = np.array(states).T
        self.changes: list[float] = self._times[1::2].tolist()

    def apply(self, luma: Floats, time: float) -> None:
        if np.interp(time, self._times, self._lamp) > 0.5:
            cv2.accumulateProduct(luma, self._pool, luma)
            luma += self._glare
        luma *= float(np.interp(time, self._times, self._level))


class Dust:
    """Haze, and two layers of cloud that drift past each other."""

    COARSE = (WIDTH // 8, HEIGHT // 8)

    def __init__(self, rng: np.random.Generator, seconds: float) -> None:
        self._layers = [
            (clouds(rng, (256, 256), (grain, grain)) * strength, direction(rng.uniform(0, 7)) * rng.uniform(2, 14))
            for grain, strength in ((rng.uniform(14, 30), 0.8), (rng.uniform(5, 9), 0.35))
        ]
        self.peaks = moments(rng, seconds)
        self._widths = rng.uniform(1.5, 5, len(self.peaks))
        self._depths = rng.uniform(0.55, 1, len(self.peaks)) * (1 - LEAST_CONTRAST)
        self._haze, self._grey = rng.uniform(0.1, 0.7), rng.uniform(110, 185)

    def thickness(self, time: float) -> float:
        return float((self._depths * np.exp(-(((time - self.peaks) / self._widths) ** 4))).max())

    def apply(self, luma: Floats, time: float) -> None:
        if (thickness := self.thickness(time)) < 0.003:
            return
        first, second = (
            cv2.warpAffine(layer, np.c_[np.eye(2), drift * time], self.COARSE, borderMode=cv2.BORDER_REFLECT)
            for layer, drift in self._layers
        )
        cloud = 0.5 + 0.5 * np.tanh(first + second + 0.4)
        luma -= self._grey
        luma *= cv2.resize(1 - thickness * (self._haze + (1 - self._haze) * cloud), SIZE)
        luma += self._grey


class Flicker:
    """A rolling shutter turns the mains' beat into bands that roll down the picture."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.depth = rng.uniform(0.02, 0.08)
        self._phases = np.linspace(0, 2 * np.pi * rng.uniform(1.5, 5), HEIGHT, dtype=np.float32)[:, None]
        self._rate = 2 * np.pi * 0.2 * 12 ** rng.random()

    def apply(self, luma: Floats, time: float) -> None:
        luma *= 1 + self.depth * np.sin(self._phases - self._rate * time % (2 * np.pi))

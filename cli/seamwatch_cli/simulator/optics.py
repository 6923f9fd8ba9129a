"""What the camera itself adds to a scene: shake, sensor noise and overlay text."""

from datetime import datetime, timedelta

import cv2
import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch_cli.simulator.layout import HEIGHT, SIZE, WIDTH, direction
from seamwatch_cli.simulator.sprite import Planes, as_bytes


class Shake:
    def __init__(self, rng: np.random.Generator) -> None:
        self.pixels = rng.uniform(0.4, 2)
        self._rates, self._phases = 2 * np.pi * rng.uniform(2, 12, 3), rng.uniform(0, 2 * np.pi, 3)
        self._axes = direction(rng.uniform(0, np.pi) + np.array([0, 1.6, 0.5])) * (0.65, 0.3, 0.25)

    def apply(self, luma: Picture, time: float) -> Picture:
        offset = self.pixels * self._axes @ np.sin(self._rates * time + self._phases)
        return as_bytes(cv2.warpAffine(luma, np.c_[np.eye(2), offset], SIZE, borderMode=cv2.BORDER_REPLICATE))


class Sensor:
    """Softens the picture as a lens does, and adds noise cut from a bank, which is much quicker than drawing it."""

    SPARE = 200

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._softness, self.noise = rng, rng.uniform(0.5, 0.9), rng.uniform(1, 4)
        bank = rng.standard_normal((HEIGHT + self.SPARE, WIDTH + self.SPARE), np.float32)
        grain = cv2.GaussianBlur(bank, (3, 3), 0.5)
        self._bank = as_bytes(128 + grain * (self.noise / grain.std()))

    def apply(self, luma: Picture) -> Picture:
        top, left = self._rng.integers(self.SPARE, size=2)
        soft = cv2.GaussianBlur(luma, (3, 3), self._softness)
        return as_bytes(cv2.addWeighted(soft, 1, self._bank[top : top + HEIGHT, left : left + WIDTH], 1, -128))


class Clock:
    """The date, a ticking time and the camera's name, near the picture's edges."""

    def __init__(self, rng: np.random.Generator) -> None:
        second = rng.uniform(42, 56) if rng.random() < 0.4 else rng.uniform(0, 40)
        self._start = datetime(2026, 1, 1) + timedelta(minutes=int(rng.integers(500_000)), seconds=second)
        self._format = str(rng.choice(["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m-%d-%Y  %H:%M:%S"]))
        self._name = f"{rng.choice(['CV', 'BELT ', 'Camera ', 'TRANSFER '])}{rng.integers(1, 40):02}"
        self._scale, self._boxed = rng.uniform(0.4, 0.7), rng.random() < 0.3
        top = rng.random() < 0.6
        self._places = [
            self._place(rng, text, at_top) for text, at_top in ((self._time(0), top), (self._name, not top))
        ]

    def boxes(self) -> list[Floats]:
        return [np.array([x - 3, y - high - 3, x + wide + 3, y + 5]) for x, y, wide, high in self._places]

    def apply(self, planes: Planes, time: float) -> None:
        for text, (x, y, _, _), box in zip((self._time(time), self._name), self._places, self.boxes()):
            if self._boxed:
                left, top, right, bottom = box
                planes.luma[top:bottom, left:right] = 10
                planes.chroma[top // 2 : bottom // 2, left // 2 : right // 2] = 128
            for shift, grey in ((1, 10), (0, 245)):
                origin = (x + shift, y + shift)
                cv2.putText(planes.luma, text, origin, cv2.FONT_HERSHEY_SIMPLEX, self._scale, (grey,), 1, cv2.LINE_AA)

    def _time(self, time: float) -> str:
        return (self._start + timedelta(seconds=time)).strftime(self._format)

    def _place(self, rng: np.random.Generator, text: str, top: bool) -> tuple[int, int, int, int]:
        (wide, high), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, self._scale, 1)
        x = int(6 + (WIDTH - wide - 12) * rng.choice([0, 1, rng.random()]))
        inset = int(rng.integers(6, 20))
        return x, inset + high if top else HEIGHT - inset, wide, high

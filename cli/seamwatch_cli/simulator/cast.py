"""Chooses a random scene's objects, redrawing each until a person could be sure of the truth about it."""

from collections.abc import Set

import numpy as np

from seamwatch_cli.simulator.layout import HEIGHT, Layout, in_view, overlap
from seamwatch_cli.simulator.materials import LUMP_LENGTHS, LUMPS, Materials
from seamwatch_cli.simulator.plot import (
    EARLIEST,
    LEAST_AFTER,
    LEAST_FRAMES_IN_VIEW,
    LEAST_JAM,
    Drive,
    Span,
    Thing,
    time_lost,
)
from seamwatch_cli.simulator.sprite import Sprite

LEAST_LENGTH, LEAST_THICKNESS = 0.06, 0.025
"""Of a stuck object, in picture heights."""
CLEAR_OF_LINE = 1.5
"""In lengths, at the first and last frame."""
FOREIGN_LENGTHS = {"timber": (0.25, 0.5), "bent_bar": (0.25, 0.42), "slab": (0.18, 0.32)}
OTHER_LENGTHS = (0.15, 0.27)
LUMP_SPRITES = 14


class Cast:
    def __init__(
        self, rng: np.random.Generator, layout: Layout, materials: Materials, drive: Drive, troubles: Set[str]
    ) -> None:
        self.things: list[Thing] = []
        self._rng, self._layout, self._materials, self._drive, self._troubles = rng, layout, materials, drive, troubles
        self._times = drive.times
        self._sprites: dict[int, Sprite] = {}

    def add_jam(self) -> None:
        rng, latest = self._rng, self._times[-1] - LEAST_AFTER
        first = rng.uniform(EARLIEST + 0.3, max(EARLIEST + 0.3, latest - LEAST_JAM - 2.5))
        freed = rng.uniform(min(latest, first + LEAST_JAM + 2), min(latest, first + 12))
        for _ in range(rng.choice([1, 2, 3], p=[0.5, 0.25, 0.25])):
            shape = str(rng.choice(self._materials.shapes))
            touching = bool(self.things) and rng.random() < 0.5
            for attempt in range(400 if self.things else 10_000):
                if attempt % 100 == 0:
                    sprite = self._materials.thing(rng.spawn(1)[0], shape)
                sticks = rng.uniform(first, min(first + 3, freed - LEAST_JAM)) if self.things else first
                span = (sticks, freed if rng.random() < 0.5 else rng.uniform(sticks + LEAST_JAM, latest))
                thing = self._stuck(shape, sprite, span, 0.995 ** min(attempt, 200), touching and attempt < 250)
                if self._plainly_stuck(thing) and self._admit(thing):
                    break

    def add_spillage(self) -> None:
        rng, kind = self._rng, self._rng.integers(3)
        falls = max(1, round(self._times[-1] / 30)) if kind else 0
        lying = rng.integers(2, 7) if kind < 2 else 0
        for falling in [True] * falls + [False] * lying:
            any(self._spill(falling) for _ in range(60))

    def add_load(self) -> None:
        """Space lumps along the belt. On bare rubber they are all that shows it running or standing."""
        rng, drive = self._rng, self._drive
        enters, leaves = self._layout.span(0)
        smooth = "smooth" in self._troubles
        if drive.stop and (smooth or "fine" not in self._troubles):
            stands = drive.at(drive.stop[0])
            any(self._ride(0.6 * rng.uniform(enters, leaves) - stands, lanes=0.6) for _ in range(200))
        if smooth:
            gap = max(drive.speed * rng.uniform(1, 3), 0.25 * self._layout.zoom)
        elif "fine" in self._troubles:
            if rng.random() < 0.5:
                return
            gap = max(drive.speed * rng.uniform(4, 10), 0.8)
        else:
            gap = max(rng.uniform(0.22, 0.9) * self._layout.zoom, drive.speed / 3)
        jams = [thing.stuck for thing in self.things if thing.stuck]
        start = leaves
        while start > enters - drive.travelled[-1]:
            step = gap * rng.uniform(0.5, 1.5)
            if smooth and any(drive.at(a) + enters - 2 * gap < -start < drive.at(b) + leaves for a, b in jams):
                step = min(step, 0.8 * (leaves - enters))
            start -= step
            any(self._ride(start + rng.uniform(-0.25, 0.25) * step) for _ in range(12 if smooth else 3))

    def _lump(self) -> tuple[Sprite, float]:
        rng = self._rng
        if (number := int(rng.integers(LUMP_SPRITES))) not in self._sprites:
            self._sprites[number] = self._materials.thing(rng.spawn(1)[0], "lump" if number > 1 else "dull_lump")
        return self._sprites[number], rng.uniform(*LUMP_LENGTHS) * self._layout.zoom

    def _lane(self, length: float) -> float:
        return self._rng.uniform(-1, 1) * min(0.7, max(0.02, self._layout.width / 2 - 0.55 * length))

    def _ride(self, start: float, lanes: float = 1) -> bool:
        sprite, length = self._lump()
        across = np.full(len(self._times), lanes * self._lane(length))
        thing = Thing(self._layout, "lump", sprite, length, start + self._drive.travelled, across)
        # On a slow belt, a lump that passed over a stuck object would hide it for seconds.
        thing.layer = 2 if self._rng.random() < 0.3 and length / self._drive.speed < 0.5 else 0
        return self._admit(thing, may_pass=self._rng.random() < 0.35)

    def _stuck(self, shape: str, sprite: Sprite, span: Span, shrink: float, touching: bool) -> Thing:
        rng, layout = self._rng, self._layout
        lengths = LUMP_LENGTHS if shape in LUMPS else FOREIGN_LENGTHS.get(shape, OTHER_LENGTHS)
        length = rng.uniform(*lengths) * layout.zoom * (1 if shape in LUMPS else shrink)
        across = self._lane(0.7 * length)
        along = rng.uniform(*layout.span(across))
        if touching:
            along, across = self._against(self.things[rng.integers(len(self.things))], sprite, length)
        scale = float(layout.project(along, across)[1]) / HEIGHT
        length = max(length, 1.02 * max(LEAST_LENGTH, LEAST_THICKNESS / sprite.thickness) / scale)
        braking = rng.choice([0, 0.3])
        moved = self._times - time_lost(self._times, span, braking, braking) - (span[0] - braking / 2)
        track = along + self._drive.speed * moved, np.full(len(moved), across)
        return Thing(layout, shape, sprite, length, *track, stuck=span, layer=1)

    def _against(self, other: Thing, sprite: Sprite, length: float) -> tuple[float, float]:
        """Return a place behind or beside a stuck object, where the two outlines just meet."""
        frame, angle = self._resting_frame(other), self._rng.uniform(0.45, 1.55) * np.pi
        for apart in np.linspace(0.1, 0.7, 40) * (length + other.length):
            place = other.along[frame] + apart * np.cos(angle), other.across[frame] + apart * np.sin(angle)
            centre, scale = self._layout.project(*place)
            if overlap(other.outline(frame), centre + sprite.outline * length * scale) < 0.015:
                break
        return place

    def _resting_frame(self, thing: Thing) -> int:
        assert thing.stuck
        return int(np.searchsorted(self._times, thing.stuck[0]))

    def _plainly_stuck(self, thing: Thing) -> bool:
        layout, outline = self._layout, thing.outline(self._resting_frame(thing))
        if not in_view(outline, 0.04 * HEIGHT).all():
            return False
        along, across, _ = layout.locate(outline)
        enters = layout.span(thing.across[0])[0]
        return bool(
            np.abs(across).max() < layout.width / 2 + 0.02
            and max(along.min(), -along.max()) > 0.07 * layout.zoom
            # It is seen to arrive.
            and along.mean() - enters > 2 * self._drive.speed * self._times[1]
            and all(overlap(outline, bar) < 0.1 for bar in layout.bars)
        )

    def _spill(self, falling: bool) -> bool:
        rng, layout, times, drive = self._rng, self._layout, self._times, self._drive
        (sprite, length), side = self._lump(), rng.choice([-1, 1])
        rests = side * (layout.width / 2 + length * rng.uniform(0.6, 1.2))
        along = rng.uniform(*layout.span(rests))
        if not in_view(layout.project(along, rests)[0], 0.03 * HEIGHT):
            return False
        if not falling:
            still = np.ones(len(times))
            return self._admit(Thing(layout, "lump", sprite, length, along * still, rests * still, spilt=True))
        takes = rng.uniform(0.4, 0.8)
        lands = rng.uniform(min(3, times[-1] / 3), max(times[-1] - 5, times[-1] / 2))
        leaves_at = along - drive.speed * takes / 2
        if drive.stop and drive.stop[0] - 1 < lands < drive.stop[1] + 2:
            return False
        if leaves_at < length and along > -length:  # It would fall across the line's end.
            return False
        fallen = np.clip((times - lands) / takes + 1, 0, 1)
        riding = np.minimum(drive.travelled - drive.at(lands - takes), 0)
        lane = side * (layout.width / 2 - 0.55 * length)
        track = (
            leaves_at + riding + (along - leaves_at) * fallen * (2 - fallen),
            lane + (rests - lane) * fallen**2 * (3 - 2 * fallen),
        )
        return self._admit(Thing(layout, "lump", sprite, length, *track, spilt=True))

    def _admit(self, thing: Thing, may_pass: bool = False) -> bool:
        if not self._plainly_counted(thing) or any(self._collide(thing, other, may_pass) for other in self.things):
            return False
        self.things.append(thing)
        return True

    def _plainly_counted(self, thing: Thing) -> bool:
        size = min(thing.length, LUMP_LENGTHS[1] * self._layout.zoom) if thing.shape not in LUMPS else thing.length
        if np.abs(thing.along[[0, -1]]).min() < max(CLEAR_OF_LINE * size, thing.length / 2 + 0.03):
            return False
        if thing.along[0] > 0 or thing.along[-1] < 0:
            return bool(thing.seen.any())
        whole = in_view(thing.centres, 0.25 * thing.lengths)
        centre, scale = self._layout.project(0, thing.across[0])
        return bool(
            in_view(centre, 0.6 * size * scale)
            and whole.sum() >= LEAST_FRAMES_IN_VIEW
            and min((whole & (thing.along < 0)).sum(), (whole & (thing.along > 0)).sum()) >= 2
        )

    def _collide(self, thing: Thing, other: Thing, may_pass: bool) -> bool:
        allowed = 0.04 if thing.stuck and other.stuck else 0
        for frame in thing.frames_near(other):
            if may_pass and other.stuck and other.stuck[0] < self._times[frame] < other.stuck[1]:
                continue
            first, second = thing.outline(frame), other.outline(frame)
            if max(overlap(first, second), overlap(second, first)) > allowed:
                return True
        return False

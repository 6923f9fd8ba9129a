"""Where material flows, and its direction and speed there. A velocity is x + iy, in pixels a second."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid
from seamwatch.view_sample import BLOCK
from seamwatch_rules.saved_array import SavedArray, no_array
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.field import fit_field
from seamwatch_rules.view.grid import CELL, closed, from_blocks, grown, quantile, to_blocks, to_cells
from seamwatch_rules.view.samples import Activity


@dataclass(frozen=True)
class Motion:
    """One sample's motion, against what has been learnt."""

    velocities: Grid
    """Of each block, without the shake."""
    seconds: float
    """Over which those were measured."""
    followed: Flags
    """The blocks that move, and whose velocity is known."""
    carried: Flags
    """Those that go with the flow."""
    crossing: Flags
    """Those that go another way."""
    pace: float | None
    """Their speed as a share of the recent; negative if the belt has reversed."""

    def is_at(self, pace: float) -> bool:
        return abs((self.pace or 0) / pace - 1) < limit.SAME_PACE


@dataclass
class Flow:
    samples: int = 0
    busyness: SavedArray = field(default_factory=no_array)
    """How often something is carried through each cell while the belt runs."""
    change: SavedArray = field(default_factory=no_array)
    """How much each cell's texture changes then."""
    cells: SavedArray = field(default_factory=no_array)
    """Those that are in the flow. Empty until there is one."""
    recent_blocks: SavedArray = field(default_factory=lambda: np.zeros(0, "i2"))
    recent_velocities: SavedArray = field(default_factory=lambda: np.zeros(0, "c8"))
    own_counts: SavedArray = field(default_factory=no_array)
    own_speeds: SavedArray = field(default_factory=no_array)
    own_sums: SavedArray = field(default_factory=no_array)
    """Of each block's own velocities. In time they show a second belt or a chute, which the main field leaves out."""
    velocities: SavedArray = field(default_factory=no_array)
    """Of each block. Zero where none is known."""
    carried_blocks: float = 0
    """How many a sample usually has. Motion that is too fast or too faint to follow gives next to none."""
    middle: tuple[int, int] | None = None
    """The block at which the belt's speed is given. It is kept, since perspective gives each another."""
    pace: float = 1
    steady_samples: int = 0
    fast_samples: int = 0
    is_dense: bool = False
    roughness: float = 0
    """How much the middling pixel of the flow changes. Lumps here and there on a smooth bed leave it low."""

    @property
    def is_learnt(self) -> bool:
        return self.cells.size > 0

    @property
    def can_be_followed(self) -> bool:
        return self.carried_blocks >= limit.MIN_CARRIED_BLOCKS

    @property
    def is_steady(self) -> bool:
        return self.steady_samples >= limit.MIN_STEADY_SAMPLES or not self.may_be_the_camera

    @property
    def has_long_been_steady(self) -> bool:
        """Since before the patches that are now being traced came to stand."""
        return self.steady_samples >= limit.MIN_STEADY_SAMPLES + limit.BACKGROUND_LAG - 1 or not self.may_be_the_camera

    @property
    def may_be_the_camera(self) -> bool:
        """Only a camera's own motion, or a belt that fills the view, moves so much of the picture."""
        is_wide = self.carried_blocks > limit.WHOLE_PICTURE_BLOCKS or self.is_dense
        return is_wide and self.fast_samples < limit.MIN_STEADY_SAMPLES

    @property
    def recent_speed(self) -> float:
        """Over the last few seconds that it ran. Zero if that is not known."""
        return abs(complex(self.velocities[self.middle])) if self.middle else 0

    @property
    def speed(self) -> float:
        """As it last ran."""
        return abs(self.pace) * self.recent_speed

    def goes_on(self, motion: Motion) -> bool:
        """Tell whether the motion is at the pace at which the belt last ran."""
        return motion.is_at(self.pace)

    def compare(self, measured: Grid, seconds: float, moving: Flags) -> Motion:
        speeds = np.abs(measured)
        # A load can be too faint to count as moving and yet be followed, but shake that is left over is never fast.
        followed = speeds > np.where(
            to_blocks(moving, measured.shape), limit.MIN_SPEED, limit.MIN_FAINT_SHIFT / seconds
        )
        carried, crossing, pace = np.zeros_like(followed), np.zeros_like(followed), None
        if self.velocities.size:
            carried = followed & (self.velocities != 0)
            ratios = measured[carried] / self.velocities[carried]
            along = ratios.real / np.abs(ratios)
            crossing[carried] = along * self.pace < limit.CROSSING * abs(self.pace)
            aligned = max(along > limit.ALIGNED, along < -limit.ALIGNED, key=np.count_nonzero)
            if np.count_nonzero(aligned) >= limit.MIN_CARRIED_BLOCKS:
                pace = quantile(ratios.real[aligned], 0.5)
                aligned &= np.abs(ratios.real - pace) < limit.SAME_PACE * abs(pace)
            carried[carried] = aligned
        return Motion(measured, seconds, followed, carried, crossing, pace)

    def learn(self, motion: Motion, activity: Activity, restless: Flags, watched: Flags, stalls: Flags) -> None:
        moving, size = activity.moving, activity.mean.shape[::-1]
        if not self.samples:
            self.busyness, self.change = np.zeros((2, *moving.shape), "f4")
            self.own_counts, self.own_speeds = np.zeros((2, *motion.followed.shape), "f4")
            self.own_sums = np.zeros(motion.followed.shape, "c8")
        self.samples += 1
        # A belt goes on as it went, which a camera that sways or is carried about does not.
        is_foreseen = self.goes_on(motion) and 3 * np.count_nonzero(motion.carried) > np.count_nonzero(motion.followed)
        self.steady_samples = min(
            max(self.steady_samples + (1 if is_foreseen else -1), 0), 5 * limit.MIN_STEADY_SAMPLES
        )
        self._learn_velocities(motion, watched)
        if motion.followed.any() and (self.samples < limit.YOUNG_SAMPLES or self.samples % limit.REFIT_EVERY == 0):
            self._fit(size)
            motion = self.compare(motion.velocities, motion.seconds, moving)
        rate, carried = 1 / min(self.samples, limit.FLOW_SAMPLES), int(np.count_nonzero(motion.carried))
        self.carried_blocks += rate * (carried - self.carried_blocks)
        if motion.pace and carried >= self.carried_blocks / 2:
            self.pace = motion.pace
            self.fast_samples += self.speed > limit.MAX_DRIFT
        # At another pace than the belt's, what moves along it is a passer-by.
        is_belts = motion.pace is None or motion.is_at(1)
        busy = from_blocks(motion.carried & is_belts, moving.shape)
        busy |= (grown(busy) & moving) | restless
        if is_belts and self.speed * limit.SAMPLE_SECONDS > BLOCK and carried < limit.VECTORS_A_SAMPLE:
            _sweep(busy, motion)
        if not self.can_be_followed:
            busy |= moving & ~grown(from_blocks(motion.followed & ~motion.carried, moving.shape))
        self.busyness += rate * (busy - self.busyness) * ~stalls
        self.change += rate * (activity.cell_change - self.change) * ~stalls
        if self.is_learnt:
            roughness = quantile(to_cells(activity.fine_change)[self.cells], 0.4)
            self.roughness += (roughness - self.roughness) / min(
                self.samples - limit.MIN_FLOW_SAMPLES + 1, limit.FLOW_SAMPLES
            )
        if self.samples >= limit.MIN_FLOW_SAMPLES and (not self.is_dense or self.samples % 2):
            self._find_cells()

    def velocity_at(self, pixel: complex) -> complex | None:
        """Return the velocity at a pixel, in the direction that the belt last ran."""
        if not self.velocities.size:
            return None
        rows, columns = self.velocities.shape
        row, column = min(max(int(pixel.imag / BLOCK), 0), rows - 1), min(max(int(pixel.real / BLOCK), 0), columns - 1)
        velocity = complex(self.velocities[row, column])
        return (velocity if self.pace > -limit.FULL_PACE else -velocity) or None

    def busyness_of_pixels(self, shape: tuple[int, ...]) -> Grid:
        return cv2.resize(self.busyness, shape[::-1])

    def _learn_velocities(self, motion: Motion, watched: Flags) -> None:
        followed, kept = motion.followed, np.float32(1 - 1 / limit.FLOW_SAMPLES)
        self.own_counts = kept * self.own_counts + followed
        self.own_sums = kept * self.own_sums + np.where(followed, motion.velocities, 0)
        self.own_speeds = kept * self.own_speeds + np.where(followed, np.abs(motion.velocities), 0)
        blocks = np.flatnonzero(followed & to_blocks(watched, followed.shape))
        stride = len(blocks) // limit.VECTORS_A_SAMPLE + 1
        blocks = blocks[self.samples % stride :: stride]
        self.recent_blocks = np.append(self.recent_blocks, blocks.astype("i2"))[-limit.RECENT_VECTORS :]
        self.recent_velocities = np.append(self.recent_velocities, motion.velocities.ravel()[blocks])[
            -limit.RECENT_VECTORS :
        ]

    def _fit(self, size: tuple[int, int]) -> None:
        if not len(self.recent_blocks):
            return
        main = fit_field(size, self.recent_blocks, self.recent_velocities)
        if main is None:
            main = np.zeros_like(self.own_sums)
        counts = cv2.blur(self.own_counts, (3, 3))
        own = cv2.blur(self.own_sums.view("f4").reshape(*counts.shape, 2), (3, 3)).view("c8")[..., 0] / (counts + 1e-6)
        # People come seldom, and go both ways.
        is_other = counts > max(
            limit.OWN_VELOCITY_SAMPLES, limit.OWN_VELOCITY_SHARE * min(self.samples, limit.FLOW_SAMPLES)
        )
        is_other &= np.abs(own) * counts > 0.8 * cv2.blur(self.own_speeds, (3, 3))
        is_other &= np.abs((own * main.conj()).real) <= 0.8 * np.abs(own * main)
        self.velocities, self.pace = np.where(is_other, own, main), 1
        if not self.middle or self.samples < limit.YOUNG_SAMPLES:
            rows, columns = np.unravel_index(self.recent_blocks, counts.shape)
            self.middle = int(quantile(rows, 0.5)), int(quantile(columns, 0.5))

    def _find_cells(self) -> None:
        busiest = float(np.sort(self.busyness, axis=None)[-limit.MIN_FLOW_CELLS])
        # Beside a load that never ends, one passer-by counts for less than beside a lump now and then.
        self.is_dense = busiest > limit.DENSE
        busy = closed(self.busyness > (limit.DENSE_SHARE if self.is_dense else limit.FLOW_SHARE) * busiest, 2)
        count, labels = cv2.connectedComponents(busy.view(np.uint8), connectivity=4)
        weights = np.bincount(labels.ravel(), (self.busyness * busy).ravel(), count)
        self.cells = busy & (weights > limit.MIN_PIECE_SHARE * weights.max())[labels] if busiest > 0 else no_array()


def _sweep(cells: Flags, motion: Motion) -> None:
    """Add the way that each block has come since the last sample, or a few fast lumps would leave only spots."""
    for row, column in np.argwhere(motion.carried).tolist():
        end = complex(column + 0.5, row + 0.5) * BLOCK / CELL
        start = end - complex(motion.velocities[row, column]) * limit.SAMPLE_SECONDS / CELL
        cv2.line(cells.view(np.uint8), (int(start.real), int(start.imag)), (int(end.real), int(end.imag)), (1,), 2)

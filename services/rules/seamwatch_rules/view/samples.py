"""The last few seconds of the view, cleaned of light and shake, and what moves and persists in them."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from seamwatch.arrays import Flags, Grid, Picture
from seamwatch.view_sample import texture_of
from seamwatch_rules.saved_array import SavedArray, SavedBytes, no_array
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.grid import cell_means, local_means, quantile
from seamwatch_rules.view.matching import Match, best_match, correlation, cut

NEAR = 2


@dataclass
class Sample:
    clock: float
    jpeg: SavedBytes
    width: int
    height: int
    """The view's size, which the picture is brought to if the camera has changed its shape."""
    x: float = 0
    y: float = 0
    """How far the camera's shake had carried the picture."""
    crossing: SavedArray = field(default_factory=no_array)
    """The blocks in which something went another way than the flow."""
    carries: bool = False
    """Whether the belt was seen to carry something, at about its full speed."""

    @cached_property
    def grey(self) -> Picture:
        grey = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
        assert grey is not None
        return cv2.resize(grey, (self.width, self.height))

    @cached_property
    def detail(self) -> Grid:
        return texture_of(self.grey)

    @cached_property
    def shaken(self) -> Grid:
        return self.detail / np.sqrt(1 + np.abs(self.detail) / limit.SOFT_LIMIT)

    @cached_property
    def texture(self) -> Grid:
        """Ask for it only once the shake is set."""
        return cut(self.shaken, self.x, self.y, self.width, self.height)

    def differs_from(self, other: "Sample") -> bool:
        changed = np.count_nonzero(cv2.absdiff(self.grey, other.grey) > limit.CHANGED_LEVELS)
        return bool(changed > limit.CHANGED_SHARE * self.grey.size)

    def find(self, reference: Grid, mask: Flags | None, reach: int = NEAR) -> Match:
        """Return how far this picture is from a reference, which is zero outside its mask."""
        if reach > 2 * NEAR:
            padded = cv2.copyMakeBorder(self.shaken, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
            scores = cv2.matchTemplate(padded, reference, cv2.TM_CCORR)
        else:  # With the rows end to end each shift is one dot product, which for so few is quicker than transforms.
            rows = cv2.copyMakeBorder(self.shaken, reach + 1, reach + 1, 0, 0, cv2.BORDER_CONSTANT).ravel()
            starts = range(self.width - reach, (2 * reach + 2) * self.width - reach, self.width)
            scores = np.array(
                [np.correlate(rows[at : at + reference.size + 2 * reach], reference.ravel()) for at in starts]
            )
        x, y, _ = best_match(scores)
        found = cut(self.shaken, x, y, self.width, self.height)
        return Match(x, y, correlation(found if mask is None else found * mask, reference))


class Activity:
    """What the samples of one window have in common, and where they differ."""

    def __init__(self, window: list[Sample]) -> None:
        self.window, count = window, len(window)
        textures = np.array([sample.texture for sample in window])
        self.mean: Grid = textures.sum(axis=0) / count
        kept = self.mean * self.mean
        change = np.maximum(np.einsum("nij,nij->ij", textures, textures) / count - kept, 0) * (count / (count - 1))
        self.kept, self.change, self.fine_change = local_means(kept), local_means(change), cv2.blur(change, (3, 3))
        self.cell_kept, self.cell_change = cell_means(kept), cell_means(change)
        self.persistent: Flags = self.kept > limit.PERSISTENCE * self.change + limit.MIN_ENERGY
        noise = min(max(quantile(self.cell_change, 0.1), limit.MIN_NOISE), limit.MAX_NOISE)
        self.moving: Flags = self.cell_change > limit.MOTION_SHARE * self.cell_kept + limit.NOISE_MARGIN * noise
        self.steady: Flags = self.cell_kept > limit.PERSISTENCE * self.cell_change + limit.MIN_ENERGY

    @cached_property
    def renewed(self) -> Flags:
        """The cells whose texture is another than in the sample before."""
        before, now = (sample.texture for sample in self.window[-2:])
        return self.moving & (2 * cell_means(before * now) < cell_means(now * now) - limit.MIN_ENERGY)

    @cached_property
    def two_way(self) -> Flags:
        """The cells whose texture runs more than one way, unlike a belt's streaks."""
        across, down = (cv2.Sobel(self.mean, -1, *axis, ksize=1) for axis in ((1, 0), (0, 1)))
        xx, yy, xy = cell_means(across * across), cell_means(down * down), cell_means(across * down)
        return xx * yy - xy * xy > 0.09 * (xx + yy) ** 2

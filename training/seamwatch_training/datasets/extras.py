"""Pictures that join a data set's train split from elsewhere."""

from pathlib import Path

import numpy as np

from seamwatch.images import list_images
from seamwatch_training.datasets.samples import Sample

BACKGROUND_SHARE = 0.05
"""Of the labelled pictures, from each folder. More would slow learning and teach nothing new."""


def backgrounds(folder: Path, labelled: int) -> list[Sample]:
    """Take pictures that show none of the objects, evenly from a folder."""
    images = list_images(folder)
    chosen = np.unique(np.linspace(0, len(images) - 1, max(1, round(BACKGROUND_SHARE * labelled))).astype(int))
    return [Sample(images[index], np.empty((0, 4)), np.empty(0, int)) for index in chosen]

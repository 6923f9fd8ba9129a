"""The layout of the arrays in a `Sight`, which the detector writes and the rules read."""

import numpy as np

GRID = (16, 9)
THUMBNAIL = (32, 18)
CELL_CENTRES = (np.indices(GRID[::-1]).reshape(2, -1).T[:, ::-1] + 0.5) / GRID
"""Row by row, in fractions of the picture."""

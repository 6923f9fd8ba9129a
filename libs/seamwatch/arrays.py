"""Names for the arrays that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Picture = NDArray[Any]
"""Height x width x 3, RGB, uint8. OpenCV's stubs keep no element type, so neither does this."""
Grid = NDArray[Any]
"""One value for each pixel, cell or block, as OpenCV takes and gives them."""

"""What the games' luck kernels share."""

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

OPPONENT, AGENT = range(2)  # the sides, which are also their places in a match's roster
FAINT = 1e-3  # the count behind a guess, which any observation outweighs

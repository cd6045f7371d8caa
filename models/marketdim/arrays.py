"""Names for the array types; shapes are given where each is used."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Days = NDArray[np.datetime64]  # always in units of a day

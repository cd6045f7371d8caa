"""One plain table of points, made ready for the estimators. It is never screened."""

import numpy as np

from marketdim.arrays import Floats
from marketdim.data.screen import standardize
from marketdim.errors import MarketdimError
from marketdim.geometry.stack import Stack
from marketdim.method import Method

_ROUNDING = 1e-12
_LARGEST = 1e60  # beyond it, or its inverse, products of squares leave the range of floating point


def stack_of(points: Floats, method: Method) -> Stack:
    """`points` (rows, columns) as a stack of one, centred except under the `paper` preset."""
    if len(points) < 2:
        raise MarketdimError(f"A dimension needs at least 2 rows, and the table has {len(points)}.")
    table = np.asarray(points, dtype=np.float64)
    low, high = table.min(axis=0), table.max(axis=0)
    size = np.maximum(high, -low)
    if size.max() > _LARGEST or 0 < size.max() < 1 / _LARGEST:
        raise MarketdimError(f"The largest value is of size {size.max():.0e}: rescale the table to be nearer 1.")
    varies = high - low > _ROUNDING * size
    if not varies.any():
        raise MarketdimError("The table is constant: all its rows are the same point, which has no dimension.")
    if not method.is_paper:
        table = table - table.mean(axis=0)
        table[:, ~varies] = 0
    return Stack([standardize(table) if method.standardize else table], [table.shape[1]])

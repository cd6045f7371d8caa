"""One plain table of points, made ready for the estimators. It is never screened."""

import numpy as np
from numpy.typing import ArrayLike

from marketdim.arrays import Floats
from marketdim.data.screen import Preparation, spreads_of
from marketdim.data.screened import Screened
from marketdim.errors import MarketdimError
from marketdim.geometry.stack import Stack

_ROUNDING = 1e-12
_LARGEST = 1e60  # beyond it, or its inverse, products of squares leave the range of floating point


def as_points(points: ArrayLike) -> Floats:
    """(rows, columns) From an array or a DataFrame of numbers."""
    try:
        cells = np.asarray(points)
        if cells.dtype == object and hasattr(points, "isna"):  # pandas' nullable types, whose missing value is no float
            cells = np.where(points.isna(), np.nan, cells)
        is_real = not hasattr(points, "toarray") and not np.iscomplexobj(cells)
        table = np.asarray(cells, dtype=np.float64) if is_real else None
    except ValueError as error:
        raise MarketdimError(f"The table must hold numbers only: {error}.") from error
    if table is None:
        raise MarketdimError("Complex data not supported, nor sparse data: pass a dense table of real numbers.")
    if table.ndim != 2 or not table.size:
        raise MarketdimError(f"The table needs rows and columns, and its shape is {table.shape}.")
    if not (finite := np.isfinite(table)).all():
        row, column = np.unravel_index(finite.argmin(), finite.shape)
        raise MarketdimError(f"Row {row}, column {column} is NaN or infinite. Fill it in or remove the row.")
    return table


def stack_of(points: Floats, preparation: Preparation) -> Stack:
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
    prepared, scales = table, None
    if preparation.centres:
        prepared = table - table.mean(axis=0)
        prepared[:, ~varies] = 0
    if preparation.standardize:
        spreads = spreads_of(prepared)
        prepared, scales = prepared / spreads, 1 / spreads
    return Stack([prepared], [table.shape[1]], preparation=preparation, windows=[Screened.whole(table, scales)])

"""The linear baseline: least squares on lags of the target and of the other columns."""

from itertools import product

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.forecasting.frame import MAX_LAGS, Frame

MAX_LAGS_OF_OTHERS = 3


def linear_moves(frame: Frame, training: Ints, origins: Ints) -> Floats:
    """(origins,) Forecast moves. The Bayesian information criterion picks the lags; with none, it is a drift."""
    moves = frame.moves(training)
    table = frame.lags(MAX_LAGS, MAX_LAGS_OF_OTHERS)
    table = table - table[training].mean(axis=0)
    scales = table[training].std(axis=0)
    table /= np.where(scales > 0, scales, np.inf)
    # R of the QR decomposition gives the same fit as the rows, for any choice of columns.
    reduced = np.asarray(np.linalg.qr(np.column_stack([table[training], moves - moves.mean()]), "r"))
    independent = len(training) / frame.horizon  # as outcomes overlap
    floor = max(1e-20 * float(moves @ moves), np.finfo(float).tiny)  # exact fits tie, and the smallest wins
    fits = []
    for own, foreign in product(range(MAX_LAGS + 1), range(MAX_LAGS_OF_OTHERS + 1 if frame.others else 1)):
        starts = range(MAX_LAGS, table.shape[1], MAX_LAGS_OF_OTHERS)
        columns = [*range(own), *(start + lag for start in starts for lag in range(foreign))]
        if 2 * len(columns) < len(training):
            slopes = np.linalg.lstsq(reduced[:, columns], reduced[:, -1], rcond=1e-10)[0]
            error = np.square(reduced[:, columns] @ slopes - reduced[:, -1]).sum()
            fits.append((independent * np.log(error + floor) + len(columns) * np.log(len(training)), columns, slopes))
    _, columns, slopes = min(fits, key=lambda fit: fit[0])
    return table[origins][:, columns] @ slopes + moves.mean()

"""What a window already says about the coming ones: the inputs of the headline's forecast."""

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.rules import interpolated_variance_count
from marketdim.geometry.stack import Stack

HORIZONS = (1, 5, 10, 20)
RECENT_DAYS = 20
HALF_LIFE = 5  # days

# Positions in a date's features; the staying counts follow in the order of HORIZONS.
WHOLE, RECENT, DRIFT, STAYING = range(4)


def features(stack: Stack, threshold: float) -> Floats:
    """(windows, features) With the `variance` rule at `threshold`.

    WHOLE    the interpolated `variance` count of the window
    RECENT   that of its last 20 days
    DRIFT    the average stock's latest returns, in standard deviations: after a fall, stocks move together
    STAYING  for each horizon, the count of the days that will still be in the window
    """
    days = len(stack.tables[0])
    weights = 0.5 ** (np.arange(days)[::-1] / HALF_LIFE)
    weights /= weights.sum()
    market = np.stack([table.mean(axis=1) for table in stack.tables])
    # A hedged universe has no market return, and its rounding noise must not pass for one.
    spread = np.maximum(market.std(axis=1), 1e-9 * stack.singular_values[:, 0])
    columns = [
        interpolated_variance_count(stack.singular_values, threshold),
        _count_of_last(stack, RECENT_DAYS, threshold),
        (market * weights).sum(axis=1) / spread,
        *(_count_of_last(stack, max(days - horizon, 2), threshold) for horizon in HORIZONS),
    ]
    return np.stack(columns, axis=1)


def _count_of_last(stack: Stack, days: int, threshold: float) -> Floats:
    """(windows,) The interpolated count of the last `days` rows, centred anew as a window of their own would be."""
    parts = [scores[-days:, :axes] for scores, axes in zip(stack.scores, stack.axes, strict=True)]
    spectra = Stack(
        [part - part.mean(axis=0) if stack.preparation.centres else part for part in parts], stack.members
    ).singular_values
    spectra[:, 0] = np.maximum(spectra[:, 0], 1e-5 * stack.singular_values[:, 0])  # still days count as one direction
    return interpolated_variance_count(spectra, threshold)

"""Telling a missed split, or a price in the wrong unit, from a real collapse."""

import numpy as np

from models.arrays import Floats, Mask

RATIOS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50])
TOLERANCES = np.where(RATIOS < 4, 0.08, 0.15)  # tighter where bad news can cause such a fall
WRONG_UNIT = np.log(60)  # cents for dollars, less any real move of that day
UNREAL_RISE = np.log(7)  # it is failing firms that make reverse splits, so these need no quiet stock
JUMP = 0.5  # a smaller log return is never in doubt
LONE = 12  # standard deviations of the stock's ordinary returns
RESTLESS = 0.1  # a stock with such a standard deviation can really do anything


def false_returns(raw: Floats) -> Mask:
    """(days, stocks) True where a window's log return is a change of unit and not of value. NaN is missing.

    A firm that collapses has been restless for weeks, while a split comes out of the blue and at a whole ratio.
    One jump that looks real vouches for the stock's others.
    """
    sizes = np.abs(raw)
    false = (sizes >= WRONG_UNIT) | (raw >= UNREAL_RISE)
    jumps = (sizes > JUMP) & ~false
    for stock in np.flatnonzero(jumps.any(axis=0)):
        days, ordinary = np.flatnonzero(jumps[:, stock]), raw[sizes[:, stock] <= JUMP, stock]
        is_quiet = len(ordinary) > len(days) and ordinary.std() <= min(sizes[days, stock].min() / LONE, RESTLESS)
        false[days, stock] = is_quiet and all(_fits_a_split(raw[day, stock], np.nanmedian(raw[day])) for day in days)
    return false


def _fits_a_split(move: float, market: float) -> bool:
    """Whether some ratio leaves a real return that is near zero, or near the market's of that day."""
    real = move - np.sign(move) * np.log(RATIOS)
    return bool((np.minimum(abs(real), abs(real - market)) <= TOLERANCES).any())

"""Telling a missed split, or a bad quote, from a real collapse."""

import numpy as np

from models.arrays import Floats, Mask

LARGE = 0.35  # a log return that is worth naming: a fall of 30%, as a 3-for-2 split makes
JUMP = 0.5  # a smaller log return is never in doubt
WRONG_UNIT = np.log(60)  # cents for dollars, less any real move of that day
UNREAL_RISE = np.log(7)  # it is failing firms that make reverse splits, so these need no quiet stock
UNDONE_DAYS, UNDONE_WITHIN = 5, 0.08
MOST_BAD_QUOTES = 6  # beyond it the feed mixes two securities, and none of the stock's jumps is believed

RATIOS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50])
TOLERANCES = np.where(RATIOS < 4, 0.08, 0.15)  # tighter where bad news can cause such a fall
LONE = 12  # standard deviations of the stock's ordinary returns
RESTLESS = 0.1  # a stock with such a standard deviation can really fall by any ratio


def false_returns(raw: Floats) -> Mask:
    """(days, stocks) True where a window's log return is the feed's doing and not the market's. NaN is missing."""
    false = np.abs(raw) > JUMP
    for stock in np.flatnonzero(false.any(axis=0)).tolist():
        moves, jumps = raw[:, stock], false[:, stock].copy()
        bad = _bad_quotes(moves, jumps)
        if bad.sum() <= MOST_BAD_QUOTES and not _are_splits(raw, stock, jumps & ~bad):
            false[:, stock] = bad
    return false


def _bad_quotes(moves: Floats, jumps: Mask) -> Mask:
    """(days,) The jumps that no market makes, and those that the next one undoes."""
    bad = (np.abs(moves) >= WRONG_UNIT) | (moves >= UNREAL_RISE)
    days = np.flatnonzero(jumps)
    undone = (np.diff(days) <= UNDONE_DAYS) & (np.abs(moves[days[:-1]] + moves[days[1:]]) <= UNDONE_WITHIN)
    bad[days[:-1][undone]] = bad[days[1:][undone]] = True
    return bad


def _are_splits(raw: Floats, stock: int, days: Mask) -> bool:
    """A firm that collapses has been restless for weeks, while a split comes out of the blue and at a whole ratio.

    One jump that looks real vouches for the stock's others.
    """
    moves, ordinary = raw[days, stock, None], raw[np.abs(raw[:, stock]) <= JUMP, stock]
    if not 0 < len(moves) < len(ordinary) or ordinary.std() > min(np.abs(moves).min() / LONE, RESTLESS):
        return False
    real = moves - np.sign(moves) * np.log(RATIOS)  # (jumps, ratios) what the day's return would then have been
    market = np.nanmedian(raw[days], axis=1, keepdims=True)
    return bool((np.minimum(np.abs(real), np.abs(real - market)) <= TOLERANCES).any(axis=1).all())

"""What a source says beside its prices: split events, split factors and returns."""

import logging
from dataclasses import replace

import numpy as np

from marketdim.arrays import Floats, Mask
from marketdim.data.panel import ROUNDED_RETURN, Panel
from marketdim.data.splits import LARGE, WRONG_UNIT
from marketdim.wording import some_of

log = logging.getLogger(__name__)

SMALLEST_SPLIT = 0.18  # 6 for 5; an ordinary day's move could pass for a smaller one


def with_evidence(panel: Panel, splits: Floats | None, returns: Floats | None) -> Panel:
    """Take out the splits that the prices still show, and confirm the large moves that the source calls real.

    Both arrays are shaped like `panel.moves`, with NaN where the source says nothing. `splits` holds new shares for
    each old one, so 1 on an ordinary day, and `returns` log returns since the stock's previous price.
    """
    moves, is_real = panel.moves.copy(), np.zeros(panel.moves.shape, dtype=bool)
    if splits is not None:
        _take_out_splits(moves, splits)
        is_real |= (splits == 1) & (np.abs(moves) < WRONG_UNIT)
    if returns is not None:
        is_real |= _take_returns(moves, returns)
    with np.errstate(invalid="ignore"):
        corrected = np.argwhere(np.abs(moves - panel.moves) >= SMALLEST_SPLIT)
    if len(corrected):
        named = [f"{panel.tickers[stock]} on {panel.days[row]}" for row, stock in corrected]
        log.warning("Took out splits that the prices show and the source reports: %s.", some_of(named))
    confirmed = {
        (panel.tickers[stock], panel.days[row].item()): float(moves[row, stock])
        for row, stock in np.argwhere(is_real & (np.abs(moves) >= LARGE))
    }
    return replace(panel, moves=moves, confirmed=confirmed)


def _take_out_splits(moves: Floats, splits: Floats) -> None:
    """Adjusted prices no longer show a split. Vendors write its ratio either way up."""
    for row, stock in np.argwhere((splits > 0) & (splits != 1)):
        size, later = abs(np.log(splits[row, stock])), moves[row:, stock]
        first_priced = (~np.isnan(later)).argmax()
        if size >= SMALLEST_SPLIT and abs(later[first_priced]) > size / 2:
            later[first_priced] -= np.copysign(size, later[first_priced])


def _take_returns(moves: Floats, returns: Floats) -> Mask:
    """Either side may lack a dividend, which lowers a return, or show a split, which makes it large.

    Returns where the two now agree.
    """
    both = np.isfinite(moves) & np.isfinite(returns)
    excess = np.subtract(returns, moves, out=np.zeros(moves.shape), where=both)
    better = np.where(np.abs(excess) >= SMALLEST_SPLIT, np.abs(returns) < np.abs(moves), excess > ROUNDED_RETURN)
    moves[better] = returns[better]
    return both & (better | (np.abs(excess) < SMALLEST_SPLIT))

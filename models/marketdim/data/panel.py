"""A universe's history in the form in which it is stored."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from marketdim.arrays import Days, Floats, Ints, Mask
from marketdim.wording import some_of

log = logging.getLogger(__name__)

UNLINKED = np.float32(np.inf)
ROUNDED_RETURN = 1e-3  # a cent in ten dollars
_STOCKS_AT_ONCE = 32  # so that the work stays in the processor's cache, and needs no second table


@dataclass(frozen=True)
class Panel:
    """Each cell is the log return since the stock's previous price, which no later dividend restates.

    NaN marks a day without a price, and UNLINKED a price with no earlier one to compare with.
    """

    days: Days  # (days,) ascending
    tickers: tuple[str, ...]  # (stocks,) sorted
    moves: Floats  # (days, stocks) float32
    from_prices: bool = True  # if not, the source gave returns, and each stands without the day before
    confirmed: Mapping[tuple[str, date], float] = field(default_factory=dict)  # large moves that the source calls real

    @classmethod
    def of_prices(cls, days: Days, tickers: Sequence[str], prices: Floats) -> "Panel":
        """From one download (days, stocks), in any column order. A price that is not above zero is missing."""
        order = np.array(sorted(range(len(tickers)), key=tickers.__getitem__), dtype=int)
        moves = np.empty(prices.shape, dtype=np.float32)
        for first in range(0, len(order), _STOCKS_AT_ONCE):
            block = slice(first, first + _STOCKS_AT_ONCE)
            moves[:, block] = _moves(prices.T[order[block]].astype(np.float64, copy=False)).T
        signed = np.flatnonzero((prices < 0).any(axis=0)).tolist()
        if broken := [stock for stock in signed if _crosses_zero(prices[:, stock])]:
            named = some_of([tickers[stock] for stock in broken])
            log.warning("Left out %s: the adjusted prices pass through zero, so their ratios are no returns.", named)
            moves[:, np.isin(order, broken)] = np.nan
        return cls(days, tuple(sorted(tickers)), moves)

    @classmethod
    def of_returns(cls, days: Days, tickers: Sequence[str], log_returns: Floats) -> "Panel":
        moves = np.where(np.isfinite(log_returns), log_returns, np.nan).astype(np.float32)
        return cls(days, tuple(tickers), moves, from_prices=False).aligned(days, sorted(tickers))

    @property
    def priced(self) -> Mask:
        return ~np.isnan(self.moves)

    def aligned(self, days: Days, tickers: Sequence[str]) -> "Panel":
        """The same cells on other days and tickers; those that are new have no price."""
        moves = self.moves
        if tuple(tickers) != self.tickers:
            column = {ticker: index for index, ticker in enumerate(self.tickers)}
            moves = _take_or_missing(moves, np.array([column.get(ticker, -1) for ticker in tickers], int), axis=1)
        if not np.array_equal(days, self.days):
            moves = _take_or_missing(
                moves, np.where(np.isin(days, self.days), self.days.searchsorted(days), -1), axis=0
            )
        return replace(self, days=days, tickers=tuple(tickers), moves=moves)


def _crosses_zero(prices: Floats) -> bool:
    """As when dividends are subtracted. A code for "missing" takes one value, and a stray sign stays far from zero."""
    negative, positive = prices[prices < 0], prices[prices > 0]
    if len(np.unique(negative)) < 5 or not len(positive):
        return False
    return bool(max(-negative.max(), positive.min()) < np.median(np.abs(np.r_[negative, positive])) / 4)


def _moves(prices: Floats) -> Floats:
    """(stocks, days) Overwrites `prices`."""
    unpriced = ~((prices > 0) & (prices < np.inf))
    prices[unpriced] = np.nan
    for stock in np.flatnonzero((unpriced[:, :-1] & ~unpriced[:, 1:]).any(axis=1)):  # a move spans a gap
        prices[stock] = prices[stock, np.maximum.accumulate(np.arange(prices.shape[1]) * ~unpriced[stock])]
    moves = np.full(prices.shape, np.nan, dtype=np.float32)
    np.log(prices[:, 1:] / prices[:, :-1], out=moves[:, 1:], casting="same_kind")
    moves[np.isnan(moves)] = UNLINKED
    moves[unpriced] = np.nan
    return moves


def _take_or_missing(moves: Floats, indices: Ints, axis: int) -> Floats:
    """`moves.take`, with NaN for an index of -1."""
    if not moves.shape[axis]:
        shape = (len(indices), moves.shape[1]) if axis == 0 else (moves.shape[0], len(indices))
        return np.full(shape, np.nan, dtype=np.float32)
    taken = moves.take(indices, axis=axis)
    np.moveaxis(taken, axis, 0)[indices < 0] = np.nan
    return taken

"""A run of sliding windows that share one table of returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Days, Floats, Ints, Mask


@dataclass(frozen=True)
class Windows:
    returns: Floats  # (rows, stocks) float32 log returns, NaN where missing; holes in the feed are no rows
    tickers: tuple[str, ...]  # (stocks,) sorted, so that no value depends on a file's column order
    length: int  # rows in a window
    ends: Ints  # (windows,) each window's last row, ascending
    rows: Days  # (rows,) the date of each row
    members: Mask  # (windows, stocks)

    def __len__(self) -> int:
        return len(self.ends)

    @cached_property
    def days(self) -> Days:
        """(windows,) The date on which each ends."""
        return self.rows[self.ends]

    def dates_in(self, index: int) -> Days:
        return self.rows[self.ends[index] + 1 - self.length : self.ends[index] + 1]

    def raw(self, index: int) -> Floats:
        """(length, members) One window before the screen."""
        end = self.ends[index] + 1
        return self.returns[end - self.length : end].compress(self.members[index], axis=1)

    def select(self, which: slice | Ints | Mask) -> "Windows":
        """Some of the windows, with only the rows and stocks that they need."""
        ends, members = self.ends[which], self.members[which]
        first, last = (ends[0] + 1 - self.length, ends[-1] + 1) if len(ends) else (0, 0)
        stocks = np.flatnonzero(members.any(axis=0))
        return Windows(
            returns=self.returns[first:last].take(stocks, axis=1),
            tickers=tuple(self.tickers[stock] for stock in stocks),
            length=self.length,
            ends=ends - first,
            rows=self.rows[first:last],
            members=members.take(stocks, axis=1),
        )

"""A run of sliding windows that share one table of returns."""

from dataclasses import dataclass
from datetime import date
from itertools import compress

import numpy as np

from marketdim.arrays import Days, Floats, Ints, Mask


@dataclass(frozen=True)
class Windows:
    returns: Floats  # (rows, stocks) float32 log returns, NaN where missing; holes in the feed are no rows
    tickers: tuple[str, ...]  # (stocks,) sorted, so that no value depends on a file's column order
    length: int  # rows in a window
    ends: Ints  # (windows,) each window's last row, ascending
    rows: Days  # (rows,) the date of each row
    members: Mask  # (windows, stocks)
    days: Days  # (windows,) each window's date: that of its last row, unless the date's own return spans a long break
    confirmed: frozenset[tuple[str, date]] = frozenset()  # the large returns that the source calls real

    def __len__(self) -> int:
        return len(self.ends)

    def dates_in(self, index: int) -> Days:
        return self.rows[self.ends[index] + 1 - self.length : self.ends[index] + 1]

    def raw(self, index: int) -> Floats:
        """(length, members) One window before the screen."""
        end = self.ends[index] + 1
        return self.returns[end - self.length : end].compress(self.members[index], axis=1)

    def members_of(self, index: int) -> list[str]:
        return list(compress(self.tickers, self.members[index].tolist()))

    def confirmed_in(self, index: int) -> Mask | None:
        """(length, members) None if there is no such return."""
        dates = self.dates_in(index)
        first, last = dates[[0, -1]].tolist()
        if not (cells := [(ticker, day) for ticker, day in self.confirmed if first <= day <= last]):
            return None
        confirmed = np.zeros((self.length, len(self.tickers)), dtype=bool)
        for ticker, day in cells:
            confirmed[dates.searchsorted(np.datetime64(day)), self.tickers.index(ticker)] = True
        return confirmed.compress(self.members[index], axis=1)

    def select(self, which: slice | Ints | Mask) -> "Windows":
        """Some of the windows, with only the rows and stocks that they need."""
        ends, members = self.ends[which], self.members[which]
        first, last = (ends[0] + 1 - self.length, ends[-1] + 1) if len(ends) else (0, 0)
        stocks = np.flatnonzero(members.any(axis=0))
        tickers = tuple(self.tickers[stock] for stock in stocks)
        chosen = set(tickers)
        return Windows(
            returns=self.returns[first:last].take(stocks, axis=1),
            tickers=tickers,
            length=self.length,
            ends=ends - first,
            rows=self.rows[first:last],
            members=members.take(stocks, axis=1),
            days=self.days[which],
            confirmed=frozenset(cell for cell in self.confirmed if cell[0] in chosen),
        )

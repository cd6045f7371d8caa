"""A run of sliding windows that share one table of returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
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
    kept: frozenset[tuple[str, date]] = frozenset()  # the returns that the user has ruled real
    weights: Floats | None = None  # (windows, stocks) of holdings; all zero on a date that has plain members

    def __len__(self) -> int:
        return len(self.ends)

    def rows_of(self, index: int) -> slice:
        end = int(self.ends[index]) + 1
        return slice(end - self.length, end)

    def dates_in(self, index: int) -> Days:
        return self.rows[self.rows_of(index)]

    def raw(self, index: int) -> Floats:
        """(length, members) One window before the screen."""
        return self.returns[self.rows_of(index)].compress(self.members[index], axis=1)

    def members_of(self, index: int) -> list[str]:
        return list(compress(self.tickers, self.members[index].tolist()))

    def weights_of(self, index: int) -> Floats | None:
        """(members,)"""
        weights = None if self.weights is None else self.weights[index].compress(self.members[index])
        return weights if weights is not None and weights.any() else None

    def confirmed_in(self, index: int) -> Mask | None:
        return self._marked_in(index, self.confirmed)

    def kept_in(self, index: int) -> Mask | None:
        return self._marked_in(index, self.kept)

    def digests(self) -> Iterator[str]:
        """Of all that each window holds: one part for its members and their weights, a colon, one for its returns."""
        names = b""
        for index, mask in enumerate(self.members):
            if not index or (mask != self.members[index - 1]).any():
                names = "\0".join(self.members_of(index)).encode()
            members, returns = sha256(names), sha256(self.raw(index).data)
            if (weights := self.weights_of(index)) is not None:
                members.update(weights.data)
            if (confirmed := self.confirmed_in(index)) is not None:
                returns.update(confirmed.data)
            if (kept := self.kept_in(index)) is not None:
                returns.update(b"kept" + kept.tobytes())
            yield f"{members.hexdigest()[:16]}:{returns.hexdigest()[:16]}"

    def marked(self, cells: frozenset[tuple[str, date]], rows: slice = slice(None)) -> Mask | None:
        """(rows, stocks) None if those rows hold none of these returns."""
        if not cells:
            return None
        dates = self.rows[rows]
        first, last = dates[[0, -1]].tolist()
        marked = np.zeros((len(dates), len(self.tickers)), dtype=bool)
        for ticker, day in cells:
            if first <= day <= last:
                marked[dates.searchsorted(np.datetime64(day)), self.tickers.index(ticker)] = True
        return marked if marked.any() else None

    def _marked_in(self, index: int, cells: frozenset[tuple[str, date]]) -> Mask | None:
        """(length, members) None if the window holds none of these returns."""
        if (marked := self.marked(cells, self.rows_of(index))) is None:
            return None
        marked = marked.compress(self.members[index], axis=1)
        return marked if marked.any() else None

    def select(self, which: slice | Ints | Mask) -> "Windows":
        """Some of the windows, with only the rows and stocks that they need."""
        ends, members = self.ends[which], self.members[which]
        first, last = (ends[0] + 1 - self.length, ends[-1] + 1) if len(ends) else (0, 0)
        stocks = np.flatnonzero(members.any(axis=0))
        tickers = tuple(map(self.tickers.__getitem__, stocks.tolist()))
        chosen = set(tickers) if self.confirmed or self.kept else ()
        return Windows(
            returns=self.returns[first:last].take(stocks, axis=1),
            tickers=tickers,
            length=self.length,
            ends=ends - first,
            rows=self.rows[first:last],
            members=members.take(stocks, axis=1),
            days=self.days[which],
            confirmed=frozenset(cell for cell in self.confirmed if cell[0] in chosen),
            kept=frozenset(cell for cell in self.kept if cell[0] in chosen),
            weights=None if self.weights is None else self.weights[which].take(stocks, axis=1),
        )

"""From the rows of many tables to one grid of dates and stocks."""

from collections.abc import Sequence

import numpy as np

from marketdim.arrays import Days, Floats, Ints
from marketdim.data import limits
from marketdim.data.quotes import Quotes
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

_SAME = 1e-6  # relative; a price saved in single precision still equals itself


def merge_quotes(quotes: Sequence[Quotes], source: str) -> tuple[Days, list[str], Floats]:
    """The sorted days and tickers, and the values (days, stocks). A value may be given twice if it is the same."""
    tickers = sorted({ticker for each in quotes for ticker in each.tickers})
    limits.STOCKS.check(len(tickers), source)
    first = min(each.days.min() for each in quotes)
    offsets = [(each.days - first).view(np.int64) for each in quotes]
    is_day = np.bincount(np.concatenate(offsets)) > 0
    days, row_of = first + np.flatnonzero(is_day), is_day.cumsum() - 1
    limits.DATES.check(len(days), source)
    limits.CELLS.check(len(days) * len(tickers), source)

    column_of = {ticker: column for column, ticker in enumerate(tickers)}
    places = [
        (row_of[offset][:, None], np.array([column_of[ticker] for ticker in each.tickers])[each.stocks])
        for each, offset in zip(quotes, offsets, strict=True)
    ]
    rows, columns = places[0]
    if len(quotes) == 1 and columns.shape == (1, len(tickers)) and (rows[1:] > rows[:-1]).all():
        grid = quotes[0].values  # one wide table, oldest first, needs at most its columns sorted
        is_ready = grid.flags.writeable and (np.diff(columns[0]) > 0).all()
        return days, tickers, grid if is_ready else grid.T[columns[0].argsort()].T
    merged = np.full((len(days), len(tickers)), np.nan)
    for each, place in zip(quotes, places, strict=True):
        merged[place] = each.values
    if np.count_nonzero(np.isfinite(merged)) < sum(np.count_nonzero(np.isfinite(each.values)) for each in quotes):
        merged.fill(np.nan)  # some cell was written twice
        for each, (rows, columns) in zip(quotes, places, strict=True):
            _add_checked(merged, each, rows * len(tickers) + columns, tickers)
    return days, tickers, merged


def merge_beside(quotes: Sequence[Quotes], kind: str, days: Days, tickers: Sequence[str]) -> Floats | None:
    """(days, stocks) One kind of evidence on the grid of the prices; None if no table has it."""
    if not (tables := [each for each in quotes if kind in each.beside]):
        return None
    merged = np.full((len(days), len(tickers)), np.nan)
    column_of = {ticker: column for column, ticker in enumerate(tickers)}
    for each in tables:
        columns = np.array([column_of[ticker] for ticker in each.tickers])[each.stocks]
        cells = days.searchsorted(each.days)[:, None] * len(tickers) + columns
        given = np.isfinite(each.beside[kind])
        merged.put(cells[given], each.beside[kind][given])
    return merged


def _add_checked(merged: Floats, quotes: Quotes, cells: Ints, tickers: Sequence[str]) -> None:
    """`cells` holds each value's flat index in `merged`."""
    given = np.isfinite(quotes.values)
    cells, values = cells[given], quotes.values[given]
    before = merged.take(cells)
    merged.put(cells, values)
    for other in (before, merged.take(cells)):  # from earlier tables, and from this one
        if (differs := np.abs(other - values) > _SAME * np.abs(values)).any():
            index = differs.argmax()
            row, ticker = np.nonzero(given)[0][index], tickers[cells[index] % len(tickers)]
            raise MarketdimError(
                f"{quotes.source}, line {quotes.lines[row]}: conflicting duplicates for {quoted(ticker)} on "
                f"{quotes.days[row]}, {values[index]:.10g} and {other[index]:.10g}. Keep one value for each date."
            )

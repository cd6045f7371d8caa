"""Where a table begins below its titles, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from app.files.cells import kind_of, plain_name

Row = list[str]

# Plain names, each group in order of preference.
DATE_NAMES = (
    *("date", "dates", "tradedate", "tradingdate", "pricedate", "datadate", "asofdate", "datetime", "timestamp"),
    *("datum", "fecha", "data", "day", "time", "month", "period", "dlycaldt", "mthcaldt", "traddt", "yyyymm"),
)
TICKER_NAMES = (
    *("ticker", "tickers", "symbol", "symbols", "tickersymbol", "stocksymbol", "stockticker", "holdingticker"),
    *("issuerticker", "emittententicker", "bloombergticker", "bbgticker", "tic", "sym", "ric", "permno", "tckrsymb"),
)
SURE_TICKER_NAMES = tuple(name for name in TICKER_NAMES if len(name) > 3)  # SYM and TIC are also tickers
LABEL_NAMES = (
    *("code", "stock", "instrument", "asset", "security", "isin", "cusip", "gvkey", "id", "name", "company"),
    "fund",
)

TOP_ROWS = 120  # titles and headings must end within these
_SAMPLED_COLUMNS = 40
_FLAWED = re.compile(r"(?i)(^|\s)\W?(\d+\W\d+|inf)\W?$")


@dataclass(frozen=True)
class Top:
    head: list[Row]  # the rows above the data that are not empty
    start: int  # the first row of data
    width: int
    anchor: int  # the column that every row of data fills: its date, or else its first number
    is_dated: bool
    has_row_names: bool  # R writes no heading above them, so that its header is one cell short

    @cached_property
    def names(self) -> Row:
        """The row of the head that tells most columns apart; empty names if there is none."""
        wide_enough = [
            row for row in self.head if len(row) * 2 >= self.width and sum(map(bool, row)) > (self.width > 2)
        ]
        return self.padded(max(reversed(wide_enough), key=self._merit, default=[]))

    def padded(self, row: Row) -> Row:
        if self.has_row_names and len(row) == self.width - 1 and plain_name(row[0]) not in DATE_NAMES + TICKER_NAMES:
            return ["", *row]
        return (row + [""] * self.width)[: self.width]

    def _merit(self, row: Row) -> tuple[int, bool]:
        cells = self.padded(row)
        others = {cell for index, cell in enumerate(cells) if cell and not (self.is_dated and index == self.anchor)}
        return len(others), plain_name(cells[self.anchor]) in DATE_NAMES + TICKER_NAMES


def find_top(rows: Sequence[Row]) -> Top | None:
    """From a file's first rows, stripped of spaces. None if they hold no table of numbers."""
    last = list(islice(filter(_has_number, reversed(rows)), 9))
    if not last:
        return None
    body, widths = last[: (len(last) + 1) // 2], [len(row) for row in last]
    width = max(widths, key=lambda each: (widths.count(each), each))
    anchor, is_dated = _find_anchor([row for row in body if len(row) == width] or body)

    is_headed = False  # below a full row of names, numbers are data
    for start, row in enumerate(rows):
        is_anchored = len(row) > anchor and kind_of(row[anchor]) == ("date" if is_dated else "number")
        if _has_number(row) and (is_headed or not _is_numeric_heading(row, is_anchored, rows[start + 1 : start + 6])):
            kinds = Counter(map(kind_of, row))
            filled = kinds["number"] + kinds["date"]
            is_detail = filled == 1 and kinds["text"] and not is_headed  # of the export, such as `Rows,250`
            if (is_anchored and (is_headed or len(row) * 2 > width)) or (filled * 2 >= width and not is_detail):
                while start and _is_flawed_data(rows[start - 1], anchor, is_dated, width):
                    start -= 1
                has_row_names = all(kind_of(each[0]) != "number" for each in body) and any(each[-1] for each in body)
                return Top([each for each in rows[:start] if any(each)], start, width, anchor, is_dated, has_row_names)
        is_headed = is_headed or sum(map(bool, row)) >= max(width - 1, 2)
    return None


def _has_number(row: Row) -> bool:
    return any(kind_of(cell) == "number" for cell in filter(None, row))


def _find_anchor(body: Sequence[Row]) -> tuple[int, bool]:
    width = min(map(len, body))
    ends = [index for index in range(width) if index < _SAMPLED_COLUMNS or index == width - 1]
    for kind, columns in (("date", ends), ("number", range(width))):
        for index in columns:
            if sum(kind_of(row[index]) == kind for row in body) * 2 >= len(body):
                return index, kind == "date"
    return 0, False


def _is_numeric_heading(row: Row, is_anchored: bool, below: Sequence[Row]) -> bool:
    """Headings may be whole numbers: Tokyo's tickers, years, or the 0, 1, 2… that pandas writes."""
    if not below or len(set(row)) < len(row):
        return False
    if not is_anchored:
        is_whole = all(cell.isdecimal() or not cell or kind_of(cell) == "text" for cell in row)
        return is_whole and not re.match(r"\d+\W\d+\W", row[0])
    cells = row if row[0].isdecimal() else row[1:]
    if not cells or not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    first = int(cells[0])
    counts_up = (first == 0 or 1800 < first < 2200) and list(map(int, cells)) == list(range(first, first + len(cells)))
    has_fractions = any("." in cell for each in below for cell in each)
    return counts_up and (len(cells) > 20 or (has_fractions and (len(cells) > 1 or first == 0)))


def _is_flawed_data(row: Row, anchor: int, is_dated: bool, width: int) -> bool:
    """A row of data whose numbers are missing, as in the first of a table of returns, or mistyped."""
    if len(row) != width or not any(row):
        return False
    if is_dated:
        return kind_of(row[anchor]) == "date"
    return all(kind_of(cell) == "missing" for cell in row) or sum(map(bool, map(_FLAWED.search, row))) * 2 > width


def find_name(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    """The column with the most preferred of the `wanted` plain names."""
    plain = list(map(plain_name, names))
    present = set(plain)
    return next((plain.index(name) for name in wanted if name in present), None)

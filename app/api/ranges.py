"""A whole history as CSV or JSON, encoded once, from which any range of dates is a slice of bytes."""

from bisect import bisect_left, bisect_right
from datetime import date
from itertools import accumulate
from typing import Literal

from app import tables

Format = Literal["json", "csv"]


class Encoded:
    def __init__(self, columns: tables.Columns, format: Format) -> None:
        """The cells are dates, numbers and regimes, so none holds a brace or a line's end."""
        self._dates, self._is_json = columns["date"], format == "json"
        if self._is_json:
            self._head, self._rows = b"[", tables.as_json(columns)[1:-1] + b","
            lengths = [len(row) + 2 for row in self._rows.split(b"},")[:-1]]
        else:
            self._head, *rows = tables.as_csv(columns).splitlines(keepends=True)
            self._rows, lengths = b"".join(rows), list(map(len, rows))
        self._starts = [0, *accumulate(lengths)]
        self.size = len(self._rows) + 48 * len(self._starts)

    def between(self, start: date | None, end: date | None) -> bytes:
        """Both are included."""
        first, stop = bisect_left(self._dates, start or date.min), bisect_right(self._dates, end or date.max)
        rows = memoryview(self._rows)[self._starts[first] : self._starts[stop]]
        return b"".join((self._head, rows[:-1], b"]") if self._is_json else (self._head, rows))

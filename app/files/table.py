"""A file's table, before any meaning is given to its cells."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.files.cells import DATE, NUMBER, quoted
from app.files.headings import Row, Top
from app.files.limits import Limit
from models.arrays import Ints, Mask
from models.errors import MarketdimError

log = logging.getLogger(__name__)

RowLimit = Callable[[Row], Limit]  # from the names of a table's columns
_DIGITS = ("0", ":")  # in the order of characters, ":" follows "9"
_SUMMARY = r"(?i)^\W*(grand |sub)?(totals?|sum|summe|average|avg|mean|median|min|max|count|std\w*)\b"


class NoTableError(MarketdimError):
    def __init__(self, source: object) -> None:
        super().__init__(f"{source} is empty, or holds no rows of numbers.")


@dataclass(frozen=True)
class Table:
    source: str  # the file, and any sheet, for messages
    title: str  # the file's stem or the sheet's name
    head: list[Row]  # all rows above the data
    names: Row  # empty strings where there is no heading
    columns: list[pa.ChunkedArray]  # text, null where empty; Parquet's keep their types
    lines: Ints  # (rows,) each row's line in the file
    has_semicolons: bool = False  # so that its locale may write a thousand as 1.000

    def __len__(self) -> int:
        return len(self.lines)

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def fault(self, row: int, column: int, problem: str) -> MarketdimError:
        cell = self.columns[column][int(row)].as_py()
        name = quoted(self.names[column]) if self.names[column] else column + 1
        value = "the empty cell" if cell is None else quoted(str(cell).strip())
        return MarketdimError(f"{self.source}, line {self.lines[row]}, column {name}: {value} {problem}")

    def only(self, rows: Mask) -> "Table":
        count = int(rows.sum())
        if rows[:count].all():
            return replace(self, columns=[column[:count] for column in self.columns], lines=self.lines[:count])
        keep = pa.array(rows)
        return replace(self, columns=[column.filter(keep) for column in self.columns], lines=self.lines[rows])


def matches(cells: pa.ChunkedArray, pattern: str) -> Mask:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def end_to_end(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Columns of text as one, without a copy, so that one call of Arrow's serves them all."""
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


def text_table(source: str, title: str, top: Top, columns: list[pa.ChunkedArray], lines: Ints) -> Table:
    """The table without its empty rows, repeated headings, notes and closing totals."""
    table = Table(source, title, [top.padded(row) for row in top.head], top.names, columns, lines)
    anchors = columns[top.anchor]
    starts_with_digit = pc.and_(pc.greater_equal(anchors, _DIGITS[0]), pc.less(anchors, _DIGITS[1]))
    odd = np.flatnonzero(~starts_with_digit.fill_null(False).to_numpy(zero_copy_only=False))
    if len(odd):
        odd = odd[~matches(anchors.take(odd), DATE if top.is_dated else NUMBER)]
    keep = np.ones(len(table), dtype=bool)
    keep[odd] = False
    if not top.is_dated and len(table) > 1 and str(columns[0][-1]).strip().lower() in ("total", "totals"):
        odd, keep[-1] = np.union1d(odd, [len(table) - 1]), False
    if not len(odd):
        return table
    rows = pa.array(odd)
    cells = end_to_end(column.take(rows) for column in columns)

    def any_cell(pattern: str) -> Mask:
        return np.logical_or.reduce(matches(cells, pattern).reshape(len(columns), -1))

    is_heading = np.isin(anchors.take(rows).fill_null("").to_pylist(), [top.names[top.anchor] or "\n"])
    is_last = odd > np.flatnonzero(keep).max(initial=-1)
    is_blank = ~any_cell(r"[^\s\x{a0}]") & (is_last | (top.width > 1))  # in one column, it is a missing value
    is_note = ~any_cell(NUMBER) & (top.is_dated | (is_last & (top.width > 1)))
    is_aside = (is_note | (is_last & any_cell(_SUMMARY))) & ~is_blank & ~is_heading
    if is_aside.any():
        report_notes(source, lines[odd[is_aside]].tolist())
    keep[odd] = ~(is_blank | is_heading | is_aside)
    return table.only(keep)


def report_notes(source: str, lines: list[int]) -> None:
    more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
    log.info("%s: left out line %d%s, as notes or totals.", source, lines[0], more)

"""A file's table, before any meaning is given to its cells."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.files.cells import DATE, NUMBER, SUMMARY, plain_name
from app.files.headings import DATE_NAMES, Row, Top
from marketdim.arrays import Ints, Mask
from marketdim.data.limits import Limit
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

log = logging.getLogger(__name__)

RowLimit = Callable[[Row], Limit]  # from the names of a table's columns
_DIGITS = ("0", ":")  # in the order of characters, ":" follows "9"


class NoTableError(MarketdimError):
    def __init__(self, source: object) -> None:
        super().__init__(f"{source} is empty, or holds no rows of numbers.")


@dataclass(frozen=True)
class Table:
    source: str  # the file, and any sheet, for messages
    title: str  # the file's stem
    head: list[Row]  # all rows above the data
    names: Row  # empty strings where there is no heading
    columns: list[pa.ChunkedArray]  # text, null where empty; Parquet's keep their types
    lines: Ints  # (rows,) each row's line in the file
    has_semicolons: bool = False  # so that its locale may write a thousand as 1.000
    sheet: str = ""  # its name, in a workbook of several
    part: int = 0  # how many tables stand above it on its sheet
    notes: Sequence[int] = ()  # the lines that were left out as notes or totals
    is_interrupted: bool = False  # by rows that may begin another table, or workings

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def caption(self) -> str:
        """The last title above the header."""
        titles = (cells for row in reversed(self.head) if len(cells := list(filter(None, row))) == 1)
        return next((cell for (cell,) in titles if plain_name(cell) not in DATE_NAMES), "")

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
    if not top.is_dated and (summaries := _closing_summaries(columns[0])):
        odd, keep[-summaries:] = np.union1d(odd, np.arange(len(table))[-summaries:]), False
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
    is_aside = (is_note | ((is_last | top.is_dated) & any_cell(SUMMARY.pattern))) & ~is_blank & ~is_heading
    if top.is_dated and is_aside.any():  # a row with a faulty date may hold the ticker MAX
        is_aside &= is_note | is_last | matches(anchors.take(rows), SUMMARY.pattern)
    keep[odd] = ~(is_blank | is_heading | is_aside)
    repeats = pa.array(odd[is_heading])
    has_new_names = len(repeats) > 0 and any(
        {(cell or "").strip() for cell in column.take(repeats).unique().to_pylist()} != {name}
        for column, name in zip(columns, top.names, strict=True)
    )
    is_interrupted = keep[odd].any() or (is_aside & ~is_last).any() or has_new_names
    is_interrupted |= is_heading.any() and (is_blank & ~is_last).any()
    return replace(table.only(keep), notes=lines[odd[is_aside]].tolist(), is_interrupted=bool(is_interrupted))


def _closing_summaries(labels: pa.ChunkedArray) -> int:
    """How many last rows are empty or named for a statistic. A class that recurs, or the ticker MAX, is none."""
    count = 0
    for place, cell in enumerate(reversed(labels[max(len(labels) - 20, 1) :].to_pylist()), 1):
        label = (cell or "").strip()
        if label and not (SUMMARY.match(label) or re.fullmatch(r"\d\d%", label)):
            break
        if label and ((label.isupper() and label != "TOTAL") or pc.sum(pc.equal(labels, cell)).as_py() > 1):
            break
        count = place if SUMMARY.match(label) else count
    return count


def report_notes(source: str, lines: Sequence[int]) -> None:
    more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
    log.info("%s: left out line %d%s, as notes, totals or workings.", source, lines[0], more)

"""Where a sheet's tables lie, when it holds several, or workings below one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from app.files.cells import COMPACT_DATE, SUMMARY, kind_of, plain_name
from app.files.headings import DATE_NAMES, Row

_FEWEST_ROWS = 3  # fewer rows of numbers belong to the titles
_DATE_COLUMNS = 8  # to look through, besides the last
_LIKE_DATE = re.compile(r"\w*\d\w*\W\w+\W\w*\d( .*)?|\d{5,}(\.\d+)?")  # or a spreadsheet's day


@dataclass(frozen=True)
class Section:
    rows: range  # with its titles and header
    workings: range  # the rows below it that are no table's


def find_sections(rows: Iterable[Row]) -> list[Section]:
    """In one pass over rows that are stripped of spaces. A new table begins with a header that fits its numbers."""
    sections: list[Section] = []
    start = end = count = 0  # of the current table: its first row, the row after its data, and how much data
    column: int | None = None  # of its dates
    header: Row = []
    since: list[Row] = []  # the rows after its last row of data
    for index, row in enumerate(rows):
        if not _is_data(row, column if count >= _FEWEST_ROWS else None, since):
            since.append(row)
            continue
        found = column if count >= _FEWEST_ROWS and not since else _date_column(row)
        if count >= _FEWEST_ROWS and (first := _next_start(since, row, header, found)) is not None:
            sections.append(_section(start, end, since[:first], column))
            start, count = end + first, 0
        elif count >= _FEWEST_ROWS and column is not None and found != column:
            since.append(row)
            continue
        if count < _FEWEST_ROWS:
            count = count if found == column and not any(map(any, since)) else 0
            column, header = found, next(filter(any, reversed(since)), header)
        count, end, since = count + 1, index + 1, []
    return [
        *sections,
        _section(start, end, since, column) if count else Section(range(start, end + len(since)), range(0)),
    ]


def _is_data(row: Row, column: int | None, since: list[Row]) -> bool:
    if column is not None and len(row) > column and _is_date(row[column], column):
        return not since or _has_number(row)
    if not _has_number(row) or plain_name(row[0]) in DATE_NAMES:  # tickers may be numbers
        return False
    if column is None:
        return True
    return any(map(_is_date, row[:_DATE_COLUMNS], range(_DATE_COLUMNS))) and not SUMMARY.match(row[0])


def _has_number(row: Row) -> bool:
    return any(kind_of(cell) == "number" for cell in filter(None, row))


def _is_date(cell: str, column: int) -> bool:
    return kind_of(cell) == "date" or (column < 2 and bool(COMPACT_DATE.fullmatch(cell)))


def _date_column(row: Row) -> int | None:
    columns = chain(range(min(len(row), _DATE_COLUMNS)), [len(row) - 1])
    return next((column for column in columns if _is_date(row[column], column)), None)


def _next_start(gap: list[Row], data: Row, header: Row, date_column: int | None) -> int | None:
    """Where in `gap` a table begins whose first row is `data`, with any titles. None if the last one goes on."""
    numbers = [
        column for column, cell in enumerate(data) if gap and column != date_column and kind_of(cell) == "number"
    ]

    def is_header(row: Row) -> bool:
        if _has_number(row) and plain_name(row[0]) not in DATE_NAMES:
            return False
        names = [row[column] for column in numbers if column < len(row) and kind_of(row[column]) != "missing"]
        is_full = len(names) >= len(numbers) - (numbers[:1] == [0]) and len(set(names)) * 2 > min(len(names), 3)
        return is_full and (sum(map(bool, row)) > 1 or not row[0])

    last = max((place for place, row in enumerate(gap) if any(row) and is_header(row)), default=None)
    if last is None or any(map(_has_number, gap[last + 1 :])) or (len(gap) == 1 and gap[0] == header):
        return None
    if date_column is None and len(gap) == 1 and gap[0][0]:  # among points, it may be a mistyped row
        return None
    first = last
    while first and not _has_number(gap[first - 1]):
        first -= 1
    return first


def _section(start: int, end: int, below: list[Row], column: int | None) -> Section:
    """What may be a row with a mistyped date stays with its table, whose reader names the fault."""

    def labels() -> Iterator[str]:
        return ("".join(row[column : column + 1]) if column is not None else "" for row in below)

    kept = max((place + 1 for place, label in enumerate(labels()) if _LIKE_DATE.fullmatch(label)), default=0)
    if any(SUMMARY.match(label) or not any(row) for label, row in zip(labels(), below[:kept], strict=False)):
        kept = 0
    is_alone = below and _has_number(below[0]) and not any(map(_has_number, below[1:2]))
    if column is None or (is_alone and not kept):
        kept = len(below) if column is None else 1
    filled = [place for place in range(kept, len(below)) if any(below[place])]
    return Section(range(start, end + kept), range(end + filled[0], end + filled[-1] + 1) if filled else range(0))

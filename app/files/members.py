"""Users' lists of members: a history, a plain list, or a sheet of holdings."""

import logging
import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from app.files import limits
from app.files.cells import kind_of, listed, plain_name, quoted
from app.files.dates import parse_dates
from app.files.formats import read_rows
from app.files.headings import LABEL_NAMES, TICKER_NAMES, TOP_ROWS, Row, find_name
from app.files.options import ReadOptions
from app.files.tickers import canonical_ticker
from models.errors import MarketdimError
from models.membership import Spell

log = logging.getLogger(__name__)

_STARTS = (
    "startdate",
    "start",
    "from",
    "fromdate",
    "datefrom",
    "validfrom",
    "begin",
    "begindate",
    "entrydate",
    "joined",
)
_ENDS = (
    "enddate",
    "end",
    "to",
    "todate",
    "dateto",
    "validto",
    "until",
    "thru",
    "exitdate",
    "dateremoved",
    "removed",
    "left",
)
_SECTORS = ("sector", "gicssector", "sectorname", "industry")
_LISTS = ("members", "member", "constituents", "constituent", "holdings", "holding", "stocks", "identifier")
_OPEN_ENDS = ("present", "current", "now", "today", "open", "ongoing")
_NO_HOLDING = re.compile(r"(?i)(grand |sub)?totals?:?|-+|n/a|#.*|```.*|sep=.?")
_TICKER = re.compile(r"[A-Z^][A-Z0-9.=/-]{0,9}")

Line = tuple[int, Row]


@dataclass(frozen=True)
class Members:
    spells: list[Spell]
    sectors: dict[str, str]  # by ticker; empty unless the file has such a column


def read_members(path: Path, options: ReadOptions) -> Members:
    sheets = [[line for line in enumerate(rows, 1) if any(line[1])] for rows in read_rows(path, options)]
    names, lines = next(filter(None, map(_below_header, sheets)), None) or _without_header(path, sheets)
    ticker_column = find_name(names, TICKER_NAMES + _LISTS + LABEL_NAMES) or 0
    lines = [(number, row + [""] * (len(names) - len(row))) for number, row in lines if row != names]
    lines = _holdings(path, lines, ticker_column)
    tickers = [canonical_ticker(row[ticker_column]) for _, row in lines]
    if not tickers:
        raise MarketdimError(f"{path} lists no members.")
    limits.STOCKS.check(len(set(tickers)), path)

    end_column = find_name(names, _ENDS)
    # Alone, a date of addition belongs to a list of today's members, which says nothing of the others before it.
    start_column = find_name(names, _STARTS + (() if end_column is None else ("dateadded", "added")))
    _check_other_dates(path, names, lines, start_column, end_column)
    starts, ends = _read_days(path, lines, (start_column, end_column), options.date_order)
    for (number, _), ticker, start, end in zip(lines, tickers, starts, ends, strict=True):
        if start and end and end < start:
            raise MarketdimError(f"{path}, line {number}: {quoted(ticker)} ends on {end}, before it starts on {start}.")
    sectors = {}
    if (column := find_name(names, _SECTORS)) is not None:
        cells = zip(tickers, (" ".join(row[column].split()) for _, row in lines), strict=True)
        sectors = {ticker: sector for ticker, sector in cells if kind_of(sector) != "missing"}
    return Members(list(dict.fromkeys(map(Spell, tickers, starts, ends))), sectors)


def _below_header(lines: list[Line]) -> tuple[Row, list[Line]] | None:
    """The widest row near the top that names a column of tickers, and the lines below it."""
    # A plain list may hold the tickers SYM, TIC and FUND, so such a heading counts only on top, or beside others.
    headers = [
        index
        for index, (_, row) in enumerate(lines[:TOP_ROWS])
        if find_name(row, [name for name in TICKER_NAMES if len(name) > 5]) is not None
    ] or [
        index
        for index, (_, row) in enumerate(lines[:TOP_ROWS])
        if (found := find_name(row, TICKER_NAMES + _LISTS + LABEL_NAMES)) is not None
        and (not row[found].isupper() or len(row[found]) > 4 or find_name(row, _STARTS) is not None)
        and (index == 0 or len(row) > 1)
        and all(kind_of(cell) in ("text", "missing") for cell in row)
    ]
    if not headers:
        return None
    header = max(headers, key=lambda index: sum(map(bool, lines[index][1])))
    return lines[header][1], lines[header + 1 :]


def _without_header(path: Path, sheets: list[list[Line]]) -> tuple[Row, list[Line]]:
    """Tickers down the first column, with any dates or weights beside them, or tickers along each line."""
    lines = [line for line in next(filter(None, sheets), []) if not _NO_HOLDING.fullmatch(line[1][0])]
    if lines and lines[0][1] in (["0"], ["", "0"]):  # a list as pandas saves it, perhaps with row numbers
        return ["ticker"], [(number, row[-1:]) for number, row in lines[1:]]
    margin = min((next(index for index, cell in enumerate(row) if cell) for _, row in lines), default=0)
    lines = [(number, row[margin:]) for number, row in lines]
    beside = [cell for _, row in lines for cell in row[1:] if cell]
    kinds = set(map(kind_of, beside))
    if "date" not in kinds and (len(lines) == 1 or (beside and all(map(_TICKER.fullmatch, beside)))):
        return ["ticker"], [(number, [ticker]) for number, row in lines for cell in row for ticker in _split_list(cell)]
    if "date" in kinds and kinds <= {"date", "missing"}:
        return ["ticker", "start_date", "end_date"], lines
    if kinds <= {"number"}:
        return ["ticker"], lines
    raise MarketdimError(f"{path} has several columns, and none is called 'ticker' or 'symbol'. Add that heading.")


def _split_list(cell: str) -> list[str]:
    return canonical_ticker(cell).split() if cell.count(" ") == 1 else cell.split()  # BRK B is one ticker


def _holdings(path: Path, lines: list[Line], column: int) -> list[Line]:
    """Without the totals, cash and small print of a sheet of holdings."""

    def is_holding(row: Row) -> bool:
        cell = row[column]
        is_sentence = len(cell.split()) > 3 and sum(map(bool, row)) == 1
        return bool(cell) and not is_sentence and not _NO_HOLDING.fullmatch(cell)

    for number, row in lines:
        if "," in row[column] and is_holding(row):
            raise MarketdimError(f"{path}, line {number}: {quoted(row[column])} should be one ticker.")
    if aside := [number for number, row in lines if not is_holding(row)]:
        log.info("%s: left out %d lines without a ticker, first line %d.", path, len(aside), aside[0])
    return [line for line in lines if is_holding(line[1])]


def _check_other_dates(path: Path, names: Row, lines: list[Line], start: int | None, end: int | None) -> None:
    """A history under unknown headings must not pass for a plain list."""
    if start is not None and end is not None:
        return
    dated = [each for each in range(len(names)) if any(kind_of(row[each]) == "date" for _, row in lines[:500])]
    if unused := [column for column in dated if column not in (start, end)]:
        headings = listed([names[column] for column in unused])
        fix = "For a history of membership, call the columns start_date and end_date."
        is_open = any(not row[dated[-1]] for _, row in lines)
        if len(dated) > 1 and (is_open or len(unused) < len(dated)):
            raise MarketdimError(f"{path}: the meaning of the dates in {headings} is unclear. {fix} Else remove them.")
        log.info("%s: the dates in %s are not used. %s", path, headings, fix)


def _read_days(
    path: Path, lines: list[Line], columns: tuple[int | None, ...], order: str | None
) -> list[list[date | None]]:
    """A list for each column, with None for an open side. The columns settle the order of day and month together."""
    first_line = {
        row[column]: number
        for number, row in reversed(lines)
        for column in columns
        if column is not None and kind_of(row[column]) != "missing" and plain_name(row[column]) not in _OPEN_ENDS
    }
    texts = sorted(first_line, key=first_line.__getitem__)

    def fault(index: int, problem: str) -> MarketdimError:
        return MarketdimError(f"{path}, line {first_line[texts[index]]}: {quoted(texts[index])} {problem}")

    days = dict(zip(texts, parse_dates(texts, order, fault), strict=True))
    return [[None if column is None else days.get(row[column]) for _, row in lines] for column in columns]

"""Which rows of a members file are its table of members. A broker's export has other tables around it."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from app.files.cells import kind_of, plain_name
from app.files.headings import LABEL_NAMES, TICKER_NAMES, TOP_ROWS, Row, find_name
from app.files.member_dates import STARTS, Line
from app.files.stock_rows import is_bookkeeping, states_sizes
from app.files.tickers import SYMBOL, split_tickers
from marketdim.errors import MarketdimError

log = logging.getLogger(__name__)

_LISTS = (
    "members",
    "member",
    "constituents",
    "constituent",
    "holdings",
    "holding",
    "stocks",
    "identifier",
    "financialinstrument",
)
_HEADINGS = TICKER_NAMES + _LISTS + LABEL_NAMES
_SURE_HEADINGS = {name for name in TICKER_NAMES if len(name) > 5}
_OF_EVENTS = re.compile(r"(trade|settle|transaction|activity|run|pay|ex|order)\w*date|datetime|datesold|proceeds")
_ACTION_NAMES = re.compile(r"action|activity|buysell|side|change|event|type|trans\w*")
_ACTION = re.compile(r"(?i)(you )?(buy|sell|bought|sold|add(ed|ition)?|remov(ed?|al)|delet(ed?|ion))\b")
_OF_HOLDINGS = re.compile(r"(?i)(?<!closed )\b(position|holding)s?\b")
_COMMENT = re.compile(r"(?i)#.*|```.*|sep=.?")


@dataclass(frozen=True)
class MemberTable:
    names: Row
    lines: list[Line]  # each at least as wide as the names
    above: Sequence[Line] = ()  # the titles, and the end of any table before

    @cached_property
    def title(self) -> str:
        last = self.above[-1][1] if self.above else []
        return last[0] if sum(map(bool, last)) == 1 else ""

    @cached_property
    def ticker_column(self) -> int:
        return find_name(self.names, _HEADINGS) or 0

    @cached_property
    def is_log(self) -> bool:
        """Of dated purchases and sales, or additions and removals."""
        rows = [row for _, row in self.lines[:TOP_ROWS]]
        return any(kind_of(cell) == "date" for row in rows for cell in row) and any(
            sum(bool(_ACTION.match(row[column])) for row in rows) * 3 > len(rows)
            for column, name in enumerate(self.names)
            if _ACTION_NAMES.fullmatch(plain_name(name))
        )

    @cached_property
    def merit(self) -> tuple[bool, bool, bool]:
        of_events = self.is_log or any(_OF_EVENTS.fullmatch(plain_name(name)) for name in self.names)
        has_sizes = states_sizes(self.names)
        is_table = len(self.lines) > 2 or has_sizes  # and no title, such as `Ticker symbol:,SPY`
        return (
            is_table and not of_events,
            has_sizes,
            has_sizes and bool(_OF_HOLDINGS.search(f"{self.names[0]} {self.title}")),
        )


def find_member_tables(path: Path, sheets: list[list[Row]]) -> list[MemberTable]:
    """The table of holdings, or one for each account or kind of asset."""
    numbered = [[line for line in enumerate(rows, 1) if any(line[1])] for rows in sheets]
    headed = list(filter(None, map(_tables, numbered)))
    if not headed:
        return [_without_header(path, next(filter(None, numbered), []))]
    tables = next((each for each in headed if not all(table.is_log for table in each)), headed[0])
    best = max(tables, key=lambda table: (table.merit, sum(map(bool, table.names))))
    if best.is_log:
        raise MarketdimError(
            f"{path} lists trades or changes, and not what is held. "
            "Give the holdings, or a history with the columns ticker, start_date and end_date."
        )
    chosen = []
    for table in tables:
        if table.names == best.names or (table.merit == best.merit and all(best.merit[:2])):
            chosen.append(table)
        elif len(table.lines) > 1:
            log.info("%s: left out the table from line %d on, as not one of holdings.", path, table.lines[0][0])
    return chosen


def _tables(lines: list[Line]) -> list[MemberTable]:
    tables: list[MemberTable] = []
    for header, end in pairwise([*_headers(lines), len(lines)]):
        names = lines[header][1]
        above = lines[header - 1 : header] if tables else lines[:header]
        body = lines[header + 1 : end]
        if end < len(lines) and len(body) > 1 and body[-1][0] > body[-2][0] + 1 and sum(map(bool, body[-1][1])) == 1:
            body.pop()  # the next table's caption
        body = _until_other_header(names, body)
        tables.append(MemberTable(names, _padded([line for line in body if line[1] != names], len(names)), above))
    return tables


def _headers(lines: list[Line]) -> list[int]:
    """The rows that name a column of tickers."""

    def is_words(row: Row) -> bool:
        return all(kind_of(cell) in ("text", "missing") for cell in row)

    if sure := [index for index, (_, row) in enumerate(lines) if any(map(_is_sure_heading, row))]:
        return sure
    # A plain list may hold the tickers SYM, TIC and FUND, so such a heading counts only on top, or beside others.
    unsure = [
        index
        for index, (_, row) in enumerate(lines[:TOP_ROWS])
        if (found := find_name(row, _HEADINGS)) is not None
        and (not row[found].isupper() or len(row[found]) > 4 or find_name(row, STARTS) is not None)
        and (index == 0 or len(row) > 1)
        and is_words(row)
    ]
    return [max(unsure, key=lambda index: sum(map(bool, lines[index][1])))] if unsure else []


def _is_sure_heading(cell: str) -> bool:
    return 5 < len(cell) < 40 and plain_name(cell) in _SURE_HEADINGS


def _until_other_header(names: Row, lines: list[Line]) -> list[Line]:
    """Such a header shows two signs: it stands apart, it has words where numbers were, or one where symbols were."""
    column = find_name(names, _HEADINGS) or 0
    for index, ((before, above), (number, row)) in enumerate(pairwise(lines), 1):
        if len(row) <= column or (row[column].isupper() and number == before + 1):
            continue
        kinds, first = list(map(kind_of, row)), lines[0][1]
        if kinds.count("text") < 2 or {"number", "date"} & {*kinds} or is_bookkeeping(row[column]):
            continue
        signs = (
            number > before + 1 or len(row) != len(above),
            any(kind == "text" and kind_of(cell) == "number" for kind, cell in zip(kinds, first, strict=False)),
            "".join(first[column : column + 1]).isupper() and kinds[column] == "text" and not row[column].isupper(),
        )
        if sum(signs) >= 2 and kinds[column] == "text":
            log.info("Left out the table from line %d on, which has no tickers.", number)
            return lines[:index]
    return lines


def _without_header(path: Path, lines: list[Line]) -> MemberTable:
    """Tickers down the first column, with any dates or weights beside them, or tickers along each line."""
    lines = [line for line in lines if not _COMMENT.fullmatch(line[1][0])]
    if lines and len(lines[0][1]) > 1 and not lines[0][1][0] and states_sizes(lines[0][1]):  # an index has no heading
        return MemberTable(["ticker", *lines[0][1][1:]], _padded(lines[1:], len(lines[0][1])))
    if lines and lines[0][1] in (["0"], ["", "0"]):  # a list as pandas saves it, perhaps with row numbers
        if len(lines[0][1]) == 2 and not all(row[0].isdecimal() for _, row in lines[1:]):  # a Series by ticker
            return MemberTable(["ticker", "size"], _padded(lines[1:], 2))
        return MemberTable(["ticker"], [(number, row[-1:]) for number, row in lines[1:]])
    margin = min((next(index for index, cell in enumerate(row) if cell) for _, row in lines), default=0)
    lines = [(number, row[margin:]) for number, row in lines]
    beside = [cell for _, row in lines for cell in row[1:] if cell]
    kinds = set(map(kind_of, beside))
    if beside and all(kind_of(row[0]) == "date" for _, row in lines) and "date" not in kinds:
        return MemberTable(["date", "tickers"], _padded(lines, 2))
    if "date" not in kinds and (len(lines) == 1 or (beside and all(map(SYMBOL.fullmatch, beside)))):
        listed = [(number, [ticker]) for number, row in lines for cell in row for ticker in split_tickers(cell)]
        return MemberTable(["ticker"], listed)
    if "date" in kinds and kinds <= {"date", "missing"}:
        return MemberTable(["ticker", "start_date", "end_date"], _padded(lines, 3))
    if kinds <= {"number"}:
        return MemberTable(["ticker", "size"], _padded(lines, 2)) if beside else MemberTable(["ticker"], lines)
    raise MarketdimError(f"{path} has several columns, and none is called 'ticker' or 'symbol'. Add that heading.")


def _padded(lines: list[Line], width: int) -> list[Line]:
    return [(number, row + [""] * (width - len(row))) for number, row in lines]

"""From when, and until when, each row of a table of holdings holds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from app.files.books import Book
from app.files.cells import kind_of
from app.files.headings import find_name
from app.files.member_dates import ENDS, SNAPSHOT_DATES, read_days, read_spells, repeat_members
from app.files.member_tables import MemberTable
from marketdim.data.screen import MIN_STOCKS
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

_DATES = tuple(name for name in SNAPSHOT_DATES if name not in ("pricedate", "time"))
_OF_LOTS = re.compile(r"(?i)acqui|purchas|trade|open|bought|buy|entry|settle|lot|kauf")
_IN_TITLE = re.compile(r"(?i)\d{4}-\d\d-\d\d|\d\d?[-/. ]\w{1,9}[-/. ]\d{4}|\b[a-z]{3,9}\.? \d\d?, ?\d{4}")


@dataclass(frozen=True)
class Snapshots:
    days: list[list[date | None]]  # for each position, those of the snapshots that it is in
    in_cash: set[date] = field(default_factory=set)  # the dates on which no stock is held


def has_dates(table: MemberTable) -> bool:
    return find_name(table.names, _DATES) is not None or _date_in_title(table) is not None


def snapshots_of(book: Book, table: MemberTable) -> Snapshots:
    if (column := _date_column(book)) is None:
        return _of_stays(book)
    others = [line for line in table.lines if kind_of(line[1][column]) == "date" and line[1][table.ticker_column]]
    (days,) = read_days(book.path, book.lines + others, (column,), book.options.date_order)
    held = days[: len(book.lines)]
    if None in held:
        raise MarketdimError(f"{book.place(held.index(None))}: the date is missing.")
    groups = _tickers_by(book, held)
    if len(groups) > 1 and min(map(len, groups.values())) < MIN_STOCKS and not repeat_members([*groups.values()]):
        raise MarketdimError(
            f"{book.path}: the dates in {quoted(book.names[column])} are not those of snapshots, each of which lists "
            "all that was held. If they are dates of purchases or quotes, remove or rename the column."
        )
    return Snapshots([[day] for day in held], {day for day in days if day and day not in groups})


def _date_column(book: Book) -> int | None:
    """Under another heading, dates are those of snapshots if the same stocks recur, unless they are of purchases."""
    if (column := find_name(book.names, _DATES)) is not None:
        return None if all(kind_of(cell) == "missing" for cell in book.cells(column)) else column
    for column, name in enumerate(book.names if find_name(book.names, ENDS) is None else ()):
        are_dates = all(kind_of(cell) == "date" for cell in book.cells(column)) and not _OF_LOTS.search(name)
        if are_dates and repeat_members([*_tickers_by(book, book.cells(column)).values()]):
            return column
    return None


def _tickers_by(book: Book, days: Sequence[object]) -> dict[object, list[str]]:
    groups = defaultdict(list)
    for ticker, day in zip(book.tickers, days, strict=True):
        groups[day].append(ticker)
    return groups


def _of_stays(book: Book) -> Snapshots:
    """With columns of starts and ends, a snapshot begins on each of their dates."""
    names = ["" if find_name([name], SNAPSHOT_DATES) is not None else name for name in book.names]
    stays = read_spells(book.path, names, book.lines, book.tickers, book.options.date_order, are_snapshots=False)
    if not (changes := sorted({day for stay in stays for day in (stay.start, stay.end) if day})):
        return Snapshots([[None] for _ in stays])
    days: list[list[date | None]] = [
        [day for day in (date.min, *changes) if (stay.start or date.min) <= day < (stay.end or date.max)]
        for stay in stays
    ]
    return Snapshots(days, {*changes}.difference(*days))


def snapshots_by_title(books: Sequence[Book], tables: Sequence[MemberTable]) -> list[Snapshots] | None:
    """Where tables stand below one another, each under its own date."""
    titles = list(map(_date_in_title, tables))
    if len({title[1] for title in titles if title}) < 2:
        return None
    lines = [(title[0], [title[1]]) if title else (0, [""]) for title in titles]
    (days,) = read_days(books[0].path, lines, (0,), books[0].options.date_order)
    return [Snapshots([[day]] * len(book.lines)) for book, day in zip(books, days, strict=True)]


def day_in_title(book: Book, table: MemberTable) -> date | None:
    title = _date_in_title(table)
    return read_days(book.path, [(title[0], [title[1]])], (0,), book.options.date_order)[0][0] if title else None


def _date_in_title(table: MemberTable) -> tuple[int, str] | None:
    """Its line and text, as in `Positions as of 04/25/2024`."""
    found = [
        (number, text)
        for number, row in table.above
        for cell in row
        for text in _IN_TITLE.findall(cell)
        if kind_of(text) == "date" and not re.search("(?i)incep|opened|since|launch", " ".join(row))
    ]
    return found[-1] if found else None

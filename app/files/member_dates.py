"""When each member belongs: from columns of starts and ends, or from snapshots of all the members on a date."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from pathlib import Path

from app.files.cells import kind_of, plain_name
from app.files.dates import parse_dates
from app.files.headings import DATE_NAMES, LABEL_NAMES, Row, find_name
from app.files.tickers import split_tickers
from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

Line = tuple[int, Row]

STARTS = (
    *("startdate", "start", "from", "fromdate", "datefrom", "validfrom", "begin", "begindate", "entrydate"),
    *("joined", "mbrstartdt"),
)
ENDS = (
    *("enddate", "end", "to", "todate", "dateto", "validto", "until", "thru", "exitdate", "dateremoved", "removed"),
    *("left", "ending", "mbrenddt"),
)
SNAPSHOT_DATES = (
    *(name for name in DATE_NAMES if name != "tradedate"),
    *("asof", "effectivedate", "effective", "rebalancedate", "reportdate", "snapshotdate", "holdingsdate"),
)
_OPEN_ENDS = ("present", "current", "now", "today", "open", "ongoing")


def one_ticker_a_line(names: Row, lines: list[Line], column: int) -> list[Line] | None:
    """The lines of `date,tickers`, whose rows each list all the members. None for any other table."""
    date_column = find_name(names, SNAPSHOT_DATES)
    if date_column is None or sum(map(bool, names)) > 3 or plain_name(names[column]) in LABEL_NAMES:
        return None
    lines = [
        (number, row) for number, row in lines if kind_of(row[date_column]) != "text" or " " not in row[date_column]
    ]
    is_last = not any(names[column + 1 :])  # so that a list without quotes runs on
    lists = [split_tickers(",".join(filter(None, row[column:])) if is_last else row[column]) for _, row in lines]
    if not lists or sum(len(each) > 2 for each in lists) * 2 < len(lists):
        return None
    return [
        (number, [*row[:column], ticker, *row[column + 1 : len(names)]])
        for (number, row), tickers in zip(lines, lists, strict=True)
        for ticker in tickers
    ]


def read_spells(
    path: Path, names: Row, lines: list[Line], tickers: list[str], order: str | None, are_snapshots: bool
) -> list[Spell]:
    end_column = find_name(names, ENDS)
    # Alone, a date of addition belongs to a list of today's members, which says nothing of the others before it.
    start_column = find_name(names, STARTS + (() if end_column is None else ("dateadded", "added")))
    if start_column is None and end_column is None and (column := find_name(names, SNAPSHOT_DATES)) is not None:
        snapshots: dict[str, list[str]] = defaultdict(list)
        for (_, row), ticker in zip(lines, tickers, strict=True):
            snapshots[row[column]].append(ticker)
        if are_snapshots or repeat_members(list(snapshots.values())):
            (days,) = read_days(path, lines, (column,), order)
            if None in days:
                raise MarketdimError(f"{path}, line {lines[days.index(None)][0]}: the date is missing.")
            return _spells_of_snapshots(list(filter(None, days)), tickers)
    _check_other_dates(path, names, lines, start_column, end_column)
    starts, ends = read_days(path, lines, (start_column, end_column), order)
    for (number, _), ticker, start, end in zip(lines, tickers, starts, ends, strict=True):
        if start and end and end < start:
            raise MarketdimError(f"{path}, line {number}: {quoted(ticker)} ends on {end}, before it starts on {start}.")
    return list(map(Spell, tickers, starts, ends))


def repeat_members(groups: list[list[str]]) -> bool:
    """Snapshots share many members, unlike the stocks that were bought or added on each date."""
    shared = sum(len({*one} & {*other}) for one, other in pairwise(groups))
    total = sum(len({*group}) for group in groups[1:])
    return len(groups) > 1 and total >= 2 * (len(groups) - 1) and shared * 3 >= total


def _spells_of_snapshots(days: Sequence[date], tickers: Sequence[str]) -> list[Spell]:
    members: dict[date, set[str]] = defaultdict(set)
    for day, ticker in zip(days, tickers, strict=True):
        members[day].add(ticker)
    spells: list[Spell] = []
    since: dict[str, date] = {}
    for day in sorted(members):
        spells += [Spell(ticker, since.pop(ticker), day) for ticker in since.keys() - members[day]]
        since |= dict.fromkeys(members[day] - since.keys(), day)
    return sorted(spells + [Spell(*stay) for stay in since.items()], key=lambda spell: spell[:2])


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


def read_days(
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

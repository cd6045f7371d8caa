"""Holdings with a column for each date, or for each stock."""

from app.files.cells import COMPACT_DATE, SUMMARY, kind_of, plain_name
from app.files.headings import SURE_TICKER_NAMES, TICKER_NAMES, TOP_ROWS, Row, find_name
from app.files.member_dates import SNAPSHOT_DATES, Line
from app.files.member_tables import MemberTable
from app.files.size_headings import states_size
from app.files.tickers import SYMBOL
from marketdim.data.screen import MIN_STOCKS

_DATES = tuple(name for name in SNAPSHOT_DATES if name not in ("day", "data", "time"))  # which are tickers


def unstacked(sheets: list[list[Row]]) -> MemberTable | None:
    """With a line for each cell that is filled. None for a table that has a line for each position already."""
    lines = next(filter(None, ([line for line in enumerate(rows, 1) if any(line[1])] for rows in sheets)), [])
    for start, (_, names) in enumerate(lines[: min(TOP_ROWS, len(lines) - 1)]):
        if sum(map(bool, names)) < 2:
            continue
        if any(states_size(name) and not (SYMBOL.fullmatch(name) and len(name) < 5) for name in names[1:]):
            return None
        body = [(number, row + [""] * (len(names) - len(row))) for number, row in lines[start + 1 :]]
        if table := _by_dates(names, body) or _by_stocks(names, body):
            titles = [cell for _, row in lines[:start] for cell in row] + names[:1]
            size = next(filter(states_size, titles + [title.removesuffix("s") for title in titles]), "size")
            return MemberTable([*table.names[:2], size, *table.names[3:]], table.lines)
        if find_name(names, SURE_TICKER_NAMES) is not None:
            return None
    return None


def _by_dates(names: Row, body: list[Line]) -> MemberTable | None:
    dated, first = [column for column, name in enumerate(names) if _is_day(name)], body[0][1]
    if not dated or not dated[0] or not _are_numbers(first[dated[0] :]) or _is_day(first[0]):
        return None
    if (ticker := find_name(names, TICKER_NAMES)) is None and len(dated) < 2:  # a title, as in `As of,2024-04-25`
        return None
    sectors = [column for column in range(dated[0]) if "sector" in plain_name(names[column])]
    cells = [
        (number, [names[column], row[ticker or 0], row[column], *(row[each] for each in sectors)])
        for number, row in body
        for column in dated
    ]
    return _long(cells, [names[each] for each in sectors])


def _by_stocks(names: Row, body: list[Line]) -> MemberTable | None:
    body = [line for line in body if any(kind_of(cell) in ("number", "date") for cell in line[1])]
    if not body or find_name(names, SURE_TICKER_NAMES) not in (None, 0) or any(map(_is_day, names)):
        return None
    dates = 0 if _is_day(body[0][1][0]) else find_name(names, _DATES)
    if dates is not None:
        body = [line for line in body if not SUMMARY.match(line[1][dates])]
    stocks = [
        column
        for column, name in enumerate(names)
        if name and column != dates and any(kind_of(row[column]) == "number" for _, row in body)
    ]
    if (
        len(stocks) < MIN_STOCKS
        or (dates is None and len(body) > 1)
        or (dates != 0 and find_name(names, SURE_TICKER_NAMES) == 0)
    ):
        return None
    days = ["" if dates is None else row[dates] for _, row in body]
    return _long(
        [(at, [day, names[it], row[it]]) for day, (at, row) in zip(days, body, strict=True) for it in stocks], []
    )


def _is_day(cell: str) -> bool:
    return kind_of(cell) == "date" or (len(cell) == 8 and bool(COMPACT_DATE.fullmatch(cell)))


def _are_numbers(cells: Row) -> bool:
    kinds = list(map(kind_of, cells))
    return kinds.count("number") > kinds.count("text") + kinds.count("date")


def _long(cells: list[Line], more_names: Row) -> MemberTable:
    filled = [line for line in cells if line[1][2] not in ("", "-", "--") and line[1][2].lower() not in ("nan", "na")]
    return MemberTable(["date", "ticker", "size", *more_names], filled)

"""Numbers beside tickers, under no heading that says what they are."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from app.files.books import Book
from app.files.cells import COMPACT_DATE, CURRENCY, kind_of, plain_name
from app.files.headings import find_name
from app.files.member_dates import SNAPSHOT_DATES
from app.files.member_tables import MemberTable
from app.files.size_headings import size_columns, states_size
from marketdim.errors import MarketdimError

_VAGUE = ("", "0", "size", "amount", "holding", "holdings")
_PERCENT = re.compile(r"(?i)%|pct|percent(age)?")  # of the book, unless it has other numbers
_MANY_DATES = 20
_LEVERAGE = 4  # the most that the weights of a book are taken to add up to


def with_named_sizes(book: Book, table: MemberTable) -> Book:
    """They are weights or values if they look it. Otherwise they may be shares, or prices, and are refused."""
    if any(map(states_size, book.names)):
        return book
    numeric = [
        column
        for column, name in enumerate(book.names)
        if column > table.ticker_column
        and not size_columns([name], "price")
        and any(kind_of(cell) == "number" and not COMPACT_DATE.fullmatch(cell) for cell in book.cells(column))
    ]
    if len(numeric) != 1:
        return book
    column = numeric[0]
    is_vague, cells = plain_name(book.names[column]) in _VAGUE, book.cells(column)

    def called(name: str) -> Book:
        return replace(book, names=[name if at == column else each for at, each in enumerate(book.names)])

    if is_vague and any(re.search(CURRENCY, cell) for cell in (book.names[column], *cells)):
        return called("value")
    if (is_vague and any("%" in cell for cell in cells)) or _PERCENT.fullmatch(book.names[column]):
        return called("weight")
    if _add_up_as_weights(called("weight"), table, column, is_vague):
        return called("weight")
    if is_vague:
        raise MarketdimError(
            f"{book.path}: its numbers do not add up as weights do, so they may be shares, money or prices. Give each "
            "position a row, under the headings 'ticker' and one of 'weight', 'market value' and 'quantity'."
        )
    return book


def _add_up_as_weights(book: Book, table: MemberTable, column: int, is_vague: bool) -> bool:
    """To 1 or 100 on each date, cash included. Fractions under a vague heading need only be small."""
    others = [line for line in table.lines if kind_of(line[1][column]) == "number" and "total" not in str(line).lower()]
    everything = replace(book, lines=others)
    if (sizes := everything.numbers("weight")) is None:
        return False
    dates = find_name(book.names, SNAPSHOT_DATES)
    snapshots = defaultdict(list)
    for day, size in zip(everything.cells(dates) if dates is not None else [""] * len(sizes), sizes, strict=True):
        snapshots[day].append(size)
    may_be_prices = len(snapshots) >= _MANY_DATES and (sizes > 0).all()
    if is_vague and (sizes % 1 != 0).mean() > 0.5 and not may_be_prices:
        return True  # no shares, and values serve as weights do
    return all(
        np.isclose([[sum(own)], [np.abs(own).sum()]], [1, 100], rtol=0.02).any()
        or (is_vague and np.abs(own).sum() <= _LEVERAGE)
        for own in snapshots.values()
    )

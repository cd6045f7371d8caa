"""Positions without a ticker have no prices either, so they may make up the same tenth of the gross value."""

from dataclasses import replace
from itertools import compress

import numpy as np

from app.files.books import Book
from app.files.member_tables import MemberTable
from app.files.size_headings import Measure
from app.files.stock_rows import lack_tickers
from marketdim.arrays import Floats
from marketdim.data.screen import MOST_LACKING
from marketdim.errors import MarketdimError

_SIZES: tuple[Measure, ...] = ("weight", "value")


def check_tickers(book: Book, table: MemberTable) -> None:
    measure = next(filter(book.columns, _SIZES), None)
    if measure is None or len(book.lines) == len(table.lines):
        return
    lacking = lack_tickers(book.names, [row for _, row in table.lines], table.ticker_column)
    nameless = replace(book, lines=list(compress(table.lines, lacking)))
    try:
        sizes, known = nameless.numbers(measure), book.numbers(measure)
    except MarketdimError:  # small print; a fault among the stocks is named when they are sized
        return
    if sizes is None or known is None:
        return
    places = np.searchsorted([number for number, _ in book.lines], [number for number, _ in nameless.lines])
    sizes, known = np.nan_to_num(sizes), np.nan_to_num(known)
    labels = nameless.cells(table.ticker_column)
    are_totals = [_is_total(*each, known) for each in zip(sizes.tolist(), labels, places.tolist(), strict=True)]
    own = np.where(are_totals, 0, np.abs(sizes))
    if own.sum() > MOST_LACKING * (gross := own.sum() + np.abs(known).sum()):
        raise MarketdimError(
            f"{nameless.place(int(own.argmax()))} has no ticker. Such rows make up {own.sum() / gross:.0%} of the "
            "gross value, so add their tickers or remove them."
        )


def _is_total(size: float, label: str, place: int, known: Floats) -> bool:
    """Of some stocks just above or below it, or of all of them with the cash."""
    sums = np.r_[known[place:].cumsum(), known[:place][::-1].cumsum()]
    is_whole = size in (1, 100) or (not label and place == len(known) and size >= known.sum() > 0)
    return is_whole or bool(np.isclose(sums, size, rtol=0.01).any())

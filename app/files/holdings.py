"""Users' holdings: members with weights, from a list of their own or the export of a broker or a fund."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from app.files.books import book_of
from app.files.formats import read_rows
from app.files.headings import Row
from app.files.member_tables import MemberTable, find_member_tables
from app.files.members import read_sectors
from app.files.nameless import check_tickers
from app.files.options import ReadOptions
from app.files.sizes import read_sizes
from app.files.snapshots import day_in_title, has_dates, snapshots_by_title, snapshots_of
from app.files.stock_rows import states_sizes
from app.files.traded import TradedPrices
from app.files.unnamed_sizes import with_named_sizes
from app.files.wide_holdings import unstacked
from marketdim.data.holdings import Lot, spells_of_lots
from marketdim.data.limits import STOCKS
from marketdim.data.membership import Members
from marketdim.errors import MarketdimError

log = logging.getLogger(__name__)


def read_holdings(path: Path, options: ReadOptions, traded_prices: TradedPrices | None = None) -> Members:
    """`traded_prices` is asked only where the file has quantities and nothing else."""
    books, tables = [], []
    for table in (every := _tables(path, read_rows(path, options))):
        if (book := book_of(path, table, options, len(every) == 1)).lines:
            books.append(with_named_sizes(book, table))
            tables.append(table)
            check_tickers(books[-1], table)
    if not books:
        raise MarketdimError(f"{path} lists no stocks.")
    STOCKS.check(len({ticker for book in books for ticker in book.tickers}), path)

    snapshots = list(map(snapshots_of, books, tables))
    if not any(day for each in snapshots for days in each.days for day in days):
        snapshots = snapshots_by_title(books, tables) or snapshots
    held = [days for each in snapshots for days in each.days]

    def prices_for(wanted: Sequence[tuple[str, date | None]]) -> Sequence[float]:
        titled = None if all(day for _, day in wanted) else day_in_title(books[0], tables[0])
        return traded_prices([(ticker, day or titled) for ticker, day in wanted]) if traded_prices else []

    valued = [next((day for day in days if day != date.min), None) for days in held]
    sizes = read_sizes(books, valued, prices_for if traded_prices else None).tolist()
    rows = [(ticker, book.place(row)) for book in books for row, ticker in enumerate(book.tickers)]
    lots = [
        Lot(ticker, size, day, place)
        for (ticker, place), size, days in zip(rows, sizes, held, strict=True)
        for day in days
    ]
    spells = spells_of_lots(lots, {day for each in snapshots for day in each.in_cash})
    sectors = {key: it for book in books for key, it in read_sectors(book.names, book.lines, book.tickers).items()}
    return Members([spell._replace(start=None) if spell.start == date.min else spell for spell in spells], sectors)


def _tables(path: Path, sheets: list[list[Row]]) -> list[MemberTable]:
    """Those of the first sheet of holdings, and of any others that hold more snapshots."""
    if wide := unstacked(sheets):
        return [wide]
    found = []
    for sheet in sheets if len(sheets) > 1 else ():
        with suppress(MarketdimError):  # a sheet of notes or trades
            found.append(find_member_tables(path, [sheet]))
    if not (found := [tables for tables in found if states_sizes(tables[0].names)]):
        return find_member_tables(path, sheets)
    alike = [tables for tables in found if tables[0].names == found[0][0].names]
    if len(alike) > 1 and not all(has_dates(tables[0]) for tables in alike):
        raise MarketdimError(
            f"{path} has {len(alike)} sheets of holdings, which may be accounts or dates. Put them on one sheet, or "
            "give each a column of dates."
        )
    if len(alike) < len(found):
        log.warning("%s: took the first of %d sheets that may hold positions.", path, len(found))
    return [table for tables in alike for table in tables]

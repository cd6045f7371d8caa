"""Users' holdings: members with weights, from a list of their own or the export of a broker or a fund."""

from datetime import date
from pathlib import Path

from app.files.books import book_of
from app.files.formats import read_rows
from app.files.member_tables import find_member_tables
from app.files.members import read_sectors
from app.files.options import ReadOptions
from app.files.sizes import read_sizes
from app.files.snapshots import Snapshots, day_in_title, snapshots_of
from app.files.traded import TradedPrices
from app.files.unnamed_sizes import with_named_sizes
from app.files.wide_holdings import unstacked
from marketdim.data.holdings import Lot, spells_of_lots
from marketdim.data.limits import STOCKS
from marketdim.data.membership import Members
from marketdim.errors import MarketdimError


def read_holdings(path: Path, options: ReadOptions, traded_prices: TradedPrices | None = None) -> Members:
    """`traded_prices` is asked only where the file has quantities and nothing else."""
    sheets = read_rows(path, options)
    tables = [wide] if (wide := unstacked(sheets)) else find_member_tables(path, sheets)
    found = [(book_of(path, table, options, len(tables) == 1), table) for table in tables]
    if not (found := [(with_named_sizes(book, table), table) for book, table in found if book.lines]):
        raise MarketdimError(f"{path} lists no stocks.")
    books = [book for book, _ in found]
    STOCKS.check(len({ticker for book in books for ticker in book.tickers}), path)

    is_priced = all(book.columns("weight") or book.columns("value") or book.columns("price") for book in books)
    titled = [day_in_title(*each) if len(found) > 1 or not is_priced else None for each in found]
    snapshots = [snapshots_of(*each) for each in found]
    if len({*titled} - {None}) > 1 and not any(day for each in snapshots for days in each.days for day in days):
        snapshots = [Snapshots([[day]] * len(book.lines)) for book, day in zip(books, titled, strict=True)]
    fallback = next(filter(None, titled), None)
    held = [days for each in snapshots for days in each.days]
    valued = [next((day for day in days if day != date.min), None) or fallback for days in held]

    rows = [(ticker, book.place(row)) for book in books for row, ticker in enumerate(book.tickers)]
    lots = [
        Lot(ticker, size, day, place)
        for (ticker, place), size, days in zip(rows, read_sizes(books, valued, traded_prices), held, strict=True)
        for day in days
    ]
    spells = spells_of_lots(lots, {day for each in snapshots for day in each.in_cash})
    sectors = {key: it for book in books for key, it in read_sectors(book.names, book.lines, book.tickers).items()}
    return Members([spell._replace(start=None) if spell.start == date.min else spell for spell in spells], sectors)

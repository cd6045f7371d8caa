"""The commands that manage universes."""

import logging
import re
from pathlib import Path

import click

from app.cli import options
from app.files.options import ReadOptions
from models.errors import MarketdimError
from models.method import Method

log = logging.getLogger(__name__)

YAHOO_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,23}")


@click.group()
def universe() -> None:
    """Add, list and remove universes."""


@universe.command()
@click.argument("name")
@click.option("--members", type=options.INPUT, help="ticker,start_date,end_date, or a list of tickers.")
@options.table_reading
@options.window_method
def add(name: str, members: Path | None, reading: ReadOptions, method: Method) -> None:
    """Add a universe that is priced from Yahoo.

    Only sp500, which has the index's members, needs no --members.
    """
    from app.files.members import read_members
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.stocks import set_sectors
    from app.storage.universes import BUILT_IN, add_universe, replace_spells

    if (name == BUILT_IN) == (members is not None):
        raise MarketdimError(f"Give --members FILE for any universe but {BUILT_IN}, which has the index's members.")
    listed = read_members(members, reading) if members else None
    if listed:
        tickers = sorted({spell.ticker for spell in listed.spells})
        if odd := [ticker for ticker in tickers if not YAHOO_SYMBOL.fullmatch(ticker)]:
            raise MarketdimError(f"{members}: {odd[0]!r} is not a symbol that Yahoo could know.")
        if len(tickers) < 3:
            raise MarketdimError(f"{members} names {len(tickers)} stocks, and a universe needs at least 3.")
    with open_database(load_settings()).write() as connection:
        added = add_universe(connection, name, "yahoo", method)
        if listed:
            replace_spells(connection, added, listed.spells)
            set_sectors(connection, added, listed.sectors)
    log.info("Added %s. The next nightly update computes it; `marketdim update` does so now.", name)


@universe.command("list")
def list_() -> None:
    """List the universes, as CSV."""
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.publications import newest_value
    from app.storage.universes import all_universes
    from app.tables import write_table

    with open_database(load_settings()).read() as connection:
        universes = all_universes(connection)
        newest = [newest_value(connection, each) for each in universes]
    columns: dict[str, list[object]] = {
        "name": [each.name for each in universes],
        "source": ["followed files" if each.follow else each.source for each in universes],
        "window": [each.method.window for each in universes],
        "preset": [each.method.preset for each in universes],
        "latest": [value and value.date for value in newest],
        "members": [value and value.members for value in newest],
    }
    write_table(columns, None)


@universe.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a universe, with its returns and all that was published for it."""
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import get_universe, remove_universe

    with open_database(load_settings()).exclusive() as database, database.write() as connection:
        remove_universe(connection, get_universe(connection, name))
    log.info("Removed %s.", name)

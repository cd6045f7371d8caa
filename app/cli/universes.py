"""The commands that manage universes."""

import logging
import sys
from datetime import date
from pathlib import Path

import click

from app.cli import options
from app.files.options import ReadOptions
from models.errors import MarketdimError
from models.method import Method

log = logging.getLogger(__name__)


@click.group()
def universe() -> None:
    """Manage universes."""


@universe.command()
@click.argument("name")
@click.option("--members", type=options.INPUT, help="ticker,start_date,end_date, or a list of tickers.")
@options.table_reading
@options.window_method
def add(name: str, members: Path | None, reading: ReadOptions, method: Method) -> None:
    """Add a universe that is priced from Yahoo.

    Only sp500, which has the index's members, needs no --members.
    """
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import BUILT_IN, add_universe
    from app.update.members import read_yahoo_members, store_members

    if (name == BUILT_IN) == (members is not None):
        raise MarketdimError(f"Give --members FILE for any universe but {BUILT_IN}, which has the index's members.")
    listed = read_yahoo_members(members, reading) if members else None
    with open_database(load_settings()).write() as connection:
        added = add_universe(connection, name, "yahoo", method)
        if listed:
            store_members(connection, added, listed)
    log.info("Added %s. A running service computes it within a minute; so does `marketdim update`.", name)


@universe.command("set-members")
@click.argument("name")
@click.argument("file", type=options.INPUT)
@click.option("--from", "since", type=options.Day(), help="The first date with these members.")
@options.table_reading
def set_members(name: str, file: Path, since: date | None, reading: ReadOptions) -> None:
    """Change the members of a universe that you added.

    By default a plain list applies from today, and a file with dates from its first. Earlier dates stay as they are.
    """
    from app import calendar
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.publications import newest_value
    from app.storage.universes import get_universe
    from app.update.members import first_day_of, read_yahoo_members, store_members

    listed = read_yahoo_members(file, reading)
    with open_database(load_settings()).exclusive() as database, database.write() as connection:
        found = get_universe(connection, name)
        if found.source != "yahoo" or found.has_public_members:
            raise MarketdimError(f"{name} was not made by `universe add --members`. For files, use `import --members`.")
        if since is None and newest_value(connection, found):
            since = first_day_of(listed, calendar.now().astimezone(calendar.NEW_YORK).date())
        store_members(connection, found, listed, since)
    scope = f"from {since} on; --from sets another date" if since else "to its whole history"
    log.info("The next update applies the new members of %s %s.", name, scope)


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
@click.option("--yes", is_flag=True, help="Do not ask. It is needed where there is no terminal.")
def remove(name: str, yes: bool) -> None:
    """Delete a universe, with its returns and all that was published for it."""
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import get_universe, remove_universe

    if not yes:
        if not (sys.stdin and sys.stdin.isatty()):
            raise MarketdimError(f"Nothing was removed: there is no terminal to ask at. Add --yes to delete {name}.")
        click.confirm(f"Delete {name} and its history for good?", abort=True, err=True)
    with open_database(load_settings()).exclusive() as database, database.write() as connection:
        remove_universe(connection, get_universe(connection, name))
    log.info("Removed %s.", name)

"""The commands that manage universes."""

import logging
import sys
from datetime import date
from pathlib import Path

import click

from app.cli import options
from app.files.options import ReadOptions
from marketdim.errors import MarketdimError
from marketdim.method import Method

log = logging.getLogger(__name__)


@click.group()
def universe() -> None:
    """Manage universes."""


@universe.command()
@click.argument("name")
@click.option("--members", type=options.INPUT, help="ticker,start_date,end_date, or a list of tickers.")
@options.holdings_option
@click.option("--prices-from", metavar="OTHER", help="Take its prices, and by default its members and parameters.")
@click.option("--sector", metavar="NAME", help="Only the members in this sector.")
@options.table_reading
@options.window_method
def add(
    name: str,
    members: Path | None,
    holdings: Path | None,
    prices_from: str | None,
    sector: str | None,
    reading: ReadOptions,
    method: Method,
) -> None:
    """Add a universe that is priced from Yahoo, or on another's prices.

    Without --prices-from only sp500, which has the index's members, needs no --members.
    """
    from app.settings import load_settings
    from app.sources import adding
    from app.storage.database import open_database

    settings = load_settings()
    file = options.member_file(members, holdings)
    order = adding.Addition(name, file, reading, options.given_parameters(method), prices_from, sector)
    with open_database(settings).write() as connection:
        adding.add(connection, order, settings.start)
    log.info("Added %s. A running service computes it within a minute; so does `marketdim update`.", name)


@universe.command("set-members")
@click.argument("name")
@click.argument("members", metavar="[FILE]", type=options.INPUT, required=False)
@options.holdings_option
@click.option("--from", "since", type=options.Day(), help="The first date with these members.")
@options.reason_option
@options.table_reading
def set_members(
    name: str, members: Path | None, holdings: Path | None, since: date | None, reason: str | None, reading: ReadOptions
) -> None:
    """Change the members of a universe that you added or imported.

    By default a plain list applies to new days only, and earlier dates stay as they are.
    """
    from app.settings import load_settings
    from app.sources import source_of
    from app.storage.changes import Change
    from app.storage.database import open_database
    from app.storage.universes import get_universe

    if not (file := options.member_file(members, holdings)):
        raise click.UsageError("Give a FILE of members, or --holdings FILE.")
    with open_database(load_settings()).exclusive() as database, database.write() as connection:
        found = get_universe(connection, name)
        outcome = source_of(found).set_members(Change(connection, str(file), reason), found, file, reading, since)
    log.info("%s", f"{outcome} The next update computes with them." if outcome else "Those are the members already.")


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
        "kind": [each.method.kind for each in universes],
    }
    write_table(columns, None)


@universe.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask. It is needed where there is no terminal.")
def remove(name: str, yes: bool) -> None:
    """Delete a universe, with all that was published for it, and its returns unless others share them."""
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

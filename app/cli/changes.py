"""The commands that list, make and take back changes to inputs."""

import logging
import sys
from datetime import date

import click

from app.cli import options

log = logging.getLogger(__name__)


@click.command()
@click.option("--universe", help="Only what bears on this universe.  [default: all]")
def changes(universe: str | None) -> None:
    """List the changes to inputs as CSV, newest first."""
    from app.queries.changes import as_columns, change_rows
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import get_universe
    from app.tables import write_table

    with open_database(load_settings()).read() as connection:
        columns = as_columns(change_rows(connection, None if universe is None else get_universe(connection, universe)))
    write_table(columns, None)


@click.command()
@click.argument("number", metavar="ID", type=int)
@options.reason_option
def undo(number: int, reason: str | None) -> None:
    """Take a change back, as a new change, then compute."""
    from app.settings import load_settings
    from app.storage.database import Database
    from app.update import run, undo

    def change(database: Database) -> list[str]:
        with database.exclusive() as locked, locked.write() as connection:
            names = undo.undo(connection, number, reason)
        log.info("Took back change %d.", number)
        return names

    sys.exit(not run.change_and_compute(load_settings(), change))


@click.command()
@click.argument("ticker")
@click.argument("day", metavar="DATE", type=options.Day())
@click.option("--keep", is_flag=True, help="The return is real.")
@click.option("--drop", is_flag=True, help="The return is wrong, and is in no window.")
@click.option("--reason", required=True, help="Why, for the log of changes.")
@options.universe_option
def override(ticker: str, day: date, keep: bool, drop: bool, reason: str, universe: str | None) -> None:
    """Settle one return, whatever the screen thinks, then compute."""
    from app.settings import load_settings
    from app.storage.database import Database
    from app.storage.universes import get_universe
    from app.update import override, run

    if keep == drop:
        raise click.UsageError("Give either --keep or --drop.")

    def change(database: Database) -> list[str]:
        with database.exclusive() as locked, locked.write() as connection:
            found = get_universe(connection, universe)
            number = override.override(connection, found, ticker, day, "keep" if keep else "drop", reason)
        log.info("%s", f"Stored as change {number}." if number else "That is the ruling already.")
        return [found.name]

    sys.exit(not run.change_and_compute(load_settings(), change))

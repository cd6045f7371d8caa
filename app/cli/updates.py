"""The commands that start a run."""

import logging
import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli import options
from app.files.options import ReadOptions
from marketdim.method import Method

if TYPE_CHECKING:
    from app.sources.files.importing import Import

log = logging.getLogger(__name__)


@click.command()
@click.option("--universe", help="Only this universe.  [default: all]")
@options.start_option
@options.end_option
@click.option("--full", is_flag=True, help="Download the whole history again.")
def update(universe: str | None, start: date | None, end: date | None, full: bool) -> None:
    """Fetch and compute whatever is missing or out of date.

    Exits with 1 if something is still missing afterwards.
    """
    from app.runs.scope import Scope
    from app.settings import load_settings
    from app.update import run

    sys.exit(not run.update(load_settings(), Scope(universe, start, end, full)))


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=options.INPUT, metavar="PATH...")
@click.option("--universe", required=True, help="The universe to create or add to.")
@click.option("--members", type=options.INPUT, help="ticker,start_date,end_date, or a list of tickers.")
@options.holdings_option
@click.option("--follow", is_flag=True, help="Read these files again at every update.")
@click.option("--from", "since", type=options.Day(), help="The first date with these --members.  [default: new days]")
@click.option("--force", is_flag=True, help="Take files that do not look like this universe's.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@options.reason_option
@options.price_reading
@options.window_method
def import_(
    paths: tuple[Path, ...],
    universe: str,
    members: Path | None,
    holdings: Path | None,
    follow: bool,
    since: date | None,
    force: bool,
    dry_run: bool,
    reason: str | None,
    reading: ReadOptions,
    method: Method,
) -> None:
    """Store your own price files, then compute."""
    from app.settings import load_settings
    from app.storage.database import Database
    from app.update import run

    file = options.member_file(members, holdings)
    if since and not file:
        raise click.UsageError("--from is the first date of --members or --holdings, which are missing.")

    def order() -> "Import":  # the reader is loaded while a worker starts
        from app.sources.files.importing import Files, Import

        return Import(Files(paths, file, reading), options.given_parameters(method), follow, since, force, reason)

    def store(database: Database) -> list[str]:
        from app.sources.files.importing import import_files

        return import_files(database, universe, order())

    if dry_run:
        _preview(universe, order())
    else:
        sys.exit(not run.change_and_compute(load_settings(), store))


def _preview(universe: str, order: "Import") -> None:
    from app.queries.changes import as_columns
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.tables import write_table
    from app.update.preview import preview

    rows, effects = preview(open_database(load_settings()), universe, order)
    write_table({name: cells for name, cells in as_columns(rows).items() if name not in ("id", "at")}, None)
    for line in (*effects, "Nothing was stored."):
        log.info("%s", line)

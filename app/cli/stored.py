"""The commands that read what is stored."""

import logging
import sys
from datetime import date
from pathlib import Path

import click

from app.cli import options
from marketdim.errors import MarketdimError
from marketdim.registry import nightly_series, parse_stored_series

log = logging.getLogger(__name__)


@click.command()
@options.universe_option
@options.series_option
@options.start_option
@options.end_option
@options.output_option
def export(universe: str | None, series: str | None, start: date | None, end: date | None, output: Path | None) -> None:
    """Write stored series as a table.

    --series also takes percentile, z_score, change_1d, change_5d, change_20d and regime.
    """
    from app.cli.outputs import check_outputs
    from app.queries.history import load_history
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import get_universe
    from app.tables import write_table
    from marketdim.analysis.context import COLUMNS

    names = nightly_series() if series is None else parse_stored_series(series, also=COLUMNS)
    check_outputs()
    with open_database(load_settings()).read() as connection:
        found = get_universe(connection, universe)
        universe, history = found.name, load_history(connection, found)
    if not history.dates:
        raise MarketdimError(f"{universe} has no values yet. `marketdim status` says why.")
    table = history.table(names, start, end)
    if not table["date"]:
        asked = f"from {start or 'the start'} to {end or 'the end'}"
        raise MarketdimError(f"{universe} has no date {asked}; it runs from {history.dates[0]} to {history.dates[-1]}.")
    write_table(table, output)
    if history.unsettled_from:
        log.warning("Dates from %s on have yet to be computed; `marketdim status` says why.", history.unsettled_from)


@click.command()
@options.universe_option
@click.option("--date", "day", type=options.Day(), help="The date.  [default: the newest with a value]")
@options.output_option
def positions(universe: str | None, day: date | None, output: Path | None) -> None:
    """Write each position's weight, share of the risk and cluster."""
    from app.cli.outputs import check_outputs
    from app.queries.lookup import absence, look_up
    from app.queries.positions import positions_on
    from app.queries.snapshots import topped_up
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import BUILT_IN
    from app.tables import write_table

    check_outputs()
    settings = load_settings()
    with open_database(settings).read() as connection:
        snapshot = topped_up(connection, (universe, None), None, settings.update_at, BUILT_IN)
        if isinstance(found := look_up(snapshot, day), date):
            raise absence(connection, snapshot, found, settings.start)
        rows = positions_on(connection, snapshot.universe, found.date)
    write_table({name: [getattr(row, name) for row in rows] for name in vars(rows[0])}, output)


@click.command()
@click.option("--universe", help="Only this universe.  [default: all]")
def status(universe: str | None) -> None:
    """Show how fresh each universe is, and its last runs.

    Exits with 1 if a universe is stale.
    """
    from app.queries.status import describe_universes
    from app.settings import load_settings
    from app.storage.database import open_database

    settings = load_settings()
    with open_database(settings).read() as connection:
        text, stale = describe_universes(connection, universe, settings.update_at)
    click.echo(text)
    sys.exit(stale)


@click.command()
@click.argument("day", metavar="DATE", type=options.Day())
@options.universe_option
@click.option("--revision", type=int, help="Its number.  [default: the newest]")
def verify(day: date, universe: str | None, revision: int | None) -> None:
    """Recompute a stored date from its own inputs, and compare.

    Exits with 1 if a value differs.
    """
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.update import verify

    settings = load_settings()
    subject, comparisons = verify.verify(open_database(settings), universe, day, revision, settings.compute)
    click.echo(f"{'':24}{'stored':>12}{'recomputed':>12}")
    for each in comparisons:
        stored, recomputed = ("null" if value is None else value for value in (each.stored, each.recomputed))
        click.echo(f"{each.name:24}{stored:>12}{recomputed:>12}{'' if each.agrees else '  DIFFERS'}")
    if differing := sum(not each.agrees for each in comparisons):
        raise MarketdimError(f"{differing} of {len(comparisons)} values differ for {subject}.")
    log.info("All values agree for %s.", subject)


@click.command()
@click.argument("file", type=options.OUTPUT)
def backup(file: Path) -> None:
    """Copy the SQLite database, even while it is in use."""
    from app.cli.outputs import check_outputs
    from app.settings import load_settings
    from app.storage.backup import back_up
    from app.storage.database import open_database

    check_outputs()
    database = open_database(load_settings(), create=False)
    back_up(database, file)
    log.info("Copied %s to %s.", database.path, file)

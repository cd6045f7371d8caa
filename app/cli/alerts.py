"""The commands for the user's own alerts."""

import logging
import sys
from pathlib import Path

import click

from app.cli import options
from marketdim.errors import MarketdimError

log = logging.getLogger(__name__)

NO_RECEIVER = "Neither MARKETDIM_NOTIFY nor MARKETDIM_WEBHOOK_URL is set here."


@click.group()
def alert() -> None:
    """Manage your own alerts."""


@alert.command()
@click.argument("name")
@click.argument("rule")
@options.universe_option
def add(name: str, rule: str, universe: str | None) -> None:
    """Be told on each date on which a rule becomes true.

    RULE is COLUMN OP VALUE, or several joined by `and`, in quotes: "fast_percentile < 5 and regime == stressed".
    """
    from app.alerts.receivers import receivers_of
    from app.alerts.rules import watch
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import get_universe
    from marketdim.analysis.rules import parse_rule

    parsed, settings = parse_rule(rule), load_settings()
    with open_database(settings).write() as connection:
        found = get_universe(connection, universe)
        holds = watch(connection, found, name, parsed)
    log.info("Added %r for %s: %s.", name, found.name, parsed)
    if holds:
        log.info("It holds already, so it first fires after a date on which it does not.")
    if not receivers_of(settings):
        log.info("%s Without one, its alerts show only in the morning note and /v1/alerts.", NO_RECEIVER)


@alert.command("list")
def list_() -> None:
    """List your alerts' rules, as CSV."""
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.rules import load_rules
    from app.tables import write_table

    with open_database(load_settings()).read() as connection:
        rules = load_rules(connection)
    write_table({name: [getattr(each, name) for each in rules] for name in ("name", "universe", "rule", "holds")}, None)


@alert.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a rule. The alerts that it raised stay on record."""
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.rules import remove_rule

    with open_database(load_settings()).write() as connection:
        remove_rule(connection, name)
    log.info("Removed %r.", name)


@alert.command()
@click.argument("rule")
@options.universe_option
@options.output_option
def replay(rule: str, universe: str | None, output: Path | None) -> None:
    """List the dates on which a rule would have become true."""
    from app.alerts import rules
    from app.cli.outputs import check_outputs
    from app.queries.history import load_history
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import get_universe
    from app.tables import write_table
    from marketdim.analysis.rules import parse_rule

    parsed = parse_rule(rule)
    check_outputs()
    with open_database(load_settings()).read() as connection:
        found = get_universe(connection, universe)
        history = load_history(connection, found)
    if not history.valued:
        raise MarketdimError(f"{found.name} has no values yet. `marketdim status` says why.")
    write_table(rules.replay(history, parsed), output)
    if history.unsettled_from:
        log.warning("Dates from %s on are left out, as some have yet to be computed.", history.unsettled_from)


@alert.command()
def test() -> None:
    """Send a trial message to every receiver.

    Exits with 1 if one does not get it.
    """
    from app import calendar
    from app.alerts.delivery import outcome_of, send
    from app.alerts.receivers import receivers_of
    from app.settings import load_settings

    if not (receivers := receivers_of(load_settings())):
        raise MarketdimError(NO_RECEIVER)
    payload = {"id": f"test-{calendar.now():%Y%m%dT%H%M%S}", "kind": "test", "text": "marketdim: alerts arrive here."}
    failures = [outcome_of(each, send(each, payload))[1] for each in receivers]
    for receiver, failure in zip(receivers, failures, strict=True):
        click.echo(failure or f"{receiver.name} accepted the message.")
    sys.exit(any(failures))

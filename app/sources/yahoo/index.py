"""Keeping the built-in universe's members up to date."""

from collections.abc import Collection
from datetime import date

from app import calendar
from app.settings import Settings
from app.sources import sp500, sp500_history
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.members import load_spells, replace_spells, set_sectors
from app.storage.returns import last_priced_days
from app.storage.universes import Universe, change_universe
from marketdim.errors import MarketdimError


def refresh_members(settings: Settings, database: Database, universe: Universe) -> str | None:
    """Returns what went wrong. Neither change can be undone, since the next run would make it again."""

    def priced(tickers: Collection[str]) -> set[str]:
        with database.read() as connection:
            last_days = last_priced_days(connection, universe.prices, tickers)
        return {ticker for ticker, day in last_days.items() if day > date.min}

    history, now = sp500_history.built_in_history(), calendar.now().astimezone(calendar.NEW_YORK)
    with database.read() as connection:
        stored = load_spells(connection, universe) or []
    spells = sp500_history.corrected(stored, history, priced)
    with database.write() as connection:
        replace_spells(Change(connection, "built-in history", can_undo=False), universe, spells)
    try:
        listed = sp500.under_known_symbols(sp500.current_members(settings.members_url), spells, history)
        spells = sp500.carried_forward(spells, listed, history, now.date(), priced)
    except MarketdimError as error:
        return f"{error} Going on with the stored members."
    with database.write() as connection:
        change = Change(connection, "list of current members", can_undo=False)
        replace_spells(change, universe, spells)
        set_sectors(change, universe, {ticker: entry.sector for ticker, entry in listed.items() if entry.sector})
        change_universe(connection, universe, members_checked_at=sp500.contents_time(listed, history, calendar.now()))
    return None

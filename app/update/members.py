"""A user's own list of members."""

import logging
import re
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.files.members import Members, read_members
from app.files.options import ReadOptions
from app.storage.publications import newest_value
from app.storage.returns import stored_days
from app.storage.stocks import load_stocks, set_sectors
from app.storage.universes import Universe, load_spells, replace_spells
from marketdim.analysis.context import MIN_MEMBERS
from marketdim.arrays import Mask
from marketdim.data.membership import EVERY_STOCK, Spell, is_plain_list, member_mask, replaced_from
from marketdim.data.screen import MIN_STOCKS
from marketdim.errors import MarketdimError
from marketdim.wording import some_of

log = logging.getLogger(__name__)

YAHOO_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,23}")  # it becomes part of an address


def read_yahoo_members(path: Path, reading: ReadOptions) -> Members:
    members = read_members(path, reading)
    tickers = sorted({spell.ticker for spell in members.spells})
    if odd := [ticker for ticker in tickers if not YAHOO_SYMBOL.fullmatch(ticker)]:
        raise MarketdimError(f"{path}: {odd[0]!r} is not a symbol that Yahoo could know.")
    if len(tickers) < MIN_STOCKS:
        raise MarketdimError(f"{path} names {len(tickers)} stocks, and a universe needs at least {MIN_STOCKS}.")
    if len(tickers) < MIN_MEMBERS:
        log.info("With under %d members there is no regime, and no alert about it.", MIN_MEMBERS)
    return members


def members_since(spells: Sequence[Spell], start: date) -> Mask:
    """(dates, stocks) The members on `start`, and on each later date on which one joins."""
    days = np.array(sorted({max(spell.start or start, start) for spell in spells}), "datetime64[D]")
    return member_mask(spells, days, sorted({spell.ticker for spell in spells}))


def check_some_priced(connection: sa.Connection, universe: Universe, members: Members) -> None:
    named = {spell.ticker for spell in members.spells}
    if named.isdisjoint(load_stocks(connection, universe)):
        raise MarketdimError(f"None of the members ({some_of(named, 5)}) has prices in {universe.name!r}.")


def change_members(connection: sa.Connection, universe: Universe, members: Members, since: date | None) -> str | None:
    """A first list holds for all history. A later plain one says nothing about the past, so by default that stays.

    Returns what the user should be told.
    """
    days = stored_days(connection, universe)
    if universe.source == "files" and not days:
        store_members(connection, universe, members)
        return "On a first import the members hold for all history, whatever --from is." if since else None
    if since is None and universe.source == "files":
        since = days[-1] + timedelta(1) if is_plain_list(members.spells) else None
    elif since is None and newest_value(connection, universe):
        since = _first_day_of(members, calendar.now().astimezone(calendar.NEW_YORK).date())
    if not store_members(connection, universe, members, since):
        return None
    scope = f"from {since} on; --from sets another date" if since else "to its whole history"
    return f"The new members of {universe.name} apply {scope}."


def _first_day_of(members: Members, today: date) -> date | None:
    if is_plain_list(members.spells):
        return today
    starts = [spell.start for spell in members.spells]
    return None if None in starts else min(filter(None, starts))


def store_members(connection: sa.Connection, universe: Universe, members: Members, since: date | None = None) -> bool:
    """Dates before `since` keep the members that they have. Returns whether any changed."""
    stored = load_spells(connection, universe) or [Spell(EVERY_STOCK)]
    spells = replaced_from(stored, members.spells, since) if since else members.spells
    replace_spells(connection, universe, spells)
    set_sectors(connection, universe, members.sectors)
    return set(spells) != set(stored)

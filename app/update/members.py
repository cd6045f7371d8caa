"""A user's own list of members."""

import logging
import re
from datetime import date
from pathlib import Path

import sqlalchemy as sa

from app.files.members import Members, read_members
from app.files.options import ReadOptions
from app.storage.stocks import set_sectors
from app.storage.universes import Universe, load_spells, replace_spells
from models.context import MIN_MEMBERS
from models.errors import MarketdimError
from models.membership import is_plain_list, replaced_from
from models.screen import MIN_STOCKS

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


def first_day_of(members: Members, today: date) -> date | None:
    """From when a file replaces the stored members. A sheet of holdings says nothing about the past."""
    if is_plain_list(members.spells):
        return today
    starts = [spell.start for spell in members.spells]
    return None if None in starts else min(filter(None, starts))


def store_members(connection: sa.Connection, universe: Universe, members: Members, since: date | None = None) -> None:
    """Dates before `since` keep the members that they have."""
    stored = load_spells(connection, universe)
    spells = replaced_from(stored, members.spells, since) if stored and since else members.spells
    replace_spells(connection, universe, spells)
    set_sectors(connection, universe, members.sectors)

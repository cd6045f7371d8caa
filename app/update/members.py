"""A user's own list of members."""

import re
from pathlib import Path

import sqlalchemy as sa

from app.files.members import Members, read_members
from app.files.options import ReadOptions
from app.storage.stocks import set_sectors
from app.storage.universes import Universe, replace_spells
from models.errors import MarketdimError
from models.screen import MIN_STOCKS

YAHOO_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,23}")  # it becomes part of an address


def read_yahoo_members(path: Path, reading: ReadOptions) -> Members:
    members = read_members(path, reading)
    tickers = sorted({spell.ticker for spell in members.spells})
    if odd := [ticker for ticker in tickers if not YAHOO_SYMBOL.fullmatch(ticker)]:
        raise MarketdimError(f"{path}: {odd[0]!r} is not a symbol that Yahoo could know.")
    if len(tickers) < MIN_STOCKS:
        raise MarketdimError(f"{path} names {len(tickers)} stocks, and a universe needs at least {MIN_STOCKS}.")
    return members


def store_members(connection: sa.Connection, universe: Universe, members: Members) -> None:
    replace_spells(connection, universe, members.spells)
    set_sectors(connection, universe, members.sectors)

"""A user's own list of Yahoo's symbols."""

import logging
import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from app import calendar
from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from app.sources.members import apply_members, first_date_of
from app.storage.changes import Change
from app.storage.publications import newest_value
from app.storage.universes import Universe
from marketdim.analysis.context import MIN_MEMBERS
from marketdim.arrays import Mask
from marketdim.data.membership import Members, Spell, is_plain_list, member_mask
from marketdim.data.screen import MIN_STOCKS
from marketdim.errors import MarketdimError

log = logging.getLogger(__name__)

YAHOO_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9.=&_-]{0,23}")  # it becomes part of an address


def read_yahoo_members(file: MemberFile, reading: ReadOptions) -> Members:
    members = file.read(reading).spelled_for_yahoo()
    tickers = sorted({spell.ticker for spell in members.spells})
    if odd := [ticker for ticker in tickers if not YAHOO_SYMBOL.fullmatch(ticker)]:
        raise MarketdimError(f"{file.path}: {odd[0]!r} is not a symbol that Yahoo could know.")
    if len(tickers) < MIN_STOCKS:
        raise MarketdimError(f"{file.path} names {len(tickers)} stocks, and a universe needs at least {MIN_STOCKS}.")
    if len(tickers) < MIN_MEMBERS:
        log.info("With under %d members there is no regime, and no alert about it.", MIN_MEMBERS)
    return members


def members_since(spells: Sequence[Spell], start: date) -> Mask:
    """(dates, stocks) The members on `start`, and on each later date on which one joins."""
    days = np.array(sorted({max(spell.start or start, start) for spell in spells}), "datetime64[D]")
    return member_mask(spells, days, sorted({spell.ticker for spell in spells}))


def change_members(change: Change, universe: Universe, members: Members, since: date | None) -> str | None:
    """Once values are published, a plain list applies from today by default."""
    if since is None and newest_value(change.connection, universe):
        today = calendar.now().astimezone(calendar.NEW_YORK).date()
        since = today if is_plain_list(members.spells) else first_date_of(members)
    return apply_members(change, universe, members, since)

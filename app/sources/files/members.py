"""The members of a universe that is priced from files."""

from datetime import date, timedelta

import sqlalchemy as sa

from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from app.sources.members import apply_members, first_date_of, store_members
from app.storage.changes import Change
from app.storage.returns import stored_days
from app.storage.stocks import load_tickers
from app.storage.universes import Universe
from marketdim.data.holdings import has_weights
from marketdim.data.membership import Members, is_plain_list
from marketdim.errors import MarketdimError
from marketdim.wording import some_of


def read_priced_members(
    connection: sa.Connection, universe: Universe, file: MemberFile, reading: ReadOptions
) -> Members:
    tickers = load_tickers(connection, universe.prices)
    members = file.read(reading).spelled_as(tickers)
    named = {spell.ticker for spell in members.spells}
    if named.isdisjoint(tickers):
        raise MarketdimError(f"None of the members ({some_of(named, 5)}) has prices in {universe.name!r}.")
    return members


def change_members(change: Change, universe: Universe, members: Members, since: date | None) -> str | None:
    """A first list holds for all history. A later plain one says nothing about the past, so by default that stays."""
    if not (days := stored_days(change.connection, universe.prices)):
        store_members(change, universe, members)
        return "On a first import the members hold for all history, whatever --from is." if since else None
    return apply_members(change, universe, members, since or applies_from(members, days[-1] + timedelta(1)))


def applies_from(members: Members, next_day: date) -> date | None:
    """A dated history of members replaces all history. Snapshots of holdings say nothing about earlier dates."""
    if is_plain_list(members.spells):
        return next_day
    return first_date_of(members) if has_weights(members.spells) else None

"""Adding a universe that is priced from Yahoo, or that takes the prices of another."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import sqlalchemy as sa

from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from app.sources.files.members import read_priced_members
from app.sources.members import store_members
from app.sources.yahoo.members import members_since, read_yahoo_members
from app.sources.yahoo.sharing import yahoo_prices
from app.storage.changes import Change
from app.storage.members import load_sectors, load_spells, members_owner, named_stocks
from app.storage.returns import load_panel
from app.storage.universes import BUILT_IN, Universe, add_universe, change_universe, get_universe
from marketdim.arrays import Mask
from marketdim.data.history import check_history
from marketdim.data.holdings import has_weights
from marketdim.data.membership import Members
from marketdim.data.screen import MIN_STOCKS, for_holdings, with_kind
from marketdim.data.timeline import lay_out
from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.wording import listed


@dataclass(frozen=True)
class Addition:
    name: str
    members: MemberFile | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    parameters: dict[str, Any] = field(default_factory=dict)  # the fields of Method that the user set
    prices_from: str | None = None
    sector: str | None = None


def add(connection: sa.Connection, order: Addition, start: date) -> None:
    """`start` is the first date of universes that are priced from Yahoo."""
    parent = None if order.prices_from is None else get_universe(connection, order.prices_from)
    _check_order(order, parent)
    members = _read_members(connection, order, parent)
    inherited = parent.method.options() if parent else {}
    if members and (has_weights(members.spells) or not order.sector):
        inherited.pop("kind", None)
    method = Method.of(**inherited | order.parameters)
    if has_weights(members.spells if members else (parent and load_spells(connection, parent)) or ()):
        method = for_holdings(method)
    prices, sector = parent.prices if parent else yahoo_prices(connection), order.sector and order.sector.strip()
    added = add_universe(connection, order.name, prices, method, parent_id=parent and parent.id, sector=sector)
    if members and order.members:
        store_members(Change(connection, str(order.members), can_undo=False), added, members)
    if added.sector:
        _check_sector(connection, added, added.sector)
    method = with_kind(method, _members_by_date(connection, added, start), is_index=order.name == BUILT_IN)
    change_universe(connection, added, method=method.options())


def _check_order(order: Addition, parent: Universe | None) -> None:
    if parent is None and (order.name == BUILT_IN) == (order.members is not None):
        raise MarketdimError(
            f"Give --members, --holdings or --prices-from. Only {BUILT_IN} has members that are built in."
        )
    if parent and parent.source == "yahoo" and order.name == BUILT_IN:
        raise MarketdimError(f"On Yahoo's prices the name {BUILT_IN} is kept for the index. Choose another.")
    if order.sector is not None and not (order.sector.strip() and order.sector.isprintable()):
        raise MarketdimError("--sector needs the name of a sector.")


def _read_members(connection: sa.Connection, order: Addition, parent: Universe | None) -> Members | None:
    if order.members is None:
        return None
    if parent and parent.source != "yahoo":
        return read_priced_members(connection, parent, order.members, order.reading)
    return read_yahoo_members(order.members, order.reading)


def _check_sector(connection: sa.Connection, universe: Universe, sector: str) -> None:
    if not (known := sorted(set(load_sectors(connection, universe).values()))):
        if universe.source == "yahoo" and members_owner(connection, universe).name == BUILT_IN:
            return  # the first update brings the index's sectors
        raise MarketdimError("No sectors are stored for these stocks. Give a members file with a `sector` column.")
    if sector.casefold() not in map(str.casefold, known):
        raise MarketdimError(f"There is no sector {sector!r}. The sectors are {listed(known, 30)}.")
    if (count := len(named_stocks(load_spells(connection, universe)) or ())) < MIN_STOCKS:
        raise MarketdimError(f"The sector {sector!r} has {count} members, and a universe needs at least {MIN_STOCKS}.")


def _members_by_date(connection: sa.Connection, universe: Universe, start: date) -> Mask:
    """(dates, stocks) Stored files must be enough for a value, while Yahoo can be asked for more."""
    spells = load_spells(connection, universe)
    if universe.source == "yahoo":
        return members_since(spells or [], start)
    panel, window = load_panel(connection, universe.prices), universe.method.window
    check_history(panel, spells if named_stocks(spells) else None, window)
    return lay_out(panel, spells, window).windows.members

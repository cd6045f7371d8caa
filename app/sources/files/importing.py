"""Storing a user's files, once or at every update."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from app import calendar
from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from app.files.prices import read_panel
from app.runs.report import Report
from app.sources import source_of
from app.sources.downloads import store_download, store_import
from app.sources.files import OwnFiles
from app.sources.files.half_written import OpenEnds, accepted, hold_back, open_ends
from app.sources.files.joins import check_days_join, check_last_day_stands, check_stocks_join
from app.sources.files.members import change_members
from app.sources.files.members_file import follow_members, start_following
from app.sources.files.wrong_files import check_belongs
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.members import load_spells, members_owner, named_stocks
from app.storage.publications import last_publication_id
from app.storage.returns import load_panel, stored_days
from app.storage.stocks import load_tickers
from app.storage.universes import (
    BUILT_IN,
    PriceSet,
    Universe,
    add_price_set,
    add_universe,
    change_universe,
    find_universe,
    remove_universe,
    root_of,
    universes_on,
)
from marketdim.data.history import check_history, until
from marketdim.data.holdings import has_weights
from marketdim.data.membership import EVERY_STOCK, Members
from marketdim.data.merge import Merged
from marketdim.data.panel import Panel
from marketdim.data.screen import for_holdings, with_kind
from marketdim.data.timeline import lay_out
from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.wording import some_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path]
    members: MemberFile | None
    reading: ReadOptions

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        members = stored["members"] and MemberFile(Path(stored["members"]), stored.get("has_holdings", False))
        return cls([Path(path) for path in stored["paths"]], members, ReadOptions(**stored["reading"]))

    def to_json(self) -> dict[str, Any]:
        """Links stay links, since a vendor may point one at each day's file."""
        return {
            "paths": [str(path.absolute()) for path in self.paths],
            "members": self.members and str(self.members),
            "has_holdings": bool(self.members and self.members.has_holdings),
            "reading": asdict(self.reading),
        }

    @property
    def names(self) -> str:
        """For the log of changes."""
        return some_of([str(path.absolute()) for path in (*self.paths, self.members and self.members.path) if path])

    def read(self) -> tuple[Panel, Members | None]:
        members = self.members.read(self.reading, self.paths) if self.members else None
        return until(read_panel(self.paths, self.reading), calendar.latest_date()), members

    def open_ends(self) -> OpenEnds:
        return {"prices": open_ends(self.paths), "members": open_ends([self.members.path] if self.members else [])}


@dataclass(frozen=True)
class Import:
    files: Files
    parameters: dict[str, Any] = field(default_factory=dict)  # the fields of Method that the user set
    follow: bool = False
    members_from: date | None = None
    force: bool = False
    reason: str | None = None


def import_files(database: Database, name: str, order: Import) -> list[str]:
    """All or nothing. Returns the names of the universes on these prices."""
    panel, members = order.files.read()
    with database.exclusive() as locked, locked.write() as connection:
        universe, notes = store_files(Change(connection, order.files.names, order.reason), name, order, panel, members)
        names = [each.name for each in universes_on(connection, universe.prices)]
    for note in notes:
        log.info("%s", note)
    return names


def store_files(
    change: Change, name: str, order: Import, panel: Panel, members: Members | None
) -> tuple[Universe, list[str]]:
    """Returns the universe, and what the user should be told once it is stored."""
    connection = change.connection
    universe = find_universe(connection, name)
    if universe and _is_unused_index(connection, universe):
        remove_universe(connection, universe)  # nothing is lost, and a firm's own prices become the default
        universe = None
    members = members and _spelled(connection, universe, panel, members)
    if universe is None:
        universe, change.can_undo = _create(connection, name, panel, members, Method.of(**order.parameters)), False
    else:
        _check_takes(connection, universe, order.parameters)
    notes = [change_members(change, universe, members, order.members_from) if members else None]
    merged = _store(change, universe, panel, store_import, order.force)
    if order.follow:
        change_universe(connection, universe, follow=order.files.to_json() | accepted(order.files.open_ends()))
        if members:
            start_following(connection, universe, members)
        elif load_spells(connection, universe):
            notes.append("The stored members stay as they are. To follow a members file too, name it again.")
    if merged.restated:
        notes.append(f"Changed stored returns of {some_of(merged.restated)}, from {min(merged.restated.values())} on.")
        if universe.follow and not order.follow:
            notes.append("Where the followed files hold those days, the next update takes their values again.")
    if change.id and change.can_undo:
        notes.append(f"Stored as change {change.id}; `marketdim undo {change.id}` takes it back.")
    return universe, list(filter(None, notes))


def follow(database: Database, reports: Sequence[Report]) -> None:
    """Read the files once for all these universes, which are on the same prices."""
    files = Files.from_json(reports[0].universe.follow or {})
    before = files.open_ends()  # the writer may finish, or begin, while the files are read
    panel, members = files.read()
    ends = {kind: before[kind] | sizes for kind, sizes in files.open_ends().items()}
    with database.write() as connection:
        universe = root_of(connection, reports[0].universe)
        sign = hold_back(connection, universe, panel, ends)
    if sign:
        raise MarketdimError(f"{sign}, as if half written. The next update stores the files if that is still so.")
    with database.write() as connection:
        change, members = Change(connection, files.names), members and _spelled(connection, universe, panel, members)
        is_held = members is not None and not follow_members(change, universe, members)
        merged = _store(change, universe, panel, store_download, force=False)
    with database.write() as connection:
        for report in reports:
            if merged.restated or merged.jumps or merged.other_securities:
                report.merged(merged, named_stocks(load_spells(connection, report.universe)) or panel.tickers)
            if is_held and members_owner(connection, report.universe).id == universe.id:
                report.trouble(
                    "The members file has lost rows and may be half written, so the stored members stay. "
                    "The next update applies it if it is still the same."
                )


def _is_unused_index(connection: sa.Connection, universe: Universe) -> bool:
    if not source_of(universe).has_public_members(universe) or last_publication_id(connection, universe):
        return False
    return len(universes_on(connection, universe.prices)) > 1 or not stored_days(connection, universe.prices)


def _spelled(connection: sa.Connection, universe: Universe | None, panel: Panel, members: Members) -> Members:
    return members.spelled_as([*panel.tickers, *(load_tickers(connection, universe.prices) if universe else ())])


def _create(connection: sa.Connection, name: str, panel: Panel, members: Members | None, method: Method) -> Universe:
    spells = members.spells if members else None
    method = for_holdings(method) if has_weights(spells or ()) else method
    check_history(panel, spells, method.window)
    method = with_kind(method, lay_out(panel, spells, method.window).windows.members, is_index=name == BUILT_IN)
    return add_universe(connection, name, add_price_set(connection, "files", panel.from_prices), method)


def _check_takes(connection: sa.Connection, universe: Universe, parameters: dict[str, Any]) -> None:
    if not isinstance(source_of(universe), OwnFiles):
        raise MarketdimError(f"The universe {universe.name!r} is not priced from files. Import under another name.")
    if universe.parent_id:
        root = root_of(connection, universe).name
        raise MarketdimError(f"The universe {universe.name!r} takes its prices from {root!r}. Import into that one.")
    if Method.of(**(options := universe.method.options()) | parameters) != universe.method:
        stored = ", ".join(f"{key.replace('_', '-')} {options[key]}" for key in parameters)
        raise MarketdimError(
            f"The universe {universe.name!r} has {stored}. For other parameters, import under another name."
        )


def _store(
    change: Change, universe: Universe, panel: Panel, store: Callable[[Change, PriceSet, Panel], Merged], force: bool
) -> Merged:
    connection, prices = change.connection, universe.prices
    if panel.from_prices != prices.from_prices:
        held, given = ("prices", "returns") if prices.from_prices else ("returns", "prices")
        raise MarketdimError(f"The universe {universe.name!r} was imported from {held}, so it cannot take {given}.")
    members = {spell.ticker for spell in load_spells(connection, universe) or ()} - {EVERY_STOCK}
    if not (stored := stored_days(connection, prices)):
        return store(change, prices, panel)
    check_days_join(stored, panel)
    if members and members.isdisjoint(panel.tickers):
        raise MarketdimError(f"None of the files' tickers is a member of {universe.name!r}.")
    first, last = panel.days[[0, -1]].tolist()
    recent = load_panel(connection, prices, stored[-60:][0], stored[-1])
    overlap = load_panel(connection, prices, first, last) if last < stored[-1] else None
    merged = store(change, prices, panel)
    if not force:
        check_belongs(universe.name, recent, panel, merged, members)
    if panel.from_prices:
        check_stocks_join(connection, prices, panel)
        if overlap and len(overlap.days):
            check_last_day_stands(overlap, merged.panel)
    return merged

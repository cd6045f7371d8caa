"""Storing a user's files, once or at every update."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from app import calendar
from app.files.members import read_members
from app.files.options import ReadOptions
from app.files.prices import read_panel
from app.runs.report import Report
from app.sources import source_of
from app.sources.files import OwnFiles
from app.sources.files.half_written import OpenEnds, accepted, hold_back, open_ends
from app.sources.files.joins import check_days_join, check_last_day_stands, check_stocks_join
from app.sources.files.members import change_members
from app.sources.files.members_file import follow_members, start_following
from app.sources.files.wrong_files import check_belongs
from app.storage.database import Database
from app.storage.returns import load_panel, store_download, stored_days
from app.storage.universes import (
    BUILT_IN,
    Universe,
    add_universe,
    change_universe,
    find_universe,
    load_spells,
    remove_universe,
)
from marketdim.data.history import check_history, until
from marketdim.data.membership import EVERY_STOCK, Members
from marketdim.data.merge import Merged
from marketdim.data.panel import Panel
from marketdim.data.screen import with_kind
from marketdim.data.timeline import lay_out
from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.wording import some_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path]
    members: Path | None
    reading: ReadOptions

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        members = stored["members"] and Path(stored["members"])
        return cls([Path(path) for path in stored["paths"]], members, ReadOptions(**stored["reading"]))

    def to_json(self) -> dict[str, Any]:
        """Links stay links, since a vendor may point one at each day's file."""
        return {
            "paths": [str(path.absolute()) for path in self.paths],
            "members": self.members and str(self.members.absolute()),
            "reading": asdict(self.reading),
        }

    def read(self) -> tuple[Panel, Members | None]:
        members = read_members(self.members, replace(self.reading, sheet=None)) if self.members else None
        return until(read_panel(self.paths, self.reading), calendar.latest_date()), members

    def open_ends(self) -> OpenEnds:
        return {"prices": open_ends(self.paths), "members": open_ends([self.members] if self.members else [])}


@dataclass(frozen=True)
class Import:
    files: Files
    parameters: dict[str, Any] = field(default_factory=dict)  # the fields of Method that the user set
    follow: bool = False
    members_from: date | None = None
    force: bool = False


def import_files(database: Database, name: str, order: Import) -> None:
    """All or nothing."""
    panel, members = order.files.read()
    with database.exclusive() as locked, locked.write() as connection:
        universe = find_universe(connection, name)
        if universe and source_of(universe).has_public_members(universe) and not stored_days(connection, universe):
            remove_universe(connection, universe)  # nothing is lost, and a firm's own prices become the default
            universe = None
        if universe is None:
            universe = _create(connection, name, panel, members, Method.of(**order.parameters))
        else:
            _check_takes(universe, order.parameters)
        about_members = members and change_members(connection, universe, members, order.members_from)
        merged = _store(connection, universe, panel, keep_settled=False, force=order.force)
        if order.follow:
            change_universe(connection, universe, follow=order.files.to_json() | accepted(order.files.open_ends()))
            if members:
                start_following(connection, universe, members)
            elif load_spells(connection, universe):
                log.info("The stored members stay as they are. To follow a members file too, repeat --members.")
    if about_members:
        log.info("%s", about_members)
    if merged.restated:
        log.info("Changed stored returns of %s, from %s on.", some_of(merged.restated), min(merged.restated.values()))
        if universe.follow and not order.follow:
            log.warning("Where the followed files hold those days, the next update takes their values again.")


def follow(database: Database, universe: Universe, report: Report) -> None:
    files = Files.from_json(universe.follow or {})
    before = files.open_ends()  # the writer may finish, or begin, while the files are read
    panel, members = files.read()
    ends = {kind: before[kind] | sizes for kind, sizes in files.open_ends().items()}
    with database.write() as connection:
        sign = hold_back(connection, universe, panel, ends)
    if sign:
        raise MarketdimError(f"{sign}, as if half written. The next update stores the files if that is still so.")
    with database.write() as connection:
        is_held = members is not None and not follow_members(connection, universe, members)
        merged = _store(connection, universe, panel, keep_settled=True, force=False)
    report.merged(merged)
    if is_held:
        report.trouble(
            "The members file has lost rows and may be half written, so the stored members stay. "
            "The next update applies it if it is still the same."
        )


def _create(connection: sa.Connection, name: str, panel: Panel, members: Members | None, method: Method) -> Universe:
    spells = members.spells if members else None
    check_history(panel, spells, method.window)
    method = with_kind(method, lay_out(panel, spells, method.window).windows.members, is_index=name == BUILT_IN)
    return add_universe(connection, name, "files", method, panel.from_prices)


def _check_takes(universe: Universe, parameters: dict[str, Any]) -> None:
    if not isinstance(source_of(universe), OwnFiles):
        raise MarketdimError(f"The universe {universe.name!r} is not priced from files. Import under another name.")
    if Method.of(**(options := universe.method.options()) | parameters) != universe.method:
        stored = ", ".join(f"{key.replace('_', '-')} {options[key]}" for key in parameters)
        raise MarketdimError(
            f"The universe {universe.name!r} has {stored}. For other parameters, import under another name."
        )


def _store(connection: sa.Connection, universe: Universe, panel: Panel, keep_settled: bool, force: bool) -> Merged:
    if panel.from_prices != universe.from_prices:
        held, given = ("prices", "returns") if universe.from_prices else ("returns", "prices")
        raise MarketdimError(f"The universe {universe.name!r} was imported from {held}, so it cannot take {given}.")
    members = {spell.ticker for spell in load_spells(connection, universe) or ()} - {EVERY_STOCK}
    if not (stored := stored_days(connection, universe)):
        return store_download(connection, universe, panel, keep_settled)
    check_days_join(stored, panel)
    if members and members.isdisjoint(panel.tickers):
        raise MarketdimError(f"None of the files' tickers is a member of {universe.name!r}.")
    first, last = panel.days[[0, -1]].tolist()
    recent = load_panel(connection, universe, stored[-60:][0], stored[-1])
    overlap = load_panel(connection, universe, first, last) if last < stored[-1] else None
    merged = store_download(connection, universe, panel, keep_settled)
    if not force:
        check_belongs(universe.name, recent, panel, merged, members)
    if panel.from_prices:
        check_stocks_join(connection, universe, panel)
        if overlap and len(overlap.days):
            check_last_day_stands(overlap, merged.panel)
    return merged

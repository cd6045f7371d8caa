"""Storing a user's files, once or at every update."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.files.history import check_history
from app.files.members import Members, read_members
from app.files.options import ReadOptions
from app.files.prices import read_panel
from app.storage.database import Database
from app.storage.returns import load_panel, store_download, stored_days
from app.storage.universes import (
    Universe,
    add_universe,
    change_universe,
    find_universe,
    load_spells,
    remove_universe,
)
from app.update.joins import check_days_join, check_last_day_stands, check_stocks_join
from app.update.members import store_members
from app.update.report import Report, some_of
from models.errors import MarketdimError
from models.membership import is_plain_list
from models.merge import Merged
from models.method import Method
from models.panel import Panel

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
        return read_panel(self.paths, self.reading), members


def import_files(database: Database, name: str, files: Files, parameters: dict[str, Any], keep_following: bool) -> None:
    """All or nothing. `parameters` are the fields of Method that the user set."""
    panel, members = files.read()
    panel = _until_today(panel) if keep_following else panel
    with database.exclusive() as locked, locked.write() as connection:
        universe = find_universe(connection, name)
        if universe and universe.has_public_members and not stored_days(connection, universe):
            remove_universe(connection, universe)  # nothing is lost, and a firm's own prices become the default
            universe = None
        if universe is None:
            check_history(panel, members.spells if members else None, Method(**parameters))
            universe = add_universe(connection, name, "files", Method(**parameters), panel.from_prices)
        elif universe.source != "files":
            raise MarketdimError(f"The universe {name!r} is not priced from files. Import under another name.")
        elif replace(universe.method, **parameters) != universe.method:
            stored = ", ".join(f"{key.replace('_', '-')} {getattr(universe.method, key)}" for key in parameters)
            raise MarketdimError(
                f"The universe {name!r} has {stored}. For other parameters, import under another name."
            )
        if members:
            store_members(connection, universe, members)
        merged = _store(connection, universe, panel, wary=False)
        if keep_following:
            change_universe(connection, universe, follow=files.to_json())
        if keep_following and not members and load_spells(connection, universe):
            log.info("The stored members stay as they are. To follow a members file too, repeat --members.")
    if merged.restated:
        log.info("Changed stored returns of %s, from %s on.", some_of(merged.restated), min(merged.restated.values()))
        if universe.follow and not keep_following:
            log.warning("Where the followed files hold those days, the next update takes their values again.")


def follow(database: Database, universe: Universe, report: Report) -> None:
    panel, members = Files.from_json(universe.follow or {}).read()
    with database.write() as connection:
        cut_short = members is not None and not _follow_members(connection, universe, members)
        merged = _store(connection, universe, _until_today(panel), wary=True)
    report.merged(merged)
    if cut_short:
        report.trouble(
            "The members file has lost many of its rows, so the stored members stay. "
            "If it is right, run `marketdim import` with it once, and with dates in it if the past is to stay."
        )


def _follow_members(connection: sa.Connection, universe: Universe, members: Members) -> bool:
    """False if the file looks half written. A changed sheet of holdings leaves the days that are stored alone."""
    stored, is_plain = load_spells(connection, universe) or [], is_plain_list(members.spells)
    fewest = 0.5 * sum(spell.end is None for spell in stored) if is_plain else 0.9 * len(stored)
    if len(members.spells) < fewest:
        return False
    next_day = stored_days(connection, universe)[-1] + timedelta(1)
    store_members(connection, universe, members, next_day if is_plain else None)
    return True


def _until_today(panel: Panel) -> Panel:
    """A mistyped date in the future would stand as the latest value, and hide any staleness."""
    future = panel.days > np.datetime64(calendar.now().date()) + 1  # it is already tomorrow in the east
    if future.all():
        raise MarketdimError(f"All the files' dates lie in the future, from {panel.days[0]} on.")
    if future.any():
        log.warning("Left out dates that lie in the future: %s.", some_of(panel.days[future].tolist()))
    return panel.aligned(panel.days[~future], panel.tickers)


def _store(connection: sa.Connection, universe: Universe, panel: Panel, wary: bool) -> Merged:
    if panel.from_prices != universe.from_prices:
        held, given = ("prices", "returns") if universe.from_prices else ("returns", "prices")
        raise MarketdimError(f"The universe {universe.name!r} was imported from {held}, so it cannot take {given}.")
    if stored := stored_days(connection, universe):
        check_days_join(stored, panel)
    spells = load_spells(connection, universe)
    if spells and {spell.ticker for spell in spells}.isdisjoint(panel.tickers):
        raise MarketdimError(f"None of the files' tickers is a member of {universe.name!r}.")
    last = panel.days[-1].item()
    last_before = load_panel(connection, universe, last, last)
    merged = store_download(connection, universe, panel, wary)
    if stored and panel.from_prices:
        check_stocks_join(connection, universe, panel)
        if last < stored[-1]:
            check_last_day_stands(last_before, merged.panel)
    return merged

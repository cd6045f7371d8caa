"""Storing a user's files, once or at every update."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from itertools import compress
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
from app.storage.returns import load_panel, store_download, stored_day_before, stored_days
from app.storage.universes import (
    Universe,
    add_universe,
    change_universe,
    find_universe,
    load_spells,
    remove_universe,
)
from app.update.members import store_members
from app.update.report import Report, some_of
from models.errors import MarketdimError
from models.holes import RECENT_DAYS, too_many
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
        _store(connection, universe, panel, members, wary=False)
        if keep_following:
            change_universe(connection, universe, follow=files.to_json())


def follow(database: Database, universe: Universe, report: Report) -> None:
    panel, members = Files.from_json(universe.follow or {}).read()
    with database.write() as connection:
        stored = load_spells(connection, universe) or []
        cut_short = members is not None and len(members.spells) < 0.9 * len(stored)
        merged = _store(connection, universe, _until_today(panel), None if cut_short else members, wary=True)
    report.held_back(merged)
    if cut_short:
        report.trouble(
            "The members file has lost over a tenth of its rows, so the stored members stay. "
            "If it is right, run `marketdim import` with it once."
        )


def _until_today(panel: Panel) -> Panel:
    """A mistyped date in the future would stand as the latest value, and hide any staleness."""
    future = panel.days > np.datetime64(calendar.now().date()) + 1  # it is already tomorrow in the east
    if future.all():
        raise MarketdimError(f"All the files' dates lie in the future, from {panel.days[0]} on.")
    if future.any():
        log.warning("Left out dates that lie in the future: %s.", some_of(panel.days[future].tolist()))
    return panel.aligned(panel.days[~future], panel.tickers)


def _store(connection: sa.Connection, universe: Universe, panel: Panel, members: Members | None, wary: bool) -> Merged:
    if panel.from_prices != universe.from_prices:
        held, given = ("prices", "returns") if universe.from_prices else ("returns", "prices")
        raise MarketdimError(f"The universe {universe.name!r} was imported from {held}, so it cannot take {given}.")
    if stored := stored_days(connection, universe):
        _check_days_join(stored, panel)
    spells = members.spells if members else load_spells(connection, universe)
    if spells and {spell.ticker for spell in spells}.isdisjoint(panel.tickers):
        raise MarketdimError(f"None of the files' tickers is a member of {universe.name!r}.")
    if members:
        store_members(connection, universe, members)
    merged = store_download(connection, universe, panel, wary)
    if stored and panel.from_prices:
        _check_stocks_join(connection, universe, panel)
    return merged


def _check_days_join(stored: list[date], panel: Panel) -> None:
    first, last = panel.days[0].item(), panel.days[-1].item()
    if not set(stored).isdisjoint(panel.days.tolist()):
        return
    between = calendar.sessions(min(last, stored[-1]) + timedelta(1), max(first, stored[0]) - timedelta(1))
    if panel.from_prices or len(between):
        why = "A return needs two prices from the same files" if panel.from_prices else f"{between[0]} would be missing"
        raise MarketdimError(
            f"The files ({first} to {last}) share no day with what is stored ({stored[0]} to {stored[-1]}). "
            f"{why}, so include at least one stored day."
        )


def _check_stocks_join(connection: sa.Connection, universe: Universe, panel: Panel) -> None:
    """The shared day may be one that was stored for a few stocks only. The others' returns would be lost."""
    first = panel.days[0].item()
    start = stored_day_before(connection, universe, first, RECENT_DAYS) or date.min
    stored = load_panel(connection, universe, start, first)
    if first in stored.days.tolist():
        earlier, now = stored.priced[:-1].any(axis=0), stored.moves[-1]
        if too_many(np.count_nonzero(earlier & np.isinf(now)), np.count_nonzero(earlier)):
            raise MarketdimError(
                f"For {some_of(list(compress(stored.tickers, earlier & np.isinf(now))))}, the files share no price "
                f"with what is stored, so their returns on {first} would be lost. Import files that begin earlier."
            )

"""Storing a user's files, once or at every update."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from app.files.history import check_history
from app.files.members import Members, read_members
from app.files.options import ReadOptions
from app.files.prices import read_panel
from app.storage.database import Database
from app.storage.returns import store_download, stored_days
from app.storage.universes import (
    Universe,
    add_universe,
    change_universe,
    find_universe,
    load_spells,
    remove_universe,
)
from app.update.members import store_members
from app.update.report import Report
from models.errors import MarketdimError
from models.merge import Merged
from models.method import Method
from models.panel import Panel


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
        merged = _store(connection, universe, panel, members, wary=True)
    report.held_back(merged)


def _store(connection: sa.Connection, universe: Universe, panel: Panel, members: Members | None, wary: bool) -> Merged:
    if panel.from_prices != universe.from_prices:
        held, given = ("prices", "returns") if universe.from_prices else ("returns", "prices")
        raise MarketdimError(f"The universe {universe.name!r} was imported from {held}, so it cannot take {given}.")
    stored = stored_days(connection, universe)
    if stored and panel.from_prices and set(stored).isdisjoint(panel.days.tolist()):
        raise MarketdimError(
            f"The files ({panel.days[0]} to {panel.days[-1]}) share no day with what is stored ({stored[0]} to "
            f"{stored[-1]}). A return needs two prices from the same files, so include at least one stored day."
        )
    spells = members.spells if members else load_spells(connection, universe)
    if spells and {spell.ticker for spell in spells}.isdisjoint(panel.tickers):
        raise MarketdimError(f"None of the files' tickers is a member of {universe.name!r}.")
    if members:
        store_members(connection, universe, members)
    return store_download(connection, universe, panel, wary)

"""What the rest of the service may ask of a source."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from typing import Protocol

import sqlalchemy as sa

from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from app.runs.report import Report
from app.runs.scope import Scope
from app.settings import Settings
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.universes import Universe
from marketdim.data.panel import Panel
from marketdim.errors import MarketdimError


class Source(Protocol):
    """The server holds these too, so a method imports pandas or yfinance only when it is called."""

    is_remote: bool = False  # fetching takes minutes, so the other sources go first
    is_real: bool = True  # if not, it raises no alert, and a saved table says so in its name
    has_own_calendar: bool = False  # its dates are the stored ones, not the NYSE's, so a gap or a hole is a closure

    def feed_of(self, universe: Universe) -> Hashable:
        """Universes with the same feed are fetched together."""
        return universe.prices

    def fetch(self, settings: Settings, database: Database, reports: Sequence[Report], scope: Scope) -> None:
        """Store whatever is new for these universes of one feed."""

    def is_live(self, universe: Universe) -> bool:
        """Whether a new value is expected after every trading day."""
        return False

    def has_public_members(self, universe: Universe) -> bool:
        return False

    def on_calendar(self, universe: Universe, panel: Panel, end: date) -> Panel:
        """With an empty row for each day up to `end` that should have prices."""
        return panel

    def unknown_days(self, connection: sa.Connection, universe: Universe, since: date) -> Mapping[date, str]:
        """The days that must wait for an answer from the source, and why."""
        return {}

    def hole_advice(self, first: date) -> str:
        return ""

    def set_members(
        self, change: Change, universe: Universe, file: MemberFile, reading: ReadOptions, since: date | None
    ) -> str | None:
        """Returns what the user should be told, if the members changed."""
        raise built_in_members(universe)


def built_in_members(universe: Universe) -> MarketdimError:
    return MarketdimError(f"The members of {universe.name} are built in. Add a universe of your own to choose them.")

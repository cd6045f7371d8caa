"""Yahoo, which has to be asked stock by stock, and may answer late, wrongly or not at all."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from app.runs.report import Report
from app.runs.scope import Scope
from app.settings import Settings
from app.sources.protocol import Source, built_in_members
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.members import load_spells
from app.storage.stocks import load_stocks
from app.storage.universes import BUILT_IN, Universe
from marketdim.data.membership import Spell, member_mask
from marketdim.data.panel import Panel


class Yahoo(Source):
    is_remote = True

    def feed_of(self, universe: Universe) -> Hashable:
        return universe.source

    def fetch(self, settings: Settings, database: Database, reports: Sequence[Report], scope: Scope) -> None:
        from app.sources.yahoo.fetch import fetch

        fetch(settings, database, reports, scope)

    def is_live(self, universe: Universe) -> bool:
        return True

    def has_public_members(self, universe: Universe) -> bool:
        return universe.name == BUILT_IN

    def on_calendar(self, universe: Universe, panel: Panel, end: date) -> Panel:
        """Other universes' stocks may have earlier and later days."""
        own = panel.days[panel.priced.any(axis=1)]
        if not (universe.last_day and len(own)):
            return panel.aligned(own[:0], panel.tickers)
        return panel.aligned(calendar.sessions(own[0].item(), min(end, universe.last_day)), panel.tickers)

    def unknown_days(self, connection: sa.Connection, universe: Universe, since: date) -> Mapping[date, str]:
        """Those for which Yahoo has yet to answer about over a tenth of the members."""
        if not universe.last_day:
            return {}
        days, spells = calendar.sessions(since, universe.last_day), load_spells(connection, universe) or []
        tickers = {spell.ticker for spell in spells}
        answered = [
            Spell(ticker, calendar.session_after(start, universe.method.window), calendar.session_after(end))
            for ticker, stock in load_stocks(connection, universe.prices, tickers).items()
            if (start := stock.known_from) and (end := stock.known_through)
        ]
        members = member_mask(spells, days, sorted(tickers))
        unknown, total = (members & ~member_mask(answered, days, sorted(tickers))).sum(axis=1), members.sum(axis=1)
        return {
            days[index].item(): f"the prices of {unknown[index]} of {total[index]} members have yet to be fetched"
            for index in np.flatnonzero(unknown * 10 > total)
        }

    def set_members(
        self, change: Change, universe: Universe, file: MemberFile, reading: ReadOptions, since: date | None
    ) -> str | None:
        from app.sources.yahoo.members import change_members, read_yahoo_members

        if self.has_public_members(universe):
            raise built_in_members(universe)
        return change_members(change, universe, read_yahoo_members(file, reading), since)

"""A universe's whole history of prices, on which any holdings can be tried."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.sources import source_of
from app.storage.members import load_overrides, load_plain_lists, members_owner
from app.storage.returns import load_panel
from app.storage.universes import Universe
from marketdim.analysis.own_past import Compute, Rows, judged_rows
from marketdim.data.holdings import Period, has_weights, periods
from marketdim.data.membership import Spell
from marketdim.data.panel import Panel
from marketdim.data.timeline import Overrides, lay_out
from marketdim.data.windows import Windows
from marketdim.evaluate import chunks_of, evaluate
from marketdim.method import Method
from marketdim.results import WindowResult


def compute_here(windows: Windows, method: Method, estimators: tuple[str, ...]) -> Iterator[WindowResult]:
    for chunk in chunks_of(windows, method):
        yield from evaluate(chunk, method, estimators)


@dataclass(frozen=True)
class Past:
    panel: Panel
    overrides: Overrides
    method: Method
    first_day: date  # a shared price set may reach further back than the universe

    @classmethod
    def load(
        cls, connection: sa.Connection, universe: Universe, tickers: Collection[str] | None, through: int | None = None
    ) -> Self:
        end = calendar.latest_date()
        panel = load_panel(connection, universe.prices, end=end, through=through, tickers=tickers)
        return cls(
            panel=source_of(universe).on_calendar(universe, panel, end),
            overrides=load_overrides(connection, universe, through),
            method=universe.method,
            first_day=universe.first_day or date.min,
        )

    def windows(self, spells: Collection[Spell]) -> Windows:
        windows = lay_out(self.panel, list(spells), self.method.window, self.overrides).windows
        return windows.select(windows.days >= np.datetime64(self.first_day))

    def judged(
        self,
        spells: Collection[Spell],
        columns: Sequence[str],
        first: date,
        last: date,
        compute: Compute = compute_here,
    ) -> Rows:
        return judged_rows(self.windows(spells), self.method, columns, first, last, compute)


def own_past_periods(
    connection: sa.Connection, universe: Universe, spells: Sequence[Spell] | None, through: int | None = None
) -> list[Period]:
    """Those that began with a trade or a new plain list. A dated history of members is judged as it was published."""
    if not spells or not any(spell.start or spell.end for spell in spells):
        return []
    listed = load_plain_lists(connection, members_owner(connection, universe), through)
    if not (listed or has_weights(spells)):
        return []
    return [each for each in periods(spells) if each.start and (each.start in listed or has_weights(each.held))]


def held_on(spells: Sequence[Spell], day: date) -> frozenset[Spell]:
    """Without dates, as if always held."""
    return next((period.held for period in periods(spells) if day in period), frozenset())

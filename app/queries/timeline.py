"""The windows of a stored universe, now or after any change, read without more history than they need."""

from collections.abc import MutableMapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple, Self

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache

from app import calendar
from app.sources import source_of
from app.storage.changes import last_change
from app.storage.members import load_overrides, load_spells, named_stocks
from app.storage.publications import Workings
from app.storage.returns import load_panel, stored_day_before
from app.storage.universes import PriceSet, Universe
from marketdim.data.panel import Panel
from marketdim.data.timeline import LOOK_BACK, Timeline, lay_out
from marketdim.data.windows import Windows
from marketdim.method import Method


class Vintage(NamedTuple):
    """Names all of a universe's inputs at one time."""

    prices: PriceSet
    last_change: int

    @classmethod
    def behind(cls, universe: Universe, workings: Workings) -> Self:
        """A universe may have moved to another price set since, but only to one of the same source."""
        return cls(replace(universe.prices, id=workings.price_set_id), workings.last_change)


def method_behind(universe: Universe, workings: Workings) -> Method:
    """The universe's own parameters stand in for any that the publication's release did not have."""
    return Method.of(**universe.method.options() | workings.method)


# What has been read, for the next universe on the same prices: the panel, and whether it begins at their first day.
Panels = MutableMapping[tuple[Vintage, date, int, date], tuple[Panel, bool]]


def load_timeline(
    connection: sa.Connection,
    universe: Universe,
    vintage: Vintage,
    start: date,
    end: date = date.max,
    panels: Panels | None = None,
) -> Timeline:
    """Holds every window and hole from `start` to `end`, as the whole history would give them, and some earlier."""
    (prices, through), length = vintage, universe.method.window
    spells, overrides = load_spells(connection, universe, through), load_overrides(connection, universe, through)
    end, reach, panels = min(end, calendar.latest_date()), length + LOOK_BACK + 20, {} if panels is None else panels
    tickers = named_stocks(spells)
    while True:
        if (key := (vintage, start, reach, end)) not in panels:
            first = stored_day_before(connection, prices, start, reach, through)
            panels[key] = load_panel(connection, prices, first or date.min, end, through), first is None
        panel, is_whole = panels[key]
        panel = panel if tickers is None else panel.aligned(panel.days, sorted(tickers))
        timeline = lay_out(source_of(universe).on_calendar(universe, panel, end), spells, length, overrides)
        if is_whole or timeline.windows.rows.searchsorted(np.datetime64(start)) >= length + LOOK_BACK:
            return timeline
        reach *= 2  # holes are no rows, so the windows reach further back


def load_window(connection: sa.Connection, universe: Universe, vintage: Vintage, day: date) -> Windows:
    """That date's window alone, or none."""
    windows = load_timeline(connection, universe, vintage, day, day).windows
    return windows.select(windows.days == np.datetime64(day))


class Timelines:
    """Of many universes, from the inputs as they stand now. Those on the same prices share what has been read."""

    def __init__(self, connection: sa.Connection) -> None:
        self._last_change = last_change(connection)
        self._panels: Panels = LRUCache(8)
        self._last: tuple[int, date, date, Timeline] | None = None

    def vintage(self, universe: Universe) -> Vintage:
        return Vintage(universe.prices, self._last_change)

    def load(self, connection: sa.Connection, universe: Universe, start: date, end: date = date.max) -> Timeline:
        if not (self._last and self._last[0] == universe.id and self._last[1] <= start and end <= self._last[2]):
            timeline = load_timeline(connection, universe, self.vintage(universe), start, end, self._panels)
            self._last = universe.id, start, end, timeline
        return self._last[3]

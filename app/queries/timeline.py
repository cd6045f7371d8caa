"""The windows of a stored universe, read without loading more history than they need."""

from datetime import date

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.sources import source_of
from app.storage.returns import load_panel, stored_day_before
from app.storage.universes import Universe, load_spells
from marketdim.data.timeline import LOOK_BACK, Timeline, lay_out


def load_timeline(connection: sa.Connection, universe: Universe, start: date, end: date = date.max) -> Timeline:
    """Holds every window and hole from `start` to `end`, as the whole history would give them, and some earlier."""
    length, spells = universe.method.window, load_spells(connection, universe)
    end = min(end, calendar.latest_date())
    reach = length + LOOK_BACK + 20
    while True:
        first = stored_day_before(connection, universe, start, reach)
        panel = load_panel(connection, universe, first or date.min, end)
        timeline = lay_out(source_of(universe).on_calendar(universe, panel, end), spells, length)
        if first is None or timeline.windows.rows.searchsorted(np.datetime64(start)) >= length + LOOK_BACK:
            return timeline
        reach *= 2  # holes are no rows, so the windows reach further back

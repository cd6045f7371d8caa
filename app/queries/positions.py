"""A stored universe's positions on one date."""

from datetime import date, datetime

import sqlalchemy as sa

from app.queries.timeline import Vintage, load_window
from app.storage.publications import load_workings
from app.storage.universes import Universe
from marketdim.analysis.positions import Position, positions_in
from marketdim.errors import MarketdimError


def positions_on(
    connection: sa.Connection, universe: Universe, day: date, as_of: datetime | None = None
) -> list[Position]:
    """From the inputs behind the date's published values."""
    _, workings = load_workings(connection, universe, day, day, as_of)[day]
    if not len(window := load_window(connection, universe, Vintage.behind(universe, workings), day)):
        raise MarketdimError(f"The returns behind the values of {day} are no longer stored.")
    return positions_in(window, 0, universe.method)

"""Forecasts of the headline, kept as they were made so that they can be checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import sqlalchemy as sa

from app import calendar
from app.storage.schema import forecasts
from app.storage.universes import Universe


@dataclass(frozen=True)
class Forecast:
    origin: date  # the last date that it knew
    made_at: datetime
    outlooks: list[dict[str, float]]  # horizon (in dates with a value), value, and low and high of the 80% interval


_LAST_ORIGIN = sa.select(sa.func.max(forecasts.c.origin)).where(
    forecasts.c.universe_id == sa.bindparam("universe"), forecasts.c.origin <= sa.bindparam("latest")
)
_ADD = forecasts.insert()


def load_forecasts(connection: sa.Connection, universe: Universe) -> list[Forecast]:
    """Oldest first."""
    query = sa.select(forecasts.c.origin, forecasts.c.made_at, forecasts.c.outlooks).order_by(forecasts.c.origin)
    return [Forecast(*row) for row in connection.execute(query.where(forecasts.c.universe_id == universe.id))]


def last_origin(connection: sa.Connection, universe: Universe) -> date | None:
    return connection.scalar(_LAST_ORIGIN, {"universe": universe.id, "latest": calendar.latest_date()})


def add_forecasts(
    connection: sa.Connection, universe: Universe, made: Mapping[date, Sequence[Mapping[str, float]]]
) -> None:
    if made:
        shared = {"universe_id": universe.id, "made_at": calendar.now()}
        connection.execute(_ADD, [{"origin": origin, "outlooks": fan, **shared} for origin, fan in made.items()])

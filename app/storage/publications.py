"""What was published for each date. Rows are only ever added, and a date's newest row is its present answer."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa

from app.storage.schema import publications
from app.storage.universes import Universe

PublicationState = Literal["published", "insufficient_data", "withdrawn"]  # withdrawn: the date turned out to be a hole
Cause = Literal["first", "prices", "membership", "method"]


@dataclass(frozen=True)
class Publication:
    """A series that is added later makes a new row of the same revision."""

    date: date
    revision: int
    cause: Cause
    computed_at: datetime
    state: PublicationState
    reason: str | None  # why a date that is not `published` has no values
    members: int
    used: int
    dimension: int | None
    estimates: dict[str, float | None]


@dataclass(frozen=True)
class Workings:
    """What stands behind a publication."""

    features: Any  # the forecast's inputs
    device: str
    versions: dict[str, int]  # by estimator
    method: dict[str, Any]
    excluded: dict[str, str]  # ticker -> reason
    spectra: dict[str, Any]  # estimator -> its values, descending
    stocks: Sequence[str]  # the tickers used
    doubts: list[dict[str, Any]]  # the fields of each Doubt


_SUMMARY = [publications.c[field.name] for field in fields(Publication)]
_WORKINGS = [publications.c[field.name] for field in fields(Workings)]


def publish(connection: sa.Connection, universe: Universe, new: Sequence[tuple[Publication, Workings]]) -> None:
    if new:
        rows = [{"universe_id": universe.id, **vars(summary), **vars(workings)} for summary, workings in new]
        connection.execute(publications.insert(), rows)


def load_publications(
    connection: sa.Connection,
    universe: Universe,
    start: date = date.min,
    end: date = date.max,
    as_of: datetime | None = None,
    after_id: int = 0,
) -> list[Publication]:
    """Every row, in the order in which they were published."""
    query = _select(_SUMMARY, universe, start, end, as_of).where(publications.c.id > after_id)
    return [Publication(*row) for row in connection.execute(query)]


def load_workings(
    connection: sa.Connection, universe: Universe, start: date, end: date, as_of: datetime | None = None
) -> dict[date, tuple[Publication, Workings]]:
    """Each date's newest row, in full."""
    rows = connection.execute(_select([*_SUMMARY, *_WORKINGS], universe, start, end, as_of))
    return {row.date: (Publication(*row[: len(_SUMMARY)]), Workings(*row[len(_SUMMARY) :])) for row in rows}


def load_forecast_inputs(connection: sa.Connection, universe: Universe) -> dict[date, tuple[int, list[float]]]:
    """The headline and the features of each date that has both, oldest first."""
    columns = [publications.c.date, publications.c.dimension, publications.c.features]
    newest = {day: (value, features) for day, value, features in connection.execute(_select(columns, universe))}
    return {day: (value, features) for day, (value, features) in sorted(newest.items()) if value and features}


def newest_value(connection: sa.Connection, universe: Universe) -> Publication | None:
    """The newest date whose present answer has values."""
    later = publications.alias()
    superseded = sa.exists().where(
        later.c.universe_id == universe.id, later.c.date == publications.c.date, later.c.id > publications.c.id
    )
    query = sa.select(*_SUMMARY).where(
        publications.c.universe_id == universe.id, publications.c.state == "published", ~superseded
    )
    row = connection.execute(query.order_by(publications.c.date.desc()).limit(1)).first()
    return Publication(*row) if row else None


def last_publication_id(connection: sa.Connection, universe: Universe) -> int:
    """It grows with everything published, since only one run writes at a time."""
    query = sa.select(sa.func.max(publications.c.id)).where(publications.c.universe_id == universe.id)
    return connection.scalar(query) or 0


def _select(
    columns: Sequence[sa.ColumnElement[Any]],
    universe: Universe,
    start: date = date.min,
    end: date = date.max,
    as_of: datetime | None = None,
) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(*columns).where(publications.c.universe_id == universe.id).order_by(publications.c.id)
    if (start, end) != (date.min, date.max):
        query = query.where(publications.c.date.between(start, end))
    return query if as_of is None else query.where(publications.c.computed_at <= as_of)

"""What was published for each date. Rows are only ever added, and a date's newest row is its present answer."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from app.storage.schema import publications
from app.storage.universes import Universe

PublicationState = Literal["published", "insufficient_data", "withdrawn"]  # withdrawn: the date no longer has a window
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
    price_set_id: int
    last_change: int  # it was computed from the inputs as they stood after this change
    inputs_kept: bool = True  # False where format 1 had overwritten them


class ForecastInputs(NamedTuple):
    dimension: int
    features: list[float] | None
    members: int
    fast_dimension: float | None


_SUMMARY = [publications.c[field.name] for field in fields(Publication)]
_WORKINGS = [publications.c[field.name] for field in fields(Workings)]
_OWN = publications.c.universe_id == sa.bindparam("universe")
_FORECAST_INPUTS = (
    sa.select(*publications.c["date", "dimension", "features", "members"])
    .add_columns(publications.c.estimates["fast_dimension"].as_float())
    .where(_OWN)
    .order_by(publications.c.id)
)
_NEWEST_BEFORE = (
    sa.select(*_SUMMARY)
    .where(_OWN, publications.c.date < sa.bindparam("before"))
    .order_by(publications.c.date.desc(), publications.c.id.desc())
    .limit(1)
)
_IN_FULL = (
    sa.select(*_SUMMARY, *_WORKINGS)
    .where(_OWN, publications.c.date.between(sa.bindparam("start"), sa.bindparam("end")))
    .order_by(publications.c.id)
)
_ADD = publications.insert()


def publish(connection: sa.Connection, universe: Universe, new: Sequence[tuple[Publication, Workings]]) -> None:
    if new:
        rows = [{"universe_id": universe.id, **vars(summary), **vars(workings)} for summary, workings in new]
        connection.execute(_ADD, rows)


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
    query = _IN_FULL if as_of is None else _IN_FULL.where(publications.c.computed_at <= as_of)
    rows = connection.execute(query, {"universe": universe.id, "start": start, "end": end})
    return {row.date: _in_full(row) for row in rows}


def load_revisions(
    connection: sa.Connection, universe: Universe, day: date, as_of: datetime | None = None
) -> list[tuple[Publication, Workings]]:
    """Oldest first. A series that is added later joins its revision, which keeps the time of its first row."""
    found: dict[int, tuple[Publication, Workings]] = {}
    for row in connection.execute(_select([*_SUMMARY, *_WORKINGS], universe, day, day, as_of)):
        summary, workings = _in_full(row)
        first, _ = found.get(summary.revision, (summary, workings))
        found[summary.revision] = replace(summary, computed_at=first.computed_at), workings
    return list(found.values())


def load_forecast_inputs(connection: sa.Connection, universe: Universe) -> dict[date, ForecastInputs]:
    """Of each date that has a headline, oldest first."""
    newest = {row[0]: row[1:] for row in connection.execute(_FORECAST_INPUTS, {"universe": universe.id}).all()}
    return {day: ForecastInputs(*row) for day, row in sorted(newest.items()) if row[0] is not None}


def newest_value(connection: sa.Connection, universe: Universe) -> Publication | None:
    """The newest date whose present answer has values."""
    before = date.max
    while row := connection.execute(_NEWEST_BEFORE, {"universe": universe.id, "before": before}).first():
        if row.state == "published":
            return Publication(*row)
        before = row.date
    return None


def published_price_sets(connection: sa.Connection, universe: Universe) -> list[int]:
    query = sa.select(publications.c.price_set_id).where(publications.c.universe_id == universe.id)
    return list(connection.scalars(query.distinct()))


def last_publication_id(connection: sa.Connection, universe: Universe) -> int:
    """It grows with everything published, since only one run writes at a time."""
    query = sa.select(sa.func.max(publications.c.id)).where(publications.c.universe_id == universe.id)
    return connection.scalar(query) or 0


def _in_full(row: sa.Row[Any]) -> tuple[Publication, Workings]:
    return Publication(*row[: len(_SUMMARY)]), Workings(*row[len(_SUMMARY) :])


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

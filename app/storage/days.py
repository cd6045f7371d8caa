"""Where each date stands. The dates whose inputs or versions are not the computed ones are the job queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa

from app import calendar
from app.storage.schema import days, settlements
from app.storage.universes import Universe

# window: it can be computed. unknown: too many members' prices have yet to be fetched. hole: see marketdim.data.holes.
DayState = Literal["window", "unknown", "hole"]


@dataclass(frozen=True)
class Standing:
    date: date
    state: DayState
    reason: str | None
    state_since: datetime
    inputs: str | None  # a digest of the window's members, a colon, and a digest of their returns
    computed_inputs: str | None = None
    computed_versions: str = ""  # the estimators that are done for `computed_inputs`, with versions and parameters


def versions_text(versions: Mapping[str, str]) -> str:
    return " ".join(f"{name}:{version}" for name, version in sorted(versions.items()))


def parse_versions(text: str) -> dict[str, str]:
    return dict(word.split(":") for word in text.split())


def load_days(
    connection: sa.Connection, universe: Universe, start: date = date.min, end: date = date.max
) -> list[Standing]:
    return _load(connection, universe, days.c.date.between(start, end))


def days_without_window(connection: sa.Connection, universe: Universe) -> list[Standing]:
    return _load(connection, universe, days.c.state != "window")


def queued_days(
    connection: sa.Connection, universe: Universe, versions: Mapping[str, str], start: date, end: date
) -> list[Standing]:
    other_versions = days.c.computed_versions != versions_text(versions)
    outdated = sa.or_(days.c.inputs.is_distinct_from(days.c.computed_inputs), other_versions)
    return _load(connection, universe, days.c.state == "window", outdated, days.c.date.between(start, end))


def first_unsettled_day(connection: sa.Connection, universe: Universe, as_of: datetime | None = None) -> date | None:
    """The oldest date whose first value is, or was then, still to come."""
    query = sa.select(settlements.c.unsettled_from).where(settlements.c.universe_id == universe.id)
    query = query if as_of is None else query.where(settlements.c.since <= as_of)
    return connection.scalar(query.order_by(settlements.c.id.desc()).limit(1))


def nearest_days_without_hole(
    connection: sa.Connection, universe: Universe, day: date
) -> tuple[date | None, date | None]:
    """The last such date before `day`, and the first after it."""
    whole = days.c.universe_id == universe.id, days.c.state != "hole"
    return (
        connection.scalar(sa.select(sa.func.max(days.c.date)).where(*whole, days.c.date < day)),
        connection.scalar(sa.select(sa.func.min(days.c.date)).where(*whole, days.c.date > day)),
    )


def day_range(connection: sa.Connection, universe: Universe) -> tuple[date, date] | None:
    """The first and last date that have, or will get, a value."""
    first_window = sa.func.min(days.c.date).filter(days.c.state != "hole")
    query = sa.select(first_window, sa.func.max(days.c.date)).where(days.c.universe_id == universe.id)
    first, last = connection.execute(query).one()
    return first and (first, last)


def save_days(
    connection: sa.Connection, universe: Universe, changed: Sequence[Standing], gone: Sequence[date] = ()
) -> None:
    if replaced := [*gone, *(day.date for day in changed)]:
        this_day = days.c.universe_id == universe.id, days.c.date == sa.bindparam("day")
        connection.execute(days.delete().where(*this_day), [{"day": day} for day in replaced])
    if changed:
        connection.execute(days.insert(), [{"universe_id": universe.id, **vars(day)} for day in changed])
    # A hole is settled, since it may never be filled.
    waiting = days.c.universe_id == universe.id, days.c.state != "hole", days.c.computed_inputs.is_(None)
    unsettled = connection.scalar(sa.select(sa.func.min(days.c.date)).where(*waiting))
    if unsettled != first_unsettled_day(connection, universe):
        row = {"universe_id": universe.id, "since": calendar.now(), "unsettled_from": unsettled}
        connection.execute(settlements.insert(), row)


def _load(connection: sa.Connection, universe: Universe, *conditions: sa.ColumnElement[Any]) -> list[Standing]:
    columns = (column for column in days.c if column is not days.c.universe_id)
    query = sa.select(*columns).where(days.c.universe_id == universe.id, *conditions).order_by(days.c.date)
    return [Standing(*row) for row in connection.execute(query)]

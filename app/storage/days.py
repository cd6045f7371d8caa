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


_OWN = days.c.universe_id == sa.bindparam("universe")
_ALL = sa.select(*(each for each in days.c if each is not days.c.universe_id)).where(_OWN).order_by(days.c.date)
_BETWEEN = _ALL.where(days.c.date.between(sa.bindparam("start"), sa.bindparam("end")))
_QUEUED = _BETWEEN.where(
    days.c.state == "window",
    sa.or_(
        days.c.inputs.is_distinct_from(days.c.computed_inputs), days.c.computed_versions != sa.bindparam("versions")
    ),
)
_REMOVE, _ADD, _SETTLE = (
    days.delete().where(_OWN, days.c.date == sa.bindparam("day")),
    days.insert(),
    settlements.insert(),
)
# A hole is settled, since it may never be filled.
_FIRST_WAITING = sa.select(sa.func.min(days.c.date)).where(
    _OWN, days.c.state != "hole", days.c.computed_inputs.is_(None)
)
_UNSETTLED = (
    sa.select(settlements.c.unsettled_from)
    .where(settlements.c.universe_id == sa.bindparam("universe"))
    .order_by(settlements.c.id.desc())
    .limit(1)
)


def versions_text(versions: Mapping[str, str]) -> str:
    return " ".join(f"{name}:{version}" for name, version in sorted(versions.items()))


def parse_versions(text: str) -> dict[str, str]:
    return dict(word.split(":") for word in text.split())


def load_days(
    connection: sa.Connection, universe: Universe, start: date = date.min, end: date = date.max
) -> list[Standing]:
    return _load(connection, universe, _BETWEEN, start=start, end=end)


def days_without_window(connection: sa.Connection, universe: Universe) -> list[Standing]:
    return _load(connection, universe, _ALL.where(days.c.state != "window"))


def queued_days(
    connection: sa.Connection, universe: Universe, versions: Mapping[str, str], start: date, end: date
) -> list[Standing]:
    return _load(connection, universe, _QUEUED, start=start, end=end, versions=versions_text(versions))


def first_unsettled_day(connection: sa.Connection, universe: Universe, as_of: datetime | None = None) -> date | None:
    """The oldest date whose first value is, or was then, still to come."""
    query = _UNSETTLED if as_of is None else _UNSETTLED.where(settlements.c.since <= as_of)
    return connection.scalar(query, {"universe": universe.id})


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
        connection.execute(_REMOVE, [{"universe": universe.id, "day": day} for day in replaced])
    if changed:
        connection.execute(_ADD, [{"universe_id": universe.id, **vars(day)} for day in changed])
    unsettled = connection.scalar(_FIRST_WAITING, {"universe": universe.id})
    if unsettled != first_unsettled_day(connection, universe):
        connection.execute(_SETTLE, {"universe_id": universe.id, "since": calendar.now(), "unsettled_from": unsettled})


def _load(connection: sa.Connection, universe: Universe, query: sa.Executable, **values: Any) -> list[Standing]:
    return [Standing(*row) for row in connection.execute(query, {"universe": universe.id, **values})]

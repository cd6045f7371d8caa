"""What is worked out for a date beside its series, and costs too much to be worked out on request."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from app import calendar
from app.storage.schema import derived
from app.storage.universes import Universe

# standing: the context columns that are judged against the holdings' own past. sectors: each sector's row.
Topic = Literal["standing", "sectors"]


class Derived(NamedTuple):
    inputs: str  # a digest of all that the value depends on
    value: Any  # None where an earlier value no longer applies


_BETWEEN = (
    sa.select(derived.c.date, derived.c.inputs, derived.c.value)
    .where(derived.c.universe_id == sa.bindparam("universe"), derived.c.topic == sa.bindparam("topic"))
    .where(derived.c.date.between(sa.bindparam("start"), sa.bindparam("end")))
    .order_by(derived.c.date, derived.c.id)
)


def load_derived(
    connection: sa.Connection,
    universe: Universe,
    topic: Topic,
    start: date = date.min,
    end: date = date.max,
    as_of: datetime | None = None,
) -> dict[date, Derived]:
    """Oldest date first."""
    query = _BETWEEN if as_of is None else _BETWEEN.where(derived.c.computed_at <= as_of)
    rows = connection.execute(query, {"universe": universe.id, "topic": topic, "start": start, "end": end})
    newest = {day: Derived(inputs, value) for day, inputs, value in rows}
    return {day: each for day, each in newest.items() if each.value is not None}


def last_derived_id(connection: sa.Connection, universe: Universe) -> int:
    return connection.scalar(sa.select(sa.func.max(derived.c.id)).where(derived.c.universe_id == universe.id)) or 0


def store_derived(connection: sa.Connection, universe: Universe, topic: Topic, found: Mapping[date, Derived]) -> None:
    """A value that differs is added, so that `as_of` still finds the old one."""
    if not found:
        return
    stored = {day: it.value for day, it in load_derived(connection, universe, topic, min(found), max(found)).items()}
    if new := [{"date": day, **it._asdict()} for day, it in found.items() if it.value != stored.get(day)]:
        shared = {"universe_id": universe.id, "topic": topic, "computed_at": calendar.now()}
        connection.execute(derived.insert().values(shared), new)
    if same := [{"day": day, "digest": it.inputs} for day, it in found.items() if it.value == stored.get(day)]:
        confirmed = derived.update().where(*_of(universe, topic), derived.c.date == sa.bindparam("day"))
        connection.execute(confirmed.values(inputs=sa.bindparam("digest")), same)


def _of(universe: Universe, topic: Topic) -> tuple[sa.ColumnElement[bool], ...]:
    return derived.c.universe_id == universe.id, derived.c.topic == topic

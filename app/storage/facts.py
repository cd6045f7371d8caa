"""Inputs other than returns. Each is a value for a ticker and perhaps a date, which a later change may replace."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from app.storage.changes import Change
from app.storage.schema import facts

# member: for the stays that begin on the date, each one's end and weight. sector: its name. override: keep or drop.
# list: true where the members from that date on were given as a plain list, and not as a dated history.
# confirmed: the size of a large return that the source calls real. It belongs to a price set, the rest to a universe.
FactKind = Literal["member", "sector", "override", "confirmed", "list"]
FactKey = tuple[str, date | None]
NEWEST = 2**63 - 1  # no change has a higher number


class Fact(NamedTuple):
    """What one change did to one value. None stands for no value."""

    kind: FactKind
    owner: int
    ticker: str
    date: date | None
    old: Any
    new: Any


def load_facts(connection: sa.Connection, kind: FactKind, owner: int, through: int | None = None) -> dict[FactKey, Any]:
    rows = connection.execute(_query(kind), {"owner": owner, "through": NEWEST if through is None else through}).all()
    newest = {(ticker, day): value for ticker, day, value in rows}
    return {key: value for key, value in newest.items() if value is not None}


def store_facts(change: Change, kind: FactKind, owner: int, values: Mapping[FactKey, Any]) -> list[FactKey]:
    """Returns the keys whose values were not those already."""
    stored = load_facts(change.connection, kind, owner) if values else {}
    changed = [key for key, value in values.items() if stored.get(key) != value]
    if changed:
        shared = {"change_id": change.number(), "kind": kind, _owner(kind).name: owner}
        rows = [{"ticker": key[0], "date": key[1], "old": stored.get(key), "new": values[key]} for key in changed]
        change.connection.execute(facts.insert().values(shared), rows)
    return changed


def facts_of_change(connection: sa.Connection, number: int) -> list[Fact]:
    owner = sa.func.coalesce(facts.c.universe_id, facts.c.price_set_id)
    query = sa.select(facts.c.kind, owner, facts.c.ticker, facts.c.date, facts.c.old, facts.c.new)
    found = [Fact(*row) for row in connection.execute(query.where(facts.c.change_id == number))]
    return sorted(found, key=lambda fact: (fact.kind, fact.ticker, fact.date or date.min))


@cache
def _query(kind: FactKind) -> sa.Executable:
    which = _owner(kind) == sa.bindparam("owner"), facts.c.kind == kind, facts.c.change_id <= sa.bindparam("through")
    return sa.select(facts.c.ticker, facts.c.date, facts.c.new).where(*which).order_by(facts.c.id)


def _owner(kind: FactKind) -> sa.Column[int]:
    return facts.c.price_set_id if kind == "confirmed" else facts.c.universe_id

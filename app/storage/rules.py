"""The users' alert rules."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from app import calendar
from app.storage.schema import rules, universes
from app.storage.universes import MAX_NAME, Universe
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted


@dataclass(frozen=True)
class StoredRule:
    id: int
    name: str
    universe: str
    rule: str
    holds: bool  # on the universe's `alerted_through`, as it stood when it was last looked at
    added_at: datetime


_COLUMNS = rules.c.id, rules.c.name, universes.c.name, rules.c.rule, rules.c.holds, rules.c.added_at
_ALL = sa.select(*_COLUMNS).join(universes).order_by(rules.c.id)
_OWN = _ALL.where(rules.c.universe_id == sa.bindparam("universe"))


def load_rules(connection: sa.Connection, universe: Universe | None = None) -> list[StoredRule]:
    """Of one universe, or of all; the oldest first."""
    rows = connection.execute(_OWN, {"universe": universe.id}) if universe else connection.execute(_ALL)
    return [StoredRule(*row) for row in rows]


def add_rule(connection: sa.Connection, universe: Universe, name: str, rule: str, holds: bool) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise MarketdimError(f"An alert's name is 1 to {MAX_NAME} printable characters, with no space at its ends.")
    if taken := next((each for each in load_rules(connection) if each.name == name), None):
        raise MarketdimError(
            f"The alert {name!r} exists already, for {taken.universe}. Remove it first, or choose another name."
        )
    row = {"name": name, "universe_id": universe.id, "rule": rule, "holds": holds, "added_at": calendar.now()}
    connection.execute(rules.insert(), row)


def record_holding(connection: sa.Connection, rule: StoredRule, holds: bool) -> None:
    connection.execute(rules.update().where(rules.c.id == rule.id).values(holds=holds))


def remove_rule(connection: sa.Connection, name: str) -> None:
    ids = {each.name: each.id for each in load_rules(connection)}
    if name not in ids:
        raise MarketdimError(f"There is no alert {quoted(name)}. Stored alerts: {listed(list(ids)) or 'none'}.")
    connection.execute(rules.delete().where(rules.c.id == ids[name]))

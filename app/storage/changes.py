"""The numbered changes under which every input is written. The inputs "through" a number are those after it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from app import calendar
from app.storage.schema import changes, facts, log_returns

_LAST = sa.select(sa.func.max(changes.c.id))


@dataclass
class Change:
    """One import, download or command. It gets its number when something is first written under it."""

    connection: sa.Connection
    source: str  # the files, the feed or the command
    reason: str | None = None
    can_undo: bool = True
    undoes: int | None = None
    id: int | None = None

    def number(self) -> int:
        if self.id is None:
            source, reason = _as_text(self.source), self.reason and _as_text(self.reason)
            row = {"source": source, "reason": reason, "can_undo": self.can_undo, "undoes": self.undoes}
            added = changes.insert().values(at=calendar.now(), **row).returning(changes.c.id)
            self.id = self.connection.execute(added).scalar_one()
        return self.id


@dataclass(frozen=True)
class LoggedChange:
    id: int
    at: datetime
    source: str
    reason: str | None
    can_undo: bool
    undoes: int | None


def _as_text(typed: str) -> str:
    """A path or an argument may be in any encoding."""
    return typed.encode(errors="backslashreplace").decode()


def last_change(connection: sa.Connection, as_of: datetime | None = None) -> int:
    return connection.scalar(_LAST if as_of is None else _LAST.where(changes.c.at <= as_of)) or 0


def changes_of(
    connection: sa.Connection, price_sets: Collection[int] | None, universes: Collection[int], after: int
) -> list[LoggedChange]:
    """Those that touched these price sets or universes, or with None all of them; newest first."""
    query = changes.select().where(changes.c.id > after).order_by(changes.c.id.desc())
    if price_sets is not None:
        owned = sa.or_(facts.c.price_set_id.in_(price_sets), facts.c.universe_id.in_(universes))
        priced = sa.select(log_returns.c.change_id).where(log_returns.c.price_set_id.in_(price_sets))
        query = query.where(changes.c.id.in_(sa.union(sa.select(facts.c.change_id).where(owned), priced)))
    return [LoggedChange(*row) for row in connection.execute(query)]


def find_change(connection: sa.Connection, number: int) -> LoggedChange | None:
    if not 0 < number <= last_change(connection):  # a larger number may not fit the column
        return None
    row = connection.execute(changes.select().where(changes.c.id == number)).first()
    return LoggedChange(*row) if row else None


def forget_empty_changes(connection: sa.Connection) -> None:
    """Those of a removed universe, which would still name its files."""
    empty = (~sa.exists().where(table.c.change_id == changes.c.id) for table in (facts, log_returns))
    connection.execute(changes.delete().where(*empty))

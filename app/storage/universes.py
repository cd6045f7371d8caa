"""Universes and their members."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa

from app.storage.schema import memberships, universes
from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError
from marketdim.method import Method

BUILT_IN = "sp500"
MAX_NAME = 64

SourceName = Literal["yahoo", "files", "simulated"]


class UnknownUniverseError(MarketdimError):
    pass


@dataclass(frozen=True)
class Universe:
    id: int
    name: str
    source: SourceName
    method: Method
    from_prices: bool  # False where the files hold returns
    follow: dict[str, Any] | None  # the files to reread at each update, and how
    first_day: date | None  # with last_day, the dates that Yahoo has been asked for
    last_day: date | None
    review_from: date | None  # inputs have changed from this date on, and `days` does not show it yet
    members_checked_at: datetime | None  # when the public list of members was last read
    alerted_through: date | None
    alerted_regime: str | None  # the regime as the webhook's readers know it
    members_file: dict[str, Any] | None  # what the followed members file has shown


def all_universes(connection: sa.Connection) -> list[Universe]:
    return [_universe(row) for row in connection.execute(universes.select().order_by(universes.c.id))]


def find_universe(connection: sa.Connection, name: str) -> Universe | None:
    if not name.isprintable():  # PostgreSQL refuses a NUL even in a comparison
        return None
    row = connection.execute(universes.select().where(universes.c.name == name)).first()
    return _universe(row) if row else None


def get_universe(connection: sa.Connection, name: str) -> Universe:
    if universe := find_universe(connection, name):
        return universe
    known = ", ".join(each.name for each in all_universes(connection)[:20]) or "none"
    raise UnknownUniverseError(f"There is no universe {name!r}. Stored universes: {known}.")


def chosen_universes(connection: sa.Connection, name: str | None) -> list[Universe]:
    """The one that is named, or all."""
    return all_universes(connection) if name is None else [get_universe(connection, name)]


def add_universe(
    connection: sa.Connection, name: str, source: SourceName, method: Method, from_prices: bool = True
) -> Universe:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise MarketdimError(f"A universe's name is 1 to {MAX_NAME} printable characters, with no space at its ends.")
    if find_universe(connection, name):
        raise MarketdimError(f"The universe {name!r} exists already.")
    row = {"name": name, "source": source, "method": method.options(), "from_prices": from_prices}
    connection.execute(universes.insert(), row)
    return get_universe(connection, name)


def change_universe(connection: sa.Connection, universe: Universe, **columns: Any) -> None:
    connection.execute(universes.update().where(universes.c.id == universe.id).values(columns))


def remove_universe(connection: sa.Connection, universe: Universe) -> None:
    connection.execute(universes.delete().where(universes.c.id == universe.id))


def ask_for_review(connection: sa.Connection, universe: Universe, since: date) -> None:
    """Call in the transaction that changes an input, so that no crash can leave a date wrongly up to date."""
    later = sa.or_(universes.c.review_from.is_(None), universes.c.review_from > since)
    connection.execute(universes.update().where(universes.c.id == universe.id, later).values(review_from=since))


def load_spells(connection: sa.Connection, universe: Universe) -> list[Spell] | None:
    """None where the universe has no list of members."""
    columns = memberships.c.ticker, memberships.c.start_date, memberships.c.end_date
    rows = connection.execute(sa.select(*columns).where(memberships.c.universe_id == universe.id))
    return [Spell(*row) for row in rows] or None


def replace_spells(connection: sa.Connection, universe: Universe, spells: Collection[Spell]) -> None:
    changed = set(spells) ^ set(load_spells(connection, universe) or ())
    if not changed:
        return
    connection.execute(memberships.delete().where(memberships.c.universe_id == universe.id))
    rows = [{"ticker": ticker, "start_date": start, "end_date": end} for ticker, start, end, _ in set(spells)]
    connection.execute(memberships.insert().values(universe_id=universe.id), rows)
    ask_for_review(connection, universe, date.min)


def _universe(row: sa.Row[Any]) -> Universe:
    return Universe(**{**row._asdict(), "method": Method.of(**row.method)})

"""Universes, and the price sets that they stand on."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa

from app.storage.changes import forget_empty_changes
from app.storage.schema import price_sets, publications, universes
from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.wording import some_of

BUILT_IN = "sp500"
MAX_NAME = 64

SourceName = Literal["yahoo", "files", "simulated"]


class UnknownUniverseError(MarketdimError):
    pass


@dataclass(frozen=True)
class PriceSet:
    id: int
    source: SourceName
    from_prices: bool  # False where the source gives returns


@dataclass(frozen=True)
class Universe:
    id: int
    name: str
    prices: PriceSet
    method: Method
    parent_id: int | None  # the universe whose prices it takes, and whose members unless it has its own
    sector: str | None  # only the members in this sector count
    follow: dict[str, Any] | None  # the files from which its price set is read at each update, and how
    first_day: date | None  # with last_day, the dates that Yahoo has been asked for
    last_day: date | None
    review_from: date | None  # inputs have changed from this date on, and `days` does not show it yet
    members_checked_at: datetime | None  # how far the public list of members reached when it was last read
    alerted_through: date | None
    alerted_regime: str | None  # the regime as the webhook's readers know it
    alerted_change: int | None  # and the last change to the inputs at that time
    members_file: dict[str, Any] | None  # what the followed members file has shown

    @property
    def source(self) -> SourceName:
        return self.prices.source


_first = universes.alias()
_FOLLOW = sa.select(_first.c.follow).where(_first.c.price_set_id == universes.c.price_set_id).order_by(_first.c.id)
_SELECT = (
    sa.select(*(column for column in universes.c if column is not universes.c.follow))
    .add_columns(_FOLLOW.limit(1).scalar_subquery().label("follow"), price_sets.c.source, price_sets.c.from_prices)
    .join(price_sets)
    .order_by(universes.c.id)
)
_CHANGE = universes.update().where(universes.c.id == sa.bindparam("universe"))


def all_universes(connection: sa.Connection) -> list[Universe]:
    return _load(connection)


def universe_by_id(connection: sa.Connection, number: int) -> Universe:
    return _load(connection, universes.c.id == number)[0]


def find_universe(connection: sa.Connection, name: str) -> Universe | None:
    if not name.isprintable():  # PostgreSQL refuses a NUL even in a comparison
        return None
    return next(iter(_load(connection, universes.c.name == name)), None)


def get_universe(connection: sa.Connection, name: str | None, usual: str = BUILT_IN) -> Universe:
    """Without a name, the default one."""
    name = default_name(connection, usual) if name is None else name
    if universe := find_universe(connection, name):
        return universe
    known = ", ".join(each.name for each in all_universes(connection)[:20]) or "none"
    raise UnknownUniverseError(f"There is no universe {name!r}. Stored universes: {known}.")


def default_name(connection: sa.Connection, usual: str = BUILT_IN) -> str:
    """The only universe's, or else the usual one."""
    names = connection.scalars(sa.select(universes.c.name).limit(2)).all()
    return names[0] if len(names) == 1 else usual


def chosen_universes(connection: sa.Connection, name: str | None) -> list[Universe]:
    """The one that is named, or all."""
    return all_universes(connection) if name is None else [get_universe(connection, name)]


def lineage(connection: sa.Connection, universe: Universe) -> Iterator[Universe]:
    """Itself, the universe that it takes its prices from, and so on."""
    yield universe
    while universe.parent_id:
        yield (universe := universe_by_id(connection, universe.parent_id))


def root_of(connection: sa.Connection, universe: Universe) -> Universe:
    """The universe that its prices were imported for. All that is followed is stored with that one."""
    return list(lineage(connection, universe))[-1]


def children_of(connection: sa.Connection, universe: Universe) -> list[Universe]:
    return _load(connection, universes.c.parent_id == universe.id)


def universes_on(connection: sa.Connection, prices: PriceSet) -> list[Universe]:
    return _load(connection, universes.c.price_set_id == prices.id)


def add_price_set(connection: sa.Connection, source: SourceName, from_prices: bool = True) -> PriceSet:
    added = price_sets.insert().values(source=source, from_prices=from_prices).returning(*price_sets.c)
    return PriceSet(*connection.execute(added).one())


def get_price_set(connection: sa.Connection, number: int) -> PriceSet:
    return PriceSet(*connection.execute(price_sets.select().where(price_sets.c.id == number)).one())


def price_sets_in_use(connection: sa.Connection, source: SourceName) -> list[PriceSet]:
    """Oldest first."""
    is_used = sa.exists().where(universes.c.price_set_id == price_sets.c.id)
    query = price_sets.select().where(price_sets.c.source == source, is_used).order_by(price_sets.c.id)
    return [PriceSet(*row) for row in connection.execute(query)]


def move_universes(connection: sa.Connection, old: PriceSet, new: PriceSet) -> None:
    moved = universes.update().where(universes.c.price_set_id == old.id)
    connection.execute(moved.values(price_set_id=new.id, review_from=date.min))


def add_universe(connection: sa.Connection, name: str, prices: PriceSet, method: Method, **columns: Any) -> Universe:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise MarketdimError(f"A universe's name is 1 to {MAX_NAME} printable characters, with no space at its ends.")
    if find_universe(connection, name):
        raise MarketdimError(f"The universe {name!r} exists already.")
    row = {"name": name, "price_set_id": prices.id, "method": method.options(), "review_from": date.min}
    connection.execute(universes.insert(), row | columns)
    return get_universe(connection, name)


def change_universe(connection: sa.Connection, universe: Universe, **columns: Any) -> None:
    connection.execute(_CHANGE, columns | {"universe": universe.id})


def remove_universe(connection: sa.Connection, universe: Universe) -> None:
    if children := [each.name for each in children_of(connection, universe)]:
        raise MarketdimError(
            f"{universe.name} was not removed: its prices are used by {some_of(children)}. Remove those first."
        )
    connection.execute(universes.delete().where(universes.c.id == universe.id))
    remove_unused_prices(connection)


def remove_unused_prices(connection: sa.Connection) -> None:
    used = sa.union(sa.select(universes.c.price_set_id), sa.select(publications.c.price_set_id))
    connection.execute(price_sets.delete().where(price_sets.c.id.not_in(used)))
    forget_empty_changes(connection)


def ask_for_review(connection: sa.Connection, whose: Universe | PriceSet, since: date) -> None:
    """Call in the transaction that changes an input, so that no crash can leave a date wrongly up to date."""
    which = (universes.c.price_set_id if isinstance(whose, PriceSet) else universes.c.id) == whose.id
    later = sa.or_(universes.c.review_from.is_(None), universes.c.review_from > since)
    connection.execute(universes.update().where(which, later).values(review_from=since))


def _load(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Universe]:
    return [_universe(**row._asdict()) for row in connection.execute(_SELECT.where(*conditions))]


def _universe(price_set_id: int, source: SourceName, from_prices: bool, method: Any, **others: Any) -> Universe:
    return Universe(prices=PriceSet(price_set_id, source, from_prices), method=Method.of(**method), **others)

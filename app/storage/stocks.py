"""What is known about each stock of a price set."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import sqlalchemy as sa

from app.storage.schema import stocks
from app.storage.universes import PriceSet

# absent: a 404. empty: no rows, or none lately. failed: a 429, a 5xx, a timeout or a broken answer.
Answer = Literal["priced", "absent", "empty", "failed"]


@dataclass(frozen=True)
class Stock:
    position: int  # its place in each day's stored returns
    ticker: str
    known_from: date | None  # with known_through, the dates for which Yahoo has given prices or said it has none
    known_through: date | None
    answer: Answer | None  # Yahoo's last
    doubt_from: date | None  # a day that an answer lacked or restated, and that is asked for again
    doubted_at: datetime | None
    held_since: datetime | None  # every answer since then has brought a jump that was held back


def load_stocks(
    connection: sa.Connection, prices: PriceSet, tickers: Collection[str] | None = None
) -> dict[str, Stock]:
    """By ticker, in order of position."""
    columns = (column for column in stocks.c if column is not stocks.c.price_set_id)
    query = sa.select(*columns).where(stocks.c.price_set_id == prices.id).order_by(stocks.c.position)
    query = query if tickers is None else query.where(stocks.c.ticker.in_(tickers))
    return {row.ticker: Stock(*row) for row in connection.execute(query)}


def load_tickers(connection: sa.Connection, prices: PriceSet) -> list[str]:
    """In order of position."""
    query = sa.select(stocks.c.ticker).where(stocks.c.price_set_id == prices.id).order_by(stocks.c.position)
    return list(connection.scalars(query))


def add_stocks(connection: sa.Connection, prices: PriceSet, tickers: Iterable[str]) -> dict[str, Stock]:
    """Give new tickers the next positions, and return all stocks."""
    known = load_stocks(connection, prices)
    if not (new := sorted(set(tickers) - set(known))):
        return known
    rows = [{"position": position, "ticker": ticker} for position, ticker in enumerate(new, len(known))]
    connection.execute(stocks.insert().values(price_set_id=prices.id), rows)
    return load_stocks(connection, prices)


def change_stocks(connection: sa.Connection, prices: PriceSet, changed: Sequence[Stock]) -> None:
    if changed:
        which = stocks.c.price_set_id == prices.id, stocks.c.position == sa.bindparam("which")
        rows = [{"which": stock.position, **vars(stock)} for stock in changed]
        connection.execute(stocks.update().where(*which), rows)

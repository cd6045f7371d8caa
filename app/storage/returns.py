"""Stored log returns: one row a day, so that a night's update touches only its own days."""

from collections.abc import Collection, Container, Mapping
from datetime import date

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.storage.schema import confirmations, returns
from app.storage.stocks import add_stocks, load_stocks
from app.storage.universes import Universe, ask_for_review
from marketdim.data.merge import SAME_RETURN, Merged, merge
from marketdim.data.panel import Panel

_CELL = np.dtype("<f4")


def load_panel(connection: sa.Connection, universe: Universe, start: date = date.min, end: date = date.max) -> Panel:
    tickers = list(load_stocks(connection, universe))
    query = sa.select(returns.c.date, returns.c.log_returns).order_by(returns.c.date)
    rows = connection.execute(
        query.where(returns.c.universe_id == universe.id, returns.c.date.between(start, end))
    ).all()
    moves = np.full((len(rows), len(tickers)), np.nan, dtype=np.float32)
    for target, (_, cells) in zip(moves, rows, strict=True):
        target[: len(cells) // _CELL.itemsize] = np.frombuffer(cells, _CELL)  # later stocks lie past an old row's end
    days = np.array([day for day, _ in rows], dtype="datetime64[D]")
    confirmed = _load_confirmed(connection, universe)
    return Panel(days, tuple(tickers), moves, universe.from_prices, confirmed).aligned(days, sorted(tickers))


def stored_day_before(connection: sa.Connection, universe: Universe, day: date, count: int) -> date | None:
    """The `count`-th stored day before `day`, if there are that many."""
    earlier = sa.select(returns.c.date).where(returns.c.universe_id == universe.id, returns.c.date < day)
    return connection.scalar(earlier.order_by(returns.c.date.desc()).offset(count - 1).limit(1))


def stored_days(connection: sa.Connection, universe: Universe) -> list[date]:
    """Without those in the future, which format 1 let in."""
    query = sa.select(returns.c.date).where(returns.c.universe_id == universe.id).order_by(returns.c.date)
    return list(connection.scalars(query.where(returns.c.date <= calendar.latest_date())))


def last_priced_days(connection: sa.Connection, universe: Universe, tickers: Collection[str]) -> dict[str, date]:
    """`date.min` for a stock that has no stored price."""
    if not tickers:
        return {}
    panel = load_panel(connection, universe)
    priced = panel.aligned(panel.days, list(tickers)).priced
    return {
        ticker: max(panel.days[own].tolist(), default=date.min) for ticker, own in zip(tickers, priced.T, strict=True)
    }


def store_download(
    connection: sa.Connection,
    universe: Universe,
    download: Panel,
    keep_settled: bool,
    accept_jumps_of: Container[str] = (),
) -> Merged:
    """Merge one download into the stored returns, and rewrite the days that it changes."""
    if not len(download.days):
        return Merged(download, download.days, {}, {}, [], {})
    tickers = list(add_stocks(connection, universe, download.tickers))
    merged = merge(
        load_panel(connection, universe, start=download.days[0].item()), download, keep_settled, accept_jumps_of
    )
    if len(merged.changed_days):
        changed = merged.panel.aligned(merged.changed_days, tickers)
        dates = changed.days.tolist()
        this_day = returns.c.universe_id == universe.id, returns.c.date == sa.bindparam("day")
        connection.execute(returns.delete().where(*this_day), [{"day": day} for day in dates])
        rows = [
            {"universe_id": universe.id, "date": day, "log_returns": moves.astype(_CELL).tobytes()}
            for day, moves in zip(dates, changed.moves, strict=True)
        ]
        connection.execute(returns.insert(), rows)
        ask_for_review(connection, universe, dates[0])
    _store_confirmed(connection, universe, download, merged.panel.confirmed)
    return merged


def _load_confirmed(connection: sa.Connection, universe: Universe) -> dict[tuple[str, date], float]:
    rows = connection.execute(confirmations.select().where(confirmations.c.universe_id == universe.id))
    return {(row.ticker, row.date): row.log_return for row in rows}


def _store_confirmed(
    connection: sa.Connection, universe: Universe, download: Panel, stored: Mapping[tuple[str, date], float]
) -> None:
    for (ticker, day), size in download.confirmed.items():
        if abs(stored.get((ticker, day), 0) - size) > SAME_RETURN:
            cell = {"universe_id": universe.id, "ticker": ticker, "date": day}
            connection.execute(confirmations.delete().filter_by(**cell))
            connection.execute(confirmations.insert(), cell | {"log_return": size})
            ask_for_review(connection, universe, day)

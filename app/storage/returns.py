"""Stored log returns: one row a day, so that a night's update touches only its own days."""

from collections.abc import Container
from datetime import date

import numpy as np
import sqlalchemy as sa

from app.storage.schema import returns
from app.storage.stocks import add_stocks, load_stocks
from app.storage.universes import Universe, ask_for_review
from models.merge import Merged, merge
from models.panel import Panel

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
    return Panel(days, tuple(tickers), moves, universe.from_prices).aligned(days, sorted(tickers))


def stored_day_before(connection: sa.Connection, universe: Universe, day: date, count: int) -> date | None:
    """The `count`-th stored day before `day`, if there are that many."""
    earlier = sa.select(returns.c.date).where(returns.c.universe_id == universe.id, returns.c.date < day)
    return connection.scalar(earlier.order_by(returns.c.date.desc()).offset(count - 1).limit(1))


def stored_days(connection: sa.Connection, universe: Universe) -> list[date]:
    query = sa.select(returns.c.date).where(returns.c.universe_id == universe.id).order_by(returns.c.date)
    return list(connection.scalars(query))


def store_download(
    connection: sa.Connection, universe: Universe, download: Panel, wary: bool, believed: Container[str] = ()
) -> Merged:
    """Merge one download into the stored returns, and rewrite the days that it changes."""
    if not len(download.days):
        return Merged(download, download.days, {}, {}, [])
    tickers = list(add_stocks(connection, universe, download.tickers))
    merged = merge(load_panel(connection, universe, start=download.days[0].item()), download, wary, believed)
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
    return merged

"""A price set's log returns. Each change adds, for each day that it touches, only the cells that it sets."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.storage.changes import Change
from app.storage.facts import load_facts
from app.storage.schema import changes, log_returns
from app.storage.stocks import add_stocks, load_tickers
from app.storage.universes import PriceSet, ask_for_review
from marketdim.arrays import Floats, Ints
from marketdim.data.panel import Panel

_CELL = np.dtype("<f4")


class Cells(NamedTuple):
    """What one change did to one day."""

    price_set_id: int
    date: date
    positions: Ints  # of the stocks
    old: Floats
    new: Floats


def load_panel(
    connection: sa.Connection,
    prices: PriceSet,
    start: date = date.min,
    end: date = date.max,
    through: int | None = None,
    tickers: Collection[str] | None = None,
) -> Panel:
    """The days on which any stock has a price, for these `tickers` or all, as they stood after change `through`."""
    stored = load_tickers(connection, prices)
    query = sa.select(log_returns.c.date, log_returns.c.positions, log_returns.c.new)
    query = query.where(*_rows_of(prices, through), log_returns.c.date.between(start, end))
    rows = connection.execute(query.order_by(log_returns.c.date, log_returns.c.change_id)).all()
    days = {day: index for index, day in enumerate(dict.fromkeys(row[0] for row in rows))}
    moves = np.full((len(days), len(stored)), np.nan, dtype=np.float32)
    for day, positions, new in rows:
        moves[days[day]][_positions(positions)] = np.frombuffer(new, _CELL)
    dates = np.array(list(days), "datetime64[D]")
    confirmed = {
        (it, day): size for (it, day), size in load_facts(connection, "confirmed", prices.id, through).items() if day
    }
    panel = Panel(dates, tuple(stored), moves, prices.from_prices, confirmed)
    return panel.aligned(dates[panel.priced.any(axis=1)], sorted(stored if tickers is None else tickers))


def stored_day_before(
    connection: sa.Connection, prices: PriceSet, day: date, count: int, through: int | None = None
) -> date | None:
    """The `count`-th stored day before `day`, if there are that many."""
    earlier = _priced_days(prices, through).where(log_returns.c.date < day)
    return connection.scalar(earlier.order_by(log_returns.c.date.desc()).offset(count - 1).limit(1))


def stored_days(connection: sa.Connection, prices: PriceSet) -> list[date]:
    """Without those in the future, which format 1 let in."""
    query = _priced_days(prices, None).where(log_returns.c.date <= calendar.latest_date())
    return list(connection.scalars(query.order_by(log_returns.c.date)))


def last_priced_days(connection: sa.Connection, prices: PriceSet, tickers: Collection[str]) -> dict[str, date]:
    """`date.min` for a stock that has no stored price."""
    if not tickers:
        return {}
    panel = load_panel(connection, prices, tickers=tickers)
    priced = zip(panel.tickers, panel.priced.T, strict=True)
    return {ticker: max(panel.days[own].tolist(), default=date.min) for ticker, own in priced}


def store_panel(change: Change, prices: PriceSet, before: Panel, after: Panel) -> None:
    """Write the cells of `after` that differ from `before`, which holds what is stored for its days and stocks."""
    tickers = list(add_stocks(change.connection, prices, after.tickers))
    old, new = (each.aligned(after.days, after.tickers).aligned(after.days, tickers).moves for each in (before, after))
    differs = (old != new) & ~(np.isnan(old) & np.isnan(new))
    cells = [
        Cells(prices.id, after.days[row].item(), np.flatnonzero(own := differs[row]), old[row, own], new[row, own])
        for row in np.flatnonzero(differs.any(axis=1))
    ]
    store_cells(change, prices, cells)


def store_cells(change: Change, prices: PriceSet, days: Sequence[Cells]) -> None:
    if days:
        shared = {"price_set_id": prices.id, "change_id": change.number()}
        change.connection.execute(log_returns.insert().values(shared), [_row(each) for each in days])
        ask_for_review(change.connection, prices, min(each.date for each in days))


def cells_of_change(connection: sa.Connection, number: int) -> list[Cells]:
    """Oldest day first."""
    return list(_load_cells(connection, log_returns.c.change_id == number))


def restored_cells(connection: sa.Connection, prices: PriceSet, start: date) -> Iterator[Cells]:
    """What `undo` has written."""
    undoings = sa.select(changes.c.id).where(changes.c.undoes.is_not(None))
    which = log_returns.c.price_set_id == prices.id, log_returns.c.date >= start, log_returns.c.change_id.in_(undoings)
    return _load_cells(connection, *which)


def _load_cells(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Iterator[Cells]:
    for row in connection.execute(log_returns.select().where(*conditions).order_by(log_returns.c.date)):
        new = np.frombuffer(row.new, _CELL)
        old = np.full_like(new, np.nan) if row.old is None else np.frombuffer(row.old, _CELL)
        yield Cells(row.price_set_id, row.date, _positions(row.positions), old, new)


def _row(cells: Cells) -> dict[str, Any]:
    had_price, has_price = np.count_nonzero(~np.isnan(cells.old)), np.count_nonzero(~np.isnan(cells.new))
    return {
        "date": cells.date,
        "added": int(has_price - had_price),
        "positions": np.packbits(np.bincount(cells.positions) > 0).tobytes(),
        "new": cells.new.astype(_CELL).tobytes(),
        "old": cells.old.astype(_CELL).tobytes() if had_price else None,
    }


def _positions(bits: bytes) -> Ints:
    return np.unpackbits(np.frombuffer(bits, np.uint8)).view(bool).nonzero()[0]


def _rows_of(prices: PriceSet, through: int | None) -> list[sa.ColumnElement[bool]]:
    return [log_returns.c.price_set_id == prices.id, *([] if through is None else [log_returns.c.change_id <= through])]


def _priced_days(prices: PriceSet, through: int | None) -> sa.Select[date]:
    query = sa.select(log_returns.c.date).where(*_rows_of(prices, through))
    return query.group_by(log_returns.c.date).having(sa.func.sum(log_returns.c.added) > 0)

"""The log of changes to inputs, as rows that name what was replaced."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from typing import Any, Literal

import numpy as np
import sqlalchemy as sa

from app.storage.changes import LoggedChange, changes_of
from app.storage.facts import Fact, FactKind, facts_of_change
from app.storage.members import spells_of
from app.storage.publications import published_price_sets
from app.storage.returns import Cells, cells_of_change
from app.storage.stocks import load_tickers
from app.storage.universes import Universe, all_universes, get_price_set, lineage
from marketdim.arrays import Ints
from marketdim.data.membership import EVERY_STOCK, Spell
from marketdim.results import significant

CSV_COLUMNS = "id", "at", "source", "ticker", "date", "old", "new", "reason"


@dataclass(frozen=True)
class ChangeRow:
    """One replaced value. A change has a row for each, and one for all the prices that it added or took away."""

    id: int
    at: datetime
    source: str
    ticker: str | None
    date: date | None
    old: float | str | None
    new: float | str | None
    reason: str | None
    kind: FactKind | Literal["return", "prices"]
    universe: str | None  # None for what belongs to a price set


def change_rows(connection: sa.Connection, universe: Universe | None, after: int = 0) -> Iterator[ChangeRow]:
    """Newest first: all of them, or those that a universe's values may depend on."""
    names = {each.id: each.name for each in (lineage(connection, universe) if universe else all_universes(connection))}
    price_sets = {universe.prices.id, *published_price_sets(connection, universe)} if universe else None
    tickers_of = cache(lambda number: load_tickers(connection, get_price_set(connection, number)))
    for change in changes_of(connection, price_sets, names, after):
        if (days := cells_of_change(connection, change.id)) and (not price_sets or days[0].price_set_id in price_sets):
            yield from _return_rows(change, days, tickers_of(days[0].price_set_id))
        for fact in facts_of_change(connection, change.id):
            if fact.kind == "confirmed":
                yield _fact_row(change, fact, None)
            elif fact.owner in names and (fact.kind != "override" or not universe or fact.owner == universe.id):
                yield _fact_row(change, fact, names[fact.owner])


def as_columns(rows: Iterable[ChangeRow]) -> dict[str, list[Any]]:
    """For `marketdim changes`."""
    rows = list(rows)
    columns = {name: [getattr(row, name) for row in rows] for name in CSV_COLUMNS}
    return columns | {"at": [f"{row.at:%Y-%m-%dT%H:%M:%S.%fZ}" for row in rows]}


class _Tally:
    """Of the returns that one change added or took away."""

    def __init__(self, stocks: int) -> None:
        self.returns, self.stocks, self.days = 0, np.zeros(stocks, dtype=bool), list[date]()

    def add(self, day: date, positions: Ints) -> None:
        if len(positions):
            self.returns += len(positions)
            self.stocks[positions] = True
            self.days.append(day)

    def text(self) -> str | None:
        if not self.days:
            return None
        return f"returns: {self.returns}, stocks: {self.stocks.sum()}, from {self.days[0]} to {self.days[-1]}"


def _return_rows(change: LoggedChange, days: Iterable[Cells], tickers: list[str]) -> Iterator[ChangeRow]:
    lost, gained, touched = (_Tally(len(tickers)) for _ in range(3))
    for day in days:
        had, has = np.isfinite(day.old), np.isfinite(day.new)
        for index in (replaced := had & has).nonzero()[0]:
            old, new = (significant(float(values[index])) for values in (day.old, day.new))
            yield _row(change, tickers[day.positions[index]], day.date, old, new, "return")
        for tally, cells in ((lost, had > has), (gained, has > had), (touched, ~replaced)):
            tally.add(day.date, day.positions[cells])
    if touched.days:
        ticker = tickers[touched.stocks.argmax()] if touched.stocks.sum() == 1 else None
        yield _row(change, ticker, touched.days[-1], lost.text(), gained.text(), "prices")


def _fact_row(change: LoggedChange, fact: Fact, universe: str | None) -> ChangeRow:
    def text(value: Any) -> str | None:
        if value is None or fact.kind == "override":
            return value
        if fact.kind == "list":
            return "a new list of members"
        if fact.kind == "member":
            return "; ".join(map(_stay, spells_of((fact.ticker, fact.date), value)))
        return f"sector {value}" if fact.kind == "sector" else f"confirmed at {value:.6g}"

    return _row(change, fact.ticker or None, fact.date, text(fact.old), text(fact.new), fact.kind, universe)


def _stay(spell: Spell) -> str:
    words = "every stock with a price" if spell.ticker == EVERY_STOCK else "member"
    words += f" from {spell.start}" if spell.start else ""
    words += f" until {spell.end}" if spell.end else ""
    return words if spell.weight is None else f"{words} with weight {spell.weight:.6g}"


def _row(
    change: LoggedChange,
    ticker: str | None,
    day: date | None,
    old: Any,
    new: Any,
    kind: Any,
    universe: str | None = None,
) -> ChangeRow:
    return ChangeRow(change.id, change.at, change.source, ticker, day, old, new, change.reason, kind, universe)

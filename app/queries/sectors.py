"""Each sector's standing. Updates store a market's; any other universe is small enough to be worked out on request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

import numpy as np
import sqlalchemy as sa

from app.queries.past import Past, held_on, own_past_periods
from app.storage.changes import last_change
from app.storage.derived import load_derived
from app.storage.members import load_sectors, load_spells, named_stocks
from app.storage.universes import Universe
from marketdim.analysis.rolling import by_sector
from marketdim.data.membership import EVERY_STOCK, Spell, member_mask

COLUMNS = "fast_dimension", "fast_percentile", "regime"

SectorRows = dict[str, list[Any]]  # by sector: the COLUMNS, then the number of members


@dataclass(frozen=True)
class Sector:
    sector: str
    fast_dimension: float | None
    fast_percentile: float | None
    regime: Literal["stressed", "normal", "calm"] | None
    members: int


def sectors_on(connection: sa.Connection, universe: Universe, day: date, as_of: datetime | None = None) -> list[Sector]:
    """Empty where no member's sector is known."""
    return [Sector(name, *row) for name, row in _rows(connection, universe, [day], as_of).get(day, {}).items()]


def sector_history(
    connection: sa.Connection, universe: Universe, days: Sequence[date], as_of: datetime | None = None
) -> dict[str, Any]:
    """After a trade, the history is that of what was held on the last of `days`."""
    rows = _rows(connection, universe, days, as_of) if days else {}
    names, days = sorted({name for row in rows.values() for name in row}), [day for day in days if day in rows]
    return {"date": days} | {
        column: {name: [rows[day][name][place] if name in rows[day] else None for day in days] for name in names}
        for place, column in enumerate(COLUMNS)
    }


def are_stored(universe: Universe) -> bool:
    return universe.method.kind == "market" and not universe.sector


def split_by_sector(past: Past, spells: Sequence[Spell] | None, sectors: Mapping[str, str]) -> dict[str, list[Spell]]:
    named = [
        spell._replace(ticker=ticker)
        for spell in ([Spell(EVERY_STOCK)] if spells is None else spells)
        for ticker in (past.panel.tickers if spell.ticker == EVERY_STOCK else [spell.ticker])
    ]
    return by_sector(named, sectors) if any(spell.ticker in sectors for spell in named) else {}


def _rows(
    connection: sa.Connection, universe: Universe, days: Sequence[date], as_of: datetime | None
) -> dict[date, SectorRows]:
    if stored := load_derived(connection, universe, "sectors", days[0], days[-1], as_of):
        return {day: each.value for day, each in stored.items()}
    through = last_change(connection, as_of) if as_of else None
    if not (sectors := load_sectors(connection, universe, through)):
        return {}
    spells = load_spells(connection, universe, through)
    if spells and any(days[-1] in each for each in own_past_periods(connection, universe, spells, through)):
        spells = list(held_on(spells, days[-1]))
    past, rows = Past.load(connection, universe, named_stocks(spells), through), dict[date, SectorRows]()
    for name, own in split_by_sector(past, spells, sectors).items():
        judged = past.judged(own, COLUMNS, days[0], days[-1])
        for day, members in member_counts(own, days).items():
            rows.setdefault(day, {})[name] = [*(judged.get(day, {}).get(column) for column in COLUMNS), members]
    return rows


def member_counts(spells: Sequence[Spell], days: Sequence[date]) -> dict[date, int]:
    """Without the days that have none."""
    mask = member_mask(spells, np.array(days, "datetime64[D]"), sorted({spell.ticker for spell in spells}))
    return {day: count for day, count in zip(days, mask.sum(axis=1).tolist(), strict=True) if count}

"""A universe's members with their weights and sectors, and the user's rulings on single returns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from typing import Any

import sqlalchemy as sa

from app.storage.changes import Change
from app.storage.facts import FactKey, FactKind, load_facts, store_facts
from app.storage.universes import Universe, ask_for_review, children_of, lineage
from marketdim.data.membership import EVERY_STOCK, Spell


def load_spells(connection: sa.Connection, universe: Universe, through: int | None = None) -> list[Spell] | None:
    """Its own list or else its parent's, within its sector. None where there is no list."""
    line, spells = list[Universe](), None
    for each in lineage(connection, universe):
        line.append(each)
        if own := load_facts(connection, "member", each.id, through):
            spells = [spell for key, stays in own.items() for spell in spells_of(key, stays)]
            break
    for each in reversed(line):
        if each.sector:
            sectors = load_sectors(connection, each, through)
            inside = {ticker for ticker, name in sectors.items() if name.casefold() == each.sector.casefold()}
            spells = [
                spell._replace(ticker=ticker)
                for spell in ([Spell(EVERY_STOCK)] if spells is None else spells)
                for ticker in (inside if spell.ticker == EVERY_STOCK else inside & {spell.ticker})
            ]
    return spells


def named_stocks(spells: Collection[Spell] | None) -> set[str] | None:
    """None if any stock with a price may be a member."""
    tickers = {EVERY_STOCK} if spells is None else {spell.ticker for spell in spells}
    return None if EVERY_STOCK in tickers else tickers


def members_owner(connection: sa.Connection, universe: Universe) -> Universe:
    """The universe whose list this one follows, which may be itself."""
    line = lineage(connection, universe)
    return next(each for each in line if each.parent_id is None or load_facts(connection, "member", each.id))


def spells_of(key: FactKey, stays: list[Any] | None) -> Iterator[Spell]:
    return (Spell(*key, end and date.fromisoformat(end), weight) for end, weight in stays or ())


def replace_spells(change: Change, universe: Universe, spells: Collection[Spell]) -> None:
    stays = defaultdict(list)
    for ticker, start, end, weight in dict.fromkeys(spells):
        stays[ticker, start].append([end and str(end), weight and float(weight)])
    gone = dict.fromkeys(load_facts(change.connection, "member", universe.id))
    set_facts(change, "member", universe, gone | {key: sorted(each, key=str) for key, each in stays.items()})


def load_plain_lists(connection: sa.Connection, universe: Universe, through: int | None = None) -> set[date]:
    """The dates from which a plain list replaced the members."""
    return {day for _, day in load_facts(connection, "list", universe.id, through) if day}


def load_sectors(connection: sa.Connection, universe: Universe, through: int | None = None) -> dict[str, str]:
    """By ticker. Its own go before its parent's."""
    return {
        ticker: name
        for each in reversed(list(lineage(connection, universe)))
        for (ticker, _), name in load_facts(connection, "sector", each.id, through).items()
    }


def set_sectors(change: Change, universe: Universe, sectors: Mapping[str, str]) -> None:
    set_facts(change, "sector", universe, {(ticker, None): name for ticker, name in sectors.items()})


def load_overrides(
    connection: sa.Connection, universe: Universe, through: int | None = None
) -> dict[tuple[str, date], str]:
    rulings = load_facts(connection, "override", universe.id, through)
    return {(ticker, day): ruling for (ticker, day), ruling in rulings.items() if day}


def set_facts(change: Change, kind: FactKind, universe: Universe, values: Mapping[FactKey, Any]) -> None:
    """And have every universe that this bears on reviewed."""
    connection = change.connection
    if not (changed := store_facts(change, kind, universe.id, values)):
        return
    if kind == "override":
        ask_for_review(connection, universe, min(day or date.min for _, day in changed))
        return
    for each in followers_of(connection, universe) if kind != "sector" else _within_sectors(connection, universe):
        ask_for_review(connection, each, date.min)


def followers_of(connection: sa.Connection, universe: Universe) -> Iterator[Universe]:
    """Itself, and the universes that inherit its members."""
    yield universe
    for child in children_of(connection, universe):
        if not load_facts(connection, "member", child.id):
            yield from followers_of(connection, child)


def _within_sectors(connection: sa.Connection, universe: Universe) -> Iterator[Universe]:
    """Of itself and its descendants, those whose members depend on sectors."""
    if any(each.sector for each in lineage(connection, universe)):
        yield universe
    for child in children_of(connection, universe):
        yield from _within_sectors(connection, child)

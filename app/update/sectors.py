"""Keeping a market's sectors up to date."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from hashlib import sha256

import numpy as np

from app.queries.past import Past
from app.queries.sectors import COLUMNS, SectorRows, are_stored, member_counts, split_by_sector
from app.storage.database import Database
from app.storage.days import Standing, load_days
from app.storage.derived import Derived, load_derived, store_derived
from app.storage.members import load_sectors, load_spells, named_stocks
from app.storage.universes import Universe
from app.update.revisions import versions_of
from marketdim.analysis.context import fast_standing
from marketdim.analysis.own_past import Compute
from marketdim.data.membership import EVERY_STOCK, Spell
from marketdim.registry import estimators_for

SERIES = COLUMNS[0]


def update_sectors(database: Database, universe: Universe, compute: Compute) -> None:
    """From the first date whose window or sectors have changed, since the later ones are judged against it."""
    if not are_stored(universe):
        return
    estimators = estimators_for([SERIES])
    with database.read() as connection:
        sectors, stored = load_sectors(connection, universe), load_derived(connection, universe, "sectors")
        if not (sectors or stored):
            return
        spells, version = load_spells(connection, universe), versions_of(universe.method)[estimators[0]]
        days = [day for day in load_days(connection, universe, date.min) if day.state == "window"]
        digests = dict(_digests(days, sectors, spells or [], version))
        if not (changed := digests.items() ^ {(day, each.inputs) for day, each in stored.items()}):
            return
        since, past = min(changed)[0], Past.load(connection, universe, named_stocks(spells))
    rows: dict[date, SectorRows] = {day: {} for day in digests if day >= since}
    for name, own in split_by_sector(past, spells, sectors).items():
        windows, members = past.windows(own), member_counts(own, list(digests))
        values = {day: each.value[name][0] for day, each in stored.items() if day < since and name in each.value}
        results = compute(windows.select(windows.days >= np.datetime64(since)), past.method, estimators)
        values |= {each.day: each.values.get(SERIES) for each in results}
        valued = [day for day in members if values.get(day) is not None]
        judged = {SERIES: (series := [values[day] for day in valued])}
        judged |= fast_standing(series, [members[day] for day in valued])
        places = {day: place for place, day in enumerate(valued)}
        for day in members.keys() & rows.keys():
            own_row = [judged[column][places[day]] if day in places else None for column in COLUMNS]
            rows[day][name] = [*own_row, members[day]]
    gone = dict.fromkeys(stored.keys() - digests.keys(), Derived("", None))
    with database.write() as connection:
        store_derived(connection, universe, "sectors", gone | {day: Derived(digests[day], rows[day]) for day in rows})


def _digests(
    days: Iterable[Standing], sectors: Mapping[str, str], spells: Sequence[Spell], version: str
) -> Iterator[tuple[date, str]]:
    """A stock's sector counts from the day that it first joins, so that a new member leaves the past alone."""
    joins = {spell.ticker: spell.start for spell in sorted(spells, key=lambda it: it.start or date.min, reverse=True)}
    joins = {} if EVERY_STOCK in joins else joins
    waiting = sorted(((joins.get(ticker) or date.min, ticker, name) for ticker, name in sectors.items()), reverse=True)
    digest = sha256(repr((version, joins.keys().isdisjoint(sectors))).encode())
    for day in days:
        while waiting and waiting[-1][0] <= day.date:
            digest.update(repr(waiting.pop()[1:]).encode())
        yield day.date, f"{digest.hexdigest()[:16]}:{day.inputs}"

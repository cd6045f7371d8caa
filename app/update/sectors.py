"""Keeping a market's sectors up to date."""

from datetime import date
from hashlib import sha256

import numpy as np

from app.queries.past import Past
from app.queries.sectors import COLUMNS, SectorRows, are_stored, member_counts, split_by_sector
from app.storage.database import Database
from app.storage.days import load_days
from app.storage.derived import Derived, load_derived, store_derived
from app.storage.members import load_sectors, load_spells, named_stocks
from app.storage.universes import Universe
from app.update.revisions import versions_of
from marketdim.analysis.context import context
from marketdim.analysis.own_past import Compute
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
        shared = sha256(repr((sorted(sectors.items()), versions_of(universe.method)[estimators[0]])).encode())
        days = [day for day in load_days(connection, universe, date.min) if day.state == "window"]
        digests = {day.date: f"{shared.hexdigest()[:16]}:{day.inputs}" for day in days}
        if not (changed := digests.items() ^ {(day, each.inputs) for day, each in stored.items()}):
            return
        since, spells = min(changed)[0], load_spells(connection, universe)
        past = Past.load(connection, universe, named_stocks(spells))
    rows: dict[date, SectorRows] = {day: {} for day in digests if day >= since}
    for name, own in split_by_sector(past, spells, sectors).items():
        windows, members = past.windows(own), member_counts(own, list(digests))
        values = {day: each.value[name][0] for day, each in stored.items() if day < since and name in each.value}
        results = compute(windows.select(windows.days >= np.datetime64(since)), past.method, estimators)
        values |= {each.day: each.values.get(SERIES) for each in results}
        valued = [day for day in members if values.get(day) is not None]
        judged = context([{SERIES: values[day]} for day in valued], [members[day] for day in valued])
        found = {day: row | {SERIES: values[day]} for day, row in zip(valued, judged, strict=True)}
        for day in members.keys() & rows.keys():
            rows[day][name] = [*(found.get(day, {}).get(column) for column in COLUMNS), members[day]]
    gone = dict.fromkeys(stored.keys() - digests.keys(), Derived("", None))
    with database.write() as connection:
        store_derived(connection, universe, "sectors", gone | {day: Derived(digests[day], rows[day]) for day in rows})

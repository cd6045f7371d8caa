"""Judging the dates after a trade against the past of what was then held."""

from collections.abc import Iterator, Sequence
from datetime import date
from hashlib import sha256

import numpy as np

from app.queries.past import Past, own_past_periods
from app.storage.database import Database
from app.storage.days import load_days
from app.storage.derived import Derived, load_derived, store_derived
from app.storage.members import load_spells, named_stocks
from app.storage.universes import Universe
from app.update.revisions import versions_of
from marketdim.analysis.context import STANDING, series_behind
from marketdim.analysis.own_past import Compute
from marketdim.data.holdings import Period
from marketdim.registry import estimators_for


def update_standings(database: Database, universe: Universe, compute: Compute) -> None:
    """Call before publishing, so that no date is ever shown against the past of other holdings."""
    with database.read() as connection:
        spells = load_spells(connection, universe)
        periods, stored = own_past_periods(connection, universe, spells), load_derived(connection, universe, "standing")
        if not (periods or stored):
            return
        past = Past.load(connection, universe, named_stocks(spells))
        dates = [day.date for day in load_days(connection, universe, date.min) if day.state == "window"]
    left_over = set(stored)
    for period in reversed(periods):
        digests = dict(_digests(past, period, [day for day in dates if day in period]))
        left_over -= digests.keys()
        if due := [day for day, digest in digests.items() if day not in stored or stored[day].inputs != digest]:
            rows = past.judged(period.held, STANDING, due[0], due[-1], compute)
            found = {day: Derived(digests[day], rows.get(day, dict.fromkeys(STANDING))) for day in due}
            with database.write() as connection:
                store_derived(connection, universe, "standing", found)
    with database.write() as connection:
        store_derived(connection, universe, "standing", dict.fromkeys(left_over, Derived("", None)))


def _digests(past: Past, period: Period, days: Sequence[date]) -> Iterator[tuple[date, str]]:
    """Of the holdings, and of all their returns up to each day."""
    tickers, versions = sorted({spell.ticker for spell in period.held}), versions_of(past.method)
    rulings = sorted(
        (key, str(it)) for key, it in {**past.panel.confirmed, **past.overrides}.items() if key[0] in tickers
    )
    judging = [versions.get(name) for name in estimators_for(series_behind(STANDING))]
    digest = sha256(repr((sorted(period.held, key=str), rulings, judging, past.first_day)).encode())
    moves, done = np.ascontiguousarray(past.panel.aligned(past.panel.days, tickers).moves), 0
    for day in days:
        stop = int(past.panel.days.searchsorted(np.datetime64(day), "right"))
        digest.update(moves[done:stop].tobytes())
        done = stop
        yield day, digest.hexdigest()[:16]

"""Recomputing a published date from the stored returns."""

import math
from dataclasses import dataclass
from datetime import date

import numpy as np

from app import calendar
from app.queries.timeline import load_timeline
from app.storage.database import Database
from app.storage.publications import load_workings
from app.storage.universes import get_universe
from marketdim.errors import MarketdimError
from marketdim.registry import ESTIMATORS
from workers.jobs import Job
from workers.options import ComputeOptions
from workers.runner import Runner


@dataclass(frozen=True)
class Comparison:
    name: str
    stored: float | None
    recomputed: float | None
    agrees: bool


def verify(database: Database, name: str, day: date, options: ComputeOptions) -> list[Comparison]:
    with database.read() as connection:
        universe = get_universe(connection, name)
        stored, workings = load_workings(connection, universe, day, day).get(day, (None, None))
        if stored is None or workings is None or stored.state != "published":
            closed = "" if calendar.is_session(day) else " The NYSE was closed."
            raise MarketdimError(f"{name} has no published value for {day}.{closed}")
        windows = load_timeline(connection, universe, day, day).windows
    windows = windows.select(windows.days == np.datetime64(day))
    if not len(windows):
        raise MarketdimError(f"The stored returns no longer give a window for {day}. Run `marketdim update`.")
    estimators = [ESTIMATORS[each] for each in ESTIMATORS if each in workings.versions]
    with Runner(options) as runner:
        [[result]] = runner.run(Job(windows, universe.method, tuple(each.name for each in estimators)))
    same_device = workings.device.partition(":")[0] == result.device.partition(":")[0]
    comparisons = [Comparison("stocks used", stored.used, len(result.used), list(result.used) == workings.stocks)]
    for estimator in estimators:
        slack = 1 if estimator.trains and not same_device else 1e-9  # training rounds differently on a GPU
        for series in estimator.series:
            old, new = stored.estimates.get(series.name), result.values.get(series.name)
            agrees = old == new if old is None or new is None else math.isclose(old, new, rel_tol=1e-4, abs_tol=slack)
            comparisons.append(Comparison(series.name, old, new, agrees))
    return comparisons

"""Recomputing a revision from the inputs and the method that it was computed from."""

import logging
import math
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from app import calendar
from app.queries.timeline import Vintage, load_window, method_behind
from app.storage.database import Database
from app.storage.publications import Publication, Workings, load_revisions
from app.storage.universes import Universe, get_universe
from marketdim.errors import MarketdimError
from marketdim.estimators import PCA
from marketdim.registry import ESTIMATORS
from workers.jobs import Job
from workers.options import ComputeOptions
from workers.runner import Runner

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    name: str
    stored: float | None
    recomputed: float | None
    agrees: bool


def verify(
    database: Database, name: str | None, day: date, revision: int | None, options: ComputeOptions
) -> tuple[str, list[Comparison]]:
    """What was checked, and how each value compares. By default that is the newest revision."""
    with database.read() as connection:
        universe = get_universe(connection, name)
        stored, workings = _chosen(connection, universe, day, revision)
        windows = load_window(connection, universe, Vintage.behind(universe, workings), day)
    subject = f"{universe.name} on {day}, revision {stored.revision}"
    if not workings.inputs_kept:
        raise MarketdimError(f"The first release overwrote the inputs of {subject}, so it cannot be recomputed.")
    if stored.state == "withdrawn" or not len(windows):
        expected = int(stored.state != "withdrawn")
        return subject, [Comparison("windows", expected, len(windows), expected == len(windows))]
    estimators = [ESTIMATORS[each] for each in ESTIMATORS if each in workings.versions]
    if any(each.version != workings.versions[each.name] for each in estimators):
        log.info("An earlier release computed this revision, and its method may differ from this one's.")
    method = method_behind(universe, workings)
    with Runner(options) as runner:
        [[result]] = runner.run(Job(windows, method, tuple(each.name for each in estimators or [PCA])))
    same_device = workings.device.partition(":")[0] == result.device.partition(":")[0]
    comparisons = [Comparison("stocks used", stored.used, len(result.used), list(result.used) == workings.stocks)]
    for estimator in estimators:
        slack = 1 if estimator.trains and not same_device else 1e-9  # training rounds differently on a GPU
        for series in estimator.series:
            old, new = stored.estimates.get(series.name), result.values.get(series.name)
            agrees = old == new if old is None or new is None else math.isclose(old, new, rel_tol=1e-4, abs_tol=slack)
            comparisons.append(Comparison(series.name, old, new, agrees))
    return subject, comparisons


def _chosen(
    connection: sa.Connection, universe: Universe, day: date, number: int | None
) -> tuple[Publication, Workings]:
    revisions = {entry[0].revision: entry for entry in load_revisions(connection, universe, day)}
    if not revisions or (number is None and revisions[max(revisions)][0].state != "published"):
        closed = "" if calendar.is_session(day) else " The NYSE was closed."
        raise MarketdimError(f"{universe.name} has no published value for {day}.{closed}")
    if number is not None and number not in revisions:
        raise MarketdimError(f"{universe.name} has no revision {number} of {day}. The newest is {max(revisions)}.")
    return revisions[max(revisions) if number is None else number]

"""Computing the dates that are missing or out of date, and storing each chunk as it returns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from app.queries.timeline import load_timeline
from app.runs.report import Report
from app.runs.scope import Scope
from app.storage.database import Database
from app.storage.days import Standing, parse_versions, queued_days, save_days, versions_text
from app.storage.publications import load_workings, publish
from app.storage.runs import record_failures
from app.storage.universes import Universe
from app.update.revisions import next_entry
from marketdim.data.splits import Doubt, about_doubts
from marketdim.registry import nightly_estimators
from marketdim.results import WindowResult
from marketdim.wording import some_of
from workers.jobs import Job
from workers.runner import Runner

Versions = Mapping[str, int]


def compute(database: Database, universe: Universe, scope: Scope, runner: Runner, report: Report) -> None:
    versions = {estimator.name: estimator.version for estimator in nightly_estimators()}
    with database.read() as connection:
        queue = queued_days(connection, universe, versions, scope.start or date.min, scope.end or date.max)
        if not queue:
            return
        windows = load_timeline(connection, universe, queue[0].date, queue[-1].date).windows
    by_work: dict[tuple[str, ...], dict[date, Standing]] = defaultdict(dict)
    for day in reversed(queue):
        done = _done(day, versions)
        by_work[tuple(name for name in versions if name not in done)][day.date] = day
    report.begin("computing dates", len(queue), "date")
    failed: set[date] = set()
    doubts: set[Doubt] = set()
    left_out: set[str] = set()
    for estimators, days in by_work.items():
        chosen = windows.select(np.isin(windows.days, np.array(list(days), "datetime64[D]")))
        for results in runner.run(Job(chosen, universe.method, estimators, with_features=True)):
            _store(database, universe, results, days, versions, report)
            failed.update(result.day for result in results if result.failures)
            doubts.update(doubt for result in results for doubt in result.doubts)
            if universe.method.kind == "portfolio":
                left_out.update(f"{ticker} ({why})" for result in results for ticker, why in result.excluded.items())
            report.advance(len(results))
    if doubts:
        report.note(about_doubts(doubts))
    if left_out:
        report.note(f"Left out of some windows: {some_of(left_out)}.")
    if failed:
        report.trouble(f"Some estimates failed for {some_of(failed)}; `marketdim status` gives the errors.")


def _done(day: Standing, versions: Versions) -> dict[str, int]:
    """The estimators whose stored values still hold for the date."""
    if day.inputs != day.computed_inputs:
        return {}
    return dict(parse_versions(day.computed_versions).items() & versions.items())


def _store(
    database: Database,
    universe: Universe,
    results: Sequence[WindowResult],
    days: Mapping[date, Standing],
    versions: Versions,
    report: Report,
) -> None:
    dates = [result.day for result in results]
    with database.write() as connection:
        previous = load_workings(connection, universe, min(dates), max(dates))
        entries, computed = [], []
        for result in results:
            day = days[result.day]
            if entry := next_entry(day, result, universe.method, previous.get(result.day)):
                entries.append(entry)
            done = versions_text({name: it for name, it in versions.items() if name not in result.failures})
            computed.append(replace(day, computed_inputs=day.inputs, computed_versions=done))
        publish(connection, universe, entries)
        save_days(connection, universe, computed)
        record_failures(connection, universe, results)
    for summary, _ in entries:
        report.published += summary.date not in previous
        report.revised += summary.date in previous and summary.revision > previous[summary.date][0].revision

"""Computing the dates that are missing or out of date, and storing each chunk as it returns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

import numpy as np
import sqlalchemy as sa

from app.queries.timeline import Timelines, Vintage
from app.runs.report import Report
from app.runs.scope import Scope
from app.storage.days import Standing, parse_versions, queued_days, save_days, versions_text
from app.storage.publications import load_workings, publish
from app.storage.runs import record_failures
from app.update.revisions import next_entry, versions_of
from marketdim.data.splits import Doubt, about_doubts
from marketdim.registry import HEADLINE, estimators_for
from marketdim.results import WindowResult
from marketdim.wording import some_of
from workers.jobs import Job

# A long backfill takes two passes, since the headline and the regime cost a tenth of all the series.
LONG_BACKFILL, NEWEST_WHOLE = 500, 8  # dates
FIRST_PASS = estimators_for([HEADLINE, "fast_dimension"])


@dataclass
class Work:
    """One universe's queue, and what has come of it so far."""

    report: Report
    vintage: Vintage
    versions: dict[str, str]
    days: dict[date, Standing] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    deferred: set[date] = field(default_factory=set)  # the dates that get only the first pass for now
    _owed: int = 0  # results
    _failed: set[date] = field(default_factory=set)
    _doubts: set[Doubt] = field(default_factory=set)
    _left_out: set[str] = field(default_factory=set)

    @classmethod
    def queued(cls, connection: sa.Connection, report: Report, scope: Scope, timelines: Timelines) -> Self:
        work = cls(report, timelines.vintage(report.universe), versions_of(report.universe.method))
        work.queue(connection, scope, timelines)
        return work

    def queue(self, connection: sa.Connection, scope: Scope, timelines: Timelines) -> None:
        """Again after a first pass, for what that has left."""
        universe, self.jobs = self.report.universe, []
        queue = queued_days(connection, universe, self.versions, scope.start or date.min, scope.end or date.max)
        new = [day.date for day in queue if day.computed_inputs is None]
        if self.deferred:
            queue = [day for day in queue if day.date in self.deferred]
        self.deferred = set(new[:-NEWEST_WHOLE] if len(new) >= LONG_BACKFILL and not self.deferred else ())
        self.days, self._owed = {day.date: day for day in queue}, len(queue)
        if queue:
            windows = timelines.load(connection, universe, queue[0].date, queue[-1].date).windows
            by_estimators = defaultdict(list)
            for day in reversed(queue):
                by_estimators[FIRST_PASS if day.date in self.deferred else self._outdated(day)].append(day.date)
            for estimators, days in by_estimators.items():
                chosen = windows.select(np.isin(windows.days, np.array(days, "datetime64[D]")))
                self.jobs.append(Job(chosen, universe.method, estimators, with_features=True))

    @property
    def is_done(self) -> bool:
        return not (self._owed or self.deferred)

    def store(self, connection: sa.Connection, results: Sequence[WindowResult]) -> None:
        universe, dates = self.report.universe, [result.day for result in results]
        previous = load_workings(connection, universe, min(dates), max(dates))
        entries, computed = [], []
        for result in results:
            day = self.days[result.day]
            if entry := next_entry(day, result, universe.method, self.vintage, previous.get(result.day)):
                entries.append(entry)
            ran = FIRST_PASS if result.day in self.deferred else self.versions
            done = versions_text({name: self.versions[name] for name in ran if name not in result.failures})
            computed.append(replace(day, computed_inputs=day.inputs, computed_versions=done))
        publish(connection, universe, entries)
        save_days(connection, universe, computed)
        record_failures(connection, universe, results)
        for summary, _ in entries:
            self.report.published += summary.date not in previous
            self.report.revised += summary.date in previous and summary.revision > previous[summary.date][0].revision
        self._owed -= len(results)
        if not self.is_done:  # in case the run is cut short
            self.report.save()
        self._failed.update(result.day for result in results if result.failures and result.day not in self.deferred)
        self._doubts.update(doubt for result in results for doubt in result.doubts)
        if universe.method.kind == "portfolio":
            self._left_out.update(f"{ticker} ({why})" for result in results for ticker, why in result.excluded.items())

    def sum_up(self) -> None:
        if self._doubts:
            self.report.note(about_doubts(self._doubts))
        if self._left_out:
            self.report.note(f"Left out of some windows: {some_of(self._left_out)}.")
        if self._failed:
            self.report.trouble(
                f"Some estimates failed for {some_of(self._failed)}; `marketdim status` gives the errors."
            )

    def _outdated(self, day: Standing) -> tuple[str, ...]:
        """The estimators whose stored values no longer hold for the date."""
        done = parse_versions(day.computed_versions) if day.inputs == day.computed_inputs else {}
        return tuple(name for name, version in self.versions.items() if done.get(name) != version)

"""The steps of a run, taken for many universes together."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import chain

import sqlalchemy as sa

from app import calendar
from app.alerts.triggers import raise_alerts
from app.queries.timeline import Timelines
from app.runs.report import Progress, Report
from app.runs.scope import Scope
from app.settings import Settings
from app.sources import source_of
from app.storage.database import Database, DatabaseError, DisconnectedError
from app.storage.days import load_days
from app.storage.members import load_spells
from app.storage.publications import Publication, newest_value
from app.storage.universes import Universe, all_universes
from app.update.compute import Work
from app.update.outlook import forecast
from app.update.review import review
from app.update.sectors import update_sectors
from app.update.standings import update_standings
from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.results import WindowResult
from workers.jobs import Job
from workers.packs import packs_of
from workers.runner import Runner

log = logging.getLogger(__name__)

ROUND_DATES = 256  # universes are computed together until they have this many, which bounds the memory


class Night:
    def __init__(self, settings: Settings, database: Database, scope: Scope, runner: Runner) -> None:
        self._settings, self._database, self._scope, self._runner = settings, database, scope, runner

    def run(self, universes: Sequence[Universe]) -> bool:
        """Whether nothing is missing for any of them."""
        with self._database.write():
            reports = [Report(self._database, universe) for universe in universes]
        if self._scope.fetch:
            self._fetch(reports)
        with self._database.read() as connection:
            timelines = Timelines(connection)
        for works in self._rounds(reports, timelines):
            self._compute(works)
            if unfinished := [work for work in works if work.deferred and work.report.state == "running"]:
                with _failing([work.report for work in unfinished]):
                    with self._database.read() as connection:
                        for work in unfinished:
                            work.queue(connection, self._scope, timelines)
                    self._compute(unfinished)
            for work in works:
                self._finish(work)
        return all(report.state == "succeeded" for report in reports)

    def _fetch(self, reports: Sequence[Report]) -> None:
        """What is stored already can still be computed if this fails."""
        by_feed = defaultdict(list)
        for report in reports:
            by_feed[source_of(report.universe).feed_of(report.universe)].append(report)
        for fed in by_feed.values():
            with _failing(fed):
                try:
                    source_of(fed[0].universe).fetch(self._settings, self._database, fed, self._scope)
                except DatabaseError:
                    raise
                except Exception as error:
                    is_explained = isinstance(error, MarketdimError | OSError)
                    for report in fed:
                        report.trouble(str(error) if is_explained else f"The prices cannot be read: {error!r}.")

    def _rounds(self, reports: Sequence[Report], timelines: Timelines) -> Iterator[list[Work]]:
        with self._database.read() as connection:
            fetched = {each.id: each for each in all_universes(connection)}
        works: list[Work] = []
        for report in _running(reports):
            report.universe = fetched[report.universe.id]
            with _failing([report]):
                with self._database.write() as connection:
                    notes = review(connection, report.universe, timelines)
                for note in notes:
                    report.note(note)
                update_standings(self._database, report.universe, self._on_workers)
                with self._database.read() as connection:
                    works.append(Work.queued(connection, report, self._scope, timelines))
            if sum(len(work.days) for work in works) >= ROUND_DATES:
                yield works
                works = []
        yield works

    def _compute(self, works: Sequence[Work]) -> None:
        owners = [work for work in works for _ in work.jobs]
        if not (reports := [work.report for work in works if work.jobs]):
            return
        total = sum(len(work.days) for work in works)
        with _failing(reports), Progress(self._database, reports, "computing dates", total, "date") as progress:
            self._runner.on_wait = progress.wait
            self._runner.on_note = lambda note: reports[0].note(note)
            for pack in packs_of([job for work in works for job in work.jobs]):
                with _failing([owners[number].report for number in pack.numbers]):
                    for results in self._runner.run(pack.job):
                        self._store([(owners[number], own) for number, own in pack.unpacked(results).items()])
                        progress.advance(len(results))

    def _store(self, results: Sequence[tuple[Work, list[WindowResult]]]) -> None:
        with self._database.write() as connection:
            for work, own in results:
                work.store(connection, own)
        for work, _ in results:
            if work.is_done:  # while the workers go on with the others
                self._finish(work)

    def _on_workers(self, windows: Windows, method: Method, estimators: tuple[str, ...]) -> Iterator[WindowResult]:
        return chain.from_iterable(self._runner.run(Job(windows, method, estimators)))

    def _finish(self, work: Work) -> None:
        for report in _running([work.report]):
            with _failing([report]):
                work.sum_up()
                update_sectors(self._database, report.universe, self._on_workers)
                with self._database.write() as connection:
                    if newest := newest_value(connection, report.universe):
                        forecast(connection, report.universe, newest.date)
                    self._sum_up(connection, report, newest)
                    report.finish("incomplete" if report.has_trouble else "succeeded")
                    raise_alerts(connection, self._settings, report.universe)

    def _sum_up(self, connection: sa.Connection, report: Report, newest: Publication | None) -> None:
        universe, scope, due = report.universe, self._scope, calendar.last_finished_session(calendar.now())
        is_due = source_of(universe).is_live(universe) and scope.fetch and (scope.end or due) >= due
        is_late = is_due and not report.has_trouble and (newest.date if newest else date.min) < due
        standing = load_days(connection, universe, due, due) if is_late else []
        if universe.sector and not load_spells(connection, universe):
            report.trouble(f"No member is known to be in the sector {universe.sector!r}.")
        elif is_late and not standing and universe.follow:
            report.trouble(f"The followed files do not hold {due} yet.")
        elif standing and standing[0].reason:
            report.trouble(f"{due} has no value yet: {standing[0].reason}.")
        latest = f"The newest is {newest.dimension}, for {newest.date}." if newest else "There is no value yet."
        log.info("%s: %d dates published, %d revised. %s", universe.name, report.published, report.revised, latest)


def _running(reports: Sequence[Report]) -> list[Report]:
    return [report for report in reports if report.state == "running"]


@contextmanager
def _failing(reports: Sequence[Report]) -> Iterator[None]:
    """An error ends these runs, and the other universes still get their night."""
    try:
        yield
    except DisconnectedError:
        raise
    except Exception as error:
        is_explained = isinstance(error, MarketdimError)
        for report in _running(reports) or reports:  # a run's end may have been rolled back
            try:
                report.finish("failed", str(error) if is_explained else type(error).__name__)
            except DatabaseError:
                raise error from None
            log.error("%s: the update failed: %s", report.universe.name, error, exc_info=not is_explained)

"""One run does the backfill, the nightly update and the recovery from a crash."""

import logging
import time
from collections.abc import Callable
from contextlib import closing

from app import calendar
from app.alerts.delivery import deliver_alerts
from app.alerts.triggers import raise_alerts
from app.runs.report import Report
from app.runs.scope import Scope
from app.settings import Settings
from app.sources import source_of
from app.storage.database import Database, DatabaseError, DisconnectedError, open_database
from app.storage.days import load_days
from app.storage.publications import newest_value
from app.storage.universes import Universe, chosen_universes, get_universe
from app.update.compute import compute
from app.update.outlook import forecast
from app.update.review import review
from marketdim.errors import MarketdimError
from workers.runner import Runner

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 120


def update(settings: Settings, scope: Scope, prepare: Callable[[], None] = lambda: None) -> bool:
    """Whether all that was asked for is now stored. `prepare` runs first, while a worker starts."""
    reports: list[Report] = []
    with Runner(
        settings.compute, on_wait=lambda reason: reports[-1].wait(reason), on_note=lambda note: reports[-1].note(note)
    ) as runner:
        runner.warm_up()
        prepare()
        give_up_at = None
        while True:
            try:
                with closing(open_database(settings)) as database:
                    with database.exclusive() as locked:
                        give_up_at = None
                        reports.clear()
                        for universe in _chosen(locked, scope):
                            reports.append(Report(locked, universe))
                            _run(settings, locked, universe, scope, runner, reports[-1])
                    deliver_alerts(settings, database)
                return all(report.state == "succeeded" for report in reports)
            except DisconnectedError as error:  # the lock went with the connection, so the run starts again
                if give_up_at is None:
                    give_up_at = time.monotonic() + RECONNECT_SECONDS
                    log.warning("%s Trying again for up to %d seconds.", error, RECONNECT_SECONDS)
                if time.monotonic() > give_up_at:
                    raise
                time.sleep(1)


def _chosen(database: Database, scope: Scope) -> list[Universe]:
    with database.read() as connection:
        return sorted(chosen_universes(connection, scope.universe), key=lambda each: source_of(each).is_remote)


def _run(
    settings: Settings, database: Database, universe: Universe, scope: Scope, runner: Runner, report: Report
) -> None:
    try:
        if scope.fetch:
            _fetch(settings, database, universe, scope, report)
        with database.write() as connection:
            universe = get_universe(connection, universe.name)
            notes = review(connection, universe)
        for note in notes:
            report.note(note)
        compute(database, universe, scope, runner, report)
        report.end_bar()
        with database.write() as connection:
            forecast(connection, universe)
        _sum_up(database, universe, scope, report)
        report.finish("incomplete" if report.has_trouble else "succeeded")
        with database.write() as connection:
            raise_alerts(connection, settings, universe)
    except DisconnectedError:
        raise
    except Exception as error:  # the other universes still get their night
        is_explained = isinstance(error, MarketdimError)
        try:
            report.finish("failed", str(error) if is_explained else type(error).__name__)
        except DatabaseError:
            raise error from None
        log.error("%s: the update failed: %s", universe.name, error, exc_info=not is_explained)


def _fetch(settings: Settings, database: Database, universe: Universe, scope: Scope, report: Report) -> None:
    try:
        source_of(universe).fetch(settings, database, universe, scope, report)
    except DatabaseError:
        raise
    except (MarketdimError, OSError) as error:  # what is stored already can still be computed
        report.trouble(str(error))
    except Exception as error:  # one universe's odd file must not keep the others from their night
        report.trouble(f"The prices cannot be read: {error!r}.")


def _sum_up(database: Database, universe: Universe, scope: Scope, report: Report) -> None:
    with database.read() as connection:
        newest = newest_value(connection, universe)
        due = calendar.last_finished_session(calendar.now())
        is_due = source_of(universe).is_live(universe) and scope.fetch and (scope.end or due) >= due
        standing = load_days(connection, universe, due, due) if is_due else []
    if is_due and not report.has_trouble and (newest is None or newest.date < due):
        if not standing and universe.follow:
            report.trouble(f"The followed files do not hold {due} yet.")
        elif standing and standing[0].reason:
            report.trouble(f"{due} has no value yet: {standing[0].reason}.")
    latest = f"The newest is {newest.dimension}, for {newest.date}." if newest else "There is no value yet."
    log.info("%s: %d dates published, %d revised. %s", universe.name, report.published, report.revised, latest)

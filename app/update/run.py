"""One run does the backfill, the nightly update and the recovery from a crash."""

import logging
import time
from collections.abc import Callable, Collection
from contextlib import closing

from app.alerts.delivery import deliver_alerts
from app.runs.scope import Scope
from app.settings import Settings
from app.sources import source_of
from app.storage.database import Database, DisconnectedError, open_database
from app.storage.runs import end_dead_runs
from app.storage.universes import chosen_universes
from app.update.night import Night
from workers.runner import Runner

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 120


def update(settings: Settings, scope: Scope) -> bool:
    """Whether all that was asked for is now stored."""
    with Runner(settings.compute) as runner:
        runner.warm_up()
        return _update(settings, scope, runner)


def change_and_compute(settings: Settings, change: Callable[[Database], Collection[str]]) -> bool:
    """`change` runs while a worker starts, and returns the names of the universes that it bears on."""
    with Runner(settings.compute) as runner:
        runner.warm_up()
        with closing(open_database(settings)) as database:
            names = change(database)
        return _update(settings, Scope(fetch=False), runner, names)


def _update(settings: Settings, scope: Scope, runner: Runner, among: Collection[str] | None = None) -> bool:
    give_up_at = None
    while True:
        try:
            with closing(open_database(settings)) as database:
                with database.exclusive() as locked:
                    give_up_at = None
                    is_complete = _run(settings, locked, scope, runner, among)
                deliver_alerts(settings, database)
            return is_complete
        except DisconnectedError as error:  # the lock went with the connection, so the run starts again
            if give_up_at is None:
                give_up_at = time.monotonic() + RECONNECT_SECONDS
                log.warning("%s Trying again for up to %d seconds.", error, RECONNECT_SECONDS)
            if time.monotonic() > give_up_at:
                raise
            time.sleep(1)


def _run(settings: Settings, database: Database, scope: Scope, runner: Runner, among: Collection[str] | None) -> bool:
    with database.write() as connection:
        chosen = [each for each in chosen_universes(connection, scope.universe) if among is None or each.name in among]
        end_dead_runs(connection)
    night = Night(settings, database, scope, runner)
    local = night.run([each for each in chosen if not source_of(each).is_remote])
    return night.run([each for each in chosen if source_of(each).is_remote]) and local

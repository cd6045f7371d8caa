"""When runs start: at start-up, after each close, and again while something is missing."""

import logging
import os
import subprocess
import sys
import threading
from datetime import date, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from app import calendar
from app.alerts.delivery import deliver_alerts
from app.alerts.receivers import receivers_of
from app.alerts.triggers import raise_stale_alert
from app.settings import Settings
from app.sources import source_of
from app.storage.database import Database, DatabaseError
from app.storage.deliveries import forget_refusals
from app.storage.runs import recent_runs
from app.storage.universes import all_universes
from workers.lifeline import OWN_GROUP
from workers.local import LocalWorkers

log = logging.getLogger(__name__)

FIRST_RETRY, LAST_RETRY = timedelta(seconds=30), timedelta(hours=1)
WATCH_EVERY = 30  # seconds; also the pause before an alert is sent again


class Scheduler:
    """Runs are child processes, which take their settings from the environment with `overrides` on top."""

    def __init__(self, settings: Settings, database: Database, overrides: dict[str, str] | None = None) -> None:
        if settings.device == "cuda" and not settings.cluster:
            LocalWorkers(settings.compute).close()  # no run could succeed without a GPU, so say so at once
        self._settings, self._database = settings, database
        self._environment = os.environ | (overrides or {})
        self._jobs = BackgroundScheduler(
            timezone=calendar.NEW_YORK, job_defaults={"misfire_grace_time": None, "coalesce": True}
        )
        self._one_run = threading.Lock()
        self._stopping = threading.Event()
        self._delivery: threading.Thread | None = None
        self._retry_after = FIRST_RETRY
        self._tried: set[int] = set()
        self._covered: date | None = None  # the last finished day when the last run began

    def start(self) -> None:
        at = self._settings.update_at
        self._jobs.add_job(self._nightly, "cron", hour=at.hour, minute=at.minute, second=at.second, max_instances=2)
        self._jobs.add_job(self._run)
        # This also wakes the scheduler to look at the clock: timers stand still while a laptop sleeps.
        self._jobs.add_job(self._watch, "interval", seconds=WATCH_EVERY, next_run_time=calendar.now())
        self._jobs.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._jobs.running:
            with self._one_run:
                self._jobs.shutdown(wait=False)

    def _nightly(self) -> None:
        """A run may be late, after a laptop's sleep, so what counts is whether a day has finished since the last."""
        if calendar.last_finished_session(calendar.now()) != self._covered:
            self._retry_after = FIRST_RETRY
            self._run()

    def _run(self) -> None:
        with self._one_run:
            if self._stopping.is_set():
                return
            self._covered = calendar.last_finished_session(calendar.now())
            complete = self._run_child()
            if self._stopping.is_set():
                return
            if complete:
                self._retry_after = FIRST_RETRY
                return
            log.warning("Trying again in %d seconds.", self._retry_after.total_seconds())
            when = calendar.now() + self._retry_after
            self._jobs.add_job(self._run, "date", run_date=when, id="retry", replace_existing=True, max_instances=2)
            self._retry_after = min(2 * self._retry_after, LAST_RETRY)

    def _run_child(self) -> bool:
        # -P keeps the current folder, which may hold a user's own app.py, off the path. Ctrl-C is for the parent.
        command = [sys.executable, "-P", "-m", "app.update"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=self._environment, start_new_session=True, creationflags=OWN_GROUP
        ) as child:
            while child.poll() is None and not self._stopping.wait(0.1):
                pass
            child.kill()  # closing its pipe would not end one that is stopped
        return child.returncode == 0

    def _watch(self) -> None:
        """Starts a run for a new universe, and sees to alerts, which a run that hangs would not."""
        try:
            with self._database.read() as connection:
                universes = all_universes(connection)
                live = [universe for universe in universes if source_of(universe).is_live(universe)]
                awaited = {each.id: each for each in [*live, *(each for each in universes if each.parent_id)]}
                new = {number for number, it in awaited.items() if not recent_runs(connection, it, 1)} - self._tried
            if new and self._covered and not self._one_run.locked():
                self._tried |= new
                self._jobs.add_job(self._run)
            for universe in live if receivers_of(self._settings) else ():
                with self._database.write() as connection:
                    raise_stale_alert(connection, self._settings, universe)
        except DatabaseError as error:
            log.warning("%s", error)
            return
        if receivers_of(self._settings) and not (self._delivery and self._delivery.is_alive()):
            # A daemon, so that shutdown does not wait for the receiver. An alert that is cut off is sent again.
            self._delivery = threading.Thread(target=self._deliver, args=(self._delivery is None,), daemon=True)
            self._delivery.start()

    def _deliver(self, is_first: bool) -> None:
        try:
            if is_first:  # a restart is how users say that they have mended the receiver
                with self._database.write() as connection:
                    forget_refusals(connection)
            deliver_alerts(self._settings, self._database)
        except DatabaseError as error:
            log.warning("%s", error)

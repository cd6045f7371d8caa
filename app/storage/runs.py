"""The history of update runs, and the estimates that failed in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa

from app import calendar
from app.storage import locks
from app.storage.schema import failures, runs
from app.storage.universes import Universe
from marketdim.results import WindowResult

# incomplete: it did what it could, and some prices or estimates are still missing
RunState = Literal["running", "succeeded", "incomplete", "failed", "interrupted"]


@dataclass(frozen=True)
class Run:
    id: int
    started_at: datetime
    finished_at: datetime | None
    state: RunState
    activity: str | None  # while it runs: what `done` and `total` count, or what it waits for
    done: int
    total: int
    published: int  # dates that got their first answer
    revised: int
    message: str | None


@dataclass(frozen=True)
class Failure:
    date: date
    estimator: str
    error: str
    failed_at: datetime


_START = runs.insert().returning(runs.c.id)
_CHANGE = runs.update().where(runs.c.id == sa.bindparam("run"))
_FORGET_FAILURES = failures.delete().where(
    failures.c.universe_id == sa.bindparam("universe"), failures.c.date.in_(sa.bindparam("dates", expanding=True))
)


def end_dead_runs(connection: sa.Connection) -> None:
    """Call on taking the run lock, which proves that any other run has died."""
    connection.execute(runs.update().where(runs.c.state == "running").values(state="interrupted", activity=None))


def start_run(connection: sa.Connection, universe: Universe) -> int:
    row = {"universe_id": universe.id, "started_at": calendar.now(), "state": "running"}
    return connection.execute(_START, row).scalar_one()


def change_runs(connection: sa.Connection, run_ids: Sequence[int], **columns: Any) -> None:
    connection.execute(_CHANGE, [columns | {"run": run} for run in run_ids])


def recent_runs(connection: sa.Connection, universe: Universe, limit: int) -> list[Run]:
    """Newest first."""
    columns = (column for column in runs.c if column is not runs.c.universe_id)
    query = sa.select(*columns).where(runs.c.universe_id == universe.id).order_by(runs.c.id.desc()).limit(limit)
    found = [Run(*row) for row in connection.execute(query)]
    if found and found[0].state == "running" and not locks.is_held(connection, locks.RUN):
        found[0] = replace(found[0], state="interrupted", activity=None)
    return found


def record_failures(connection: sa.Connection, universe: Universe, results: Sequence[WindowResult]) -> None:
    """The results' failures take the place of their dates' earlier ones."""
    connection.execute(_FORGET_FAILURES, {"universe": universe.id, "dates": [result.day for result in results]})
    rows = [
        {"date": result.day, "estimator": estimator, "error": error}
        for result in results
        for estimator, error in result.failures.items()
    ]
    if rows:
        connection.execute(failures.insert().values(universe_id=universe.id, failed_at=calendar.now()), rows)


def load_failures(connection: sa.Connection, universe: Universe, limit: int) -> list[Failure]:
    """Newest date first."""
    columns = (column for column in failures.c if column is not failures.c.universe_id)
    query = sa.select(*columns).where(failures.c.universe_id == universe.id).order_by(failures.c.date.desc())
    return [Failure(*row) for row in connection.execute(query.limit(limit))]

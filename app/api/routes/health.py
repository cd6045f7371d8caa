"""Whether the service works, and whether its values are up to date."""

from datetime import date, datetime, time
from typing import Annotated, Literal

import sqlalchemy as sa
from fastapi import Query
from pydantic import BaseModel, Field

from app import calendar
from app.api.parameters import UniverseName
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.freshness import freshness
from app.queries.snapshots import Snapshot
from app.sources import source_of
from app.storage.deliveries import Undelivered, undelivered_alerts
from app.storage.runs import Failure, Run, load_failures, recent_runs
from app.storage.universes import SourceName, all_universes, get_universe

router = new_router(tag="Health")

MAX_FAILURES = 50


class Alive(BaseModel):
    status: Literal["ok"]


class Progress(BaseModel):
    activity: str = Field(description="What the run is counting, or what it waits for.")
    done: int
    total: int


class MembersList(BaseModel):
    checked_at: datetime | None = Field(description="Null while only the history shipped with marketdim is in use.")
    age_days: int | None


class Status(BaseModel):
    universe: str
    source: SourceName
    latest_date: date | None = Field(description="The newest date that has a value.")
    expected_date: date | None = Field(description="The date that is due; null where no new values are expected.")
    stale: bool
    stale_reason: str | None
    dates: int = Field(description="How many dates have a value.")
    pending_from: date | None = Field(description="The oldest date whose first value is still to come.")
    forecast_origin: date | None = Field(description="The date from which the newest forecast was made.")
    progress: Progress | None = Field(description="Null unless a run is at work on this universe.")
    last_run: Run | None
    members_list: MembersList | None = Field(description="Null unless the universe follows the public list.")
    failures: list[Failure] = Field(description=f"Estimates that failed, for the newest {MAX_FAILURES} at most.")
    alerts: Undelivered


@router.get("/v1/status", response_model=Status)
async def status(service: Shared, universe: UniverseName = None) -> Reply:
    """Whether the newest value is the one that is due, and what the update is doing."""
    snapshot = await service.snapshot(universe)
    return Reply.of(await service.read(lambda connection: _status(connection, snapshot, service.settings.update_at)))


@router.get("/v1/runs", response_model=list[Run])
async def runs(
    service: Shared, universe: UniverseName = None, limit: Annotated[int, Query(ge=1, le=1000)] = 20
) -> Reply:
    """The update runs, newest first."""
    name, usual = universe or None, service.usual_universe
    return Reply.of(
        await service.read(lambda connection: recent_runs(connection, get_universe(connection, name, usual), limit))
    )


@router.get("/healthz")
async def liveness() -> Alive:
    """The process answers."""
    return Alive(status="ok")


@router.get("/readyz")
async def readiness(service: Shared) -> Alive:
    """The database answers too. A backfill or a stale value does not make the service unready."""
    await service.read(all_universes)
    return Alive(status="ok")


def _status(connection: sa.Connection, snapshot: Snapshot, update_at: time) -> Status:
    """The dates come from the snapshot, so that whatever this names can be asked for at once."""
    universe, history = snapshot.universe, snapshot.history
    fresh = freshness(connection, universe, update_at)
    run, checked_at = fresh.last_run, universe.members_checked_at
    progress = None
    if run and run.state == "running":
        progress = Progress(activity=run.activity or "starting", done=run.done, total=run.total)
    members = MembersList(checked_at=checked_at, age_days=(calendar.now() - checked_at).days if checked_at else None)
    return Status(
        universe=universe.name,
        source=universe.source,
        latest_date=history.valued[-1] if history.valued else None,
        expected_date=fresh.expected,
        stale=snapshot.stale_reason is not None,
        stale_reason=snapshot.stale_reason,
        dates=len(history.valued),
        pending_from=history.unsettled_from,
        forecast_origin=snapshot.last_origin,
        progress=progress,
        last_run=run,
        members_list=members if source_of(universe).has_public_members(universe) else None,
        failures=load_failures(connection, universe, MAX_FAILURES),
        alerts=undelivered_alerts(connection, universe),
    )

"""The alerts and the morning note."""

from typing import Annotated

import sqlalchemy as sa
from fastapi import Query
from fastapi.responses import HTMLResponse

from app.api.parameters import DateInQuery, OnlyUniverse, date_query
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.alerts import Alerts, list_alerts
from app.report.note import write_note
from app.report.page import as_html

router = new_router(tag="Alerts")

MOST_DATES = 200_000  # that one request for the note reads, of all universes together


@router.get("/v1/alerts", response_model=Alerts)
async def alerts(
    service: Shared, universe: OnlyUniverse = None, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> Reply:
    """The users' rules, and the newest alerts with their delivery."""
    return Reply.of(await service.read(lambda connection: list_alerts(connection, universe, limit)))


@router.get("/report", response_class=HTMLResponse)
async def report(
    service: Shared, date: Annotated[DateInQuery, date_query("The close to report on; by default, the newest.")] = None
) -> Reply:
    """The morning note for all universes, as one self-contained page."""

    def page(connection: sa.Connection) -> bytes:
        return as_html(write_note(connection, date, service.settings.update_at, service.usual_universe, MOST_DATES))

    return Reply(await service.read(page, slow=True), "text/html")

"""Alerts, kept until they are delivered and afterwards."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from app import calendar
from app.storage.schema import alerts
from app.storage.universes import Universe


def add_alert(connection: sa.Connection, universe: Universe, payload: dict[str, Any]) -> None:
    """An alert whose id is stored already is not added again, even by two processes at once."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects.sqlite import insert
    else:
        from sqlalchemy.dialects.postgresql import insert  # type: ignore[assignment]
    row = {"id": payload["id"], "universe_id": universe.id, "raised_at": calendar.now(), "payload": payload}
    connection.execute(insert(alerts).on_conflict_do_nothing(), row)


def undelivered_alerts(connection: sa.Connection) -> list[dict[str, Any]]:
    """Their payloads, oldest first."""
    query = sa.select(alerts.c.payload).where(alerts.c.delivered_at.is_(None)).order_by(alerts.c.raised_at, alerts.c.id)
    return list(connection.scalars(query))


def claim_alert(connection: sa.Connection, alert_id: str, until: datetime) -> bool:
    """Whether this process may send it. The claim of a process that dies runs out."""
    free = sa.or_(alerts.c.claimed_until.is_(None), alerts.c.claimed_until < calendar.now())
    claim = alerts.update().where(alerts.c.id == alert_id, alerts.c.delivered_at.is_(None), free)
    return connection.execute(claim.values(claimed_until=until, attempts=alerts.c.attempts + 1)).rowcount == 1


def release_alert(connection: sa.Connection, alert_id: str, delivered: bool) -> None:
    outcome = {"claimed_until": None} | ({"delivered_at": calendar.now()} if delivered else {})
    connection.execute(alerts.update().where(alerts.c.id == alert_id).values(outcome))

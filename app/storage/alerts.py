"""Alerts, kept until they are delivered and afterwards."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from app import calendar
from app.storage.schema import alerts
from app.storage.universes import Universe


@dataclass(frozen=True)
class Undelivered:
    """A universe's alerts that have not arrived, and why the last attempts failed."""

    waiting: int
    waiting_reason: str | None
    refused: int
    refused_reason: str | None


def add_alert(connection: sa.Connection, universe: Universe, payload: dict[str, Any]) -> None:
    """An alert whose id is stored already is not added again, even by two processes at once."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects.sqlite import insert
    else:
        from sqlalchemy.dialects.postgresql import insert  # type: ignore[assignment]
    row = {"id": payload["id"], "universe_id": universe.id, "raised_at": calendar.now(), "payload": payload}
    connection.execute(insert(alerts).on_conflict_do_nothing(), row)


def alerts_to_send(connection: sa.Connection, webhook: str) -> list[dict[str, Any]]:
    """Their payloads, oldest first. `webhook` is a digest of the URL; what another one refused is included."""
    query = sa.select(alerts.c.payload).where(_is_due(webhook)).order_by(alerts.c.raised_at, alerts.c.id)
    return list(connection.scalars(query))


def claim_alert(connection: sa.Connection, alert_id: str, webhook: str, until: datetime) -> bool:
    """Whether this process may send it. The claim of a process that dies runs out."""
    free = sa.or_(alerts.c.claimed_until.is_(None), alerts.c.claimed_until < calendar.now())
    claim = alerts.update().where(alerts.c.id == alert_id, _is_due(webhook), free)
    return connection.execute(claim.values(claimed_until=until, attempts=alerts.c.attempts + 1)).rowcount == 1


def release_alert(connection: sa.Connection, alert_id: str, failure: str | None, refused_by: str | None) -> None:
    """Without a `failure`, it was delivered."""
    outcome = {"failure": failure, "refused_by": refused_by} | ({} if failure else {"delivered_at": calendar.now()})
    connection.execute(alerts.update().where(alerts.c.id == alert_id).values(claimed_until=None, **outcome))


def forget_refusals(connection: sa.Connection) -> None:
    """Refused alerts get one more attempt."""
    connection.execute(alerts.update().where(alerts.c.refused_by.is_not(None)).values(refused_by=None))


def undelivered_alerts(connection: sa.Connection, universe: Universe) -> Undelivered:
    query = sa.select(alerts.c.failure, alerts.c.refused_by).order_by(alerts.c.raised_at, alerts.c.id)
    rows = connection.execute(query.where(alerts.c.universe_id == universe.id, alerts.c.delivered_at.is_(None))).all()
    waiting = [row.failure for row in rows if not row.refused_by]
    refused = [row.failure for row in rows if row.refused_by]
    # Only the oldest of those that wait is tried while the receiver is down.
    return Undelivered(len(waiting), next(filter(None, waiting), None), len(refused), refused[-1] if refused else None)


def _is_due(webhook: str) -> sa.ColumnElement[bool]:
    return sa.and_(alerts.c.delivered_at.is_(None), alerts.c.refused_by.is_distinct_from(webhook))


def count_alerts(connection: sa.Connection, universe: Universe, id_start: str) -> int:
    which = alerts.c.universe_id == universe.id, alerts.c.id.startswith(id_start)
    return connection.scalar(sa.select(sa.func.count()).where(*which)) or 0

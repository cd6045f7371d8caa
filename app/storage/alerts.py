"""The alerts that were raised, kept for good."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from app import calendar
from app.storage.deliveries import Receivers, State, queue
from app.storage.schema import alerts, deliveries
from app.storage.universes import Universe

_DATE = alerts.c.payload["date"].as_string()


@dataclass(frozen=True)
class Delivery:
    receiver: str  # a digest of its address
    service: str
    state: State
    attempts: int
    delivered_at: datetime | None
    failure: str | None  # of the last attempt


@dataclass(frozen=True)
class StoredAlert:
    raised_at: datetime
    payload: dict[str, Any]
    deliveries: Sequence[Delivery]


def add_alert(connection: sa.Connection, universe: Universe, payload: dict[str, Any], receivers: Receivers) -> None:
    """An alert whose id is stored already is not added again, even by two processes at once."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects.sqlite import insert
    else:
        from sqlalchemy.dialects.postgresql import insert  # type: ignore[assignment]
    row = {"id": payload["id"], "universe_id": universe.id, "raised_at": calendar.now(), "payload": payload}
    if connection.scalar(insert(alerts).values(row).on_conflict_do_nothing().returning(alerts.c.id)):
        queue(connection, payload["id"], receivers)


def has_alert(connection: sa.Connection, alert_id: str) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(alerts.c.id == alert_id))))


def count_alerts(connection: sa.Connection, universe: Universe, id_start: str) -> int:
    which = alerts.c.universe_id == universe.id, alerts.c.id.startswith(id_start)
    return connection.scalar(sa.select(sa.func.count()).where(*which)) or 0


def newest_alerts(connection: sa.Connection, universe: Universe | None, limit: int) -> list[StoredAlert]:
    """Of one universe, or of all."""
    query = alerts.select().order_by(alerts.c.raised_at.desc(), alerts.c.id.desc()).limit(limit)
    rows = connection.execute(query.where(alerts.c.universe_id == universe.id) if universe else query).all()
    columns = deliveries.c.alert_id, *(deliveries.c[field.name] for field in fields(Delivery))
    sent = sa.select(*columns).where(deliveries.c.alert_id.in_(row.id for row in rows))
    by_alert = defaultdict(list)
    for alert_id, *delivery in connection.execute(sent.order_by(deliveries.c.service, deliveries.c.receiver)):
        by_alert[alert_id].append(Delivery(*delivery))
    return [StoredAlert(row.raised_at, row.payload, by_alert[row.id]) for row in rows]


def alerts_about(connection: sa.Connection, start: date, end: date) -> list[dict[str, Any]]:
    """The payloads of those whose own date lies between these, both included; the newest first."""
    query = sa.select(alerts.c.payload).where(_DATE.between(str(start), str(end)))
    return list(connection.scalars(query.order_by(_DATE.desc(), alerts.c.raised_at, alerts.c.id)))

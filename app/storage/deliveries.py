"""Where each alert stands with each receiver, which is known by a digest of its address."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from app import calendar
from app.storage.schema import alerts, deliveries
from app.storage.universes import Universe

State = Literal["waiting", "delivered", "refused", "dropped"]  # dropped: its address was removed, and none replaced it
Receivers = Mapping[str, str]  # digest -> service

_OLDEST_FIRST = alerts.c.raised_at, alerts.c.id
_UNDELIVERED = deliveries.c.state.in_(["waiting", "refused", "dropped"])  # a list, so that the index serves


@dataclass(frozen=True)
class Undelivered:
    """A universe's alerts that some receiver has not got, and why the last attempts failed."""

    waiting: int
    waiting_reason: str | None
    refused: int
    refused_reason: str | None


def queue(connection: sa.Connection, alert_id: str, receivers: Receivers) -> None:
    if rows := [{"receiver": digest, "service": service} for digest, service in receivers.items()]:
        connection.execute(deliveries.insert().values(alert_id=alert_id, state="waiting"), rows)


def any_undelivered(connection: sa.Connection) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(_UNDELIVERED))))


def follow_addresses(connection: sa.Connection, receivers: Receivers) -> None:
    """What a former address never got goes to one that was set since, of the same service if there is one."""
    is_set = deliveries.c.receiver.in_(receivers)
    connection.execute(deliveries.update().where(deliveries.c.state == "dropped", is_set).values(state="waiting"))
    left = deliveries.select().where(deliveries.c.state.in_(["waiting", "refused"]), ~is_set).with_for_update()
    rows = connection.execute(left.order_by(deliveries.c.alert_id, deliveries.c.receiver)).all()
    for row in sorted(rows, key=lambda row: row.service not in receivers.values()):
        served = set(connection.scalars(sa.select(deliveries.c.receiver).where(deliveries.c.alert_id == row.alert_id)))
        heirs = sorted(receivers.keys() - served, key=lambda digest: (receivers[digest] != row.service, digest))
        fate = {"state": "waiting", "receiver": heirs[0], "service": receivers[heirs[0]]} if heirs else {}
        connection.execute(_change(row.alert_id, row.receiver).values(fate or {"state": "dropped"}))


def waiting_for(connection: sa.Connection, receiver: str) -> list[dict[str, Any]]:
    """The alerts' payloads, oldest first."""
    query = sa.select(alerts.c.payload).join(deliveries).order_by(*_OLDEST_FIRST)
    return list(connection.scalars(query.where(deliveries.c.receiver == receiver, deliveries.c.state == "waiting")))


def claim(connection: sa.Connection, alert_id: str, receiver: str, until: datetime) -> bool:
    """Whether this process may send it. The claim of a process that dies runs out."""
    free = sa.or_(deliveries.c.claimed_until.is_(None), deliveries.c.claimed_until < calendar.now())
    taken = _change(alert_id, receiver).where(deliveries.c.state == "waiting", free)
    return connection.execute(taken.values(claimed_until=until, attempts=deliveries.c.attempts + 1)).rowcount == 1


def release(connection: sa.Connection, alert_id: str, receiver: str, state: State, failure: str | None) -> None:
    outcome = {"state": state, "failure": failure, "delivered_at": calendar.now() if state == "delivered" else None}
    connection.execute(_change(alert_id, receiver).values(claimed_until=None, **outcome))


def forget_refusals(connection: sa.Connection, receiver: str | None = None) -> None:
    """The alerts that this receiver refused, or any, get one more attempt."""
    refused = deliveries.update().where(deliveries.c.state == "refused").values(state="waiting")
    connection.execute(refused.where(deliveries.c.receiver == receiver) if receiver else refused)


def undelivered_alerts(connection: sa.Connection, universe: Universe) -> Undelivered:
    query = deliveries.select().join(alerts).where(alerts.c.universe_id == universe.id, _UNDELIVERED)
    rows = connection.execute(query.order_by(*_OLDEST_FIRST, deliveries.c.service)).all()

    def standing(state: State) -> tuple[int, str | None]:
        """Each receiver's last failure. Only the oldest alert that waits is tried while a receiver is down."""
        own = [row for row in rows if row.state == state]
        failures = {row.receiver: row.failure for row in own if row.failure}
        return len({row.alert_id for row in own}), " ".join(failures.values()) or None

    return Undelivered(*standing("waiting"), *standing("refused"))


def _change(alert_id: str, receiver: str) -> sa.Update:
    return deliveries.update().where(deliveries.c.alert_id == alert_id, deliveries.c.receiver == receiver)

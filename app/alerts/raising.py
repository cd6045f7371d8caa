"""Storing one alert, with why its date's value moved, for every receiver."""

import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from app.alerts.receivers import Receiver
from app.queries.explanation import explain
from app.storage.alerts import add_alert, has_alert
from app.storage.publications import load_publications
from app.storage.universes import Universe


@dataclass(frozen=True)
class Outbox:
    connection: sa.Connection
    universe: Universe
    receivers: Sequence[Receiver]

    def add(self, kind: str, day: date, text: str, subject: str | None = None, **facts: Any) -> None:
        """An alert of the same kind, day and subject is raised once."""
        subject = f"{self.universe.id} {self.universe.name} {subject}"
        alert_id = f"{kind}-{day}-{hashlib.sha256(subject.encode()).hexdigest()[:12]}"
        if has_alert(self.connection, alert_id):
            return
        value = load_publications(self.connection, self.universe, day, day)[-1]
        if value.state == "published":
            why = explain(self.connection, self.universe, day, None).summary
        else:
            why = f"That date has no value: {value.reason}."
        why = f"As of {day}: {why}" if kind == "stale" else why
        payload = {
            "id": alert_id,
            # Slack would read <…> as a link or a mention, and * or _ as emphasis.
            "text": html.escape(f"marketdim, {self.universe.name}: {text} {why}", quote=False),
            "mrkdwn": False,
            "kind": kind,
            "universe": self.universe.name,
            "date": day,
            "dimension": value.dimension,
            "why": why,
        }
        receivers = {each.digest: each.service for each in self.receivers}
        add_alert(self.connection, self.universe, payload | facts, receivers)

"""The rules, and the alerts that were raised, as people read them."""

import html
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.storage.alerts import Delivery, newest_alerts
from app.storage.rules import load_rules
from app.storage.universes import get_universe


class AlertRule(BaseModel):
    name: str
    universe: str
    rule: str
    holds: bool = Field(description="Whether it is true on the newest date that was checked.")
    added_at: datetime


class Alert(BaseModel):
    id: str
    kind: Literal["rule", "regime", "stale", "excluded", "doubt"]
    universe: str
    date: date
    dimension: int | None
    name: str | None = Field(None, description="Of the rule that raised it.")
    text: str = Field(description="What moved and why, as plain text.")
    raised_at: datetime
    deliveries: Sequence[Delivery] = Field(description="One for each receiver that was set when it was raised.")


class Alerts(BaseModel):
    rules: list[AlertRule]
    alerts: list[Alert] = Field(description="Newest first.")


def list_alerts(connection: sa.Connection, name: str | None, limit: int) -> Alerts:
    """Of the universe that is named, or of all."""
    universe = get_universe(connection, name) if name else None
    return Alerts(
        rules=[AlertRule(**vars(each)) for each in load_rules(connection, universe)],
        alerts=[
            Alert.model_validate(each.payload | vars(each) | {"text": plain_text(each.payload)})
            for each in newest_alerts(connection, universe, limit)
        ],
    )


def plain_text(payload: dict[str, Any]) -> str:
    """The stored `text` is escaped for Slack."""
    return html.unescape(payload["text"])

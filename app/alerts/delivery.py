"""Posting stored alerts to the webhook. Its URL is a secret, so no error's own text is logged."""

import logging
from datetime import timedelta
from typing import Any

from app import calendar
from app.settings import Settings
from app.storage.alerts import claim_alert, release_alert, undelivered_alerts
from app.storage.database import Database

log = logging.getLogger(__name__)

TIMEOUT = 10


def deliver_alerts(settings: Settings, database: Database) -> None:
    """Oldest first. One that the receiver does not accept stays for the next call."""
    if settings.webhook_url is None:
        return
    with database.read() as connection:
        waiting = undelivered_alerts(connection)
    for payload in waiting:
        with database.write() as connection:
            if not claim_alert(connection, payload["id"], calendar.now() + timedelta(seconds=3 * TIMEOUT)):
                return  # another process is at it, and keeps the order
        status = _post(settings.webhook_url.get_secret_value(), payload)
        with database.write() as connection:
            release_alert(connection, payload["id"], delivered=status is not None and status < 300)
        if status is None or status >= 500 or status == 429:
            return  # the receiver is down, rather than refusing this one alert


def _post(url: str, payload: dict[str, Any]) -> int | None:
    import httpx2  # most runs have nothing to send

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # it logs each request's URL
    try:
        status = httpx2.post(url, json=payload, headers={"Idempotency-Key": payload["id"]}, timeout=TIMEOUT).status_code
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        log.warning("The webhook cannot be reached (%s). Alert %s is kept.", type(error).__name__, payload["id"])
        return None
    if status >= 300:
        log.warning("The webhook answered with status %d. Alert %s is kept.", status, payload["id"])
    return status

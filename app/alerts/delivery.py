"""Posting stored alerts to the webhook. Its URL is a secret, so no error's own text is logged or stored."""

import asyncio
import hashlib
import logging
import time
from datetime import timedelta
from typing import Any, NamedTuple

from app import calendar
from app.settings import Settings
from app.storage.alerts import alerts_to_send, claim_alert, forget_refusals, release_alert
from app.storage.database import Database

log = logging.getLogger(__name__)

TIMEOUT: float = 10  # seconds for a whole request
ROUND_SECONDS: float = 20  # after which no further alert is begun, since a run waits for this
TRY_LATER = (408, 409, 423, 425, 429)  # any other status from 300 to 499 would be the same the next time


class Setback(NamedTuple):
    reason: str
    is_final: bool = False


def deliver_alerts(settings: Settings, database: Database) -> None:
    """Oldest first. A refused alert rests until the URL changes or the receiver accepts another one."""
    if settings.webhook_url is None:
        return
    url, stop_at = settings.webhook_url.get_secret_value(), time.monotonic() + ROUND_SECONDS
    webhook = hashlib.sha256(url.encode()).hexdigest()[:8]  # enough to see a change, too little to confirm a guess
    with database.read() as connection:
        waiting = alerts_to_send(connection, webhook)
    for payload in waiting:
        with database.write() as connection:
            if not claim_alert(connection, payload["id"], webhook, calendar.now() + timedelta(seconds=3 * TIMEOUT)):
                return  # another process is at it, and keeps the order
        failure, is_final = _attempt(url, payload) or (None, False)
        with database.write() as connection:
            release_alert(connection, payload["id"], failure, refused_by=webhook if is_final else None)
            if not failure:
                forget_refusals(connection)
        if failure:
            log.warning("%s Alert %s is %s.", failure, payload["id"], "set aside" if is_final else "kept")
        if (failure and not is_final) or time.monotonic() > stop_at:
            return


def _attempt(url: str, payload: dict[str, Any]) -> Setback | None:
    try:
        status = asyncio.run(_post(url, payload))
    except TimeoutError:
        return Setback(f"The webhook gave no answer within {TIMEOUT:g} seconds.")
    except Exception as error:  # a malformed URL raises several kinds, whose tracebacks would show it
        return Setback(f"The webhook cannot be reached ({type(error).__name__}).")
    if status < 300:
        return None
    return Setback(f"The webhook answered with status {status}.", is_final=status < 500 and status not in TRY_LATER)


async def _post(url: str, payload: dict[str, Any]) -> int:
    """The status, without waiting for the body. The client's own timeout would start anew with every byte."""
    import httpx2  # most runs have nothing to send

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # it logs each request's URL
    async with (
        httpx2.AsyncClient(timeout=None) as client,
        asyncio.timeout(TIMEOUT),
        client.stream("POST", url, json=payload, headers={"Idempotency-Key": payload["id"]}) as response,
    ):
        return response.status_code

"""Sending stored alerts. Each receiver has a queue of its own, so one that fails neither delays nor repeats another."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from app import calendar
from app.alerts.receivers import Receiver, Setback, receivers_of
from app.alerts.webhook import post
from app.queries.alerts import plain_text
from app.settings import Settings
from app.storage import deliveries
from app.storage.database import Database

log = logging.getLogger(__name__)

TIMEOUT: float = 10  # seconds for a whole request
ROUND_SECONDS: float = 20  # after which no further alert is begun, since a run waits for this

T = TypeVar("T")

# By address and alert. Apprise cannot be interrupted, so the next attempt awaits the same call and makes no second.
_unanswered: dict[tuple[str, str], Future[Setback | None]] = {}


def deliver_alerts(settings: Settings, database: Database) -> None:
    if not (receivers := receivers_of(settings)):
        return
    with database.read() as connection:
        if not deliveries.any_undelivered(connection):
            return
    with database.write() as connection:
        deliveries.follow_addresses(connection, {each.digest: each.service for each in receivers})
    rounds = [_in_background(partial(_deliver_to, each, database)) for each in receivers]
    for finished in wait(rounds).done:
        finished.result()


def send(receiver: Receiver, payload: dict[str, Any]) -> Setback | None:
    """One attempt, which ends within TIMEOUT."""
    try:
        if receiver.position is None:
            return post(receiver.address, payload, TIMEOUT)
        from app.alerts.notify import notify  # Apprise is slow to import, and most runs have nothing to send

        key = receiver.address, payload["id"]
        call = _unanswered.pop(key, None) or _in_background(partial(notify, receiver.address, plain_text(payload)))
        if not wait([call], TIMEOUT).done:
            _unanswered[key] = call
            raise TimeoutError
        return call.result()
    except Exception as error:  # a malformed address raises several kinds, whose tracebacks would show it
        return Setback.of_error(error, TIMEOUT)


def _deliver_to(receiver: Receiver, database: Database) -> None:
    """Oldest first. A refused alert rests until the address changes or the receiver accepts another one."""
    stop_at = time.monotonic() + ROUND_SECONDS
    with database.read() as connection:
        waiting = deliveries.waiting_for(connection, receiver.digest)
    for payload in waiting:
        with database.write() as connection:
            until = calendar.now() + timedelta(seconds=3 * TIMEOUT)
            if not deliveries.claim(connection, payload["id"], receiver.digest, until):
                return  # another process is at it, and keeps the order
        state, failure = outcome_of(receiver, send(receiver, payload))
        with database.write() as connection:
            deliveries.release(connection, payload["id"], receiver.digest, state, failure)
            if not failure:
                deliveries.forget_refusals(connection, receiver.digest)
        if failure:
            fate = {"waiting": "kept", "refused": "set aside", "delivered": "not sent again"}[state]
            log.warning("%s Alert %s is %s.", failure, payload["id"], fate)
        if state == "waiting" or time.monotonic() > stop_at:
            return


def outcome_of(receiver: Receiver, setback: Setback | None) -> tuple[deliveries.State, str | None]:
    if setback is None:
        return "delivered", None
    if setback.reached_some:
        return "delivered", f"{receiver.name} {setback.text} for some of its recipients."
    return "refused" if setback.is_final else "waiting", f"{receiver.name} {setback.text}."


def _in_background(work: Callable[[], T]) -> Future[T]:
    """In a daemon thread: an executor's would make the process wait for the receiver as it ends."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future

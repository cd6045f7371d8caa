"""The time, and the days on which the New York Stock Exchange trades."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
from holidays.financial.ny_stock_exchange import NYSE

from marketdim.arrays import Days, Mask

NEW_YORK = ZoneInfo("America/New_York")
FINISHED_AT = time(16, 30)  # Yahoo serves the running day's bar unmarked, and the closing auction takes a while
FIRST_DAY = date(1970, 1, 1)


def now() -> datetime:
    return datetime.now(UTC)


def latest_date() -> date:
    """No price can be dated later. In the east it is already tomorrow."""
    return now().date() + timedelta(days=1)


def sessions(first: date, last: date) -> Days:
    """The trading days between two dates, both included."""
    days = np.arange(np.datetime64(first), np.datetime64(last) + 1)
    return days[are_sessions(days)]


def are_sessions(days: Days) -> Mask:
    return np.is_busday(days, busdaycal=_calendar())


def is_session(day: date) -> bool:
    return bool(np.is_busday(day, busdaycal=_calendar()))


def session_before(day: date, count: int = 1) -> date:
    """The `count`-th trading day before `day`."""
    return np.busday_offset(day, -count, roll="forward", busdaycal=_calendar()).astype(date)


def session_after(day: date, count: int = 1) -> date:
    return np.busday_offset(day, count, roll="backward", busdaycal=_calendar()).astype(date)


def last_finished_session(moment: datetime) -> date:
    local = moment.astimezone(NEW_YORK)
    return session_before(local.date() + timedelta(days=local.time() >= FINISHED_AT))


def last_update_time(moment: datetime, update_at: time) -> datetime:
    """When the clock in New York last showed `update_at`."""
    local = moment.astimezone(NEW_YORK)
    return datetime.combine(local.date() - timedelta(days=local.time() < update_at), update_at, NEW_YORK)


def _calendar() -> np.busdaycalendar:
    return _calendar_until(now().year + 2)


@cache
def _calendar_until(year: int) -> np.busdaycalendar:
    return np.busdaycalendar(holidays=list(NYSE(years=range(FIRST_DAY.year - 6, year + 1))))

from datetime import date, datetime, time

import exchange_calendars
import pytest

from app import calendar
from app.queries.freshness import freshness
from app.settings import load_settings
from app.storage.database import open_database
from app.storage.universes import get_universe


def new_york(text):
    return datetime.fromisoformat(text).replace(tzinfo=calendar.NEW_YORK)


def test_the_trading_days_are_those_of_exchange_calendars():
    expected = exchange_calendars.get_calendar("XNYS", start="1985-01-01", end="2027-12-31").sessions
    assert calendar.sessions(date(1985, 1, 1), date(2027, 12, 31)).tolist() == list(expected.date)


@pytest.mark.parametrize(
    ("moment", "finished"),
    [
        ("2025-01-08 16:29", "2025-01-07"),
        ("2025-01-08 16:30", "2025-01-08"),
        ("2025-01-09 20:00", "2025-01-08"),  # closed for a day of mourning
        ("2025-01-13 09:00", "2025-01-10"),
    ],
)
def test_a_day_is_finished_half_an_hour_after_the_close(moment, finished):
    assert str(calendar.last_finished_session(new_york(moment))) == finished


@pytest.mark.parametrize(
    ("moment", "update_at", "stale"),
    [
        ("2024-04-29 19:29", time(18, 30), False),
        ("2024-04-29 19:31", time(18, 30), True),
        ("2024-04-30 06:59", time(6), False),
        ("2024-04-30 07:01", time(6), True),
    ],
)
def test_fridays_value_is_stale_an_hour_after_mondays_update_was_due(feed, moment, update_at, stale):
    feed.add_universe().night(80)
    feed.set_clock(new_york(moment))
    with open_database(load_settings()).read() as connection:
        state = freshness(connection, get_universe(connection, "mine"), update_at)
    assert (state.latest, state.stale) == (date(2024, 4, 26), stale)
    assert stale == ("2024-04-29 is due. No update has covered that day" in str(state.reason))

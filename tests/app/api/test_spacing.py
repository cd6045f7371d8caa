"""Universes whose dates are not the NYSE's days."""

from datetime import date

import pandas as pd
import pytest

from app import calendar
from tests.feed import evening
from tests.markets import import_prices, made_up_prices
from tests.serving import answer

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

PAST, AHEAD = 170, 20
NYSE = pd.DatetimeIndex(calendar.sessions(date(1975, 1, 1), date(2025, 12, 31)))


def every(frequency):
    return pd.date_range("1975-01-01", "2025-12-31", freq=frequency)


def sessions_by(period, which):
    return pd.DatetimeIndex(NYSE.to_series().groupby(NYSE.to_period(period)).agg(which))


def store(dates):
    import_prices(made_up_prices(len(dates)).set_axis(dates.rename("date")), "mine", "--window", 25)


@pytest.mark.parametrize(
    ("step", "dates", "last"),
    [
        pytest.param("week", every("W-FRI"), "2025-04-11", id="Fridays"),
        pytest.param("week", every("W-SUN"), "2025-04-13", id="Sundays"),
        pytest.param("week", sessions_by("W", "last"), "2025-04-11", id="weekly closes, before Good Friday"),
        pytest.param("week", sessions_by("W", "last"), "2025-04-17", id="weekly closes, from a Thursday"),
        pytest.param("week", sessions_by("W", "first"), "2025-05-19", id="weekly openings, before a holiday"),
        pytest.param("period", every("2W-WED"), "2024-06-30", id="fortnights"),
        pytest.param("period", NYSE[::5], "2024-06-30", id="every fifth session"),
        pytest.param("month", every("ME"), "2024-01-31", id="month ends"),
        pytest.param("month", every("MS"), "2024-01-01", id="month starts"),
        pytest.param("month", every("BME"), "2024-02-29", id="last weekdays"),
        pytest.param("month", sessions_by("M", "last"), "2024-02-29", id="monthly closes"),
        pytest.param("month", sessions_by("M", "first"), "2023-12-01", id="monthly openings"),
        pytest.param("quarter", every("QE"), "2020-03-31", id="quarters"),
        pytest.param("day", every("D"), "2025-06-13", id="every day"),
        pytest.param("day", every("B"), "2025-06-18", id="weekdays, open on the NYSE's holidays"),
        pytest.param("day", every("B") - pd.Timedelta(days=1), "2025-06-12", id="Sunday to Thursday"),
        pytest.param("day", NYSE, "2025-06-18", id="the NYSE's days"),
    ],
)
def test_forecasts_are_for_the_dates_that_will_come(own_client, step, dates, last):
    store(dates[dates <= last][-PAST:])
    coming = dates[dates > last][:AHEAD].strftime("%Y-%m-%d")
    targets = {each["horizon"]: each["date"] for each in answer(own_client, "/v1/forecast")["outlooks"]}
    assert targets == {horizon: coming[horizon - 1] for horizon in (1, 5, 10, 20)}
    assert answer(own_client, "/v1/universes", universe="mine")[0]["step"] == step


@pytest.mark.parametrize(("made_on", "live"), [(date(2025, 6, 12), True), (date(2025, 6, 13), False)])
def test_a_weekly_forecast_is_live_until_the_next_weeks_close(own_client, monkeypatch, made_on, live):
    monkeypatch.setattr(calendar, "now", lambda: evening(made_on))
    store(pd.date_range(end="2025-06-06", periods=PAST, freq="W-FRI"))
    assert answer(own_client, "/v1/forecast")["live"] == live

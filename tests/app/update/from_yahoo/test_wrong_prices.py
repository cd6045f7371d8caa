"""Yahoo answers, with prices that are wrong, unfinished or not what it said before."""

from datetime import datetime

import numpy as np
import pytest

from app import calendar
from app.settings import load_settings
from app.storage.database import open_database
from app.storage.publications import load_workings
from app.storage.universes import get_universe
from tests.feed import closes, revised, stored
from tests.markets import assert_same_series, made_up_prices, marketdim


def test_a_lost_split_is_held_back_and_the_good_returns_stay(mine):
    lost = mine.prices.copy()
    lost.iloc[:76, :4] *= [2, 4, 10, 1.5]
    lost.iloc[80, 5] *= 100  # the newest stored day, in cents
    mine.serve(lost)
    assert "S000, S001, S002, S003, S005" in mine.night(81).stderr
    assert_same_series(mine.published(), mine.truth(81))
    assert not revised()


def test_a_split_that_yahoo_adjusts_late_is_corrected(mine):
    late = mine.prices.copy()
    late.iloc[:81, 0] *= 2
    mine.serve(late)
    mine.night(81)
    mine.heal()
    mine.night(82)
    assert_same_series(mine.published(), mine.truth(82))


def test_noise_in_the_last_digits_revises_nothing(mine):
    before = stored()
    mine.yahoo.noise = 2e-6
    mine.night(80)
    mine.night(80, "--full")
    assert stored() == before


def test_a_restated_price_revises_only_the_windows_that_hold_it(mine):
    restated = mine.prices.copy()
    restated.iloc[30:41, 3] *= 1.02  # the returns of rows 30 and 41
    mine.serve(restated)
    mine.night(80)
    assert not revised()
    mine.night(80, "--full")
    assert sorted(each.date for each in revised()) == mine.dates[55:61]
    assert_same_series(mine.published(), mine.truth(80, restated))


def test_a_duplicate_last_day_and_a_future_row_give_one_row_a_day(mine, monkeypatch):
    chart = mine.yahoo.chart

    def with_extra_rows(symbol, query):
        status, kind, body = chart(symbol, query)
        [result] = body["chart"]["result"]
        result["timestamp"] += [result["timestamp"][-1] + 6 * 3600, result["timestamp"][-1] + 5 * 86400]
        for group in result["indicators"].values():
            group[0] = {name: [*values, values[-1], None] for name, values in group[0].items()}
        return status, kind, body

    monkeypatch.setattr(mine.yahoo, "chart", with_extra_rows)
    mine.night(81)
    assert_same_series(mine.published(), mine.truth(81))


def test_an_unfinished_day_is_not_stored(mine):
    midday = mine.prices.copy()
    midday.iloc[81] *= 1.01
    mine.serve(midday)
    mine.set_clock(datetime.fromisoformat(f"{mine.dates[81]} 15:00").replace(tzinfo=calendar.NEW_YORK))
    marketdim("update", "--universe", "mine")
    assert_same_series(mine.published(), mine.truth(80))
    marketdim("status")


def test_a_spin_off_is_screened_out_and_named(feed):
    feed.prices = made_up_prices(days=110, stocks=60)
    feed.prices.iloc[78:, 7] *= np.exp(0.48)
    feed.heal()
    feed.add_universe().night(80)
    with open_database(load_settings()).read() as connection:
        answers = load_workings(connection, get_universe(connection, "mine"), feed.dates[77], feed.dates[78])
    (before, _), (after, workings) = answers[feed.dates[77]], answers[feed.dates[78]]
    assert workings.excluded == {"S007": "outlier"}
    assert abs(after.dimension - before.dimension) <= 1


def test_a_change_that_is_taken_back_after_the_last_ten_days_is_undone(mine):
    mistaken = mine.prices.copy()
    mistaken.iloc[72, 3] *= 1.04
    mine.serve(mistaken)
    mine.night(81)
    mine.night(95)
    mine.heal()
    mine.night(96)
    assert_same_series(mine.published(), mine.truth(96))


@pytest.mark.parametrize("bad_night", [81, 82])
def test_one_bad_night_never_erases_a_real_collapse(mine, bad_night):
    mine.prices.iloc[81:, 0] *= 0.4
    late = mine.prices.copy()
    late.iloc[81, 0] = late.iloc[80, 0]
    for row in (81, 82, 83):
        mine.serve(late if row == bad_night else mine.prices)
        mine.night(row)
        assert row == bad_night == 81 or mine.published()["volatility"].iloc[-1] == pytest.approx(
            mine.truth(row)["volatility"].iloc[-1], rel=1e-4
        )
    assert_same_series(mine.published(), mine.truth(83))


def test_a_jump_that_yahoo_insists_on_for_two_weeks_is_believed(mine):
    corrected = mine.prices.copy()
    corrected.iloc[78:, 0] *= 0.7
    mine.serve(corrected)
    mine.night(81)
    mine.night(90)
    assert not revised()
    mine.night(95)
    assert_same_series(mine.published(), mine.truth(95, corrected))


@pytest.mark.parametrize("is_adjusted", [True, False])
def test_a_split_with_its_event_moves_nothing(feed, monkeypatch, is_adjusted):
    for stock, ratio in enumerate([1.5, 2, 3, 10, 0.1]):
        traded = feed.prices.iloc[:, stock] * np.where(np.arange(len(feed.prices)) < 77 + stock, ratio, 1)
        feed.yahoo.add(traded.name, closes(traded), splits={str(feed.dates[77 + stock]): ratio})
    if not is_adjusted:
        monkeypatch.setattr(feed.yahoo, "restated", lambda symbol: (*[feed.yahoo.symbols[symbol][0]] * 2, {}))
    assert ("Took out splits" in feed.add_universe().night(80).stderr) != is_adjusted
    feed.night(81)
    assert_same_series(feed.published(), feed.truth(81))

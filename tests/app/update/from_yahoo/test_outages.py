"""Yahoo fails, or lacks new prices for a part of the market."""

import random

import numpy as np
import pytest

from app.runs.scope import Scope
from app.settings import load_settings
from app.sources.yahoo import client as yahoo_feed
from app.update.run import update
from tests.feed import closes, revised, stored
from tests.markets import assert_same_series, marketdim


def without(prices, row, stocks):
    prices = prices.copy()
    prices.iloc[row, stocks] = np.nan
    return prices


@pytest.mark.parametrize("fault", ["rate_limit", "server_error", "maintenance", "no_adjclose", "empty"])
def test_nothing_is_published_from_a_part_of_the_market(mine, fault):
    mine.yahoo.faults = dict.fromkeys(mine.prices.columns[:16], fault)
    mine.night(81, exits=1)
    assert_same_series(mine.published(), mine.truth(80))
    assert "stale" in marketdim("status", exits=1).stdout
    mine.heal()
    mine.night(82)
    assert_same_series(mine.published(), mine.truth(82))
    assert not revised()


def test_a_rate_limited_backfill_resumes_with_what_it_lacks(feed):
    feed.yahoo.faults = dict.fromkeys(feed.prices.columns[:6], "rate_limit")
    assert "429" in feed.add_universe().night(80, exits=1).stderr
    assert not stored()
    feed.heal()
    feed.yahoo.requests.clear()
    assert update(load_settings(), Scope("mine", recheck=False))
    assert len(feed.yahoo.requests) == 6 + 5  # and a few probes for an outage
    assert_same_series(feed.published(), feed.truth(80))


def test_a_slow_answer_is_unknown_rather_than_absent(mine, monkeypatch):
    monkeypatch.setattr(yahoo_feed, "TIMEOUT", 0.2)
    mine.yahoo.faults = dict.fromkeys(mine.prices.columns[:3], "slow")
    assert "cannot be reached" in mine.night(81, exits=1).stderr
    assert mine.published().index[-1] == str(mine.dates[80])


def test_an_unreachable_yahoo_is_named_and_points_to_the_demo(feed, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    feed.add_universe().night(80, exits=1)
    report = marketdim("status", exits=1).stdout
    assert "Yahoo cannot be reached" in report
    assert "make demo" in report


@pytest.mark.parametrize("null_bars", [False, True])
def test_a_day_that_many_lack_is_withheld_then_healed(mine, null_bars):
    mine.serve(without(mine.prices, 81, slice(0, 6)))
    for ticker in mine.prices.columns[:6] if null_bars else ():
        mine.yahoo.symbols[ticker][0][str(mine.dates[81])] = None
    assert "has no value yet" in mine.night(81, exits=1).stderr
    assert_same_series(mine.published(), mine.truth(80))
    mine.heal()
    mine.night(82)
    assert_same_series(mine.published(), mine.truth(82))
    assert not revised()


def test_a_day_that_is_never_filled_stops_no_later_date_and_heals_weeks_later(mine):
    mine.serve(without(mine.prices, 81, slice(None)))
    mine.night(83)
    mine.night(97)
    closed = mine.prices.drop(mine.prices.index[81])
    assert_same_series(mine.published(), mine.truth(96, closed))
    mine.heal()
    mine.night(98)
    assert_same_series(mine.published(), mine.truth(98))
    assert {each.cause for each in revised()} == {"prices"}


@pytest.mark.parametrize("noise", [0, 2e-6])
def test_a_frozen_day_is_a_hole_and_never_replaces_a_good_one(mine, noise):
    mine.yahoo.noise = noise
    frozen = mine.prices.copy()
    frozen.iloc[79] = frozen.iloc[78]
    frozen.iloc[81] = frozen.iloc[80]
    mine.serve(frozen)
    mine.night(81, exits=1)
    assert_same_series(mine.published(), mine.truth(80))
    mine.heal()
    mine.night(82)
    assert_same_series(mine.published(), mine.truth(82))
    assert not revised()


def test_a_missing_row_never_deletes_a_stored_one(mine):
    chance = np.random.default_rng(0)
    for row in (81, 82, 83):
        lacking = chance.random(mine.prices.shape) < 0.15
        lacking[row:] = False
        mine.serve(mine.prices.mask(lacking))
        mine.night(row)
    assert_same_series(mine.published(), mine.truth(83))
    assert not revised()


def test_a_wave_of_404s_is_an_outage(feed):
    spells = [f"{ticker},,{feed.dates[70] if ticker == 'S000' else ''}" for ticker in feed.prices]
    for ticker in feed.prices.columns[:7]:
        del feed.yahoo.symbols[ticker]
    result = feed.add_universe("\n".join(["ticker,start_date,end_date", *spells])).night(90, exits=1)
    assert "too many at once" in result.stderr
    assert not stored()
    feed.heal()
    feed.night(90)
    assert_same_series(feed.published(), feed.truth(90))


def test_one_failing_stock_holds_up_no_date_and_is_made_up_for(mine):
    mine.yahoo.faults["S001"] = "server_error"
    mine.night(81, exits=1)
    assert mine.published().index[-1] == str(mine.dates[81])
    mine.heal()
    mine.night(100)
    assert_same_series(mine.published(), mine.truth(100))


def test_a_day_that_one_stock_lacked_long_ago_is_asked_for_again_for_a_month(feed):
    feed.serve(without(without(feed.prices, 45, 2), 46, 3))
    feed.add_universe().night(80)
    feed.serve(without(feed.prices, 46, 3))
    feed.night(81)
    assert_same_series(feed.published(), feed.truth(81, without(feed.prices, 46, 3)))
    feed.night(104)
    feed.night(105)
    assert max(int(query["period2"]) - int(query["period1"]) for _, query in feed.yahoo.requests) < 30 * 86400


def test_a_frozen_day_that_has_healed_for_only_some_stocks_stays_withheld(mine):
    frozen = mine.prices.copy()
    frozen.iloc[81] = frozen.iloc[80]
    mine.serve(frozen)
    mine.night(81, exits=1)
    mine.heal()
    mine.yahoo.faults = dict.fromkeys(mine.prices.columns[:6], "rate_limit")
    mine.night(81, exits=1)
    assert_same_series(mine.published(), mine.truth(80))


@pytest.mark.parametrize("fault", ["rate_limit", "404"])
def test_a_long_gap_that_is_filled_while_some_stocks_fail_waits_for_them(feed, fault):
    feed.serve(feed.prices.drop(feed.prices.index[62:74]))
    feed.add_universe().night(80)
    before = stored()
    feed.heal()
    for ticker in feed.prices.columns[:7]:
        if fault == "404":
            del feed.yahoo.symbols[ticker]
        else:
            feed.yahoo.faults[ticker] = fault
    feed.night(81, exits=1)
    assert stored() == before
    feed.heal()
    feed.night(82)
    assert_same_series(feed.published(), feed.truth(82))


@pytest.mark.parametrize("kind", ["gap", "frozen"])
def test_the_first_stocks_back_after_a_long_break_are_not_the_market(feed, kind):
    feed.prices.iloc[62:74] = np.nan if kind == "gap" else feed.prices.iloc[61].to_numpy()
    feed.prices.iloc[74, :7] = np.nan
    feed.heal()
    feed.add_universe().night(80)
    assert str(feed.dates[74]) not in feed.published().index
    assert_same_series(feed.published(), feed.truth(80))


def test_a_frozen_holiday_is_not_stored_when_few_stocks_answer(feed):
    feed.prices.columns = [f"{ticker}.L" if index < 8 else ticker for index, ticker in enumerate(feed.prices)]
    feed.prices.iloc[78, :8] = np.nan
    frozen = feed.prices.copy()
    frozen.iloc[78] = frozen.iloc[77]
    feed.serve(frozen)
    feed.yahoo.faults = dict.fromkeys(feed.prices.columns[2:], "server_error")
    feed.add_universe()
    for _ in range(3):  # failures are asked for last, so the two get their turn
        feed.night(80, exits=1)
    feed.heal()
    feed.night(81)
    assert_same_series(feed.published(), feed.truth(81))


@pytest.mark.parametrize("stuck", ["lacking", "repeating"])
def test_a_long_outage_of_a_part_of_the_market_is_never_published(mine, stuck):
    broken = mine.prices.copy()
    if stuck == "lacking":
        broken.iloc[81:, :7] = np.nan
    else:
        broken.iloc[81:, :18] = broken.iloc[80, :18]
    mine.serve(broken)
    for row in (81, 88, 100):
        mine.night(row, exits=1)
    assert {each.date for each in stored()} == set(mine.dates[55:81])
    mine.heal()
    mine.night(101)
    assert_same_series(mine.published(), mine.truth(101))


def test_a_wave_of_404s_that_builds_over_two_nights_is_an_outage(mine):
    for row, gone, exits in ((81, slice(0, 4), 0), (82, slice(4, 8), 1), (92, slice(0), 1)):
        for ticker in mine.prices.columns[gone]:
            del mine.yahoo.symbols[ticker]
        mine.night(row, exits=exits)
    assert mine.published().index[-1] == str(mine.dates[81])


def test_stocks_that_always_fail_do_not_keep_others_from_being_asked(mine):
    mine.yahoo.faults = dict.fromkeys(mine.prices.columns[:11], "server_error")
    for _ in range(2):
        mine.night(81, exits=1)
    mine.yahoo.faults = dict.fromkeys(mine.prices.columns[:8], "server_error")
    random.seed(0)
    asked = set()
    for _ in range(3):
        mine.night(81, exits=1)
        asked |= set(dict(mine.yahoo.requests))
    assert asked == set(mine.prices)


@pytest.mark.parametrize("how", ["404", "no new price"])
def test_delistings_that_come_one_by_one_are_no_outage(mine, how):
    for stock, row in enumerate((81, 81, 82, 82, 100)):
        mine.prices.iloc[row:, stock] = np.nan
    mine.heal()
    for row, gone in ((81, 2), (82, 4), (99, 4), (100, 5), (101, 5)):
        for ticker in mine.prices.columns[:gone] if how == "404" else ():
            mine.yahoo.symbols.pop(ticker, None)
        mine.night(row)
        assert mine.published().index[-1] == str(mine.dates[row])


def test_another_exchanges_holiday_is_no_outage(feed):
    feed.prices.columns = [f"{ticker}.L" if index < 6 else ticker for index, ticker in enumerate(feed.prices)]
    feed.prices.iloc[81, :6] = np.nan
    feed.yahoo.symbols = {ticker: (closes(feed.prices[ticker].dropna()), {}, {}) for ticker in feed.prices}
    feed.add_universe()
    for row in (80, 81, 82):
        feed.night(row)
        assert_same_series(feed.published(), feed.truth(row, feed.prices.ffill()))
    assert not revised()

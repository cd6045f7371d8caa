"""What has gone wrong for users of Yahoo, replayed through real yfinance on the stand-in."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from app import calendar
from app.feeds import yahoo as yahoo_feed
from app.settings import load_settings
from app.storage.database import open_database
from app.storage.publications import load_workings
from app.storage.universes import get_universe
from app.update.run import update
from app.update.scope import Scope
from tests.data import data_file
from tests.feed import closes, evening
from tests.markets import assert_same_series, made_up_prices, marketdim, publications


@pytest.fixture
def mine(feed):
    """Backfilled to row 80."""
    feed.add_universe().night(80)
    return feed


def stored():
    return publications(open_database(load_settings()))


def revised():
    return [each for each in stored() if each.revision > 1]


def without(prices, row, stocks):
    prices = prices.copy()
    prices.iloc[row, stocks] = np.nan
    return prices


def test_a_backfill_and_its_nights_equal_the_same_prices_from_a_file(feed, database):
    feed.add_universe().night(80)
    assert len(feed.yahoo.requests) == 20
    feed.night(81)
    spans = [int(query["period2"]) - int(query["period1"]) for _, query in feed.yahoo.requests]
    assert len(spans) == 20
    assert timedelta(days=14) < timedelta(seconds=max(spans)) < timedelta(days=30)
    feed.night(105)
    assert_same_series(feed.published(), feed.truth(105))
    assert {each.revision for each in publications(database)} == {1}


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
    assert len(feed.yahoo.requests) == 6 + 5  # and a few witnesses
    assert_same_series(feed.published(), feed.truth(80))


def test_requests_are_paced_and_back_off_until_the_download_gives_up(feed, monkeypatch):
    pauses = []
    monkeypatch.setattr(yahoo_feed, "time", type("Clock", (), {"monotonic": lambda: 0.0, "sleep": pauses.append}))
    feed.yahoo.faults = dict.fromkeys(feed.prices, "rate_limit")
    wanted = [yahoo_feed.Request(ticker, feed.dates[0], feed.dates[9]) for ticker in feed.prices]
    assert [reply.answer for _, reply in yahoo_feed.download(wanted, rate=2)] == ["failed"] * 8
    assert sorted(set(pauses)) == [0, 0.5, 1, 2, 4, 8, 16, 32, 64]


def test_a_retry_reaches_yahoo_although_yfinance_caches_errors(feed):
    feed.yahoo.faults["S000"] = "server_error"
    replies = yahoo_feed.download([yahoo_feed.Request("S000", feed.dates[0], feed.dates[9])], rate=1000)
    assert next(replies)[1].answer == "failed"
    feed.heal()
    assert [len(reply.closes) for _, reply in replies] == [10]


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


def test_a_frozen_day_is_a_hole_and_never_replaces_a_good_one(mine):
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


def test_a_strangers_prices_never_replace_a_former_members(feed):
    spells = [f"{ticker},,{feed.dates[70] if ticker == 'S004' else ''}" for ticker in feed.prices]
    feed.add_universe("\n".join(["ticker,start_date,end_date", *spells])).night(90)
    feed.yahoo.add("S004", closes(made_up_prices(days=110, seed=9)["S000"]))
    feed.night(91)
    assert "S004" not in dict(feed.yahoo.requests)
    assert "another security's for S004" in feed.night(91, "--full").stderr
    assert_same_series(feed.published(), feed.truth(91))
    assert not revised()


def test_a_finished_day_never_waits_on_delisted_stocks(feed):
    spells = [f"{ticker},," for ticker in feed.prices] + [f"GONE{n},,{feed.dates[70]}" for n in range(10)] + ["LOST,,"]
    feed.add_universe("\n".join(["ticker,start_date,end_date", *spells])).night(90)
    assert_same_series(feed.published(), feed.truth(90))
    feed.night(91)
    assert [symbol for symbol, _ in feed.yahoo.requests if not symbol.startswith("S")] == ["LOST"]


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


def test_ranges_fetched_in_any_order_join_up(feed):
    feed.add_universe().night(105, "--start", feed.dates[100])
    feed.night(105, "--start", feed.dates[55], "--end", feed.dates[58])
    assert len(feed.published()) == 6 + 4
    feed.night(105)
    assert_same_series(feed.published(), feed.truth(105))
    assert not revised()


@pytest.mark.parametrize(
    ("name", "answer"), [("200_chart-NVDA*", "priced"), ("400_chart*", "empty"), ("404_chart*", "absent")]
)
def test_yahoos_recorded_answers(yahoo, monkeypatch, name, answer):
    [path] = data_file("yahoo").glob(name)
    body = json.loads(path.read_text())
    monkeypatch.setattr(yahoo, "chart", lambda *_: (int(path.name[:3]), "application/json", body))
    request = yahoo_feed.Request("BRK.B", datetime(2021, 2, 1).date(), datetime(2022, 1, 31).date())
    [(_, reply)] = yahoo_feed.download([request], rate=1000)
    assert reply.answer == answer
    if answer == "priced":
        assert reply.closes.tolist() == body["chart"]["result"][0]["indicators"]["adjclose"][0]["adjclose"]


def test_share_classes_go_out_with_a_dash_and_exchanges_with_a_dot(yahoo):
    day = datetime(2024, 1, 5).date()
    list(yahoo_feed.download([yahoo_feed.Request(each, day, day) for each in ("BRK.B", "SHEL.L", "NA")], rate=1000))
    assert [symbol for symbol, _ in yahoo.requests] == ["BRK-B", "SHEL.L", "NA"]


def test_a_day_that_one_stock_lacked_long_ago_is_asked_for_again_for_a_month(feed):
    feed.serve(without(without(feed.prices, 45, 2), 46, 3))
    feed.add_universe().night(80)
    feed.serve(without(feed.prices, 46, 3))
    feed.night(81)
    assert_same_series(feed.published(), feed.truth(81, without(feed.prices, 46, 3)))
    feed.night(104)
    feed.night(105)
    assert max(int(query["period2"]) - int(query["period1"]) for _, query in feed.yahoo.requests) < 30 * 86400


def test_a_change_of_holdings_fetches_the_newcomer_and_revises_only_later_dates(feed):
    header, day = "ticker,start_date,end_date", feed.dates[75]
    feed.add_universe("\n".join([header, *(f"{ticker},," for ticker in feed.prices.columns[:10])])).night(80)
    kept = [f"{ticker},," for ticker in feed.prices.columns[1:10]]
    Path("members.csv").write_text("\n".join([header, *kept, f"S000,,{day}", f"S015,{day},"]))
    marketdim("universe", "set-members", "mine", "members.csv")
    feed.night(81)
    assert_same_series(feed.published(), feed.truth(81))
    assert sorted((each.date, each.cause) for each in revised()) == [(day, "membership") for day in feed.dates[75:81]]


def test_a_frozen_day_that_has_healed_for_only_some_stocks_stays_withheld(mine):
    frozen = mine.prices.copy()
    frozen.iloc[81] = frozen.iloc[80]
    mine.serve(frozen)
    mine.night(81, exits=1)
    mine.heal()
    mine.yahoo.faults = dict.fromkeys(mine.prices.columns[:6], "rate_limit")
    mine.night(81, exits=1)
    assert_same_series(mine.published(), mine.truth(80))


def test_a_change_that_is_taken_back_after_the_last_ten_days_is_undone(mine):
    mistaken = mine.prices.copy()
    mistaken.iloc[72, 3] *= 1.04
    mine.serve(mistaken)
    mine.night(81)
    mine.night(95)
    mine.heal()
    mine.night(96)
    assert_same_series(mine.published(), mine.truth(96))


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


@pytest.mark.parametrize("dated", [False, True])
def test_todays_holdings_leave_the_past_alone_and_a_mistyped_one_is_named(mine, dated):
    holdings, since = [*mine.prices.columns[4:], "APPL"], mine.dates[81]
    rows = [f"{ticker},{since}" for ticker in holdings] if dated else holdings
    Path("members.csv").write_text("\n".join(["ticker,start_date" if dated else "ticker", *rows]))
    mine.set_clock(evening(since))
    marketdim("universe", "set-members", "mine", "members.csv")
    assert "no prices for APPL" in mine.night(82).stderr
    assert not revised()
    assert {each.members for each in stored() if each.date >= since} == {17}

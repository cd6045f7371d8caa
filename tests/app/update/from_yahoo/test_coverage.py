"""Which stocks and days a run asks for, as members and ranges change."""

from datetime import timedelta
from pathlib import Path

import pytest

from tests.feed import closes, evening, revised, stored
from tests.markets import assert_same_series, made_up_prices, marketdim, publications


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


def test_ranges_fetched_in_any_order_join_up(feed):
    feed.add_universe().night(105, "--start", feed.dates[100])
    feed.night(105, "--start", feed.dates[55], "--end", feed.dates[58])
    assert len(feed.published()) == 6 + 4
    feed.night(105)
    assert_same_series(feed.published(), feed.truth(105))
    assert not revised()


def test_a_change_of_holdings_fetches_the_newcomer_and_revises_only_later_dates(feed):
    header, day = "ticker,start_date,end_date", feed.dates[75]
    feed.add_universe("\n".join([header, *(f"{ticker},," for ticker in feed.prices.columns[:10])])).night(80)
    kept = [f"{ticker},," for ticker in feed.prices.columns[1:10]]
    Path("members.csv").write_text("\n".join([header, *kept, f"S000,,{day}", f"S015,{day},"]))
    marketdim("universe", "set-members", "mine", "members.csv")
    feed.night(81)
    assert_same_series(feed.published(), feed.truth(81))
    assert sorted((each.date, each.cause) for each in revised()) == [(day, "membership") for day in feed.dates[75:81]]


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

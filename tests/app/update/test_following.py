"""A vendor's files, read every night with nobody watching."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app import calendar
from app.update import night
from tests.feed import evening
from tests.markets import assert_same_series, exported, import_prices, made_up_prices, marketdim

pytestmark = pytest.mark.usefixtures("no_autoencoder")

PRICES = made_up_prices(days=90, stocks=20)


@pytest.fixture
def deliver(monkeypatch):
    """Write the file on the evening of a row, and start following it or update."""
    marketdim("universe", "remove", "sp500", "--yes")

    def deliver(table, row, *options, exits=0):
        monkeypatch.setattr(calendar, "now", lambda: evening(PRICES.index[row].date()))
        is_first = not Path("vendor.csv").exists()
        table.to_csv("vendor.csv")
        command = ("import", "vendor.csv", "--universe", "mine", "--follow", *options) if is_first else ("update",)
        return marketdim(*command, exits=exits).stderr

    return deliver


def test_a_day_that_came_for_a_few_stocks_is_no_bridge_for_the_others(deliver):
    deliver(PRICES.iloc[:70], 69)
    partial = PRICES.iloc[69:71].copy()
    partial.iloc[1, 3:] = np.nan
    deliver(partial, 70, exits=1)
    assert "begin earlier" in deliver(PRICES.iloc[70:72], 71, exits=1)
    assert len(exported()) == 10
    deliver(PRICES.iloc[69:72], 71)
    import_prices(PRICES.iloc[:72], "at once")
    assert_same_series(exported(), exported("at once"))


def test_returns_that_skip_a_day_are_refused(deliver):
    returns = PRICES.pct_change()
    deliver(returns.iloc[1:70], 69, "--returns", "simple")
    deliver(returns.iloc[70:71], 70)
    assert f"{PRICES.index[71].date()} would be missing" in deliver(returns.iloc[72:73], 72, exits=1)


def follow_members(deliver, rows):
    """Returns the function that rewrites the members file and updates on the evening of a row of prices."""
    header = "ticker,start_date,end_date" if "," in rows[0] else "ticker"

    def update(listed, row, *options, exits=0):
        Path("members.csv").write_text("\n".join([header, *listed]))
        return deliver(PRICES.iloc[: row + 1], row, *options, exits=exits)

    update(rows, 69, "--members", "members.csv")
    return update


PLAIN, DATED = list(PRICES), [f"{ticker},2020-01-01," for ticker in PRICES]


@pytest.mark.parametrize(("rows", "kept"), [(PLAIN, 6), (PLAIN, 11), (PLAIN, 19), (DATED, 19)])
def test_a_half_written_members_file_changes_no_value(deliver, rows, kept):
    update = follow_members(deliver, rows)
    assert "stored members stay" in update(rows[:kept], 70, exits=1)
    assert "0 revised" in update(rows, 71)
    import_prices(PRICES.iloc[:72], "whole")
    assert_same_series(exported(), exported("whole"))


@pytest.mark.parametrize("rows", [PLAIN, DATED])
def test_a_members_file_that_stayed_half_written_is_repaired_once_it_is_whole(deliver, rows):
    update = follow_members(deliver, rows)
    update(rows[:11], 70, exits=1)
    update(rows[:11], 71)
    update(rows, 73)
    import_prices(PRICES.iloc[:74], "whole")
    assert_same_series(exported(), exported("whole"))


def long_rows(prices):
    return prices.melt(var_name="ticker", value_name="adj_close", ignore_index=False)


def cut(name, lost):
    Path(name).write_bytes(Path(name).read_bytes()[:-lost])


@pytest.mark.parametrize(("name", "lost"), [("vendor.csv", 17), ("members.csv", 2)])
def test_a_file_that_is_cut_within_its_last_cell_changes_no_value(deliver, name, lost):
    update = follow_members(deliver, [*PLAIN, ""])
    update([*PLAIN, ""], 70)
    PRICES.iloc[:72].to_csv("vendor.csv")
    cut(name, lost)
    assert f"{name} ends in the middle of a line" in marketdim("update", exits=1).stderr
    assert "1 dates published, 0 revised" in update([*PLAIN, ""], 71)
    import_prices(PRICES.iloc[:72], "whole")
    assert_same_series(exported(), exported("whole"))


def test_a_vendor_that_stops_ending_its_last_line_is_held_up_once(deliver):
    deliver(PRICES.iloc[:70], 69)
    for row, exits in ((69, 1), (69, 0), (70, 0)):
        PRICES.iloc[: row + 1].to_csv("vendor.csv")
        cut("vendor.csv", 1)
        marketdim("update", exits=exits)
    assert len(exported()) == 11


def test_stocks_that_are_cut_off_a_file_of_many_new_days_are_waited_for(deliver):
    deliver(long_rows(PRICES.iloc[:70]), 69)
    assert "lack the newest days of S012" in deliver(long_rows(PRICES.iloc[:78, :12]), 77, exits=1)
    assert "8 dates published, 0 revised" in deliver(long_rows(PRICES.iloc[:78]), 77)


def test_stocks_that_stay_away_are_done_without(deliver):
    deliver(PRICES.iloc[:70], 69)
    deliver(PRICES.iloc[:78, :12], 77, exits=1)
    deliver(PRICES.iloc[:79, :12], 78)
    assert exported().index[-1] == str(PRICES.index[78].date())


def test_a_holding_that_is_sold_and_bought_back_stays_sold_in_between(deliver):
    update = follow_members(deliver, PLAIN)
    update(PLAIN[1:], 70, exits=1)
    update(PLAIN[1:], 70)
    assert "0 revised" in update(PLAIN[1:] + PLAIN[:1], 71)


def test_a_mistyped_future_date_is_never_the_latest(deliver):
    deliver(PRICES.iloc[:70], 69)
    mistyped = PRICES.iloc[:71].rename({PRICES.index[70]: pd.Timestamp("2024-10-25")})
    assert "in the future: 2024-10-25" in deliver(mistyped, 70, exits=1)
    assert "stale" in marketdim("status", exits=1).stdout


def test_prices_in_cents_that_a_dividend_rounds_anew_revise_nothing(deliver):
    deliver(PRICES.iloc[:70].round(2), 69)
    assert "1 dates published, 0 revised" in deliver((PRICES.iloc[:71] * 0.993).round(2), 70)


def test_one_universes_damaged_file_holds_up_no_other(deliver):
    PRICES.iloc[:70].to_excel("other.xlsx")
    marketdim("import", "other.xlsx", "--universe", "other", "--follow")
    deliver(PRICES.iloc[:70], 69)
    damaged = bytearray(Path("other.xlsx").read_bytes())
    damaged[3000:3400] = bytes(400)
    Path("other.xlsx").write_bytes(damaged)
    assert "other.xlsx" in deliver(PRICES.iloc[:71], 70, exits=1)
    assert len(exported()) == 11


@pytest.mark.parametrize("holdings", [slice(5, 12), slice(5, 15)], ids=["fewer", "as many"])
def test_a_changed_sheet_of_holdings_applies_from_the_day_that_it_was_first_seen(deliver, holdings):
    update = follow_members(deliver, PLAIN[:10])
    before = exported()
    update(PLAIN[holdings], 70, exits=len(PLAIN[holdings]) < 10)
    update(PLAIN[holdings], 71)
    import_prices(PRICES.iloc[:72, holdings], "new holdings")
    assert_same_series(exported(), pd.concat([before, exported("new holdings").iloc[-2:]]))


def test_a_followed_file_of_other_stocks_is_not_merged(deliver):
    deliver(PRICES.iloc[:70], 69)
    assert "--force" in deliver(PRICES.iloc[:71].add_prefix("X"), 70, exits=1)
    assert len(exported()) == 10


def test_an_error_after_one_universes_fetch_holds_up_no_other(deliver, monkeypatch):
    import_prices(PRICES.iloc[:70], "first")
    deliver(PRICES.iloc[:70], 69)
    monkeypatch.setattr(night, "forecast", lambda connection, universe, newest: 1 / (universe.name == "mine"))
    assert "first: the update failed: division by zero" in deliver(PRICES.iloc[:71], 70, exits=1)
    assert len(exported()) == 11

import numpy as np
import pytest

from marketdim.data.panel import Panel
from marketdim.data.screen import screen
from marketdim.data.timeline import lay_out
from marketdim.estimators.rules import variance_count
from marketdim.evaluate import evaluate
from marketdim.method import Method
from tests.data import data_file
from tests.reference.measuring import false_returns
from tests.reference.planted import planted
from tests.reference.real_data import real_windows

COLLAPSES = [("AIG", "2008-09-15"), ("LEHMQ", "2008-09-15"), ("WB", "2008-09-29"), ("FNMA", "2008-09-08")]


@pytest.fixture(scope="module")
def index():
    return real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))


def rows_ending(index, window):
    return index.returns[index.ends[window] - 59 : index.ends[window] + 1]


def complete_members(index, window):
    return np.flatnonzero(index.members[window] & ~np.isnan(rows_ending(index, window)).any(axis=0))


def count_and_volatility(raw):
    screened = screen(raw, Method(kind="portfolio"))
    assert not screened.verdicts.any()
    return variance_count(np.linalg.svd(screened.table, compute_uv=False), 0.9), screened.table.mean(axis=1).std()


def flagged(*moves, restless=False):
    """The days found false in a stock whose price is multiplied by each (day, factor)."""
    raw = planted(3, 1, stocks=10).astype(np.float32)
    raw[:, 0] *= 15 if restless else 1
    for day, factor in moves:
        raw[day, 0] += np.log(factor)
    false = false_returns(raw)
    assert not false[:, 1:].any()
    return np.flatnonzero(false[:, 0]).tolist()


@pytest.mark.parametrize("day", [0, 30, 59])
@pytest.mark.parametrize("factor", [1 / 2, 1 / 3, 1 / 7, 1 / 10, 1 / 20, 2, 10, 100, 1 / 100])
def test_a_split_or_a_change_of_unit_is_false(day, factor):
    assert flagged((day, factor)) == [day]


def test_a_slipped_decimal_point_is_false_both_ways():
    assert flagged((20, 10), (21, 1 / 10)) == [20, 21]


@pytest.mark.parametrize("factor", [0.67, 0.6, 0.4, 1.6])
def test_a_move_at_no_split_ratio_is_real(factor):
    assert flagged((59, factor)) == []


def test_a_bad_quote_of_any_size_is_false_once_it_is_undone():
    assert flagged((20, 0.4), (22, 2.5)) == [20, 22]
    assert flagged((20, 0.4), (40, 2.5)) == []


def test_a_ticker_that_mixes_two_securities_keeps_no_jump():
    moves = [(day, 0.4 if day % 8 else 2.5) for day in range(0, 36, 4)] + [(59, 0.4)]
    assert flagged(*moves) == [day for day, _ in moves]


def test_a_day_in_cents_does_not_hide_a_collapse():
    assert flagged((20, 100), (21, 1 / 100), (59, 0.4)) == [20, 21]


def test_one_real_jump_vouches_for_another():
    assert flagged((50, 0.4), (59, 1 / 2)) == []


def test_a_restless_stock_can_collapse_but_not_soar_or_change_unit():
    assert flagged((59, 1 / 10), restless=True) == []
    assert flagged((10, 20), (30, 100), (31, 1 / 100), restless=True) == [10, 30, 31]


def test_a_halving_on_the_day_of_a_crash_is_believed():
    raw = planted(3, 1, stocks=10)
    raw[59] -= 0.08
    raw[59, 0] -= np.log(2)
    assert not false_returns(raw).any()


def test_wild_swings_that_cancel_are_no_bad_quote():
    assert flagged((20, 0.56), (21, 1.7), restless=True) == []


def test_a_confirmed_return_is_false_only_if_the_next_undoes_it():
    raw = planted(3, 1, stocks=10)
    raw[[10, 30], 0] += np.log([1 / 2, 10])
    raw[[40, 41], 1] += np.log([100, 1 / 100])
    assert np.argwhere(false_returns(raw, np.ones(raw.shape, bool))).tolist() == [[40, 1], [41, 1]]


def test_no_fall_of_the_clean_panel_is_set_aside_in_any_window():
    everyone = real_windows(data_file("sp500_clean.parquet"), None)
    assert not any(false_returns(everyone.raw(index)).any() for index in range(len(everyone)))


def test_most_planted_splits_are_set_aside(index):
    random, found = np.random.default_rng(0), []
    for window in random.integers(len(index), size=200):
        raw = rows_ending(index, window)[:, random.choice(complete_members(index, window), 10)]
        planted_at = np.arange(60)[:, None] == random.integers(60, size=10)
        found.append([false_returns(raw - planted_at * np.log(ratio))[planted_at].mean() for ratio in (2, 10, 100)])
    assert (np.mean(found, axis=0) >= [0.75, 0.99, 0.99]).all()


def test_days_in_cents_never_cost_a_stock():
    raw = planted(3, 1, stocks=10)
    clean = count_and_volatility(raw)
    raw[0:50:10, 0] += np.log(100)
    raw[1:50:10, 0] -= np.log(100)
    assert count_and_volatility(raw) == pytest.approx(clean, rel=0.05)


@pytest.mark.parametrize("ticker, day", COLLAPSES)
def test_a_real_collapse_neither_raises_the_count_nor_lowers_volatility(index, ticker, day):
    window, stock = index.days.searchsorted(np.datetime64(day)), index.tickers.index(ticker)
    others = np.setdiff1d(np.intersect1d(*(complete_members(index, window - back) for back in (0, 1))), stock)
    random = np.random.default_rng(0)
    for _ in range(50):
        stocks = [stock, *random.choice(others, 9, replace=False)]
        before, after = (count_and_volatility(rows_ending(index, window - back)[:, stocks]) for back in (1, 0))
        assert after[0] <= before[0]
        assert after[1] >= before[1]
    for later in range(window, window + 60):
        assert not false_returns(rows_ending(index, later)[:, stocks])[:, 0].any()


@pytest.mark.parametrize("day", ["2008-10-10", "2011-08-08", "2014-06-09", "2017-11-15"])
def test_a_missed_split_by_ten_moves_a_real_portfolios_count_by_at_most_one(index, day):
    stocks = [index.tickers.index(each) for each in "AAPL BA DIS GE IBM JNJ JPM KO WMT XOM".split()]  # noqa: SIM905
    raw = rows_ending(index, index.days.searchsorted(np.datetime64(day)))[:, stocks]
    for stock in range(10):
        for row in (0, 29, 59):
            faulty = raw.copy()
            faulty[row, stock] -= np.log(10)
            assert abs(count_and_volatility(faulty)[0] - count_and_volatility(raw)[0]) <= 1


def test_bond_funds_and_a_weekend_asset_leave_no_stock_out():
    days = np.arange("2020-01-01", "2020-07-01", dtype="datetime64[D]")
    spreads = np.array([0.06, 0.03, 0.02, 0.02] + [0.001] * 6)
    prices = 100 * np.exp(np.cumsum(spreads * np.random.default_rng(0).normal(size=(len(days), 10)), axis=0))
    prices[~np.is_busday(days), 1:] = np.nan
    windows = lay_out(Panel.of_prices(days, list("ABCDEFGHIJ"), prices), None, 60).windows
    results = evaluate(windows, Method(kind="portfolio"), ["pca"])
    assert len(results) == np.is_busday(days).sum() - 60
    assert all(len(result.used) == 10 and result.values["pca_variance"] for result in results)

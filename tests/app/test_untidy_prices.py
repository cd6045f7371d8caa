"""Breaks, collapses and other calendars, through `rolling` and `import`, against plain NumPy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.data import data_file
from tests.markets import as_table, exported, import_prices, made_up_prices, marketdim

pytestmark = pytest.mark.usefixtures("no_autoencoder")

FAILING = Path(__file__).parent / "files" / "failing"


def rolling(prices, *options):
    """The counts, and what was said."""
    if isinstance(prices, pd.DataFrame):
        prices.rename_axis("date").to_parquet("prices.parquet")
        prices = "prices.parquet"
    result = marketdim("rolling", prices, "--series", "pca_variance,volatility", *options)
    return as_table(result.stdout), result.stderr


def plain_counts(returns, window=60):
    counts = {}
    for end in range(window, len(returns) + 1):
        rows = returns.iloc[end - window : end]
        variances = np.linalg.svd((rows - rows.mean()).fillna(0), compute_uv=False) ** 2
        counts[str(rows.index[-1].date())] = int(np.searchsorted(variances.cumsum() / variances.sum(), 0.9) + 1)
    return counts


def log_returns(prices):
    return np.log(prices).diff().iloc[1:]


def counts(table):
    return table["pca_variance"].to_dict()


@pytest.mark.parametrize("missing", [21, 126, 252])
@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_return_across_a_long_break_is_in_no_window(missing, is_frozen):
    whole = made_up_prices(days=160 + missing, stocks=80)
    cut, resumption = whole.drop(whole.index[80 : 80 + missing]), whole.index[80 + missing]
    table, said = rolling(cut.reindex(whole.index).ffill() if is_frozen else cut)
    expected = plain_counts(log_returns(cut).drop(resumption))
    assert counts(table) == expected | {str(resumption.date()): expected[str(whole.index[79].date())]}
    assert f"returns of {resumption.date()} span a long break" in said
    import_prices(cut.iloc[:80])
    import_prices(cut.iloc[79:81])
    import_prices(cut.iloc[80:])
    assert counts(exported()) == counts(table)


def test_some_stocks_that_stood_still_do_not_catch_up_in_a_day():
    prices = made_up_prices(days=120, stocks=12)
    prices.iloc[70:90, :4] = prices.iloc[69, :4].to_numpy()
    prices.iloc[90:, :4] *= 1.25
    returns = log_returns(prices)
    returns.iloc[89, :4] = np.nan
    assert counts(rolling(prices)[0]) == plain_counts(returns)


@pytest.mark.parametrize(("step", "skipped"), [(1, 4), (5, 1), (21, 1)], ids=["daily", "weekly", "monthly"])
def test_short_closures_and_slower_data_keep_every_return(step, skipped):
    prices = made_up_prices(days=50 * step, first=pd.Timestamp("2015-01-05").date()).iloc[::step]
    prices = prices.drop(prices.index[30 : 30 + skipped])
    assert counts(rolling(prices, "--window", 20)[0]) == plain_counts(log_returns(prices), 20)


@pytest.mark.parametrize("name", ["AAPL_2000-09-29", "OXY_2020-03-09", "WAL_2023-03-13"])
def test_a_real_collapse_counts_in_every_window_and_is_named(name):
    path = data_file(f"collapses/{name}.csv")
    table, said = rolling(path)
    assert counts(table) == plain_counts(log_returns(pd.read_csv(path, index_col=0, parse_dates=True)))
    assert f"on {name[-10:]} (kept" in said


def test_a_users_own_return_is_never_taken_for_a_split():
    path = FAILING / "real_gain_of_180_percent.csv"
    returns = np.log1p(pd.read_csv(path, index_col=0, parse_dates=True))
    assert counts(rolling(path, "--returns", "simple")[0]) == plain_counts(returns)
    marketdim("import", path, "--returns", "simple", "--universe", "mine")
    assert counts(exported()) == plain_counts(returns)


def test_a_stock_whose_adjusted_price_passes_through_zero_is_left_out_and_named():
    table, said = rolling(FAILING / "adjusted_close_through_zero.csv")
    pd.testing.assert_frame_equal(table, rolling(FAILING / "adjusted_close_through_zero.clean.csv")[0])
    assert "Left out QAA" in said


def test_a_frozen_feed_keeps_the_clean_files_level():
    table, clean = (rolling(FAILING / f"frozen_then_catch_up{part}.csv")[0] for part in ("", ".clean"))
    assert (table["pca_variance"] - clean["pca_variance"]).abs().max() <= 1
    assert (table["volatility"] / clean["volatility"]).dropna().between(0.75, 1.25).all()


def test_a_portfolio_that_grows_past_fifty_keeps_its_real_movers():
    prices = made_up_prices(days=150, stocks=52)
    prices.iloc[:80, 49:] = np.nan
    prices.iloc[:, 0] *= np.exp(np.random.default_rng(0).normal(0, 0.12, 150).cumsum())
    table, said = rolling(prices, "--start", prices.index[-3].date())
    assert counts(table).items() <= plain_counts(log_returns(prices)).items()
    assert "Taken as a portfolio" in said
    assert "Taken as a portfolio" in import_prices(prices.iloc[:70, :49]).stderr
    import_prices(prices)
    assert counts(exported()).items() >= counts(table).items()
    assert "'S000', outlier" in rolling(prices, "--kind", "market")[1]
    assert "has kind portfolio" in import_prices(prices, "mine", "--kind", "market", exits=1).stderr


def test_tokyos_holidays_evict_no_stock():
    table, clean = (rolling(FAILING / f"foreign_holidays{part}.csv")[0] for part in ("", ".clean"))
    pd.testing.assert_frame_equal(table, clean)


def abroad(stocks, of, name, days=130):
    prices = made_up_prices(days, of)
    prices.columns = [name.format(ticker) if index < stocks else ticker for index, ticker in enumerate(prices)]
    return prices


@pytest.mark.parametrize("name", ["{}.L", "{} LN Equity", "LON:{}"])
@pytest.mark.parametrize(("stocks", "of"), [(12, 60), (1, 8)])
def test_a_return_spans_its_exchanges_holiday(name, stocks, of):
    prices = abroad(stocks, of, name)
    prices.loc[pd.to_datetime(["2024-04-01", "2024-05-06"]), prices.columns[:stocks]] = np.nan
    pd.testing.assert_frame_equal(rolling(prices)[0], rolling(prices.ffill())[0])
    assert counts(rolling(prices)[0]) == plain_counts(log_returns(prices.ffill()))


@pytest.mark.parametrize("name", ["{}.L", "{}"])
@pytest.mark.parametrize("absent", [3, 4])
def test_stocks_without_a_price_do_not_hide_a_frozen_feed(name, absent):
    prices, frozen = abroad(absent, 20, name), slice(80, 92)
    prices.iloc[77:80, :absent] = np.nan
    without = prices.drop(prices.index[frozen])
    prices.iloc[frozen] = prices.iloc[79].to_numpy()
    pd.testing.assert_frame_equal(rolling(prices)[0], rolling(without)[0])


@pytest.mark.parametrize("stocks", [1, 3])
def test_one_stocks_own_missing_prices_stay_missing(stocks):
    prices = abroad(stocks, 8, "{}.L")
    prices.iloc[[20, 30, 40, 50], 0] = np.nan
    assert "'S000.L', gaps" in rolling(prices)[1]


def test_stocks_that_keep_the_same_holidays_need_no_exchange_in_their_names():
    prices = made_up_prices(days=130, stocks=9)
    prices.iloc[10::12, :3] = np.nan
    assert "gaps" not in rolling(prices)[1]


@pytest.mark.parametrize("stocks", [2, 6])
def test_an_exchange_that_trades_from_sunday_to_thursday_is_in_every_window(stocks):
    prices = abroad(stocks, 20, "{}.SR")
    gulf, home = prices.iloc[:, :stocks], prices.iloc[:, stocks:]
    gulf = gulf.set_axis(gulf.index + pd.to_timedelta(2 * (gulf.index.day_of_week == 4), "D"))
    both = pd.concat([gulf, home], axis=1, sort=True)
    assert counts(rolling(both)[0]) == plain_counts(log_returns(both.ffill().loc[home.index]))


@pytest.mark.parametrize("coins", [1, 4, 12])
@pytest.mark.parametrize("is_filled", [False, True])
def test_weekends_and_holidays_beside_crypto_are_no_trading_days(coins, is_filled):
    stocks = made_up_prices(days=130, stocks=8)
    every_day = pd.date_range(stocks.index[0], stocks.index[-1])
    crypto = np.exp(np.random.default_rng(0).normal(0, 0.03, (len(every_day), coins)).cumsum(axis=0) + 5)
    both = pd.DataFrame(crypto, every_day).add_prefix("COIN").join(stocks)
    table, _ = rolling(both.ffill() if is_filled else both)
    assert counts(table) == plain_counts(log_returns(both.loc[stocks.index]))

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import marketdim
from app.cli import main
from marketdim.estimators import PCA
from marketdim.registry import nightly_series
from tests.data import data_file

pytestmark = pytest.mark.usefixtures("own_folder")


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MARKETDIM_WORKERS", "1")
    monkeypatch.setenv("MARKETDIM_HOME", str(tmp_path / "home"))


def market(stocks=8, days=100, frequency="B", volatility=0.01, prefix="S"):
    random = np.random.default_rng(stocks)
    steps = volatility * (random.normal(size=(days, 1)) + random.normal(size=(days, stocks)))
    index = pd.date_range("2024-01-01", periods=days, freq=frequency, name="date")
    return pd.DataFrame(100 * np.exp(steps.cumsum(axis=0)), index).add_prefix(prefix)


def rolling(prices, *options, series="pca_variance"):
    prices.to_csv("prices.csv")
    return CliRunner().invoke(main, ["rolling", "prices.csv", *(["--series", series] if series else []), *options])


def table(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout), index_col="date", parse_dates=True)


def by_hand(prices, window=60):
    """The fewest eigenvalues of each window's covariance that make up 90% of their sum."""
    returns, counts = np.log(prices).diff()[1:], {}
    for end in range(window, len(returns) + 1):
        variances = np.linalg.eigvalsh(returns[end - window : end].cov())[::-1]
        counts[returns.index[end - 1]] = int((variances.cumsum() < 0.9 * variances.sum()).sum()) + 1
    return counts


def test_the_headline_from_the_first_full_window(tmp_path):
    assert table(rolling(market(30)))["pca_variance"].to_dict() == by_hand(market(30))
    assert table(rolling(market(30), "--window", "20"))["pca_variance"].to_dict() == by_hand(market(30), 20)
    assert not (tmp_path / "home").exists()


def test_start_and_end_choose_dates_and_change_no_value():
    part = table(rolling(market(30), "--start", "2024-04-06", "--end", "2024-04-12"))
    pd.testing.assert_frame_equal(part, table(rolling(market(30)))["2024-04-08":"2024-04-12"])


def test_returns_give_the_same_table():
    returns = market(30).pct_change()[1:] * 100
    assert table(rolling(returns, "--returns", "percent"))["pca_variance"].to_dict() == by_hand(market(30))


def test_members_match_whatever_their_spelling(tmp_path):
    prices = market(30).rename(columns={"S0": "BRK-B"})
    (tmp_path / "members.txt").write_text("\n".join(["brk.b", *(f" s{n}" for n in range(1, 12)), "GONE"]))
    result = rolling(prices, "--members", "members.txt")
    assert table(result)["pca_variance"].to_dict() == by_hand(prices.iloc[:, :12])
    assert "1 of 13 members have no prices: 'GONE'" in result.stderr


def test_all_nightly_series_to_a_file_and_a_chart(tmp_path):
    result = rolling(market(days=62), "-o", "out.parquet", "--plot", "out.png", series=None)
    assert (result.exit_code, result.stdout) == (0, "")
    assert list(pd.read_parquet("out.parquet")) == ["date", *nightly_series()]
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("stocks", "coins"), [(3, 1), (10, 1), (60, 1), (4, 8)])
def test_assets_that_trade_at_weekends_leave_no_stock_out(stocks, coins):
    weekdays = market(stocks).drop(pd.to_datetime(["2024-01-15", "2024-03-29"]))  # two holidays
    prices = market(coins, 138, "D", 0.02, "COIN").join(weekdays)
    result = rolling(prices)
    assert table(result)["pca_variance"].to_dict() == by_hand(prices.dropna())
    assert "left out" not in result.stderr


def test_bond_funds_leave_no_stock_out():
    prices = market(4).join(market(12, volatility=0.0005, prefix="BOND"))
    result = rolling(prices)
    assert table(result)["pca_variance"].to_dict() == by_hand(prices)
    assert "left out" not in result.stderr


def test_a_hole_gets_no_row():
    prices = market(30)
    prices.iloc[80, 5:] = np.nan
    result = rolling(prices)
    assert table(result)["pca_variance"].to_dict() == by_hand(prices.dropna())
    assert str(prices.index[80].date()) in result.stderr


def test_too_few_usable_stocks_give_an_empty_row():
    prices = market(3)
    prices.iloc[80:, 0] = np.nan
    result = rolling(prices)
    assert table(result)["pca_variance"].isna().tolist() == [False] * 26 + [True] * 14
    assert "14 of 40 dates have no values" in result.stderr
    assert "'S0', gaps (14 dates)" in result.stderr


def test_an_undefined_estimate_says_why():
    result = rolling(market(days=12), "--window", "10", series="pca_variance,local_pca")
    assert table(result).isna().all().tolist() == [False, True]
    assert "undefined.\n  local_pca: " in result.stderr


def test_a_failed_estimator_keeps_the_others_and_exits_non_zero(monkeypatch):
    def fail_on_this_market(self, stack, estimate=PCA.measure):
        if stack.tables[0].shape == (60, 7):
            raise ArithmeticError("no convergence")
        return estimate(self, stack)

    monkeypatch.setattr(PCA, "measure", fail_on_this_market)
    result = rolling(market(7, days=62), series="pca_variance,twonn")
    assert result.exit_code == 1
    assert "no convergence" in result.stderr
    assert pd.read_csv(io.StringIO(result.stdout)).isna().all().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("prices", "options", "message"),
    [
        (market(days=60), [], "needs 61 dates, and there are 60"),
        (market(2), [], "At least 3 stocks"),
        (market() * 0 + 5, [], "constant"),
        (market().assign(**{f"FLAT{n}": 5 for n in range(9)}), [], "No date has a value: only 8 of 17"),
        (market(), ["--start", "2024-05-01", "--end", "2024-04-01"], "is after --end"),
        (market(), ["--start", "2030-01-01"], "from 2024-03-25 to 2024-05-17"),
        (market(), ["--end", "2024-03-22"], "from 2024-03-25 to 2024-05-17"),
        (market(), ["--window", "100000"], "window must be between"),
        (market(), ["--members", "others.txt"], "None of the members"),
        (market(), ["--series", "pca"], "Unknown series"),
        (market(), ["--encoding", "klingon"], "Unknown --encoding"),
        (market(), ["-o", "out.doc"], "must end in"),
        (market(), ["-o", "prices.csv"], "one of the input files"),
        (market(), ["--plot", "out.doc"], "out.doc"),
    ],
)
def test_refused(tmp_path, prices, options, message):
    (tmp_path / "others.txt").write_text("X\nY\nZ\n")
    result = rolling(prices, *options)
    assert (result.exit_code, result.stdout, type(result.exception)) == (1, "", SystemExit)
    assert message in result.stderr


def test_pca_does_not_import_torch():
    market().to_csv("prices.csv")
    command = ["-c", "from app.cli import main; main()", "rolling", "prices.csv", "--series", "pca_variance"]
    run = subprocess.run([sys.executable, "-X", "importtime", *command], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "matplotlib", "sqlalchemy"}


def test_the_index_in_the_crisis_of_2008():
    files = [str(data_file("sp500_clean.parquet")), "--members", str(data_file("members.csv"))]
    options = ["--series", "pca_variance", "--start", "2008-09-01", "--end", "2008-11-30"]
    expected = pd.read_csv(data_file("expected.csv"), index_col=0, parse_dates=True)["2008-09":"2008-11"]
    found = table(CliRunner().invoke(main, ["rolling", *files, *options]))
    assert found["pca_variance"].to_dict() == expected["pca_variance"].to_dict()


def write_book(prices, name="book.csv"):
    """Long and short, in two sectors, as a broker would write it."""
    book = pd.DataFrame({"ticker": prices.columns, "weight": np.linspace(-2, 5.2, prices.shape[1]).round(2) * 1000})
    book["sector"] = np.resize(["Energy", "Utilities"], len(book))
    values = [f"${each:,.2f}" if each > 0 else f"(${-each:,.2f})" for each in book["weight"]]
    pd.DataFrame({"Symbol": book["ticker"], "Sector": book["sector"], "Market Value": values}).to_csv(name, index=False)
    return book


@pytest.mark.parametrize("by", [None, "sector"])
def test_holdings_give_what_the_library_gives(by):
    prices, series = market(12), "pca_variance,fast_dimension,bets,volatility,bets_percentile"
    expected = marketdim.rolling(prices, series, holdings=write_book(prices), by=by)
    found = table(rolling(prices, "--holdings", "book.csv", *(["--by", by] if by else []), series=series))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_index_type=False)


def test_members_ignore_weights_and_say_so():
    write_book(market(12))
    result = rolling(market(12), "--members", "book.csv")
    assert table(result)["pca_variance"].to_dict() == by_hand(market(12))
    assert "ignored" in result.stderr and "--holdings" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kind", "market"], "a market has no weights"),
        (["--standardize"], "--standardize would undo their weights"),
        (["--members", "book.csv"], "not both"),
        (["-o", "./book.csv"], "is one of the input files"),
        (["--by", "sector", "--plot", "chart.png"], "cannot be used with --by"),
    ],
)
def test_what_holdings_cannot_go_with(tmp_path, options, message):
    write_book(market(12))
    before = (tmp_path / "book.csv").read_text()
    result = rolling(market(12), "--holdings", "book.csv", *options)
    assert result.exit_code and message in result.stderr
    assert (tmp_path / "book.csv").read_text() == before


def test_quantities_are_not_valued_at_adjusted_prices(tmp_path):
    (tmp_path / "book.csv").write_text("ticker,shares\nS0,10\nS1,20\nS2,30\n")
    result = rolling(market(12), "--holdings", "book.csv")
    assert result.exit_code and "back-adjusted" in result.stderr

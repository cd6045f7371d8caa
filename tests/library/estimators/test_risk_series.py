import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from marketdim.data.panel import Panel
from marketdim.data.timeline import lay_out
from marketdim.evaluate import evaluate
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from tests.data import data_file
from tests.reference.measuring import history, run_estimator
from tests.reference.planted import planted
from tests.reference.real_data import real_windows


def values(name, table, members=None, **parameters):
    method = Method.of(**parameters)
    return run_estimator(name, Stack([table], [members or table.shape[1]], preparation=method), method)[0].values


@pytest.mark.parametrize(("days", "stocks", "leading"), [(60, 500, 12), (60, 30, 6), (250, 100, 20), (60, 3, 1)])
def test_concentration_against_an_svd(days, stocks, leading):
    table = planted(3, 1, days, stocks)
    variances = np.linalg.svd(table, compute_uv=False) ** 2
    assert values("concentration", table) == pytest.approx(
        {"effective_rank": np.exp(entropy(variances)), "top_share": variances[:leading].sum() / variances.sum()}
    )


@pytest.mark.parametrize("stocks", [20, 200])
def test_correlations_against_pandas_without_centring_and_with_constant_columns(stocks):
    table = planted(3, 1, stocks=stocks) + planted(1, 0, stocks=1, seed=1) + 0.05
    matrix = pd.DataFrame(table).corr().to_numpy()
    assert values("correlations", np.hstack([table, np.full((60, 1), 0.1), np.zeros((60, 1))])) == pytest.approx(
        {
            "mean_correlation": matrix[np.triu_indices(stocks, 1)].mean(),
            "signal_factors": (np.linalg.eigvalsh(matrix) > (1 + np.sqrt(stocks / 59)) ** 2).sum(),
        }
    )


def test_one_column_has_no_correlations():
    assert values("correlations", planted(1, 1, stocks=1)) == {"signal_factors": None, "mean_correlation": None}


@pytest.mark.parametrize(("factors", "noise", "found"), [(1, 1, 1), (3, 1, 3), (6, 0.5, 6), (1, 1e6, 0)])
def test_signal_factors_are_the_planted_ones(factors, noise, found):
    counts = [values("correlations", planted(factors, noise, seed=seed))["signal_factors"] for seed in range(9)]
    assert np.median(counts) == found


def test_volatility_is_that_of_the_equal_weighted_portfolio():
    table = planted(2, 1) + 0.003
    assert values("volatility", table)["volatility"] == pytest.approx(pd.DataFrame(table).mean(axis=1).std() * 252**0.5)
    assert values("volatility", table, standardize=True) == {"volatility": None}


@pytest.mark.parametrize(("stocks", "members"), [(301, 500), (300, 300), (3, 6)])
def test_the_adjustment_against_its_formula(stocks, members):
    def count(table):
        shares = np.cumsum(np.linalg.svd(table, compute_uv=False) ** 2) / np.square(table).sum()
        return np.interp(0.9, [0, *shares], range(len(shares) + 1))

    table, half = planted(5, 1, stocks=stocks), stocks // 2
    halves = (count(table[:, 0::2][:, :half]) + count(table[:, 1::2])) / 2
    expected = count(table) + (count(table) - halves) * (1 / stocks - 1 / members) / (1 / half - 1 / stocks)
    assert values("pca_adjusted", table, members) == pytest.approx({"pca_variance_adjusted": expected})


def test_the_adjustment_is_undefined_if_a_half_never_moves():
    assert values("pca_adjusted", planted(2, 1, stocks=4) * [1, 0, 1, 0], 5) == {"pca_variance_adjusted": None}


def test_the_adjustment_makes_up_for_the_stocks_that_yahoo_dropped():
    yahoo, clean = (
        history(
            real_windows(data_file(name), data_file("members.csv")).select(slice(None, None, 10)),
            ["pca_variance", "pca_variance_adjusted"],
        )
        for name in ("sp500_yahoo.parquet", "sp500_clean.parquet")
    )
    errors = (yahoo - clean).abs().mean()
    assert errors["pca_variance_adjusted"] <= 0.8 < errors["pca_variance"]


@pytest.mark.parametrize(("spacing", "rows_a_year"), [("B", 252), ("D", 365), ("W-FRI", 52), ("BME", 12), ("QE", 4)])
def test_volatility_is_annualised_by_the_spacing_of_the_dates(spacing, rows_a_year):
    returns = np.random.default_rng(0).normal(0, 0.01, (60, 5))
    dates = pd.date_range("2001-01-01", periods=60, freq=spacing).to_numpy().astype("datetime64[D]")
    windows = lay_out(Panel.of_returns(dates, list("ABCDE"), returns), None, 60).windows
    [result] = evaluate(windows, Method(), ["volatility"])
    assert result.values["volatility"] == pytest.approx(returns.mean(axis=1).std(ddof=1) * rows_a_year**0.5, rel=1e-5)

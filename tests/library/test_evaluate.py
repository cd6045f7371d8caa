import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from marketdim.data.membership import Spell
from marketdim.data.panel import Panel
from marketdim.data.screen import PRESETS
from marketdim.data.timeline import lay_out
from marketdim.evaluate import evaluate, windows_within
from marketdim.method import Method
from marketdim.registry import estimators_for, nightly_series
from tests.data import data_file
from tests.reference.measuring import errors
from tests.reference.plain import sklearn_spectrum
from tests.reference.planted import planted
from tests.reference.real_data import real_windows


@pytest.fixture(scope="module")
def index():
    return real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))


def windows_of(returns, length=60):
    days = np.busday_offset("2020-01-01", np.arange(len(returns)))
    tickers = [f"S{stock:03}" for stock in range(returns.shape[1])]
    return lay_out(Panel.of_returns(days, tickers, returns), None, length).windows


@pytest.mark.parametrize("preset", PRESETS)
def test_pca_counts_equal_the_reference(index, preset):
    off = errors(index.select(slice(None, None, 7)), Method(preset=preset), ["pca"])
    assert ((off == 0).mean() >= 0.995).all()
    assert (off <= 1).all(axis=None)


def test_autoencoder_counts_are_within_one_of_the_reference(index):
    assert (errors(index.select(slice(None, None, 28)), Method(), ["autoencoder"]) <= 1).all(axis=None)


def test_bad_prices_do_no_harm():
    dirty = real_windows(data_file("sp500_dirty.parquet"), None).select(slice(None, None, 5))
    assert errors(dirty, Method(), ["pca"])["pca_variance"].mean(skipna=False) <= 1.5


def test_the_spectrum_is_scikit_learns(index):
    crash = index.select(index.days == np.datetime64("2011-08-08"))
    (result,) = evaluate(crash, Method(), ["pca"])
    expected = sklearn_spectrum(pd.DataFrame(crash.raw(0), dtype=float))
    np.testing.assert_allclose(result.estimates["pca"].spectrum, expected, rtol=1e-9, atol=1e-12)


def test_results_name_the_stocks_used_and_left_out():
    returns = planted(3, 1, stocks=60)
    returns[:10, 1], returns[:, 2], returns[30, 3] = np.nan, 0, -2.3
    (result,) = evaluate(windows_of(returns), Method(), ["pca"])
    assert result.excluded == {"S001": "gaps", "S002": "stale", "S003": "outlier"}
    assert result.used == ("S000", *(f"S{stock:03}" for stock in range(4, 60)))


@pytest.mark.parametrize("stocks", [4, 10, 64, 200])
def test_a_date_is_the_same_to_the_last_bit_in_any_chunk(stocks):
    returns = planted(3, 1, days=90, stocks=stocks)
    returns[:12, 0] = np.nan  # so that the windows differ in width
    windows, estimators = windows_of(returns), ["pca", "autoencoder"]
    together = evaluate(windows, Method(), estimators)
    for chunk in (slice(0, 1), slice(30, 31), slice(4, 9), slice(2, None, 3)):
        for ours, theirs in zip(evaluate(windows.select(chunk), Method(), estimators), together[chunk], strict=True):
            assert ours.values == theirs.values
            for name in estimators:
                assert np.array_equal(ours.estimates[name].spectrum, theirs.estimates[name].spectrum)


def untidy_windows(stocks, has_weights):
    """Members and weights change, returns are missing, stale, wild and overruled, and one stock is constant."""
    random, days = np.random.default_rng(stocks), np.busday_offset("2020-01-01", np.arange(60))
    returns, tickers = planted(3, 1, days=60, stocks=stocks), [f"S{stock:03}" for stock in range(stocks)]
    returns[random.random(returns.shape) < 0.01] = np.nan
    returns[35:, 0], returns[:, 1], returns[25, 2], returns[30, 3], returns[40, 4] = 0, 0.0002, -2.3, -2.3, 1.0
    returns[33:35, 5] = 2.3, -2.3
    trade = days[38].item()
    spells = [
        Spell(ticker, start, end, random.normal() if has_weights else None)
        for place, ticker in enumerate(tickers)
        for start, end in ((None, trade), (trade, None))
        if place < 6 or random.random() < 0.8
    ]
    overrides = {(tickers[3], days[30].item()): "keep", (tickers[4], days[40].item()): "drop"}
    return lay_out(Panel.of_returns(days, tickers, returns), spells, 20, overrides).windows


@pytest.mark.parametrize("stocks", [12, 24, 150])
@pytest.mark.parametrize(("kind", "has_weights"), [("market", False), ("portfolio", False), ("portfolio", True)])
def test_an_untidy_date_is_the_same_to_the_last_bit_in_any_chunk(stocks, kind, has_weights):
    def facts(windows):
        results = evaluate(windows, Method(window=20, kind=kind), estimators_for(nightly_series(training=False)))
        return [
            (it.used, it.excluded, it.doubts, it.insufficient, [each.values for each in it.estimates.values()])
            for it in results
        ]

    windows = untidy_windows(stocks, has_weights)
    together = facts(windows)
    assert len({used for used, *_ in together}) > 2
    assert any(doubts for _, _, doubts, *_ in together) == (kind == "portfolio")
    for chunk in (slice(0, 1), slice(18, 19), slice(40, 41), slice(10, 19), slice(1, None, 7), slice(0, None, 25)):
        assert facts(windows.select(chunk)) == together[chunk]


@pytest.mark.parametrize("kind", ["market", "portfolio"])
def test_a_chunk_stays_near_its_budget_of_memory(kind):
    returns = planted(3, 1, days=200, stocks=2000)
    returns[20:22, 0] = returns[70:72, 1] = 2.3, -2.3
    windows, method, budget = windows_of(returns), Method(kind=kind), 32 << 20
    chunk = windows.select(slice(windows_within(budget, windows, method)))
    tracemalloc.start()
    evaluate(chunk, method, ["pca", "fast", "bets", "volatility"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert budget / 4 < peak < budget * 1.5


def test_an_insufficient_window_does_not_shift_its_neighbours():
    returns = planted(2, 1, days=100, stocks=3)
    returns[30:35, 0] = np.nan
    windows, method = windows_of(returns, 20), Method(window=20)
    results = evaluate(windows, method, ["pca"])
    assert {bool(result.insufficient) for result in results} == {False, True}
    for position, result in enumerate(results):
        assert result.values == evaluate(windows.select(slice(position, position + 1)), method, ["pca"])[0].values
        assert bool(result.values) != bool(result.insufficient)


def test_pca_does_not_import_torch():
    code = "import sys, marketdim.evaluate, marketdim.estimators.pca; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

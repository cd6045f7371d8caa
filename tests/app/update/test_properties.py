"""A date's values depend on its window alone."""

import numpy as np
import pandas as pd
import pytest

from app.storage.forecasts import load_forecasts
from app.storage.universes import get_universe
from tests.markets import assert_same_series, exported, import_prices, made_up_prices
from workers import local

SEEDS = range(3)


def untidy_prices(seed, days=130):
    """With missing prices, a late listing, a delisting, and holes that make windows reach far back."""
    random = np.random.default_rng(seed)
    prices = made_up_prices(days, stocks=16, seed=seed)
    prices = prices.mask(random.random(prices.shape) < 0.01)
    prices.iloc[:70, 0] = prices.iloc[100:, 1] = np.nan
    prices.iloc[random.choice(np.arange(5, days - 2), days // 4), 4:] = np.nan
    return prices


def series_of(prices, name):
    import_prices(prices, name, "--window", 20)
    return exported(name)


@pytest.mark.usefixtures("no_autoencoder")
@pytest.mark.parametrize("seed", SEEDS)
class TestUnchangedBy:
    def test_the_order_of_columns_and_rows(self, seed):
        prices = untidy_prices(seed)
        shuffled = prices.sample(frac=1, axis=1, random_state=seed).iloc[::-1]
        pd.testing.assert_frame_equal(series_of(shuffled, "b"), series_of(prices, "a"), check_exact=True)

    def test_the_scale_of_prices(self, seed):
        prices = untidy_prices(seed)
        scales = 10 ** np.random.default_rng(seed).uniform(-2, 4, prices.shape[1])
        assert_same_series(series_of(prices * scales, "b"), series_of(prices, "a"))

    def test_data_after_a_date(self, seed):
        prices = untidy_prices(seed)
        early = series_of(prices.iloc[:90], "b")
        pd.testing.assert_frame_equal(early, series_of(prices, "a").loc[early.index], check_exact=True)

    def test_arriving_night_by_night(self, seed):
        prices = untidy_prices(seed)
        series_of(prices.iloc[:105], "b")
        for row in range(105, len(prices)):
            import_prices(prices.iloc[row - 8 : row + 1] * (1 + row / 100), "b")
        assert_same_series(exported("b"), series_of(prices, "a"))


def test_chunks_and_the_number_of_workers_change_no_digit(monkeypatch):
    prices, tables = made_up_prices(days=140, stocks=70), []
    monkeypatch.setattr(local, "SMALL_JOB_BYTES", 0)
    for workers, parts in ((1, [prices]), (3, [prices.iloc[:77], prices.iloc[76:78], prices.iloc[77:]])):
        monkeypatch.setenv("MARKETDIM_WORKERS", str(workers))
        for part in parts:
            import_prices(part, f"with {workers}")
        tables.append(exported(f"with {workers}"))
    assert tables[0].notna().all().all()
    pd.testing.assert_frame_equal(*tables, check_exact=True)


@pytest.mark.usefixtures("no_autoencoder")
def test_stored_forecasts_are_the_same_whenever_they_were_made(database):
    prices = made_up_prices(days=190)
    for name, parts in (("a", [prices]), ("b", [prices.iloc[:180], prices.iloc[179:181], prices.iloc[180:]])):
        for part in parts:
            import_prices(part, name, "--window", 20)
    with database.read() as connection:
        at_once, nightly = (load_forecasts(connection, get_universe(connection, name)) for name in "ab")
    assert at_once[-1].origin == prices.index[-1].date()
    assert [(each.origin, each.outlooks) for each in at_once] == [(each.origin, each.outlooks) for each in nightly]

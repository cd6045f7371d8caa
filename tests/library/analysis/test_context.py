import numpy as np
import pandas as pd
import pytest
from scipy.stats import percentileofscore

from marketdim.analysis.context import context
from marketdim.evaluate import evaluate
from marketdim.method import Method
from tests.data import data_file
from tests.reference.real_data import real_windows

COUNTS = (30 + np.cumsum(np.random.default_rng(0).integers(-1, 2, 1500)) // 4).clip(1)


def of(counts, members=500):
    return context(np.array(counts), np.full(len(counts), members))


def test_percentile_z_score_and_changes_agree_with_scipy_and_pandas():
    columns, series = of(COUNTS), pd.Series(COUNTS)
    recent = series.rolling(1260, min_periods=1)
    percentiles = recent.apply(lambda past: percentileofscore(past, past[-1], kind="mean"), raw=True)
    np.testing.assert_allclose(columns["percentile"], percentiles, atol=0.0051)
    np.testing.assert_allclose(np.array(columns["z_score"], float), (series - recent.mean()) / recent.std(), atol=6e-4)
    np.testing.assert_array_equal(np.array(columns["change_20d"], float), series.diff(20))


@pytest.mark.parametrize("length", [0, 1, 3, 126, 1300])
def test_later_values_change_no_context(length):
    assert of(COUNTS[:length]) == {name: column[:length] for name, column in of(COUNTS).items()}


def test_a_regime_ends_further_in_than_it_starts():
    past = np.tile(np.arange(1, 101), 12).tolist()
    regimes = of([*past, 40, 20, 12, 20, 30, 70, 80, 60, 45])["regime"][len(past) :]
    assert regimes == ["normal", "normal", "stressed", "stressed", "normal", "normal", "calm", "calm", "normal"]


def test_there_is_no_regime_for_short_histories_or_small_universes():
    assert [each is None for each in of(COUNTS[:127])["regime"]] == [True] * 125 + [False] * 2
    assert set(of(COUNTS, members=39)["regime"]) == {None}


def test_the_known_crises_are_stressed_and_2017_is_not():
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))
    chunks = (windows.select(slice(start, start + 100)) for start in range(0, len(windows), 100))
    counts = [each.values["pca_variance"] for chunk in chunks for each in evaluate(chunk, Method(), ["pca"])]
    stressed = pd.Series(of(counts)["regime"], pd.DatetimeIndex(windows.days)) == "stressed"
    assert stressed["2008-10":"2008-10"].all()
    assert stressed["2011-08-08":"2011-08-31"].all()
    assert stressed["2015-08-24":"2015-08-31"].all()
    assert not stressed["2017":"2017"].any()
    assert stressed.mean() < 0.15

import numpy as np
import pandas as pd
import pytest
from scipy.stats import percentileofscore

from marketdim.analysis.context import COLUMNS, context

COUNTS = (30 + np.cumsum(np.random.default_rng(0).integers(-1, 2, 1500)) // 4).clip(1)


def of(counts, members=500, has_fast=True):
    values = [{"pca_variance": count} | ({"fast_dimension": count / 2} if has_fast else {}) for count in counts]
    rows = context(values, [members] * len(counts))
    return {name: [row[name] for row in rows] for name in COLUMNS}


def test_percentile_z_score_and_changes_agree_with_scipy_and_pandas():
    columns, series = of(COUNTS), pd.Series(COUNTS)
    recent = series.rolling(1260, min_periods=1)
    percentiles = recent.apply(lambda past: percentileofscore(past, past[-1], kind="mean"), raw=True)
    np.testing.assert_allclose(columns["percentile"], percentiles, atol=0.0051)
    np.testing.assert_allclose(np.array(columns["z_score"], float), (series - recent.mean()) / recent.std(), atol=6e-4)
    assert columns["fast_percentile"] == columns["percentile"]
    assert columns["history_days"] == recent.count().tolist()
    np.testing.assert_array_equal(np.array(columns["change_20d"], float), series.diff(20))


@pytest.mark.parametrize("length", [0, 1, 3, 126, 1300])
def test_later_values_change_no_context(length):
    assert of(COUNTS[:length]) == {name: column[:length] for name, column in of(COUNTS).items()}


def test_a_regime_ends_further_in_than_it_starts():
    past = np.tile(np.arange(1001, 1101), 12).tolist()
    regimes = of([*past, *(1000 + np.array([40, 18, 11, 18, 23, 70, 80, 60, 45]))])["regime"][len(past) :]
    assert regimes == ["normal", "normal", "stressed", "stressed", "normal", "normal", "calm", "calm", "normal"]


@pytest.mark.parametrize(("usual", "today", "regime"), [(25, 18, "stressed"), (23, 18, "normal"), (45, 21, "normal")])
def test_a_fall_by_a_quarter_starts_stress_at_a_higher_percentile(usual, today, regime):
    past = np.tile(np.arange(1, 101), 12).tolist()
    assert of([*past, *[usual] * 60, today])["regime"][-2:] == ["normal", regime]


def test_there_is_no_regime_for_short_histories_or_small_universes():
    assert [each is None for each in of(COUNTS[:127])["regime"]] == [True] * 125 + [False] * 2
    assert set(of(COUNTS, members=4)["regime"]) == {None}


def test_values_from_before_the_fast_dimension_keep_the_regime_that_was_shown():
    past = np.tile(np.arange(1, 101), 12).tolist()
    assert of([*past, 20, 14, 23, 30], has_fast=False)["regime"][-4:] == ["normal", "stressed", "stressed", "normal"]
    assert set(of(past, members=39, has_fast=False)["regime"]) == {None}

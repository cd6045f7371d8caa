import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketdim.forecasting.features import DRIFT, HORIZONS, RECENT, STAYING, WHOLE
from marketdim.forecasting.features import features as features_of
from marketdim.geometry.stack import Stack
from marketdim.method import Method


def features(*tables, preset="default"):
    stack = Stack(list(tables), [table.shape[1] for table in tables], preparation=Method(preset=preset))
    return features_of(stack, 0.9)


def window(days=60, stocks=100, seed=0):
    random = np.random.default_rng(seed)
    table = random.normal(size=(days, stocks)) + random.normal(size=(days, 1))
    return table - table.mean(axis=0)


def plain_count(rows):
    variances = np.linalg.svd(rows, compute_uv=False) ** 2
    return np.interp(0.9, np.r_[0, variances.cumsum() / variances.sum()], np.arange(len(variances) + 1))


@pytest.mark.parametrize("stocks", [5, 100])
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_counts_are_those_of_the_last_days_taken_alone(stocks, preset):
    table = window(stocks=stocks)
    found = features(table, preset=preset)[0]
    for place, days in {WHOLE: 60, RECENT: 20, **{STAYING + at: 60 - it for at, it in enumerate(HORIZONS)}}.items():
        rows = table[-days:]
        assert found[place] == pytest.approx(plain_count(rows if preset == "paper" else rows - rows.mean(axis=0)))


def test_a_fall_on_the_last_days_is_a_negative_drift():
    table = window()
    table[-3:] -= 5
    assert features(table)[0, DRIFT] < -0.5 < 0.5 < features(-table)[0, DRIFT]


def test_a_window_does_not_depend_on_the_others_in_its_stack():
    narrow, wide = window(stocks=7), window(seed=1)
    np.testing.assert_allclose(features(narrow, wide), np.r_[features(narrow), features(wide)], rtol=1e-12)


@given(days=st.integers(5, 90), stocks=st.integers(3, 30), moving=st.integers(1, 90), hedged=st.booleans())
def test_features_are_finite_however_few_days_move(days, stocks, moving, hedged):
    table = window(days, stocks)
    table[moving:] = 0
    if hedged:
        table -= table.mean(axis=1, keepdims=True)
    found = features(table - table.mean(axis=0))[0]
    assert np.isfinite(found).all()
    assert not hedged or abs(found[DRIFT]) < 1e-4

import numpy as np
import pandas as pd
import pytest

from marketdim.data.screen import GAPS, KEPT, OUTLIER, PRESETS, STALE, screen, standardize
from marketdim.method import Method
from tests.data import data_file
from tests.reference.plain import pandas_screen
from tests.reference.planted import planted
from tests.reference.real_data import real_windows


def returns(stocks=100):
    return (planted(3, 1, stocks=stocks) + 0.001).astype(np.float32)


def test_each_rule_begins_at_its_threshold():
    raw = returns()
    raw[:6, 0] = raw[:7, 1] = np.nan
    raw[:29, 2] = raw[:30, 3] = 0
    typical = np.median(raw[:, 6:].std(axis=0))
    raw[:, 4:6] *= typical * np.array([4.7, 5.3]) / raw[:, 4:6].std(axis=0)
    screened = screen(raw, Method())
    assert screened.verdicts[:6].tolist() == [KEPT, GAPS, KEPT, STALE, KEPT, OUTLIER]
    assert screened.table.shape == (60, 97)
    assert not screened.table[:6, 0].any()
    np.testing.assert_allclose(screened.table.sum(axis=0), 0, atol=1e-14)


def test_equals_a_pandas_screen_on_unedited_prices():
    windows = real_windows(data_file("sp500_dirty.parquet"), None)
    for index in range(0, len(windows), 50):
        raw = windows.raw(index)
        expected, screened = pandas_screen(pd.DataFrame(raw, dtype=float)), screen(raw, Method())
        assert np.flatnonzero(screened.verdicts == KEPT).tolist() == list(expected.columns)
        np.testing.assert_allclose(screened.table, expected, atol=1e-14)


@pytest.mark.parametrize("members", [10, 100])
def test_bond_funds_do_not_evict_stocks(members):
    raw = returns(members)
    raw[:, 3:] /= 30
    assert not screen(raw, Method()).verdicts.any()


@pytest.mark.parametrize("members", [10, 100])
def test_the_outlier_rule_goes_by_kind_and_not_by_size(members):
    raw = returns(members)
    raw[:, 0] *= 12
    assert screen(raw, Method(kind="market")).verdicts[0] == OUTLIER
    assert screen(raw, Method(kind="portfolio")).verdicts[0] == KEPT


def test_the_paper_preset_neither_screens_nor_centres():
    raw = returns(10)
    raw[:30, 0], raw[:, 1], raw[5, 2], raw[:, 9] = np.nan, 0, np.log(100), np.nan
    assert np.array_equal(screen(raw, Method(preset="paper")).table, np.nan_to_num(raw[:, :9]))


@pytest.mark.parametrize(
    "members, usable, reason",
    [
        (100, 50, None),
        (101, 50, "only 50 of 101 members have usable returns, and 51 are needed"),
        (3, 3, None),
        (3, 2, "only 2 of 3 members have usable returns, and 3 are needed"),
        (5, 0, "only 0 of 5 members have usable returns, and 3 are needed"),
        (0, 0, "only 0 of 0 members have usable returns, and 3 are needed"),
    ],
)
def test_too_few_stocks_are_insufficient(members, usable, reason):
    raw = returns(members)
    raw[:, usable:] = np.nan
    assert screen(raw, Method()).insufficient == reason


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("standardized", [False, True])
@pytest.mark.parametrize("daily", [0, 0.001])
def test_a_window_in_which_nothing_varies_says_so(preset, standardized, daily):
    raw = np.full((60, 8), daily, dtype=np.float32)
    raw[::2] *= np.float32(1 + 1e-7)  # rounding is no variation
    screened = screen(raw, Method(preset=preset, standardize=standardized))
    assert screened.insufficient == "no stock's returns vary in this window"


@pytest.mark.parametrize("preset", PRESETS)
def test_standardizing_gives_unit_variance_and_silences_a_constant_stock(preset):
    raw = returns(10)
    raw[:, 0] = 0.0003
    raw[7, 0] = np.nan
    table = screen(raw, Method(preset=preset, standardize=True)).table
    assert not table[:, 0].any()
    np.testing.assert_allclose(table[:, 1:].std(axis=0), 1)


def test_standardize_tells_a_constant_from_a_faint_column():
    varying = np.arange(7.0)
    table = standardize(np.column_stack([np.full(7, 0.1), np.zeros(7), 1e-30 * varying, 1e9 + varying]))
    assert not table[:, :2].any()
    np.testing.assert_allclose(table[:, 2:].std(axis=0), 1, rtol=1e-6)


@pytest.mark.parametrize("members", [10, 100])
def test_the_returns_are_left_as_they_were(members):
    raw = returns(members).astype(np.float64)
    raw[3, 0], raw[4, 1] = np.nan, np.log(100)
    before = raw.copy()
    screen(raw, Method())
    assert np.array_equal(raw, before, equal_nan=True)

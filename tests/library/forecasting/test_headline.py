import numpy as np
import pytest

from marketdim.forecasting.features import STAYING, WHOLE
from marketdim.forecasting.headline import HORIZONS, MIN_HISTORY, outlooks
from tests.data import data_file
from tests.reference.real_data import real_windows
from tests.reference.track_record import track_record


def history(dates=900, seed=0, level=30):
    """A wandering count, and features that know nothing of its future."""
    random = np.random.default_rng(seed)
    whole = np.abs(level + 0.3 * random.normal(size=dates).cumsum())
    features = whole[:, None] + random.normal(size=(dates, STAYING + len(HORIZONS)))
    features[:, WHOLE] = whole
    return np.ceil(whole), features


def test_nothing_after_the_origin_matters():
    headline, features = history()
    expected = outlooks(headline, features, np.arange(900))[:701]
    headline[701:], features[701:] = 5, -3
    assert outlooks(headline, features, np.arange(900))[:701] == expected


@pytest.mark.parametrize("origin", [MIN_HISTORY - 1, 300, 560, 600, 899])
def test_a_nightly_outlook_equals_the_backfilled_one(origin):
    headline, features = history()
    backfilled = outlooks(headline, features, np.arange(900)[::-1])[::-1]
    assert outlooks(headline[: origin + 1], features[: origin + 1], np.array([origin])) == [backfilled[origin]]


def test_there_is_none_until_the_history_is_long_enough():
    early, first = outlooks(*history(), np.array([MIN_HISTORY - 2, MIN_HISTORY - 1]))
    assert early == []
    assert tuple(each.horizon for each in first) == HORIZONS
    assert outlooks(np.empty(0), np.empty((0, 7)), np.arange(0)) == []


def test_a_constant_headline_is_forecast_exactly():
    (fan,) = outlooks(np.full(300, 2.0), np.full((300, 7), 1.7), np.array([299]))
    assert {(each.value, each.low, each.high) for each in fan} == {(2, 2, 2)}


def test_a_tiny_universe_stays_at_one_or_more_and_each_interval_holds_a_count():
    for fan in outlooks(*history(level=0), np.arange(MIN_HISTORY, 900)):
        for each in fan:
            assert 1 <= each.low <= each.value <= each.high
            assert each.low <= round(each.value) <= each.high


def test_a_feature_that_knows_the_future_is_used_at_its_own_horizon():
    headline, features = history()
    features[:-10, STAYING + HORIZONS.index(10)] = headline[10:]
    origins = np.arange(500, 890)
    values = [fan[HORIZONS.index(10)].value for fan in outlooks(headline, features, origins)]
    assert np.std(values - headline[origins + 10]) < 0.1 * np.std(headline[origins] - headline[origins + 10])


def test_stress_widens_the_interval_of_its_own_dates_and_moves_no_forecast():
    origins = np.array([600, 601])
    plain, widened = (outlooks(*history(), origins, mask) for mask in (None, np.arange(900) == 600))
    assert widened[1] == plain[1]
    assert [each.value for each in widened[0]] == [each.value for each in plain[0]]
    assert widened[0][-1].low < plain[0][-1].low and widened[0][-1].high > plain[0][-1].high


def test_the_outlook_on_real_prices():
    records = track_record(real_windows(data_file("sp500_clean.parquet"), data_file("members.csv")))
    assert records[10].error <= 0.78 * records[10].no_change
    assert 0.75 <= records[10].held <= 0.85
    assert records[20].held_unwidened < 0.75 <= records[20].held_under_stress <= 0.9

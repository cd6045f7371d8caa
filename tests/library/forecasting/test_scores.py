import numpy as np
import pytest
from scipy.stats import binomtest

from marketdim.forecasting.scores import beats, signs


def test_the_interval_is_wilsons():
    score = signs(np.ones(100), np.r_[np.ones(60), -np.ones(40)], 1)
    assert (score.share, score.calls) == (0.6, 100)
    assert (score.low, score.high) == pytest.approx(tuple(binomtest(60, 100).proportion_ci(method="wilson")))


def test_overlapping_forecasts_count_for_less():
    score = signs(np.ones(100), np.r_[np.ones(60), -np.ones(40)], 10)
    assert (score.low, score.high) == pytest.approx(tuple(binomtest(6, 10).proportion_ci(method="wilson")))


def test_no_move_is_no_call():
    assert signs(np.zeros(5), np.ones(5), 1) is None
    assert signs(np.array([1.0, 0, 1]), np.array([1.0, 1, 0]), 1).calls == 1


@pytest.mark.parametrize("horizon", [1, 10])
def test_equally_good_forecasts_seldom_beat_each_other(horizon):
    random = np.random.default_rng(0)

    def overlapping():
        return np.convolve(random.normal(size=300), np.ones(horizon), "valid")

    assert np.mean([beats(overlapping(), overlapping(), horizon) for _ in range(400)]) < 0.05


def test_one_huge_miss_of_the_rival_does_not_hide_a_clear_lead():
    rival = np.random.default_rng(0).normal(size=200)
    rival[7] = 30
    assert beats(rival / 100, rival, 1)
    assert not beats(rival, rival / 100, 1)

import numpy as np
import pytest

from marketdim.estimators.rules import (
    cumulative_count,
    interpolated_variance_count,
    share_count,
    variance_count,
)
from marketdim.method import Method

SPECTRUM = np.array([60.0, 25.0, 10.0, 4.5, 0.5])  # sums to 100; its squares sum to 4,345.5


def test_the_three_rules_on_a_worked_example():
    assert share_count(SPECTRUM, 0.01) == 4
    assert cumulative_count(SPECTRUM, 0.9) == 3
    assert variance_count(SPECTRUM, 0.9) == 2
    assert interpolated_variance_count(SPECTRUM, 0.9) == pytest.approx(1 + (0.9 * 4345.5 - 3600) / 625)


@pytest.mark.parametrize("value", [0.1, 1 / 3, 7e-9])
def test_a_threshold_that_is_met_exactly_counts(value):
    flat = np.full(100, value)
    assert (share_count(flat, 0.01), cumulative_count(flat, 0.9), variance_count(flat, 0.9)) == (100, 90, 90)


def test_a_threshold_of_one_counts_to_the_rank():
    assert cumulative_count(np.array([3.0, 2.0, 0.0]), 1) == variance_count(np.array([3.0, 2.0, 0.0]), 1) == 2


def test_the_interpolated_count_rounds_up_to_the_count():
    spectra = -np.sort(-np.random.default_rng(0).exponential(size=(200, 30)))
    assert np.array_equal(np.ceil(interpolated_variance_count(spectra, 0.9)), variance_count(spectra, 0.9))


def test_counted_names_its_series_and_trims_padding():
    (estimate,) = Method().estimator("pca").counted(np.pad(SPECTRUM, (0, 3))[None], [5])
    assert estimate.values == {"pca_share": 4, "pca_cumulative": 3, "pca_variance": 2}
    assert np.array_equal(estimate.spectrum, SPECTRUM)


def test_the_share_threshold_scales_with_the_window():
    assert Method(window=240).estimator("pca").counted(SPECTRUM[None])[0].values["pca_share"] == 5

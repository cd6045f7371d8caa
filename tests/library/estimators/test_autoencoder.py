import numpy as np
import pytest

from marketdim.data.screen import PRESETS, screen
from marketdim.estimators import Autoencoder
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.network import spectra
from tests.data import data_file
from tests.reference.measuring import run_estimator
from tests.reference.plain import full_network_spectrum
from tests.reference.planted import planted
from tests.reference.real_data import real_windows


def estimate(table, **parameters):
    return run_estimator("autoencoder", Stack([table], [table.shape[1]]), Method.of(**parameters))[0]


def counts(table, **parameters):
    """Share, cumulative and variance."""
    return tuple(estimate(table, **parameters).values.values())


def test_planted_factors_are_read_in_rising_order_under_heavy_noise():
    read = [np.mean([counts(planted(k, 0.5, seed=seed))[2] for seed in range(5)]) for k in (2, 3, 5, 10, 20, 30)]
    assert (np.diff(read) > 0).all()
    assert read[:3] == pytest.approx([2, 3, 5], abs=1)


@pytest.mark.parametrize(
    "day, length", [("2008-10-10", 60), ("2011-08-08", 60), ("2017-06-01", 60), ("2013-06-03", 250)]
)
def test_the_fast_form_matches_the_full_network(day, length):
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"), length)
    table = screen(windows.raw(windows.days.searchsorted(np.datetime64(day))), Method()).table
    ours, full = estimate(table), full_network_spectrum(table)
    # The full network's tanh is not quite linear, and the penalty's sign() amplifies small differences.
    np.testing.assert_allclose(ours.spectrum, full[: len(ours.spectrum)], atol=0.01 * full[0])
    assert ours.values == pytest.approx(Autoencoder().counted(full[None])[0].values, abs=1)


@pytest.mark.parametrize("days, stocks", [(60, 5), (60, 3000), (20, 500), (250, 500), (100_000, 20)])
def test_three_factors_read_three_in_any_shape(days, stocks):
    result = estimate(planted(3, 0.05, days, stocks))
    assert len(result.spectrum) == min(days, stocks, 64)
    assert result.values["autoencoder_share"] == pytest.approx(3, abs=1)
    assert result.values["autoencoder_variance"] in (2, 3)


@pytest.mark.parametrize("days, stocks", [(60, 500), (60, 1), (2, 5)])
@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3, 1e-2])
def test_rank_one_reads_one(days, stocks, noise):
    assert counts(planted(1, noise, days, stocks)) == (1, 1, 1)


def test_one_overwhelming_row_reads_one():
    table = planted(5, 0.5)
    table[7] *= 1000
    assert counts(table - table.mean(axis=0)) == (1, 1, 1)


def test_a_day_exactly_at_the_mean_changes_little():
    table = planted(5, 0.1, days=59)
    assert counts(np.vstack([table, np.zeros(500)])) == pytest.approx(counts(table), abs=1)


def test_a_sample_of_a_tall_table_reads_as_the_whole_does(monkeypatch):
    table = planted(6, 0.3, 12_000, 12)
    table = table[np.argsort(table[:, 0])]  # the first rows would be no fair sample
    sampled = estimate(table)
    monkeypatch.setattr(spectra, "MAX_ROWS", len(table))
    np.testing.assert_allclose(sampled.spectrum, estimate(table).spectrum, atol=0.01)


def test_the_scale_of_returns_does_not_matter():
    assert np.array_equal(estimate(planted(5, 0.5)).spectrum, estimate(1024 * planted(5, 0.5)).spectrum)


def test_sparsity_and_steps_set_the_resolution():
    table = planted(10, 1)
    assert counts(table, sparsity=0) > counts(table, steps=15) > counts(table) > counts(table, sparsity=0.05)


def test_a_diverged_window_is_undefined_and_spares_the_others():
    stack = Stack([planted(30, 1), planted(1, 0)], [500, 500])
    diverged, spared = run_estimator("autoencoder", stack, Method.of(sparsity=10))
    assert diverged.values == dict.fromkeys(["autoencoder_share", "autoencoder_cumulative", "autoencoder_variance"])
    assert diverged.spectrum is None
    assert "did not converge" in diverged.reason
    assert spared.values == estimate(planted(1, 0), sparsity=10).values


@pytest.mark.parametrize("preset", PRESETS)
def test_the_table_is_left_as_it_was(preset):
    table = planted(3, 1, stocks=20).astype(np.float32)
    before = table.copy()
    estimate(table, preset=preset, steps=2)
    assert np.array_equal(table, before)


def test_an_untrained_paper_network_is_undefined():
    assert counts(planted(3, 1), preset="paper", steps=1) == (None, None, None)


def test_the_paper_preset_is_repeatable():
    first, second = (estimate(planted(3, 0.1, stocks=30), preset="paper", steps=50).spectrum for _ in range(2))
    assert len(first) == 64
    assert np.array_equal(first, second)


def test_the_paper_preset_comes_near_the_papers_mnist_table():
    images = np.loadtxt(data_file("mnist_5k.csv.gz"), delimiter=",", dtype=np.uint8)
    published = {0: (22, 32), 1: (13, 24), 4: (20, 31), 9: (18, 30)}  # Table III: share, cumulative
    ours = np.array([counts(images[images[:, -1] == digit][:60, :-1] / 255, preset="paper")[:2] for digit in published])
    assert abs(ours - list(published.values())).mean() <= 3
    assert ours.argmin(axis=0).tolist() == [1, 1]

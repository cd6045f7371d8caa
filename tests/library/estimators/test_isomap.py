import numpy as np
import pandas as pd
import pytest

from marketdim.evaluate import evaluate
from marketdim.geometry.table import stack_of
from marketdim.method import Method
from tests.data import data_file
from tests.reference.digits import COLUMNS, TABLE_III, mean_over_draws
from tests.reference.measuring import run_estimator
from tests.reference.plain import sklearn_isomap
from tests.reference.planted import planted
from tests.reference.real_data import real_windows
from tests.reference.shapes import swiss_roll


def estimate(points, **parameters):
    method = Method.of(**parameters)
    return run_estimator("isomap", stack_of(points, method), method)[0]


def clusters(count, size):
    random = np.random.default_rng(0)
    return np.vstack([random.normal(size=(size, 4)) + 50 * random.normal(size=4) for _ in range(count)])


@pytest.mark.filterwarnings("ignore:The number of connected components", "ignore:Changing the sparsity")
@pytest.mark.parametrize(
    ("points", "neighbours"),
    [(planted(5, 0.5), 10), (planted(5, 0.5), 1), (swiss_roll(400)[0], 7), (clusters(4, 15), 10), (clusters(3, 90), 5)],
    ids=["window", "one link each", "sparse graph", "pieces", "sparse pieces"],
)
def test_scikit_learn_agrees(points, neighbours):
    spectrum = estimate(points, isomap_neighbours=neighbours).spectrum
    np.testing.assert_allclose(spectrum, sklearn_isomap(points, neighbours), atol=1e-9 * spectrum[0])


def test_a_spiral_unrolls_to_a_line():
    angle = np.linspace(5, 14, 300)
    assert estimate(np.column_stack([angle * np.cos(angle), angle * np.sin(angle)])).values["isomap_variance"] == 1


def test_duplicates_change_nothing():
    points = planted(5, 0.5)
    np.testing.assert_allclose(estimate(np.vstack([points, points[:20]])).spectrum, estimate(points).spectrum)


def test_fewer_points_than_neighbours_are_undefined():
    result = estimate(planted(2, 0.1, days=10))
    assert set(result.values.values()) == {None}
    assert result.reason == "10 neighbours need 11 distinct points, and there are 10"


def test_real_windows_give_the_expected_counts():
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv")).select(slice(None, None, 10))
    expected = pd.read_csv(data_file("expected.csv"), index_col="date").filter(like="isomap")
    same = [it.values == expected.loc[str(it.day)].to_dict() for it in evaluate(windows, Method(), ["isomap"])]
    assert np.mean(same) >= 0.99


@pytest.mark.parametrize("digit", range(10))
def test_pca_and_isomap_match_the_papers_table(digit):
    data_file("mnist_5k.csv.gz")
    np.testing.assert_allclose(mean_over_draws(digit, COLUMNS[:4], draws=50), TABLE_III[digit, :4], atol=2)

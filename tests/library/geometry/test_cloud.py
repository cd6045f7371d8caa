import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from marketdim.geometry import cloud as clouds
from marketdim.geometry.cloud import Cloud, cloud_of
from marketdim.geometry.neighbours import distance_concentration
from marketdim.geometry.table import stack_of
from marketdim.method import Method
from tests.reference.measuring import run_estimator
from tests.reference.planted import planted


@pytest.mark.parametrize(("rows", "columns"), [(25, 40), (401, 3), (401, 15), (2603, 12)])
@pytest.mark.parametrize("apart", [0, 1e7])
def test_every_search_finds_the_true_neighbours_and_pairs(rows, columns, apart):
    points = np.random.default_rng(0).normal(size=(rows, columns))
    points[: rows // 2] += apart  # a matrix product alone would lose the distances within each half
    truth = cdist(points, points)
    np.fill_diagonal(truth, np.inf)
    cloud = Cloud(points)
    for count in (2, 22, 5):
        indices, distances = cloud.nearest(count)
        np.testing.assert_array_equal(indices[:, :10], truth.argsort(axis=1)[:, : min(count, 10)])
        np.testing.assert_allclose(distances, np.sort(truth, axis=1)[:, :count], rtol=1e-9)
    radii = np.sqrt(columns) * np.array([0.5, 1, 1.3])
    assert cloud.pairs_within(radii).tolist() == [(truth <= radius).sum() for radius in radii]


def test_a_sample_does_not_depend_on_the_order_of_the_rows():
    points = planted(3, 1, days=500, stocks=4)
    np.testing.assert_array_equal(cloud_of(points).thinned(50).points, cloud_of(points[::-1]).thinned(50).points)


def test_binary_rows_are_told_apart():
    corners = (np.arange(2**14)[:, None] >> np.arange(14)) % 2.0
    assert len(cloud_of(np.vstack([corners, corners]))) == 2**14


def test_dense_points_are_no_repeats():
    random = np.random.default_rng(0)
    angles = random.random(100_000) * 2 * np.pi
    clusters = random.normal(size=(400, 3)) + np.repeat([[0], [1e7]], 200, axis=0)
    for points in (np.c_[np.cos(angles), np.sin(angles)], clusters, clusters[200:]):
        assert len(cloud_of(points)) == len(points)


def test_a_tall_table_takes_bounded_memory_and_a_sample_of_anchors(monkeypatch):
    monkeypatch.setattr(clouds, "MAX_ANCHORS", 1000)
    stack = stack_of(planted(3, 0, days=100_000, stocks=12), Method())
    tracemalloc.start()
    found = (
        run_estimator("mle", stack, Method())[0].values
        | run_estimator("correlation_dimension", stack, Method())[0].values
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert found == pytest.approx({"mle": 3, "correlation_dimension": 3}, rel=0.06)


def test_distance_concentration_against_scipy():
    points = planted(4, 1)
    assert distance_concentration(cloud_of(points)) == pytest.approx(pdist(points).std() / pdist(points).mean())
    assert distance_concentration(cloud_of(points[:2])) is None

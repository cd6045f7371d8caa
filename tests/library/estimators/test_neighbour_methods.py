import numpy as np
import pytest
import skdim

from marketdim.estimators.correlation_dimension import correlation_dimension
from marketdim.geometry.table import stack_of
from marketdim.method import Method
from tests.reference.measuring import run_estimator
from tests.reference.planted import planted
from tests.reference.shapes import flat, sierpinski, sphere

METHODS = ("correlation_dimension", "local_pca", "twonn", "mle")
TABLES = {
    "window": planted(8, 0.5),
    "odd window": planted(3, 1, days=61),
    "narrow window": planted(3, 0.5, stocks=12),
    "tree": sphere(700),
    "brute force": planted(4, 0.01, days=700, stocks=30),
}


def estimate(name, points, **parameters):
    method = Method.of(**parameters)
    return run_estimator(name, stack_of(points, method), method)[0]


def value(name, points, **parameters):
    return estimate(name, points, **parameters).values[name]


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("shape", TABLES)
def test_scikit_dimension_agrees(shape, preset):
    points = TABLES[shape] + 0.02
    local = skdim.id.lPCA(ver="ratio", alphaRatio=0.9).fit_pw(points, n_neighbors=20).dimension_pw_.mean()
    ours = {name: value(name, points, preset=preset) for name in METHODS}
    assert ours["twonn"] == pytest.approx(skdim.id.TwoNN().fit(points).dimension_, rel=1e-9)
    assert ours["mle"] == pytest.approx(skdim.id.MLE().fit(points).dimension_, rel=1e-9)
    assert ours["local_pca"] == pytest.approx(local, rel=1e-12)
    # There, rounding decides whether the pair that lies exactly at a radius is closer than it.
    assert ours["correlation_dimension"] == pytest.approx(skdim.id.CorrInt().fit(points).dimension_, rel=0.01)


def test_the_number_of_neighbours_is_followed():
    points = TABLES["window"]
    assert value("mle", points, neighbours=30) == pytest.approx(skdim.id.MLE().fit(points, n_neighbors=30).dimension_)
    assert correlation_dimension(points, 30) == pytest.approx(skdim.id.CorrInt(15, 30).fit(points).dimension_, rel=0.01)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("shape", TABLES)
def test_duplicates_change_nothing_even_if_rounded_differently(name, shape):
    points = TABLES[shape]
    repeated = np.vstack([points[:25], points, points[10:30] * 3 / 3])
    assert value(name, repeated) == pytest.approx(value(name, points), rel=1e-9)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("shape", TABLES)
@pytest.mark.parametrize("copies", [3, 700])
def test_rows_repeated_in_single_precision_count_once(name, shape, copies):
    points = TABLES[shape]
    repeated = np.vstack([points, np.nextafter(points[:copies].astype(np.float32), 9)])
    assert value(name, repeated) == pytest.approx(value(name, points), rel=1e-3)


@pytest.mark.parametrize("name", METHODS)
def test_scale_and_row_order_change_nothing(name):
    points = TABLES["window"]
    for scale in (1e-40, 1e40):
        assert value(name, points[::-1] * scale) == pytest.approx(value(name, points), rel=1e-9)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("copies", [1, 40])
def test_too_few_points_are_undefined(name, copies):
    result = estimate(name, np.tile(TABLES["window"][:6], (copies, 1)))
    assert result.values == {name: None}
    assert "distinct points, and there are 6" in result.reason


@pytest.mark.parametrize("name", ["correlation_dimension", "twonn", "mle"])
@pytest.mark.parametrize("points", [np.indices((30, 30)).reshape(2, -1).T * 0.1, np.eye(40)], ids=["grid", "simplex"])
def test_equal_distances_are_undefined(name, points):
    result = estimate(name, points)
    assert result.values == {name: None}
    assert "as on a grid" in result.reason


@pytest.mark.parametrize("name", ["twonn", "mle"])
def test_near_duplicates_are_undefined(name):
    points = TABLES["window"]
    result = estimate(name, np.vstack([points, points[:20] * (1 + 5e-6)]))
    assert result.values == {name: None}
    assert "nearly repeat another" in result.reason


def test_the_correlation_dimension_of_one_point_is_none():
    assert correlation_dimension(np.ones((50, 3))) is None


@pytest.mark.parametrize(("points", "truth"), [(flat(1, 20_000), 1), (flat(2, 20_000), 2), (sphere(20_000), 2)])
@pytest.mark.parametrize("name", METHODS)
def test_known_shapes(name, points, truth):
    assert value(name, points) == pytest.approx(truth, rel=0.05)


@pytest.mark.parametrize(
    ("points", "truth"),
    [
        (np.linspace(0, 1, 2000)[:, None], 1),
        (np.random.default_rng(0).random((20_000, 2)), 2),
        (sierpinski(20_000), np.log2(3)),
    ],
)
def test_box_counting_of_known_shapes(points, truth):
    assert value("box_counting", points) == pytest.approx(truth, rel=0.03)


@pytest.mark.parametrize("points", [TABLES["window"], np.tile(sphere(10), (500, 1))])
def test_box_counting_needs_many_distinct_points(points):
    assert value("box_counting", points) is None

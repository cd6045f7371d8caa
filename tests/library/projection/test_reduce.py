import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.projection import METHODS
from marketdim.projection.reduce import project
from tests.reference.shapes import swiss_roll

pytestmark = pytest.mark.filterwarnings("error")

ROLL = swiss_roll(150)[0]


@pytest.mark.parametrize("name", METHODS)
def test_equal_rows_share_a_place_in_a_table_in_pieces_with_a_constant_column(name):
    table = np.c_[np.r_[ROLL[:40], ROLL[:40], ROLL[40:80] + 1000], np.full(120, 0.1)]
    coordinates = project(table, name, 2, Method()).coordinates
    assert coordinates.shape == (120, 2)
    assert np.isfinite(coordinates).all()
    np.testing.assert_array_equal(coordinates[:40], coordinates[40:80])


@pytest.mark.parametrize("name", ["pca", "mds", "isomap", "sammon", "cca", "cda"])
def test_three_rows_are_a_triangle(name):
    assert pdist(project(ROLL[:3], name, 2, Method()).coordinates) == pytest.approx(pdist(ROLL[:3]), rel=0.01)


@pytest.mark.parametrize("name", ["pca", "mds", "sammon", "cca", "autoencoder"])
def test_as_many_coordinates_as_columns_keep_every_distance(name):
    assert pdist(project(ROLL, name, 3, Method()).coordinates) == pytest.approx(pdist(ROLL))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (swiss_roll(1000)[0], 2),
        (np.outer(np.random.default_rng(0).random(200), [1, 2, 3]), 1),
        (np.indices((12, 12, 1)).reshape(3, -1).T, 2),
        (ROLL[:5, :1], 1),
    ],
    ids=["roll", "line", "grid", "column"],
)
def test_the_dimension_is_estimated(table, expected):
    assert project(table, "pca", None, Method()).coordinates.shape[1] == expected


@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_the_map_is_in_the_units_of_the_table(scale):
    expected = project(ROLL, "cda", 2, Method()).coordinates
    np.testing.assert_array_equal(project(ROLL * scale, "cda", 2, Method()).coordinates / scale, expected)


def test_standardizing_forgets_the_units_of_each_column():
    plain, stretched = (project(ROLL * by, "pca", 2, Method(standardize=True)) for by in (1, [1, 1e6, 1e-3]))
    np.testing.assert_allclose(stretched.coordinates, plain.coordinates, atol=1e-9)


def test_pca_does_not_centre_under_the_paper_preset():
    table = ROLL + 100
    coordinates = project(table, "pca", 3, Method(preset="paper")).coordinates
    np.testing.assert_allclose(np.linalg.norm(coordinates, axis=1), np.linalg.norm(table, axis=1))


def test_a_hundred_thousand_rows_take_little_memory():
    table = swiss_roll(100_000)[0]
    tracemalloc.start()
    found = project(table, "cda", 2, Method()).quality
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.trustworthiness > 0.999
    assert peak < 150e6


@pytest.mark.parametrize(
    ("table", "name", "dimensions", "message"),
    [
        (ROLL, "cca", 4, "between 1 and the number of columns, 3, not 4"),
        (np.ones((50, 3)), "pca", 1, "3 different rows, and the table has 1"),
        (np.eye(4), "cca", 4, "5 different rows, and the table has 4"),
        (ROLL, "kohonen", 3, "must be 1 or 2"),
        (np.eye(30), "pca", None, "noise alone.*give .+dim"),
    ],
)
def test_what_cannot_be_mapped_is_named(table, name, dimensions, message):
    with pytest.raises(MarketdimError, match=message):
        project(table, name, dimensions, Method())

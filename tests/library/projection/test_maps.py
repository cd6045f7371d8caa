import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from marketdim.method import Method
from marketdim.projection import METHODS, scaling
from marketdim.projection.quality import quality
from marketdim.projection.reduce import fit
from tests.reference.shapes import sphere, swiss_roll


@pytest.mark.parametrize("name", ["cca", "cda"])
@pytest.mark.parametrize("points", [swiss_roll(2500)[0], sphere(2500)], ids=["roll", "sphere"])
def test_curvilinear_maps_open_a_surface_and_place_new_points_as_well(name, points):
    placed = fit(points[:2000], name, 2, Method())(points)
    seen = trustworthiness(points[:2000], placed[:2000], n_neighbors=10)
    assert seen >= 0.98
    assert quality(points, placed, np.arange(2000, 2500)).trustworthiness > seen - 0.005


@pytest.mark.parametrize("name", ["cda", "isomap"])
def test_distances_along_the_roll_recover_its_sheet(name):
    points, sheet = swiss_roll(1200)
    assert procrustes(sheet, fit(points, name, 2, Method())(points))[2] < 0.01


@pytest.mark.parametrize("name", METHODS)
def test_a_plane_among_many_columns_is_laid_flat_new_points_included(name):
    random = np.random.default_rng(0)
    plane = random.uniform(-1, 1, (400, 2)) * [1.5, 1]
    points = plane @ np.linalg.qr(random.normal(size=(20, 2)))[0].T
    place = fit(points[:300], name, 2, Method())
    assert procrustes(plane[300:], place(points[300:]))[2] < (0.1 if name == "kohonen" else 0.01)
    np.testing.assert_allclose(place(points[350:351]), place(points)[350:351], atol=1e-5)


@pytest.mark.parametrize("shape", [(50, 6), (6, 50)])
def test_pca_matches_scikit_learn(shape):
    points = np.random.default_rng(0).normal(size=shape)
    np.testing.assert_allclose(fit(points, "pca", 3, Method())(points), PCA(3).fit_transform(points), atol=1e-9)


@pytest.mark.parametrize(("name", "power"), [("mds", 0), ("sammon", 1)])
def test_an_optimiser_finds_little_stress_left_to_remove(name, power):
    points = np.random.default_rng(0).normal(size=(30, 3)) * [3, 2, 1]
    wanted = pdist(points)

    def stress(layout):
        return np.sum((pdist(layout.reshape(-1, 2)) - wanted) ** 2 / wanted**power)

    layout = fit(points, name, 2, Method())(points).ravel()
    assert stress(layout) < 1.02 * minimize(stress, layout).fun


def test_rows_beyond_the_fitted_sample_are_placed_as_well(monkeypatch):
    points = swiss_roll(600)[0]
    whole = quality(points, scaling.fit_sammon(points, 2)(points))
    monkeypatch.setattr(scaling, "MAX_FITTED", 200)
    assert quality(points, scaling.fit_sammon(points, 2)(points)).continuity > whole.continuity - 0.01


@pytest.mark.parametrize("name", ["kohonen", "autoencoder"])
def test_learnt_maps_follow_a_curve_that_pca_folds(name):
    angles = np.linspace(0, 1.7 * np.pi, 300)
    points = np.c_[np.cos(angles), np.sin(angles)]
    flat, learnt = (quality(points, fit(points, each, 1, Method())(points)) for each in ("pca", name))
    assert flat.trustworthiness < 0.95 < 0.98 < learnt.trustworthiness

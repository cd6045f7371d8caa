import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from marketdim.projection.quality import Quality, quality


@pytest.mark.parametrize(("rows", "columns"), [(7, 4), (900, 4), (300, 40)])
def test_both_measures_match_scikit_learn(rows, columns):
    points = np.random.default_rng(0).normal(size=(rows, columns))
    found = quality(points, points[:, :2])
    assert found.trustworthiness == pytest.approx(trustworthiness(points, points[:, :2], n_neighbors=found.neighbours))
    assert found.continuity == pytest.approx(trustworthiness(points[:, :2], points, n_neighbors=found.neighbours))


def test_a_rotated_grid_is_perfect_despite_its_ties():
    grid = np.indices((10, 10)).reshape(2, -1).T.astype(float)
    assert quality(grid, grid @ [[0.6, 0.8], [-0.8, 0.6]]) == Quality(1, 1, 10, 100)


def test_a_large_table_is_scored_on_a_sample_and_chance_reads_a_half():
    random = np.random.default_rng(0)
    found = quality(random.normal(size=(8000, 2)), random.normal(size=(8000, 2)))
    assert found.scored < 8000
    assert (found.trustworthiness, found.continuity) == pytest.approx((0.5, 0.5), abs=0.02)
